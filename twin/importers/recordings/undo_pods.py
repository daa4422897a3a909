"""A pod before some writes: where they are known from the log, and else by the stamps inside it."""

from __future__ import annotations

from twin.apiserver.records.pods import is_finished
from twin.cluster.stamps import condition_of
from twin.importers.recordings.writes import (
    Remarks,
    Write,
    deletion_ms,
    dig,
    is_deleting,
    key_of,
    moment_ms,
    readiness,
    with_fields,
)
from twin.kube.shared import Json


def undo_pod(pod: Json, writes: list[Write], since_ms: int, remarks: Remarks) -> Json:
    if is_deleting(pod):
        pod = _undeleted(pod, writes, since_ms)
    if any(write.verb == "bind" for write in writes) or (writes and _changed(pod, "PodScheduled", since_ms)):
        return with_fields(pod, "spec", nodeName=None) | {"status": {"phase": "Pending"}}
    if is_finished(pod) and (_changed(pod, "DisruptionTarget", since_ms) or _changed(pod, "Ready", since_ms)):
        pod = with_fields(pod, "status", phase="Running")
    conditions = [found for found in dig(pod, "status", "conditions") or () if found.get("type") != "DisruptionTarget"]
    if writes and conditions and not is_deleting(pod):
        pod = with_fields(pod, "status", conditions=conditions)
    if not _changed(pod, "Ready", since_ms) or dig(pod, "status", "phase") == "Pending":
        return pod
    if [write.verb for write in writes] in (["delete"], ["evict"]):
        return pod
    was_ready = readiness(pod) != "True"
    remarks.guess(f"{'Ready' if was_ready else 'not Ready'} at the start, as that changed later", key_of(pod))
    return pod | {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": str(was_ready)}]}}


def _undeleted(pod: Json, writes: list[Write], since_ms: int) -> Json:
    """The pod before its deletion. A kubelet only confirms a deletion that has begun."""
    deleter = next((write for write in writes if write.verb in ("delete", "evict")), None)
    if not deleter.by_kubelet if deleter else (deletion_ms(pod) or 0) >= since_ms:
        return with_fields(pod, "metadata", deletionTimestamp=None, deletionGracePeriodSeconds=None)
    return with_fields(
        pod, "metadata", deletionGracePeriodSeconds=pod["metadata"].get("deletionGracePeriodSeconds") or 1
    )


def _changed(pod: Json, condition: str, since_ms: int) -> bool:
    return (moment_ms(condition_of(pod, condition).get("lastTransitionTime")) or 0) >= since_ms
