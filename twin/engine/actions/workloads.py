"""`scale` and `restart`."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.records.workloads import workload_from_manifest, workload_manifest
from twin.apiserver.registry import find_object, not_found, resolve_kind
from twin.apiserver.requests import scale_as
from twin.apiserver.updates import restart_workload, scale_resource, scale_workload
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource, Workload
from twin.controllers.operators.operator import workloads_kept_for
from twin.controllers.operators.rollouts import restart_rollout
from twin.engine.outcome import EventFailed
from twin.kube.manifests.patch import apply_patch
from twin.kube.manifests.revisions import RESTARTED_AT
from twin.kube.operators.registry import operators_with
from twin.scenario.events import Restart, Scale
from twin.scenario.times import format_duration


def scale(cluster: Cluster, event: Scale) -> None:
    named = cluster, event.namespace, event.workload
    found = _operated_resource(*named) or named_workload(*named)
    if event.manager:
        scale_as(cluster, found, event.replicas, event.manager)
    elif isinstance(found, Resource):
        scale_resource(cluster, found, event.replicas)
    else:
        scale_workload(cluster, found, event.replicas)


def restart(cluster: Cluster, event: Restart) -> None:
    resource = _operated_resource(cluster, event.namespace, event.workload)
    kept = workloads_kept_for(cluster, resource) if resource else []
    for workload in kept or [named_workload(cluster, event.namespace, event.workload)]:
        _restart(cluster, workload)


def _restart(cluster: Cluster, workload: Workload) -> None:
    if workload.kind not in ("Deployment", "StatefulSet", "DaemonSet") and not workload.acts_as:
        raise EventFailed(f"a {workload.kind} cannot be restarted; delete its pods instead")
    if workload.spec.paused:
        raise EventFailed(f"{workload.reference} is paused, so it cannot be restarted")
    at = format_duration(cluster.now_ms)
    if workload.acts_as == "Rollout":
        restart_rollout(cluster, workload)
    elif workload.acts_as:
        mark = {"spec": {"template": {"metadata": {"annotations": {RESTARTED_AT: at}}}}}
        manifest = apply_patch(workload_manifest(cluster, workload), mark, "merge")
        store(cluster, replace(workload_from_manifest(cluster, manifest), acts_as=workload.acts_as))
    else:
        restart_workload(cluster, workload, at)


def _operated_resource(cluster: Cluster, namespace: str, reference: str) -> Resource | None:
    """A custom resource whose workloads go by other names, as those of `prometheus/main` do."""
    if f"{namespace}/{reference}" in cluster.workloads:
        return None
    spelling, _, name = reference.partition("/")
    kind = resolve_kind(cluster, spelling)
    found = find_object(cluster, kind, namespace, name) if kind in operators_with(cluster.settings.kinds) else None
    return found if isinstance(found, Resource) else None


def named_workload(cluster: Cluster, namespace: str, reference: str) -> Workload:
    if workload := cluster.workloads.get(f"{namespace}/{reference}"):
        return workload
    known = [(found.namespace, found.reference) for found in cluster.workloads.values()]
    raise EventFailed(not_found("workload", namespace, reference, known))
