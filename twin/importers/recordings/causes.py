"""Which changes the twin would not make by itself, and the events that make them.

Nodes and workloads are told apart by field: a label or a replica count is a cause whoever set it, an autoscaler too.
Pods, ReplicaSets and volumes are told apart by who wrote them.
"""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from twin.apiserver.records.pods import is_finished
from twin.importers.recordings.difference import patch_between
from twin.importers.recordings.implied import deployment_key
from twin.importers.recordings.tracker import Tracker, Transition, is_active
from twin.importers.recordings.undo_nodes import own_taints, taints_of
from twin.importers.recordings.writes import Key, dig, disruption, is_deleting, node_of, owner_key, readiness
from twin.kube.releases.defaults import with_defaults
from twin.kube.shared import Json
from twin.kube.taints import NO_EXECUTE, OUT_OF_SERVICE, Taint, Toleration, is_tolerated
from twin.kube.workloads import CONTROLLER_KINDS

_VOLUMES = ("PersistentVolume", "PersistentVolumeClaim")
_COPIED_LABELS = {"beta.kubernetes.io/os", "beta.kubernetes.io/arch"}  # the node controller keeps these in step
_NOT_INTENT = ("apiVersion", "kind", "metadata", "status")


def causes_of(change: Transition, tracker: Tracker) -> list[Json]:
    """The events that would make this change, without their id, time and actor."""
    key = change.write.key
    namespace = tracker.objects.get(Key("Namespace", "", key.namespace))
    if namespace is not None and is_deleting(namespace):
        return []
    if key.kind == "Pod":
        return list(_pod_causes(change, tracker))
    return list(_node_causes(change) if key.kind == "Node" else _object_causes(change))


def workload_key(pod: Json, tracker: Tracker) -> Key:
    """What users know the pod by: its Deployment, its owner or itself."""
    if (owner := owner_key(pod)) is None:
        return Key("Pod", pod["metadata"]["namespace"], pod["metadata"]["name"])
    if owner.kind != "ReplicaSet":
        return owner
    return (owner_key(tracker.objects[owner]) if owner in tracker.objects else deployment_key(pod)) or owner


def intent(manifest: Json) -> Json:
    """The part of an object that people set, and that can bear on placement."""
    labels = {"metadata": {"labels": manifest["metadata"].get("labels", {})}}
    if manifest["kind"] == "Service":
        return {"spec": {"selector": manifest["spec"].get("selector", {})}}
    if manifest["kind"] == "Pod":
        return labels | {"spec": {"schedulingGates": manifest["spec"].get("schedulingGates", [])}}
    if manifest["kind"] == "Namespace":
        return labels
    return labels | {field: value for field, value in manifest.items() if field not in _NOT_INTENT}


def has_ended(job: Json) -> bool:
    conditions = dig(job, "status", "conditions") or ()
    return any(found.get("type") in ("Complete", "Failed") and found.get("status") == "True" for found in conditions)


def _target(key: Key) -> Json:
    return {"kind": key.kind, **({"namespace": key.namespace} if key.namespace else {}), "name": key.name}


def _node_causes(change: Transition) -> Iterator[Json]:
    (write, before, after), node = change, {"node": change.write.key.name}
    if after is None:
        yield {"action": "delete", **_target(write.key)}
        return
    if before is None:
        yield {"action": "apply", "objects": [after], "note": "the node joined"}
        return
    labels = patch_between(before["metadata"].get("labels", {}), after["metadata"].get("labels", {}), "")
    if labels.keys() - _COPIED_LABELS:
        yield {"action": "label", **node, "labels": labels}
    old, new = ({f"{taint.key}:{taint.effect}": str(taint) for taint in own_taints(side)} for side in (before, after))
    if old != new:
        added, removed = [text for text in new.values() if text not in old.values()], [k for k in old if k not in new]
        yield {
            "action": "taint",
            **node,
            **({"add": added} if added else {}),
            **({"remove": removed} if removed else {}),
        }
    if bool(dig(before, "spec", "unschedulable")) != (cordoned := bool(dig(after, "spec", "unschedulable"))):
        yield {"action": "cordon" if cordoned else "uncordon", **node}
    if room := patch_between(_room(before), _room(after), ""):
        yield {"action": "patch", **_target(write.key), "type": "merge", "patch": {"status": {"allocatable": room}}}
    if readiness(before) == "True" != readiness(after):
        note = "went silent" if readiness(after) == "Unknown" else "reported itself not Ready"
        yield {"action": "fail", **node, "note": f"the node {note}", "actor": "kubelet"}
    elif readiness(before) != "True" == readiness(after):
        yield {"action": "recover", **node, "actor": "kubelet"}


def _room(node: Json) -> Json:
    return dig(node, "status", "allocatable") or {}


