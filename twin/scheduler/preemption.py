"""DefaultPreemption: finds the node on which the least important pods would have to go. It writes nothing."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np

from twin.cluster.budgets import budget_selector, budget_status
from twin.cluster.cluster import Cluster
from twin.cluster.indexes import SelectorIndex
from twin.cluster.objects import Pod, Resource
from twin.kube.config.scheduler import Profile
from twin.kube.selectors import EVERYTHING
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Ints, Slots
from twin.scheduler.messages import NEVER_PREEMPTS, NOT_HELPFUL, count_reasons, unavailable
from twin.scheduler.plan import Plan

_PRIORITY_OFFSET = 1 << 31  # makes every priority positive, so that in a sum more victims weigh more


class PreemptionCandidate(NamedTuple):
    """A node on which the pod fits once the victims are gone. `violations` of them break a budget."""

    slot: int
    victims: list[Pod]  # most important first, in a release that sorts them
    violations: int

    def cost(self) -> tuple[int, ...]:
        first = self.victims[0]
        total = sum(victim.template.priority + _PRIORITY_OFFSET for victim in self.victims)
        earliest_ms = min(self.victims, key=_importance).bound_ms
        return self.violations, first.template.priority, total, len(self.victims), -earliest_ms


class NoPreemption(NamedTuple):
    """Why preemption does not help the pod."""

    message: str
    keeps_nomination: bool = False


def _importance(pod: Pod) -> tuple[int, int]:
    return -pod.template.priority, pod.bound_ms


def could_preempt(cache: SchedulerCache, profile: Profile, pod: Pod) -> bool:
    """Whether the pod may preempt, and some placed pod has a lower priority."""
    if not profile.preemption or pod.template.spec.preemption_policy == "Never":
        return False
    priorities = cache.pod_counts.priorities
    return any(count and priority < pod.template.priority for priority, count in priorities.items())


def preempt(plan: Plan, pod: Pod, resolvable: Slots, nominees: Ints | None) -> PreemptionCandidate | NoPreemption:
    """Picks the best node to preempt on, among the `resolvable` ones: those on which removing pods might help."""
    cluster, columns = plan.request.cache.cluster, plan.request.cache.columns
    if pod.template.spec.preemption_policy == "Never":
        return NoPreemption(NEVER_PREEMPTS, keeps_nomination=True)
    if columns.slots.get(pod.nominated_node or "", -1) in resolvable and any(
        other.is_preempted and other.template.priority < pod.template.priority
        for other in cluster.pods_on(pod.nominated_node)
    ):
        return NoPreemption("not eligible due to a terminating pod on the nominated node.", keeps_nomination=True)
    search = _VictimSearch(plan, pod, nominees)
    if len(resolvable) and could_preempt(plan.request.cache, plan.profile, pod):
        offset = cluster.draw("preemption", pod.key) % len(resolvable)
        if candidates := search.run(np.roll(resolvable, -offset)):
            return min(candidates, key=PreemptionCandidate.cost)
    reasons = search.reasons
    reasons["No preemption victims found for incoming pod"] = len(resolvable) - search.tried
    reasons[NOT_HELPFUL] = len(columns.slots) - len(resolvable)
    return NoPreemption(unavailable(len(columns.slots), reasons))


class _VictimSearch:
    """Takes every less important pod off each node, then gives back as many as it can; many nodes at a time."""

    def __init__(self, plan: Plan, pod: Pod, nominees: Ints | None) -> None:
        self._plan, self._priority, self._nominees = plan, pod.template.priority, nominees
        self._cache = plan.request.cache
        self.reasons = Counter[str]()
        self.tried = 0  # nodes that had pods to take off

    def run(self, slots: Slots) -> list[PreemptionCandidate]:
        arguments = self._plan.profile.preemption_args
        share = len(slots) * arguments.min_candidate_nodes_percentage // 100
        enough = max(share, arguments.min_candidate_nodes_absolute, 1)
        budgets, found, harmless = _Budgets(self._cache.cluster), [], False
        for start in range(0, len(slots), enough):
            for candidate in self._try(slots[start : start + enough], budgets):
                found.append(candidate)
                harmless |= candidate.violations == 0
                if harmless and len(found) >= enough:
                    return found
        return found

    def _try(self, slots: Slots, budgets: _Budgets) -> list[PreemptionCandidate]:
        cluster, columns, plan = self._cache.cluster, self._cache.columns, self._plan
        lesser = {
            slot: pods
            for slot in slots.tolist()
            if (pods := [p for p in cluster.pods_on(columns.node(slot).name) if p.template.priority < self._priority])
        }
        if not lesser:
            return []
        self.tried += len(lesser)
        slots = np.array(list(lesser), dtype=np.intp)
        protected, unprotected = zip(
            *(budgets.split(sorted(pods, key=_importance)) for pods in lesser.values()), strict=True
        )
        queues = [first + second for first, second in zip(protected, unprotected, strict=True)]
        effects = self._effects(queues)
        extra = -effects.sum(axis=0)
        viable = plan.passing(slots, self._nominees, extra)
        if not viable.any():
            self.reasons += count_reasons(plan.rejections(slots, self._nominees, extra))
            return []
        spared = np.zeros((len(effects), len(slots)), dtype=np.bool_)
        for turn, effect in enumerate(effects):
            spared[turn] = plan.passing(slots, self._nominees, extra + effect)
            extra += effect * spared[turn]
        candidates = []
        for place in np.flatnonzero(viable).tolist():
            kept = spared[:, place].tolist()
            victims = [pod for pod, stays in zip(queues[place], kept, strict=False) if not stays]
            if self._cache.release.sorts_victims:
                victims.sort(key=_importance)
            if victims:
                candidates.append(
                    PreemptionCandidate(int(slots[place]), victims, kept[: len(protected[place])].count(False))
                )
        return candidates

    def _effects(self, queues: list[list[Pod]]) -> Ints:
        """Indexed by turn, filter row and node; zeros where a node has run out of pods."""
        turns, nothing = max(map(len, queues)), [0] * self._plan.width
        rows = [[*map(self._plan.effect, queue), *[nothing] * (turns - len(queue))] for queue in queues]
        return np.array(rows, dtype=np.int64).reshape(len(queues), turns, self._plan.width).transpose(1, 2, 0)


class _Budgets:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._budgets = SelectorIndex[Resource]()
        self._allowed: dict[Resource, int] = {}
        for budget in cluster.resources("PodDisruptionBudget"):
            # To preemption, unlike to evictions, an empty selector matches no pod.
            if (selector := budget_selector(budget)) != EVERYTHING:
                self._budgets.add(budget, selector)

    def split(self, pods: list[Pod]) -> tuple[list[Pod], list[Pod]]:
        """Splits pods into those whose removal, in this order, would break a budget, and the others."""
        if not self._budgets:
            return [], pods
        protected, unprotected, spent = [], [], Counter[Resource]()
        for pod in pods:
            covering = [b for b in self._budgets.matching(pod.labels) if pod.labels and b.namespace == pod.namespace]
            spent.update(covering)
            if any(spent[budget] > self._allowance(budget) for budget in covering):
                protected.append(pod)
            else:
                unprotected.append(pod)
        return protected, unprotected

    def _allowance(self, budget: Resource) -> int:
        if budget not in self._allowed:
            self._allowed[budget] = budget_status(self._cluster, budget).allowed
        return self._allowed[budget]
