"""`scale` and `restart`."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.records.workloads import workload_from_manifest, workload_manifest
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.engine.actions.missing import not_found
from twin.engine.outcome import EventFailed
from twin.kube.manifests.revisions import RESTARTED_AT
from twin.scenario.events import Restart, Scale
from twin.scenario.times import format_duration


def scale(cluster: Cluster, event: Scale) -> None:
    workload = named_workload(cluster, event.namespace, event.workload)
    if workload.kind in ("DaemonSet", "Job"):
        raise EventFailed(f"a {workload.kind} has no replicas to scale")
    cluster.put(within_limits(cluster, replace(workload, replicas=event.replicas)))


def restart(cluster: Cluster, event: Restart) -> None:
    workload = named_workload(cluster, event.namespace, event.workload)
    if workload.kind not in ("Deployment", "StatefulSet", "DaemonSet"):
        raise EventFailed(f"a {workload.kind} cannot be restarted; delete its pods instead")
    if workload.spec.paused:
        raise EventFailed(f"{event.workload} is paused, so it cannot be restarted")
    manifest = workload_manifest(workload)
    annotations = manifest["spec"]["template"].setdefault("metadata", {}).setdefault("annotations", {})
    annotations[RESTARTED_AT] = format_duration(cluster.now_ms)
    cluster.put(workload_from_manifest(cluster, manifest))


def named_workload(cluster: Cluster, namespace: str, reference: str) -> Workload:
    if workload := cluster.workloads.get(f"{namespace}/{reference}"):
        return workload
    known = [(found.namespace, found.reference) for found in cluster.workloads.values()]
    raise EventFailed(not_found("workload", namespace, reference, known))


def within_limits(cluster: Cluster, workload: Workload) -> Workload:
    """Raises EventFailed if the cluster would want more pods than a scenario may have."""
    spec, old = workload.spec, cluster.workloads.get(workload.key)
    wanted = workload.replicas
    if workload.kind == "Job":
        wanted = min(count for count in (spec.parallelism or 1, spec.completions) if count is not None)
    more = wanted - (old.replicas if old else 0)
    if more > 0 and len(cluster.pods) + more > cluster.limits.pods:
        raise EventFailed(f"{wanted} pods of {workload.reference} would pass {cluster.limits.named('pods')}")
    return workload
