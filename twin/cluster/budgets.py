"""A PodDisruptionBudget's status, worked out when it is needed: by evictions, and by preemption."""

from __future__ import annotations

from typing import NamedTuple

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Resource
from twin.kube.objects import PodDisruptionBudget, scaled
from twin.kube.selectors import Selector, compile_selector


class BudgetStatus(NamedTuple):
    healthy: int
    desired: int
    allowed: int


def budget_selector(budget: Resource) -> Selector:
    return compile_selector(budget.manifest.view(PodDisruptionBudget).spec.selector)


def budget_status(cluster: Cluster, budget: Resource) -> BudgetStatus:
    spec = budget.manifest.view(PodDisruptionBudget).spec
    pods = cluster.select_pods(budget.namespace, budget_selector(budget))
    healthy = sum(pod.ready and not pod.terminating for pod in pods)
    if spec.max_unavailable is not None:
        expected = _total_scale(cluster, pods)
        desired = max(0, expected - scaled(spec.max_unavailable, expected, "up"))
    elif isinstance(spec.min_available, str):
        expected = _total_scale(cluster, pods)
        desired = scaled(spec.min_available, expected, "up")
    elif spec.min_available is not None:
        expected, desired = len(pods), spec.min_available
    else:
        expected = desired = 0
    return BudgetStatus(healthy, desired, max(0, healthy - desired) if expected > 0 else 0)


def _total_scale(cluster: Cluster, pods: list[Pod]) -> int:
    """The replicas of the pods' workloads; 0 if one has no scale, which makes the budget allow nothing."""
    owners = [cluster.workloads.get(scope) for scope in {pod.scope for pod in pods if pod.owner}]
    if any(owner is None or owner.kind in ("DaemonSet", "Job") for owner in owners):
        return 0
    return sum(owner.replicas for owner in owners if owner is not None)
