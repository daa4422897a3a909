"""How an autoscaler finds its target and scales it."""

from __future__ import annotations

from typing import ClassVar

from twin.apiserver.errors import Refused
from twin.apiserver.updates import scale_workload
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource, Workload
from twin.cluster.record import Record
from twin.cluster.scales import scale_path
from twin.kube.autoscalers import HPA, AutoscalerSpec, HorizontalPodAutoscaler, ObjectReference
from twin.kube.kinds import BUILT_IN, kind_of
from twin.kube.workloads import CONTROLLER_KINDS, UNSCALED_KINDS


class Rescale(Record, frozen=True, kw_only=True):
    """The last count that an autoscaler gave a workload, for `why`."""

    stored_as: ClassVar[str] = "rescale"

    workload: str  # its key
    by: str
    before: int
    replicas: int
    reason: str
    at_ms: int

    @property
    def key(self) -> str:
        return self.workload

    @property
    def scope(self) -> str:
        return self.workload


def name_of(autoscaler: Resource) -> str:
    """`ScaledObject shop/web`."""
    return f"{autoscaler.kind.partition('.')[0]} {autoscaler.namespace}/{autoscaler.name}"


def spec_of(autoscaler: Resource) -> AutoscalerSpec:
    return autoscaler.manifest.view(HorizontalPodAutoscaler).spec


def target_key(namespace: str, target: ObjectReference) -> str:
    """The key that the target has in `cluster.workloads`. A custom kind with a built-in one's name is qualified."""
    kind = kind_of({"kind": target.kind, "apiVersion": target.api_version}) if target.kind in BUILT_IN else target.kind
    return f"{namespace}/{kind.lower()}/{target.name}"


def autoscalers_of(cluster: Cluster, workload: Workload) -> list[Resource]:
    found = cluster.resources(HPA, workload.namespace)
    return [each for each in found if target_key(each.namespace, spec_of(each).scale_target_ref) == workload.key]


def find_target(cluster: Cluster, autoscaler: Resource, target: ObjectReference) -> Workload | None:
    """The workload whose scale an autoscaler can get. Warns if there is none."""
    workload = cluster.workloads.get(target_key(autoscaler.namespace, target))
    group = target.api_version.rpartition("/")[0]
    if workload is None and _has_own_scale(cluster, autoscaler.namespace, f"{target.kind}.{group}", target.name):
        cluster.warn(
            f"{name_of(autoscaler)} is not modelled: a real one scales {target.kind} {target.name}, but the twin's"
            " autoscalers scale only workloads. Use `scale` events for it."
        )
        return None
    if workload is None:
        problem = f"there is no {target.kind} {target.name} whose pods the twin makes"
    elif workload.kind in UNSCALED_KINDS:
        problem = f"a {workload.kind} has no scale"
    elif workload.kind in CONTROLLER_KINDS and group != BUILT_IN[workload.kind].api_version.rpartition("/")[0]:
        problem = f'no matches for kind "{target.kind}" in group "{group}"; check scaleTargetRef.apiVersion'
    else:
        return workload
    cluster.warn(f"{name_of(autoscaler)} scales nothing while it cannot get its target (FailedGetScale): {problem}.")
    return None


def _has_own_scale(cluster: Cluster, namespace: str, kind: str, name: str) -> bool:
    return cluster.resource(kind, namespace, name) is not None and bool(scale_path(cluster, kind))


def rescale(cluster: Cluster, by: str, target: Workload, replicas: int, reason: str) -> bool:
    """Sets the count, and returns whether that changed it."""
    if replicas == target.replicas:
        return False
    try:
        scale_workload(cluster, target, replicas)
    except Refused as refusal:
        cluster.warn(f"{by} could not scale its target (FailedRescale): {refusal}.")
        return False
    cluster.put(
        Rescale(
            workload=target.key, by=by, before=target.replicas, replicas=replicas, reason=reason, at_ms=cluster.now_ms
        )
    )
    return True
