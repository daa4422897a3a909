"""A PodDisruptionBudget's status, worked out when it is needed: by evictions, and by preemption."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from twin.cluster.cluster import Cluster, Cohort, by_ordinal
from twin.cluster.indexes import SelectorIndex
from twin.cluster.objects import Pod, Resource
from twin.kube.objects import PodDisruptionBudget, scaled
from twin.kube.selectors import Selector, compile_selector

BUDGET = "PodDisruptionBudget"


class BudgetStatus(NamedTuple):
    healthy: int
    desired: int
    allowed: int
    expected: int = 0  # the number of pods that `desired` was worked out from; with 0, nothing is allowed


def budget_selector(budget: Resource) -> Selector:
    return compile_selector(budget.manifest.view(PodDisruptionBudget).spec.selector)


def budgets_of(cluster: Cluster, pod: Pod) -> list[Resource]:
    budgets = _ledger(cluster).covering(pod)
    cluster.meter.step(len(budgets))
    return budgets


def budget_status(cluster: Cluster, budget: Resource) -> BudgetStatus:
    spec = budget.manifest.view(PodDisruptionBudget).spec
    tally = _ledger(cluster).tally(cluster, budget)
    if spec.max_unavailable is not None:
        expected = _total_scale(cluster, tally)
        desired = max(0, expected - scaled(spec.max_unavailable, expected, "up"))
    elif isinstance(spec.min_available, str):
        expected = _total_scale(cluster, tally)
        desired = scaled(spec.min_available, expected, "up")
    elif spec.min_available is not None:
        expected, desired = tally.pods, spec.min_available
    else:
        expected = desired = 0
    return BudgetStatus(tally.healthy, desired, max(0, tally.healthy - desired) if expected > 0 else 0, expected)


def _total_scale(cluster: Cluster, tally: _CoveredPods) -> int:
    """The replicas of the pods' workloads; 0 if one has no scale, which makes the budget allow nothing."""
    owners = [cluster.workloads.get(scope) for scope, pods in tally.by_workload.items() if pods]
    if any(owner is None or owner.kind in ("DaemonSet", "Job") for owner in owners):
        return 0
    return sum(owner.replicas for owner in owners if owner is not None)


class _CoveredPods:
    def __init__(self) -> None:
        self.pods = self.healthy = 0
        self.by_workload = Counter[str]()

    def count(self, pod: Pod, step: int) -> None:
        self.pods += step
        self.healthy += step * (pod.ready and not pod.terminating)
        if pod.owner:
            self.by_workload[pod.scope] += step


class _Ledger:
    """Finds a pod's budgets, and keeps count of the pods under each budget that has been asked about."""

    def __init__(self, cluster: Cluster) -> None:
        self._step = cluster.meter.step
        self._budgets: dict[str, Resource] = {}
        self._selectors: dict[str, SelectorIndex[str]] = {}  # by namespace
        self._covering: dict[Cohort, list[Resource]] = {}
        self._tallies: dict[str, _CoveredPods] = {}
        for budget in cluster.resources(BUDGET):
            self._resource_changed(None, budget)
        cluster.watch(Resource, self._resource_changed)
        cluster.watch(Pod, self._pod_changed)

    def covering(self, pod: Pod) -> list[Resource]:
        selectors = self._selectors.get(pod.namespace)
        if selectors is None:
            return []
        cohort = pod.namespace, pod.template
        if cohort not in self._covering:
            budgets = (self._budgets[key] for key in set(selectors.matching(pod.labels)))
            self._covering[cohort] = sorted(budgets, key=by_ordinal)
        return self._covering[cohort]

    def tally(self, cluster: Cluster, budget: Resource) -> _CoveredPods:
        if budget.key not in self._tallies:
            tally = self._tallies[budget.key] = _CoveredPods()
            pods = cluster.select_pods(budget.namespace, budget_selector(budget))
            self._step(len(pods))
            for pod in pods:
                tally.count(pod, 1)
        return self._tallies[budget.key]

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        if old is not None and old.kind == BUDGET:
            del self._budgets[old.key]
            self._selectors[old.namespace].discard(old.key)
            self._tallies.pop(old.key, None)
            self._covering.clear()
        if new is not None and new.kind == BUDGET:
            self._budgets[new.key] = new
            self._selectors.setdefault(new.namespace, SelectorIndex()).add(new.key, budget_selector(new))
            self._covering.clear()

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if not self._tallies:
            return
        for pod, step in ((old, -1), (new, 1)):
            if pod is not None:
                budgets = self.covering(pod)
                self._step(len(budgets))
                for budget in budgets:
                    if tally := self._tallies.get(budget.key):
                        tally.count(pod, step)


def _ledger(cluster: Cluster) -> _Ledger:
    if _Ledger not in cluster.companions:
        cluster.companions[_Ledger] = _Ledger(cluster)
    ledger: _Ledger = cluster.companions[_Ledger]
    return ledger
