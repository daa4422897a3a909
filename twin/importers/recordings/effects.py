"""What an `observe` event says of a change, and in which words a pod's deletion is explained."""

from __future__ import annotations

from typing import NamedTuple

from twin.apiserver.records.pods import is_finished
from twin.importers.recordings.causes import has_ended, intent, workload_key
from twin.importers.recordings.tracker import Tracker, Transition
from twin.importers.recordings.undo_nodes import taints_of
from twin.importers.recordings.writes import Key, dig, disruption, is_deleting, node_of, owner_key, readiness
from twin.kube.manifests.revisions import REVISION_HASH, revision_of
from twin.kube.shared import Json
from twin.kube.taints import NO_EXECUTE


class Ending(NamedTuple):
    reason: str  # completes "The pod was ..."
    blames: Key | None = None  # the object whose last change led to it


def observation(change: Transition) -> Json | None:
    """The `observe` event for a change, or None if the twin would see no difference."""
    key = change.write.key
    before, after = (None if side is None or (key.kind == "Pod" and is_finished(side)) else side for side in change[1:])
    if after is None:
        reference = {"kind": key.kind, **({"namespace": key.namespace} if key.namespace else {}), "name": key.name}
        return None if before is None else {"action": "observe", "gone": [reference]}
    is_same = before is not None and (_facts(before), is_deleting(before)) == (_facts(after), is_deleting(after))
    return None if is_same else {"action": "observe", "objects": [after]}


def _facts(manifest: Json) -> object:
    status = manifest.get("status", {})
    match manifest["kind"]:
        case "Pod":
            containers = status.get("containerStatuses", ())
            crashes = [(each["restartCount"], each.get("state")) for each in containers if each.get("restartCount")]
            state = readiness(manifest), status.get("nominatedNodeName"), crashes
            return manifest["spec"], manifest["metadata"].get("labels"), owner_key(manifest), state
        case "Node":
            return intent(manifest), readiness(manifest), status.get("allocatable"), status.get("images")
        case "StatefulSet":
            return intent(manifest), status.get("updateRevision")
        case "Job":
            return (
                intent(manifest),
                [status.get(count) for count in ("active", "succeeded", "failed")],
                has_ended(manifest),
            )
        case "PersistentVolume" | "PersistentVolumeClaim":
            return intent(manifest), manifest["metadata"].get("annotations"), status.get("phase")
    return intent(manifest), owner_key(manifest)


def ending_by(event: Json) -> Ending | None:
    """The ending of a pod that a cause took away. None if it ran to its end."""
    if event.get("note") == "the pod finished":
        return None
    how = "evicted" if event.get("evict") else "force-deleted" if event.get("force") else "deleted"
    how = "stopped" if event["actor"] == "kubelet" else how
    return Ending(
        f"{how} by {'someone whom the recording does not name' if event['actor'] == 'unknown' else event['actor']}"
    )


def ending_of(change: Transition, pod: Json, tracker: Tracker) -> Ending | None:
    """The ending of a pod that Kubernetes' own controllers took away. None if it ran to its end."""
    write, last = change.write, change.write.body or change.after or pod
    reason, actor, name = disruption(last), write.actor or "", node_of(pod) or ""
    place, owner, workload = Key("Node", "", name), owner_key(pod), workload_key(pod, tracker)
    node, title = tracker.objects.get(place), f"{workload.kind.lower()}/{workload.name}"
    if reason == "PreemptionByScheduler" or actor.endswith("kube-scheduler"):
        return Ending("preempted by the scheduler, for a pod of higher priority")
    if reason == "DeletionByPodGC" or actor.endswith(":pod-garbage-collector"):
        state = "had been deleted" if node is None else "was out of service"
        return Ending(f"garbage-collected because its node {name} {state}", place)
    if is_finished(last) and not is_deleting(last):
        return None
    if reason == "DeletionByTaintManager" or actor.endswith(":node-controller"):
        taints = " and ".join(str(taint) for taint in taints_of(node or {}) if taint.effect == NO_EXECUTE)
        return Ending(f"evicted from {name} by the taint controller, for {taints or 'a NoExecute taint'}", place)
    namespace = Key("Namespace", "", write.key.namespace)
    if namespace in tracker.objects and is_deleting(tracker.objects[namespace]):
        return Ending(f"deleted by the namespace controller, along with namespace {namespace.name}", namespace)
    parent = tracker.objects.get(workload)
    if owner is not None and (
        actor.endswith("garbage-collector") or (parent is None and workload.kind == "Deployment")
    ):
        return Ending(f"deleted by the garbage collector, along with {title}", workload)
    if parent is not None and _is_outdated(pod, parent, tracker.objects.get(owner) if owner else None):
        return Ending(f"replaced in the rollout of {title}", workload)
    if workload.kind == "Deployment" and parent is not None:
        return Ending(f"removed when {title} was scaled down to {parent['spec'].get('replicas', 1)}", workload)
    return Ending(f"removed by the controller of {title}" if owner else f"deleted by {actor or 'Kubernetes'}", workload)


def _is_outdated(pod: Json, workload: Json, owner: Json | None) -> bool:
    if workload["kind"] == "Deployment" and owner is not None:
        return revision_of(owner["spec"]["template"]) != revision_of(workload["spec"]["template"])
    labels, notes = pod["metadata"].get("labels", {}), workload["metadata"].get("annotations", {})
    pairs = (
        (labels.get(REVISION_HASH), dig(workload, "status", "updateRevision")),
        (labels.get("pod-template-generation"), notes.get("deprecated.daemonset.template.generation")),
    )
    return any(own and wanted and own != wanted for own, wanted in pairs)
