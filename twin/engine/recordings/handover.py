"""What must be put right when the twin's controllers take over from a recording, which may be left at any moment."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from msgspec.structs import replace

from twin.apiserver.deletion import delete_namespace, delete_pod, delete_workload
from twin.apiserver.records.jobs import CronProgress
from twin.apiserver.records.pods import owner_of, pod_manifest
from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Resource, Workload
from twin.cluster.record import Record
from twin.cluster.stamps import reference_to
from twin.engine.loading.stand_ins import add_missing_owners, note_members
from twin.kube.shared import Json
from twin.kube.workloads import CONTROLLER_KINDS, REPLICA_KINDS, STAND_IN_UID
from twin.scenario.events import Event

_OWN_KINDS = frozenset(kind.lower() for kind in CONTROLLER_KINDS)


class Observed(Record, frozen=True, kw_only=True):
    """Something has been observed since the load, and the controllers have not yet taken over."""

    stored_as: ClassVar[str] = "observed"
    bookkeeping: ClassVar[bool] = True

    @property
    def key(self) -> str:
        return ""


def has_own_controller(owner: str) -> bool:
    """Whether `replicaset/web-5d4f` is of one of Kubernetes' own kinds."""
    return owner.partition("/")[0] in _OWN_KINDS


def take_over(cluster: Cluster) -> None:
    if cluster.table(Observed):
        cluster.cause = None
        cluster.remove(Observed())
        _finish_deletions(cluster)
        _renew_stand_ins(cluster)


def skip_recorded_schedules(cluster: Cluster, events: Iterable[Event]) -> None:
    """Has the real cluster's CronJobs start no Job up to the recording's end, since its events bring the real ones."""
    end_ms = max((event.at_ms for event in events if event.recorded), default=None)
    if end_ms is None:
        return
    for _, progress in sorted(cluster.table(CronProgress).items()):
        if progress.is_imported:
            cluster.put(replace(progress, last_schedule_ms=max(end_ms, progress.last_schedule_ms)))


def _finish_deletions(cluster: Cluster) -> None:
    """Completes the cascades that a recording left half done.

    The twin's cascade takes no time, so nothing goes on with one that is half done.
    """
    for namespace in filter(_is_deleting, cluster.resources("Namespace")):
        delete_namespace(cluster, namespace.name)
    for workload in list(cluster.workloads.values()):
        if _is_deleting(workload) or _has_lost_owner(cluster, workload):
            delete_workload(cluster, workload)
    for pod in list(cluster.pods.values()):
        if _has_lost_owner(cluster, pod):
            delete_pod(cluster, pod, f"deleted by the garbage collector, along with {pod.workload}")


def _is_deleting(record: Workload | Resource) -> bool:
    return "deletionTimestamp" in record.manifest.json()["metadata"]


def _has_lost_owner(cluster: Cluster, record: Workload | Pod) -> bool:
    return has_own_controller(record.owner) and f"{record.namespace}/{record.owner}" not in cluster.workloads


def _renew_stand_ins(cluster: Cluster) -> None:
    """Makes up the missing owners again.

    They keep a count and a template, which must be those of now and not those of the recording's start.
    """
    kinds = {}
    for workload in list(cluster.workloads.values()):
        is_made_up = workload.manifest.json()["metadata"].get("uid") == STAND_IN_UID
        if workload.kind not in CONTROLLER_KINDS or (is_made_up and workload.kind == "Deployment"):
            kinds[workload.kind.lower()] = workload.kind
            remove(cluster, workload)
        elif is_made_up and workload.kind in REPLICA_KINDS:
            pods = cluster.pods_of(workload.namespace, workload.reference)
            store(cluster, replace(workload, replicas=sum(not pod.terminating for pod in pods)))
    strays = [pod for pod in cluster.pods.values() if pod.owner and not has_own_controller(pod.owner)]
    note_members(
        cluster, add_missing_owners(cluster, [_owned(cluster, pod, kinds) for pod in strays if not pod.terminating])
    )


def _owned(cluster: Cluster, pod: Pod, kinds: dict[str, str]) -> Json:
    manifest, (kind, _, name) = pod_manifest(cluster, pod), pod.owner.partition("/")
    if reference_to(owner_of(manifest)) != pod.owner:
        owner = {"kind": kinds.get(kind, kind.capitalize()), "name": name, "controller": True}
        manifest["metadata"]["ownerReferences"] = [owner]
    return manifest
