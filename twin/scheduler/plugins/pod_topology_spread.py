"""PodTopologySpread: hard constraints bound the skew between domains; soft ones prefer the emptier domains."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from msgspec import Struct

from twin.cluster.objects import Pod
from twin.kube.podspec import TopologySpreadConstraint
from twin.kube.selectors import EVERYTHING, HOSTNAME, ZONE, Selector
from twin.scheduler.cache.columns import Ints, Mask, NodeColumns, Slots
from twin.scheduler.cache.pod_counts import DomainCounts, NamespaceScope, PodQuery, PodsPerNode
from twin.scheduler.kernel import compiled
from twin.scheduler.plugin import MAX_SCORE, ClusterEvent, Filter, FilterRule, PluginRequest, Scorer, Where, extremes
from twin.scheduler.plugins.node_affinity import acceptable_nodes
from twin.scheduler.plugins.taint_toleration import tolerable_nodes
from twin.scheduler.selection import Bound, among, at_most, least_among

SKEWED = "node(s) didn't match pod topology spread constraints"
_UNLABELLED = f"{SKEWED} (missing required label)"
_ENDLESS = 1 << 40


class PreparedSpread(Struct, gc=False):
    """One topology spread constraint, with the counts that it reads."""

    constraint: TopologySpreadConstraint
    selector: Selector
    ids: Slots  # each node's domain
    counts: DomainCounts  # its own `ids` leave out the nodes that the constraint does not count
    domains: Slots  # those with a node that counts


@cache
def _system_defaults(zone_skew: int) -> tuple[TopologySpreadConstraint, ...]:
    return tuple(
        TopologySpreadConstraint(topology_key=key, max_skew=skew, when_unsatisfiable="ScheduleAnyway")
        for key, skew in ((HOSTNAME, 3), (ZONE, zone_skew))
    )


def _is_system_default(request: PluginRequest) -> bool:
    own = request.pod.template.spec.topology_spread_constraints
    return not own and request.profile.spread.defaulting_type == "System"


def _constraints(request: PluginRequest, when: str) -> list[tuple[TopologySpreadConstraint, Selector]]:
    pod = request.pod
    if own := pod.template.spec.topology_spread_constraints:
        chosen = [constraint for constraint in own if constraint.when_unsatisfiable == when]
        return [(c, pod.template.narrow(c.label_selector, c.match_label_keys)) for c in chosen]
    if _is_system_default(request):
        defaults = _system_defaults(request.profile.default_zone_skew) if when == "ScheduleAnyway" else ()
    else:
        defaults = tuple(c for c in request.profile.spread.default_constraints if c.when_unsatisfiable == when)
    if not defaults:
        return []
    selectors = request.cache.service_selectors(pod)
    owner = request.cache.cluster.workloads.get(f"{pod.namespace}/{pod.owner}")
    if owner is not None and owner.kind in ("ReplicaSet", "ReplicationController", "StatefulSet"):
        selectors.append(owner.selector)
    peers = Selector.of(None, [requirement for selector in selectors for requirement in selector.requirements])
    return [] if peers == EVERYTHING else [(constraint, peers) for constraint in defaults]


def _with_keys(columns: NodeColumns, *keys: str) -> Mask | None:
    """The nodes that have every one of these labels; None if all do."""

    def make() -> Mask | None:
        mask: Mask = np.logical_and.reduce([columns.label(key).ids != 0 for key in keys])
        return None if mask[columns.live].all() else mask

    return columns.cached(("with keys", keys), make)


def _prepare(
    request: PluginRequest, chosen: list[tuple[TopologySpreadConstraint, Selector]], needed_keys: tuple[str, ...]
) -> list[PreparedSpread]:
    """Only nodes with all of `needed_keys` count."""
    columns, spreads, own = request.cache.columns, list[PreparedSpread](), (NamespaceScope((request.pod.namespace,)),)
    for constraint, selector in chosen:
        if spreads and selector == spreads[-1].selector:
            per_node = spreads[-1].counts.per_node
        elif selector == EVERYTHING:
            per_node = PodsPerNode()  # an empty selector matches every pod, yet upstream counts none for it
        else:
            per_node = request.cache.pod_counts.of_pods(PodQuery(selector, own, with_terminating=False))
        column = columns.label(constraint.topology_key)
        if constraint.topology_key == HOSTNAME and constraint.when_unsatisfiable == "ScheduleAnyway":
            counted, domains, size = columns.each_node, columns.each_node, columns.size + 1
        else:
            policies = constraint.node_affinity_policy == "Honor", constraint.node_taints_policy == "Honor"
            key = request.node_rules, constraint.topology_key, needed_keys, policies
            counted, domains = columns.cached(key, partial(_counted, request, column.ids, needed_keys, *policies))
            size = len(column.values)
        spreads.append(PreparedSpread(constraint, selector, column.ids, DomainCounts(per_node, counted, size), domains))
    return spreads


def _counted(
    request: PluginRequest, ids: Slots, needed_keys: tuple[str, ...], honours_affinity: bool, honours_taints: bool
) -> tuple[Slots, Slots]:
    """Each node's domain, with 0 for a node that does not count, and the domains that are left."""
    columns, pod = request.cache.columns, request.pod
    for mask in (
        _with_keys(columns, *needed_keys) if needed_keys else None,
        acceptable_nodes(columns, pod) if honours_affinity else None,
        tolerable_nodes(columns, pod.template.spec.tolerations) if honours_taints else None,
    ):
        ids = ids if mask is None else ids * mask
    return ids, np.flatnonzero(np.bincount(ids, minlength=1)[1:]) + 1


