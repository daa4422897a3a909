"""DefaultPreemption: finds the node on which the least important pods would have to go. It writes nothing."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain

import numpy as np
from msgspec import Struct

from twin.cluster.budgets import budget_finder, budget_status, selects_all
from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.objects import Pod, Resource
from twin.kube.config.scheduler import Profile
from twin.kube.shared import Document
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Ints, Slots
from twin.scheduler.cache.node_sets import NodeSet, has, unpacked
from twin.scheduler.cache.residents import importance
from twin.scheduler.messages import NEVER_PREEMPTS, NOT_HELPFUL, count_reasons, unavailable
from twin.scheduler.plan import Plan
from twin.scheduler.plugins.node_resources_fit import needs

_FIRST_BATCH = 6  # nodes; a batch of this many costs little more than one does
_PRIORITY_OFFSET = 1 << 31  # makes every priority positive, so that in a sum more victims weigh more

# Broken budgets, the highest priority, the sum of priorities, the victims, and how long ago the eldest was bound.
_Cost = tuple[int, int, int, int, int]


class PreemptionCandidate(Struct):
    """A node on which the pod fits once the victims are gone. `violations` of them break a budget."""

    slot: int
    victims: list[Pod]  # most important first, in a release that sorts them
    violations: int

    def cost(self) -> _Cost:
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
        if emptied.feasible and (best := _VictimSearch(plan, pod, emptied.feasible).run(resolvable)):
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
    lesser = cache.residents().below(pod.template.priority, slot)
    return any(cache.cluster.pods[other.key].is_preempted for other in lesser if other.deleted_ms is not None)


class _VictimSearch:
    """Takes every less important pod off each node, then gives back as many as it can; many nodes at a time."""

    def __init__(self, plan: Plan, pod: Pod, viable: NodeSet) -> None:
        """`viable` are the nodes that take the pod once all their lesser pods are gone. Each makes a candidate."""
        self._plan, self._pod, self._viable, self._cache = plan, pod, viable, plan.request.cache
        self._budgets = _Budgets(self._cache.cluster)
        self._emptied = plan.effects_in(self._cache.outlook(pod, preempting=True).without_nominees(), viable)
        ahead = self._cache.outlook(pod)
        self._nominees = None if ahead.nominees is None else plan.effects_in(ahead, viable)

    def run(self, resolvable: NodeSet) -> PreemptionCandidate | None:
        """Upstream looks from a random node on, until it has enough candidates and one of them breaks no budget."""
        columns, arguments = self._cache.columns, self._plan.profile.preemption_args
        slots = columns.order[unpacked(resolvable, columns.size)[columns.order]]
        share = len(slots) * arguments.min_candidate_nodes_percentage // 100
        enough = max(share, arguments.min_candidate_nodes_absolute, 1)
        offset = self._cache.cluster.draw("preemption", self._pod.key) % len(slots)
        slots = np.concatenate((slots[offset:], slots[:offset]))
        slots = slots[unpacked(self._viable, columns.size)[slots]]
        best = self._best_of(slots[:enough])
        for start in range(enough, len(slots), enough):
            if best is not None and not best.violations:
                break
            for candidate in self._spare_most(slots[start : start + enough]):
                if best is None or (best.violations and candidate.cost() < best.cost()):
                    best = candidate
        return best

    def _best_of(self, slots: Slots) -> PreemptionCandidate | None:
        """The first of the cheapest. It looks at the most promising nodes first, which rules most others out."""
        places = {slot: place for place, slot in enumerate(slots.tolist())}

        def rank(candidate: PreemptionCandidate) -> tuple[_Cost, int]:
            return candidate.cost(), places[candidate.slot]

        hopes = sorted(zip(self._least_costs(slots), range(len(slots)), strict=True))
        best, size = list[PreemptionCandidate](), _FIRST_BATCH
        while hopes:
            batch, hopes, size = hopes[:size], hopes[size:], size * 2
            found = self._spare_most(slots[[place for _, place in batch]])
            if best := sorted(best + found, key=rank)[:1]:
                hopes = hopes[: bisect_left(hopes, rank(best[0]))]
        return best[0] if best else None

    def _least_costs(self, slots: Slots) -> Iterator[_Cost]:
        """No node can do better than to lose one pod of its lowest priority, if one frees enough, or else two."""
        residents, outlook, profile = self._cache.residents(), self._cache.outlook(self._pod), self._plan.profile
        wanted = needs(self._pod.template, profile) if "NodeResourcesFit" in profile.filters else {}
        lacking = [(name, (amount - outlook.free(name)[slots]).tolist()) for name, amount in wanted.items()]
        for place, slot in enumerate(slots.tolist()):
            priority, lowest = residents.lowest(slot)
            enough = lowest
            for name, amounts in lacking:
                if (short := amounts[place]) > 0:
                    enough = [pod for pod in enough if pod.template.footprint.get(name, 0) >= short]
            count, latest_ms = 1 if enough else 2, max([pod.bound_ms for pod in enough or lowest])
            yield 0, priority, count * (priority + _PRIORITY_OFFSET), count, -latest_ms

    def _spare_most(self, slots: Slots) -> list[PreemptionCandidate]:
        residents, priority = self._cache.residents(), self._pod.template.priority
        split = [self._budgets.split(residents.below(priority, slot)) for slot in slots.tolist()]
        queues = [protected + unprotected for protected, unprotected in split]
        effects, extra = self._effects(queues), self._emptied[:, slots]
        nominees = None if self._nominees is None else self._nominees[:, slots]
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
        self._covering = budget_finder(cluster)
        self._allowed: dict[Document, float] = {}

    def split(self, pods: list[Pod]) -> tuple[list[Pod], list[Pod]]:
        """Splits pods into those whose removal, most important first, would break a budget, and the others."""
        protected: list[Pod] = []
        unprotected: list[Pod] = []
        left: dict[Document, float] = {}
        for pod in sorted(sorted(pods, key=by_ordinal), key=importance):
            breaks = False
            for budget in self._covering(pod) if pod.template.labels else ():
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
