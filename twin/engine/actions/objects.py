"""`apply` and `patch`."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.admission import Refused, admit
from twin.apiserver.records.nodes import node_from_manifest
from twin.apiserver.records.pods import pod_from_manifest
from twin.apiserver.records.workloads import workload_from_manifest
from twin.apiserver.registry import Stored, find_object, loading_order, manifest_of, put_manifest
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod, Workload
from twin.controllers.workloads.adoption import adopt_replica_sets
from twin.engine.actions.missing import named_object
from twin.engine.actions.workloads import within_limits
from twin.engine.outcome import EventFailed
from twin.kube.faults import InvalidInput
from twin.kube.manifests.clean import check_manifest, describe
from twin.kube.manifests.patch import apply_patch, check_update
from twin.kube.manifests.revisions import RESTARTED_AT
from twin.kube.podspec import PodSpec
from twin.kube.shared import Json
from twin.kube.taints import is_managed
from twin.kube.template import PodTemplate
from twin.kube.wording import shortened
from twin.kube.workloads import CONTROLLER_KINDS
from twin.scenario.events import Apply, Patch

_MAX_REASONS = 10
_SET_BY_THE_SERVER = ("creationTimestamp", "deletionTimestamp")
# Others write these, so `kubectl apply` leaves them alone.
_KEPT_BY_APPLY = {
    "PersistentVolumeClaim": (("spec", "volumeName"), ("spec", "storageClassName"), ("metadata", "deletionTimestamp")),
    "PersistentVolume": (("spec", "claimRef"), ("metadata", "deletionTimestamp")),
    "Node": (("spec", "unschedulable"), ("status", "allocatable"), ("status", "images")),
    "Deployment": (("spec", "paused"), ("spec", "template", "metadata", "annotations", RESTARTED_AT)),
    **dict.fromkeys(("StatefulSet", "DaemonSet"), (("spec", "template", "metadata", "annotations", RESTARTED_AT),)),
}


def apply(cluster: Cluster, event: Apply) -> None:
    """Like kubectl, it goes on past an object that is refused, and then fails."""
    reasons = []
    for manifest in sorted(event.objects, key=loading_order):
        try:
            _apply_one(cluster, manifest)
        except (EventFailed, InvalidInput) as refusal:
            reasons.append(str(refusal))
        except Refused as refusal:
            reasons.append(f"{describe(manifest)} was refused: {refusal}")
    if any(manifest["kind"] in ("Deployment", "ReplicaSet") for manifest in event.objects):
        adopt_replica_sets(cluster)
    if reasons:
        raise EventFailed("; ".join(shortened(reasons, _MAX_REASONS)))


def patch(cluster: Cluster, event: Patch) -> None:
    old = named_object(cluster, event.kind, event.namespace, event.name)
    before = manifest_of(old)
    try:
        after = check_manifest(apply_patch(before, event.patch, event.type), previous=before)
        check_update(before, after)
    except InvalidInput as refusal:
        raise EventFailed(str(refusal)) from None
    if isinstance(old, Pod):
        _update_pod(cluster, old, PodTemplate.from_manifest(after))
    else:
        _write(cluster, old, after)


def _apply_one(cluster: Cluster, given: Json) -> None:
    kind, metadata = given["kind"], {k: v for k, v in given["metadata"].items() if k not in _SET_BY_THE_SERVER}
    manifest = {key: value for key, value in given.items() if key != "status" or kind == "Node"} | {
        "metadata": metadata
    }
    old = find_object(cluster, kind, metadata.get("namespace", ""), metadata["name"])
    if isinstance(old, Pod):
        wanted = admit(cluster, old.namespace, PodTemplate.from_manifest(manifest))
        _update_pod(cluster, old, wanted)
    elif kind == "Pod":
        metadata.pop("uid", None)
        cluster.put(replace(pod_from_manifest(cluster, manifest), running=False, ready=False, ready_ms=0))
    elif old is None:
        _write(cluster, None, manifest)
    else:
        before = manifest_of(old)
        check_update(before, manifest)
        if isinstance(old, Node):
            manifest = _over_node(before, manifest)
        for path in _KEPT_BY_APPLY.get(kind, ()):
            manifest = _keeping(before, manifest, path)
        _write(cluster, old, manifest)


def _keeping(before: Json, after: Json, path: tuple[str, ...]) -> Json:
    """`after`, with the value that `before` has at the path if it has none itself."""
    key = path[0]
    if key not in before:
        return after
    if len(path) == 1:
        return {key: before[key]} | after
    inner = _keeping(before[key], after.get(key, {}), path[1:])
    return after | {key: inner} if inner else after


def _over_node(before: Json, after: Json) -> Json:
    """Most of a node's labels, and its health, are not in anybody's file."""
    metadata = {key: before["metadata"][key] | after["metadata"].get(key, {}) for key in ("labels", "annotations")}
    status = after.get("status", {}) | {"conditions": before["status"]["conditions"]}
    if "capacity" in status:
        status.setdefault("allocatable", status["capacity"])
    return after | {"metadata": after["metadata"] | metadata, "status": status}


def _write(cluster: Cluster, old: Stored | None, manifest: Json) -> None:
    if isinstance(old, Node):
        node = node_from_manifest(cluster, manifest)
        managed = (taint for taint in old.taints if is_managed(taint) and taint not in node.taints)
        failed_ms = old.failed_ms if node.condition == old.condition else node.failed_ms
        cluster.put(replace(node, taints=(*node.taints, *managed), failed_ms=failed_ms))
    elif manifest["kind"] in CONTROLLER_KINDS:
        workload = workload_from_manifest(cluster, manifest)
        if isinstance(old, Workload) and old.owner and workload.template is old.template:
            workload = replace(workload, revision=old.revision, sized_for=old.sized_for)
        cluster.put(within_limits(cluster, workload))
    else:
        put_manifest(cluster, manifest)


def _update_pod(cluster: Cluster, pod: Pod, wanted: PodTemplate) -> None:
    old, new = pod.template.spec, replace(wanted.spec, node_name="")
    if wanted.spec.node_name not in ("", pod.node) or not _may_become(pod.template, wanted):
        raise EventFailed(
            f"pod {pod.key} exists, and an update may change only its labels, annotations and images,"
            " add tolerations and remove scheduling gates"
        )
    spec = replace(
        old,
        containers=new.containers,
        init_containers=new.init_containers,
        tolerations=tuple(dict.fromkeys(old.tolerations + new.tolerations)),
        scheduling_gates=new.scheduling_gates,
        node_selector=new.node_selector,
        affinity=new.affinity,
    )
    cluster.put(replace(pod, template=PodTemplate.of(wanted.labels, wanted.annotations, spec)))


def _may_become(old: PodTemplate, new: PodTemplate) -> bool:
    def placement(spec: PodSpec) -> object:
        return None if old.spec.scheduling_gates else (spec.node_selector, spec.affinity)

    return (
        (old.requests, old.host_ports, placement(old.spec)) == (new.requests, new.host_ports, placement(new.spec))
        and old.spec.topology_spread_constraints == new.spec.topology_spread_constraints
        and set(new.spec.scheduling_gates) <= set(old.spec.scheduling_gates)
    )