class HardSpread(Struct, gc=False):
    """A DoNotSchedule constraint, prepared."""

    spread: PreparedSpread
    own: int  # 1 if the pod matches its own selector
    labelled: Mask | None

    @property
    def has_enough_domains(self) -> bool:
        """Whether there are at least `minDomains`. With fewer, the minimum is taken as 0."""
        return len(self.spread.domains) >= (self.spread.constraint.min_domains or 1)

    def minimum(self, counts: Ints) -> int:
        return least_among(counts, self.spread.domains) if self.has_enough_domains else 0

    def allows(self, where: Where, extra: Ints | None) -> Mask:
        counts, ids = self.spread.counts.current(), self.spread.ids[where]
        slack = self.spread.constraint.max_skew - self.own
        if extra is None or not np.count_nonzero(extra):
            return (counts <= self.minimum(counts) + slack)[ids]
        here: Ints = counts[ids] + extra * (self.spread.counts.ids[where] != 0)
        if not self.has_enough_domains:
            return here <= slack
        least, next_least = (*np.sort(counts[self.spread.domains])[:2], _ENDLESS)[:2]
        elsewhere = np.where((counts[ids] == least) & (self.spread.counts.ids[where] != 0), next_least, least)
        minimum: Ints = np.minimum(elsewhere, here)
        return here <= minimum + slack


