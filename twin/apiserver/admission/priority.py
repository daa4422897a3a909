"""Priority: gives a pod the priority of its class, and allows only one default class."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.kube.faults import suggestion
from twin.kube.podspec import PodSpec
from twin.kube.workloads import PriorityClass

SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}


def with_priority(cluster: Cluster, spec: PodSpec) -> PodSpec:
    """A pod's spec with the priority of its class. Raises Refused."""
    name = spec.priority_class_name
    if name in SYSTEM_PRIORITIES:
        return replace(spec, priority=SYSTEM_PRIORITIES[name])
    if name:
        chosen = cluster.view(PriorityClass, "", name)
    else:
        classes = (resource.manifest.view(PriorityClass) for resource in cluster.resources("PriorityClass"))
        chosen = min((found for found in classes if found.global_default), key=lambda found: found.value, default=None)
    if chosen is not None:
        return replace(
            spec,
            priority_class_name=chosen.metadata.name,
            priority=chosen.value,
            preemption_policy=chosen.preemption_policy,
        )
    if name and spec.priority is None:
        known = [*SYSTEM_PRIORITIES, *(resource.name for resource in cluster.resources("PriorityClass"))]
        raise Refused(f"no PriorityClass with name {name} was found{suggestion(name, known)}")
    return replace(spec, priority=spec.priority or 0)


def check_default_class(cluster: Cluster, name: str) -> None:
    """Raises Refused if a class of another name is the default."""
    for other in cluster.resources("PriorityClass"):
        if other.name != name and other.manifest.view(PriorityClass).global_default:
            raise Refused(f"PriorityClass {other.name} is already marked as default, and only one can be")
