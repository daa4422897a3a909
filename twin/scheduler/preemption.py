"""DefaultPreemption: finds the node on which the least important pods would have to go. It writes nothing."""

from __future__ import annotations

import math
from itertools import chain

import numpy as np
from msgspec import Struct

from twin.cluster.budgets import budget_status, selects_all
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Resource
from twin.kube.config.scheduler import Profile
from twin.kube.shared import Document
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Ints, Slots
from twin.scheduler.cache.node_sets import NodeSet, has, unpacked
from twin.scheduler.cache.residents import importance
from twin.scheduler.messages import NEVER_PREEMPTS, NOT_HELPFUL, count_reasons, unavailable
from twin.scheduler.plan import Plan

_PRIORITY_OFFSET = 1 << 31  # makes every priority positive, so that in a sum more victims weigh more


class PreemptionCandidate(Struct):
    """A node on which the pod fits once the victims are gone. `violations` of them break a budget."""

    slot: int
    victims: list[Pod]  # most important first, in a release that sorts them
    violations: int

    def cost(self) -> tuple[int, ...]:
        first = self.victims[0]
        total = sum(victim.template.priority + _PRIORITY_OFFSET for victim in self.victims)
        earliest_ms = min(self.victims, key=importance).bound_ms
        return self.violations, first.template.priority, total, len(self.victims), -earliest_ms


class NoPreemption(Struct, gc=False):
    """Why preemption does not help the pod."""

    message: str
    keeps_nomination: bool = False


def could_preempt(cache: SchedulerCache, profile: Profile, pod: Pod) -> bool:
    """Whether the pod may preempt, and some placed pod has a lower priority."""
    if not profile.preemption or pod.template.spec.preemption_policy == "Never":
        return False
    return cache.pod_counts.least_priority < pod.template.priority


def preempt(plan: Plan, pod: Pod, resolvable: NodeSet) -> PreemptionCandidate | NoPreemption:
    """Picks the best node to preempt on, among the `resolvable` ones: those on which removing pods might help."""
    cache = plan.request.cache
    if pod.template.spec.preemption_policy == "Never":
        return NoPreemption(NEVER_PREEMPTS, keeps_nomination=True)
    if _awaits_victims(cache, pod, resolvable):
        return NoPreemption("not eligible due to a terminating pod on the nominated node.", keeps_nomination=True)
    tried, reasons = 0, {}
    if resolvable and could_preempt(cache, plan.profile, pod):
        outlook = cache.outlook(pod, preempting=True)
        tried = resolvable & outlook.hosts_of_lesser()
        emptied = plan.filtered(tried, outlook)
        if emptied.feasible and (candidates := _VictimSearch(plan, pod).run(resolvable, emptied.feasible)):
            best = min(candidates, key=PreemptionCandidate.cost)
            best.victims = [cache.cluster.pods[victim.key] for victim in best.victims]
            return best
        reasons = count_reasons(emptied.rejections)
    nodes = len(cache.columns.slots)
    reasons["No preemption victims found for incoming pod"] = (resolvable & ~tried).bit_count()
    reasons[NOT_HELPFUL] = nodes - resolvable.bit_count()
    return NoPreemption(unavailable(nodes, reasons))


def _awaits_victims(cache: SchedulerCache, pod: Pod, resolvable: NodeSet) -> bool:
    if (slot := cache.columns.slots.get(pod.nominated_node or "")) is None or not has(resolvable, slot):
        return False
    neighbours = cache.cluster.pods_on(pod.nominated_node)
    return any(other.is_preempted and other.template.priority < pod.template.priority for other in neighbours)