class SpreadFilter(Filter):
    """The filter for all of a pod's hard constraints."""

    retry_late_on = (ClusterEvent.SELECTION,)

    def __init__(self, request: PluginRequest, chosen: list[tuple[TopologySpreadConstraint, Selector]]) -> None:
        self.namespace, self._pod_counts = request.pod.namespace, request.cache.pod_counts
        self.hard = [
            HardSpread(
                spread,
                int(spread.selector.matches(request.pod.labels)),
                _with_keys(request.cache.columns, spread.constraint.topology_key),
            )
            for spread in _prepare(request, chosen, tuple([constraint.topology_key for constraint, _ in chosen]))
        ]
        self._with_terminating: list[PodsPerNode] = []
        self.width, self.counts = len(chosen), [selector for _, selector in chosen]
        honours_taints = any(constraint.node_taints_policy == "Honor" for constraint, _ in chosen)
        self.retry_on = (
            ClusterEvent.NODE_LABELS,
            ClusterEvent.NODE_REMOVED,
            *([ClusterEvent.TAINTS] if honours_taints else []),
        )

    def effect(self, other: Pod) -> Sequence[int]:
        # As upstream, this takes no note of an empty selector or a terminating pod, though counting did.
        return [other.namespace == self.namespace and selector.matches(other.labels) for selector in self.counts]

    def pods_with_effect(self) -> list[PodsPerNode]:
        if not self._with_terminating:
            own = (NamespaceScope((self.namespace or "",)),)
            self._with_terminating = [self._pod_counts.of_pods(PodQuery(selector, own)) for selector in self.counts]
        return self._with_terminating

    def changes(self) -> int:
        return sum([hard.spread.counts.per_node.changes for hard in self.hard])

    def bounds(self) -> list[Bound]:
        bounds = []
        for hard in self.hard:
            counts, slack = hard.spread.counts.current(), hard.spread.constraint.max_skew - hard.own
            bounds.append(at_most(hard.minimum(counts) + slack, counts, hard.spread.ids))
            if hard.labelled is not None:
                bounds.append(among(hard.labelled))
        return bounds

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        rules = []
        for row, hard in enumerate(self.hard):
            if hard.labelled is not None:
                rules.append(FilterRule(hard.labelled[where], _UNLABELLED, True))
            rules.append(FilterRule(hard.allows(where, None if extra is None else extra[row]), SKEWED, False))
        return rules


def prepare_filter(request: PluginRequest) -> Filter | None:
    chosen = _constraints(request, "DoNotSchedule")
    return SpreadFilter(request, chosen) if chosen else None


def prepare_score(request: PluginRequest) -> Scorer | None:
    chosen = _constraints(request, "ScheduleAnyway")
    if not chosen:
        return None
    keys = tuple([constraint.topology_key for constraint, _ in chosen])
    labelled = _with_keys(request.cache.columns, *keys)
    # The system's default spreading still scores a node that lacks a key; any other gives it 0.
    lenient = _is_system_default(request)
    spreads = _prepare(request, chosen, () if lenient else keys)

    def score(slots: Slots) -> Ints | int:
        terms, has_peers = [], False
        for spread in spreads:
            constraint, counts = spread.constraint, spread.counts
            terms.append((counts.current(), spread.ids, constraint.max_skew - 1, constraint.topology_key == HOSTNAME))
            has_peers = has_peers or bool(counts.per_node.by_slot)
        if labelled is None:
            return spread_scores(slots, terms) if has_peers else MAX_SCORE
        if lenient:
            return spread_scores(slots, terms)
        kept, scores = labelled[slots], np.zeros(len(slots), dtype=np.int64)
        if kept.any():
            scores[kept] = spread_scores(slots[kept], terms)
        return scores

    return score


@compiled
def spread_scores(slots: Slots, terms: list[tuple[Ints, Slots, int, bool]]) -> Ints:
    """Scores nodes by the soft constraints.

    Each gives its counts, the nodes' domains, its maxSkew less 1, and whether it counts by node instead of by domain.
    A constraint weighs more the more domains it has among these nodes; a larger maxSkew flattens the differences.
    """
    sums = np.zeros(len(slots))
    for counts, ids, flattening, by_node in terms:
        domains = ids[slots]
        weight = math.log((len(slots) if by_node else np.count_nonzero(np.bincount(domains))) + 2)
        sums += ((counts[1:][slots] if by_node else counts[domains]) * weight + flattening) * (domains != 0)
    raw = (sums + 0.5).astype(np.int64)
    least, most = extremes(raw)
    return np.full(len(slots), MAX_SCORE) if least == most else MAX_SCORE * (most + least - raw) // most