def _object_causes(change: Transition) -> Iterator[Json]:
    write, before, after = change
    key, manifest = write.key, after or before or {}
    if key.kind == "ReplicaSet" and (owner := owner_key(manifest)):
        if write.builtin is not False or owner.kind != "Deployment" or before is None:
            return
    elif key.kind in _VOLUMES and not _is_volume_cause(change):
        return
    if before is None:
        yield {"action": "apply", "objects": [{field: value for field, value in manifest.items() if field != "status"}]}
    elif is_deleting(before) or has_ended(before):
        return
    elif after is None or is_deleting(after):
        yield {"action": "delete", **_target(key)}
    elif has_ended(after):
        yield {"action": "delete", **_target(key), "note": "the Job ended"}
    elif patch := _recorded_patch(before, after, key.kind):
        if list(patch) == ["spec"] and list(patch["spec"]) == ["replicas"] and key.kind in CONTROLLER_KINDS:
            target = {"workload": f"{key.kind.lower()}/{key.name}", "namespace": key.namespace}
            yield {"action": "scale", **target, "replicas": after["spec"].get("replicas", 1)}
        else:
            yield {"action": "patch", **_target(key), "patch": patch}


def _recorded_patch(before: Json, after: Json, kind: str) -> Json:
    """A request's body lacks the defaults that the live object has, and the patch may have to remove those."""
    return patch_between(intent(with_defaults(before, kind)), intent(with_defaults(after, kind)), kind)


def _is_volume_cause(change: Transition) -> bool:
    """Whether a change to storage is a cause. Binding, provisioning and reclaiming are the twin's own work."""
    write, before, after = change
    manifest = after or before or {}
    if write.builtin or "pv.kubernetes.io/provisioned-by" in manifest["metadata"].get("annotations", {}):
        return False
    return before is None or after is None or is_deleting(after)


def _pod_causes(change: Transition, tracker: Tracker) -> Iterator[Json]:
    write, before, after = change
    if before is None:
        if after is not None and owner_key(after) is None and is_active(after):
            yield {
                "action": "apply",
                "objects": [{field: value for field, value in after.items() if field != "status"}],
            }
    elif is_finished(before):
        return
    elif after is not None and is_active(after):
        if patch := patch_between(intent(before), intent(after), "Pod"):
            yield {"action": "patch", **_target(write.key), "patch": patch}
    elif manner := _manner_of_deletion(change, before, tracker):
        workload = workload_key(before, tracker)
        place = {"workload": f"{workload.kind.lower()}/{workload.name}", "node": node_of(before)}
        yield {"action": "delete", **_target(write.key), **{k: v for k, v in place.items() if v}, **manner}


def _manner_of_deletion(change: Transition, pod: Json, tracker: Tracker) -> Json | None:
    """How a pod was deleted. None if Kubernetes' own controllers took it away, or it was on its way already."""
    write, _, after = change
    last, owner = write.body or after or pod, owner_key(pod)
    if is_finished(last) and not is_deleting(last) and not is_deleting(pod):
        failed = last["status"]["phase"] == "Failed" and disruption(last) in (None, "TerminationByKubelet")
        if owner is None or (failed and owner.kind != "Job" and write.by_kubelet):
            return {"force": True, "note": f"the pod {'failed' if failed else 'finished'}", "actor": "kubelet"}
        return None
    is_forced = after is None and bool(node_of(pod)) and pod["spec"].get("terminationGracePeriodSeconds") != 0
    if write.verb in ("delete", "evict"):
        if write.builtin or (is_deleting(pod) and not is_forced):
            return None
        return {"evict": True} if write.verb == "evict" else {"force": is_forced}
    return _inferred_manner(change, pod, is_forced, tracker)


def _inferred_manner(change: Transition, pod: Json, is_forced: bool, tracker: Tracker) -> Json | None:
    """How a pod was deleted, where that shows only in the pod, as in a watch stream."""
    node = tracker.objects.get(Key("Node", "", node_of(pod) or ""))
    taints, reason = taints_of(node) if node else [], disruption(change.write.body or pod)
    if reason == "DeletionByPodGC" or (node is None and node_of(pod)):
        return None
    if is_deleting(pod):
        has_no_kubelet = node is not None and readiness(node) == "Unknown"
        is_collected = any(taint.key == OUT_OF_SERVICE for taint in taints)
        return {"force": True} if is_forced and has_no_kubelet and not is_collected else None
    if reason == "EvictionByEvictionAPI":
        return {"evict": True}
    if is_forced and is_deleting(change.write.body or pod):
        return {"force": True}
    # Not every controller notes that a taint was the reason.
    if reason or change.write.builtin is not False or any(_evicts(taint, pod) for taint in taints):
        return None
    return {"force": False}


def _evicts(taint: Taint, pod: Json) -> bool:
    tolerations = msgspec.convert(pod["spec"].get("tolerations", []), list[Toleration])
    lasting = (toleration for toleration in tolerations if toleration.toleration_seconds is None)
    return taint.effect == NO_EXECUTE and not is_tolerated(taint, lasting)
