"""What a deleted object is while finalizers hold it."""

from __future__ import annotations

from typing import TypeVar

from msgspec.structs import replace

from twin.cluster.objects import AnyObject, ApiObject, Node, Pod, Resource, Workload
from twin.kube.finalizers import FOREGROUND, holding
from twin.kube.objects import Metadata, Object
from twin.kube.shared import Document
from twin.kube.wording import listed
from twin.kube.workloads import WorkloadView
from twin.scenario.times import format_timestamp

Owner = TypeVar("Owner", Workload, Resource)


def _metadata(record: ApiObject, manifest: Document) -> Metadata:
    """A workload's comes from the view that its controller has decoded anyway."""
    return manifest.view(WorkloadView if isinstance(record, Workload) else Object).metadata


def finalizers_of(record: ApiObject) -> tuple[str, ...]:
    """The finalizers that would keep the object if it were deleted."""
    if isinstance(record, Pod):
        return record.finalizers
    if record.manifest is None or not (names := _metadata(record, record.manifest).finalizers):
        return ()
    return holding(names, "" if isinstance(record, Node) else record.kind.partition(".")[2])


def is_deleted(record: ApiObject) -> bool:
    if isinstance(record, Pod):
        return record.terminating
    return record.manifest is not None and _metadata(record, record.manifest).deletion_timestamp is not None


def is_held(record: ApiObject) -> bool:
    """Whether the object has been deleted, and finalizers keep it."""
    return is_deleted(record) and bool(finalizers_of(record))


def awaits_dependents(record: Workload | Resource) -> bool:
    """Whether the object is being deleted in the foreground."""
    return is_deleted(record) and FOREGROUND in _metadata(record, record.manifest).finalizers


def with_foreground(record: Owner, awaits: bool) -> Owner:
    """The object with or without the finalizer of a deletion in the foreground."""
    manifest = record.manifest.json()
    others = [name for name in manifest["metadata"].pop("finalizers", ()) if name != FOREGROUND]
    if finalizers := others + [FOREGROUND] * awaits:
        manifest["metadata"]["finalizers"] = finalizers
    return replace(record, manifest=Document.of(manifest))


def marked_deleted(record: AnyObject, now_ms: int) -> AnyObject:
    """The object with a deletion timestamp."""
    if is_deleted(record):
        return record
    if isinstance(record, Pod):
        return replace(record, deleted_ms=now_ms)
    manifest = record.manifest.json() if record.manifest else {}
    manifest.setdefault("metadata", {})["deletionTimestamp"] = format_timestamp(now_ms)
    return replace(record, manifest=Document.of(manifest))


def stopped(pod: Pod) -> Pod:
    """A deleted pod once it has reached a final phase. It keeps its name, and nothing on its node."""
    if pod.is_stopped:
        return pod
    return replace(
        pod, node=None, stopped_on=pod.node or "", running=False, ready=False, nominated_node=None, refusal=""
    )


def what_holds(record: ApiObject) -> str:
    """`the finalizer example.com/a`, for a sentence."""
    names = finalizers_of(record)
    return f"the finalizer{'s' * (len(names) > 1)} {listed(names)}"