class _VictimSearch:
    """Takes every less important pod off each node, then gives back as many as it can; many nodes at a time."""

    def __init__(self, plan: Plan, pod: Pod) -> None:
        self._plan, self._pod, self._cache = plan, pod, plan.request.cache
        self._budgets = _Budgets(self._cache.cluster)

    def run(self, resolvable: NodeSet, viable: NodeSet) -> list[PreemptionCandidate]:
        """`viable` are the nodes that take the pod once all their lesser pods are gone."""
        plan, columns, arguments = self._plan, self._cache.columns, self._plan.profile.preemption_args
        slots = columns.order[unpacked(resolvable, columns.size)[columns.order]]
        share = len(slots) * arguments.min_candidate_nodes_percentage // 100
        enough = max(share, arguments.min_candidate_nodes_absolute, 1)
        offset = self._cache.cluster.draw("preemption", self._pod.key) % len(slots)
        slots = np.concatenate((slots[offset:], slots[:offset]))
        slots = slots[unpacked(viable, columns.size)[slots]]
        emptied = plan.effects_in(self._cache.outlook(self._pod, preempting=True).without_nominees(), viable)
        ahead = self._cache.outlook(self._pod)
        nominees = None if ahead.nominees is None else plan.effects_in(ahead, viable)
        found, harmless = [], False
        for start in range(0, len(slots), enough):
            batch = slots[start : start + enough]
            for candidate in self._spare_most(
                batch, emptied[:, batch], None if nominees is None else nominees[:, batch]
            ):
                found.append(candidate)
                harmless |= candidate.violations == 0
                if harmless and len(found) >= enough:
                    return found
        return found

    def _spare_most(self, slots: Slots, extra: Ints, nominees: Ints | None) -> list[PreemptionCandidate]:
        """The candidates among nodes that take the pod once `extra`, all their lesser pods, is taken off."""
        residents, priority = self._cache.residents(), self._pod.template.priority
        split = [self._budgets.split(*residents.below(priority, slot)) for slot in slots.tolist()]
        queues = [protected + unprotected for protected, unprotected in split]
        effects = self._effects(queues)
        spared = np.zeros((len(effects), len(slots)), dtype=np.bool_)
        for turn, effect in enumerate(effects):
            spared[turn] = self._plan.passing_with(slots, extra + effect, nominees)
            extra += effect * spared[turn]
        candidates = []
        for slot, queue, kept, (protected, _) in zip(slots.tolist(), queues, spared.T.tolist(), split, strict=True):
            victims = [pod for pod, stays in zip(queue, kept, strict=False) if not stays]
            if self._cache.release.sorts_victims:
                victims.sort(key=importance)
            if victims:
                candidates.append(PreemptionCandidate(slot, victims, kept[: len(protected)].count(False)))
        return candidates

    def _effects(self, queues: list[list[Pod]]) -> Ints:
        """Indexed by turn, filter row and node; zeros where a node has run out of pods."""
        lengths = np.array(list(map(len, queues)))
        places = np.arange(len(queues)).repeat(lengths)
        turns = np.arange(len(places)) - (lengths.cumsum() - lengths)[places]
        each = self._plan.effects(list(chain(*queues)))
        effects = np.zeros((lengths.max(), len(each), len(queues)), dtype=np.int64)
        effects[turns, :, places] = each.T
        return effects


class _Budgets:
    """What the budgets allow, for the length of one search."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._allowed: dict[Document, float] = {}

    def split(self, pods: list[Pod], covering: list[list[Resource]]) -> tuple[list[Pod], list[Pod]]:
        """Splits pods into those whose removal, in this order, would break a budget, and the others."""
        protected: list[Pod] = []
        unprotected: list[Pod] = []
        left: dict[Document, float] = {}
        self._cluster.meter.step(sum(map(len, covering)) - len(pods))
        for pod, budgets in zip(pods, covering, strict=True):
            breaks = False
            for budget in budgets:
                name = budget.manifest
                left[name] = allowed = (left[name] if name in left else self._allowance(budget)) - 1
                breaks |= allowed < 0
            (protected if breaks else unprotected).append(pod)
        return protected, unprotected

    def _allowance(self, budget: Resource) -> float:
        if (key := budget.manifest) not in self._allowed:
            # To preemption, unlike to evictions, an empty selector matches no pod.
            self._allowed[key] = math.inf if selects_all(budget) else budget_status(self._cluster, budget).allowed
        return self._allowed[key]
