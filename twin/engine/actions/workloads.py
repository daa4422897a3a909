"""`scale` and `restart`."""

from __future__ import annotations

from twin.apiserver.registry import not_found
from twin.apiserver.updates import patch_object, scale_workload
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.engine.outcome import EventFailed
from twin.kube.manifests.revisions import RESTARTED_AT
from twin.scenario.events import Restart, Scale
from twin.scenario.times import format_duration


def scale(cluster: Cluster, event: Scale) -> None:
    scale_workload(cluster, named_workload(cluster, event.namespace, event.workload), event.replicas)


def restart(cluster: Cluster, event: Restart) -> None:
    workload = named_workload(cluster, event.namespace, event.workload)
    if workload.kind not in ("Deployment", "StatefulSet", "DaemonSet"):
        raise EventFailed(f"a {workload.kind} cannot be restarted; delete its pods instead")
    if workload.spec.paused:
        raise EventFailed(f"{event.workload} is paused, so it cannot be restarted")
    annotations = {RESTARTED_AT: format_duration(cluster.now_ms)}
    patch_object(cluster, workload, {"spec": {"template": {"metadata": {"annotations": annotations}}}})


def named_workload(cluster: Cluster, namespace: str, reference: str) -> Workload:
    if workload := cluster.workloads.get(f"{namespace}/{reference}"):
        return workload
    known = [(found.namespace, found.reference) for found in cluster.workloads.values()]
    raise EventFailed(not_found("workload", namespace, reference, known))
