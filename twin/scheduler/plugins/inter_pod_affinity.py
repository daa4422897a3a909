"""InterPodAffinity: the pod's terms about other pods, and their terms about it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from twin.cluster.objects import Pod
from twin.kube.selectors import EVERYTHING, Selector
from twin.kube.template import AffinityTerm
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Ints, Mask, Slots
from twin.scheduler.cache.pod_counts import DomainCounts, HeldTerm, NamespaceScope, PodQuery, PodsPerNode
from twin.scheduler.kernel import compiled
from twin.scheduler.plugin import (
    ALL,
    MAX_SCORE,
    ClusterEvent,
    Filter,
    FilterRule,
    PluginRequest,
    Scorer,
    Where,
    extremes,
)
from twin.scheduler.selection import Bound, among, at_most

OWN_AFFINITY = "node(s) didn't match pod affinity rules"
OWN_ANTI_AFFINITY = "node(s) didn't match pod anti-affinity rules"
OTHERS_ANTI_AFFINITY = "node(s) didn't satisfy existing pods anti-affinity rules"


def _query(request: PluginRequest, *terms: AffinityTerm) -> PodQuery:
    """The pods that match all of these terms."""
    if len(terms) == 1:
        return PodQuery(terms[0].selector, (_namespaces(request, terms[0]),))
    selector = Selector.of(requirements=(requirement for term in terms for requirement in term.selector.requirements))
    return PodQuery(selector, tuple(dict.fromkeys(_namespaces(request, term) for term in terms)))


def _namespaces(request: PluginRequest, term: AffinityTerm) -> NamespaceScope:
    """The namespaces of a term of the pod being placed."""
    selector = term.namespace_selector
    if request.release.tries_namespace_selector_on_no_labels and selector is not None and selector.matches({}):
        return NamespaceScope((), EVERYTHING)
    return NamespaceScope.of(term, request.pod.namespace)


def _by_domain(request: PluginRequest, per_node: PodsPerNode, term: AffinityTerm) -> DomainCounts:
    domains = request.cache.columns.label(term.topology_key)
    return DomainCounts(per_node, domains.ids, len(domains.values))


class _Required(Filter):
    """The filter for required terms.

    `effect` has a row for the pod's affinity terms together, then one for each anti-affinity term.
    """

    retry_on = (ClusterEvent.NODE_LABELS, ClusterEvent.ANTI_AFFINITY_LIFTED)
    retry_late_on = (ClusterEvent.NODE_REMOVED, ClusterEvent.SELECTION)

    def __init__(
        self, request: PluginRequest, own: list[AffinityTerm], theirs: list[tuple[HeldTerm, PodsPerNode]]
    ) -> None:
        pod, pod_counts = request.pod, request.cache.pod_counts
        self._cluster = request.cache.cluster
        drawn, repelled = [term for term in own if not term.anti], [term for term in own if term.anti]
        self._partner = _query(request, *drawn) if drawn else None
        self._may_be_first = self._partner is not None and self._partner.matches(self._cluster, pod)
        self._partners = [_by_domain(request, pod_counts.of_pods(_query(request, *drawn)), term) for term in drawn]
        self._rivals = [_query(request, term) for term in repelled]
        self._held = [held for held, _ in theirs]
        self._apart = [
            (_by_domain(request, pod_counts.of_pods(query), term), OWN_ANTI_AFFINITY)
            for query, term in zip(self._rivals, repelled, strict=True)
        ] + [(_by_domain(request, per_node, held.term), OTHERS_ANTI_AFFINITY) for held, per_node in theirs]
        terms = (*own, *(held.term for held in self._held))
        if not any(term.namespaces or term.namespace_selector is not None for term in terms):
            self.namespace = pod.namespace
        self.width, self.wants_company = 1 + len(self._apart), bool(drawn)
        self._counted = [counts.per_node for counts in (*self._partners, *(counts for counts, _ in self._apart))]
        self.counts = [query.selector for query in (self._partner, *self._rivals) if query is not None]

    def effect(self, other: Pod) -> Sequence[int]:
        holds = [HeldTerm(term, NamespaceScope.of(term, other.namespace)) for term in other.template.affinity_terms]
        return [
            self._partner is not None and self._partner.matches(self._cluster, other),
            *(query.matches(self._cluster, other) for query in self._rivals),
            *(holds.count(held) for held in self._held),
        ]

    def pods_with_effect(self) -> list[PodsPerNode]:
        return self._counted

    def bounds(self) -> list[Bound]:
        apart = [at_most(0, counts.current(), counts.ids) for counts, _ in self._apart if counts.per_node.by_slot]
        return [among(self._near_partners(ALL, 0)), *apart] if self._partners else apart

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        rules = []
        if self._partners:
            near = self._near_partners(where, 0 if extra is None else extra[0])
            rules.append(FilterRule(near, OWN_AFFINITY, True))
        for row, (counts, reason) in enumerate(self._apart, start=1):
            if extra is not None:
                ids = counts.ids[where]
                rules.append(FilterRule(counts.current()[ids] + extra[row] * (ids != 0) <= 0, reason, False))
            elif counts.per_node.by_slot:
                rules.append(FilterRule(counts.current()[counts.ids[where]] == 0, reason, False))
        return rules

    def is_idle(self, cache: SchedulerCache) -> bool:
        if self.counts or any(counts.per_node.by_slot for counts, _ in self._apart):
            return False
        return not self.effects(list(cache.nominated.values())).any()

    def _near_partners(self, where: Where, extra: Ints | int) -> Mask:
        labelled: Mask = np.logical_and.reduce([counts.ids[where] != 0 for counts in self._partners])
        near: Mask = np.logical_and.reduce(
            [counts.current()[counts.ids[where]] + extra > 0 for counts in self._partners]
        )
        if self._may_be_first:
            # The first of a group of pods that want each other has no partner anywhere, and may go anywhere.
            near |= sum(int(counts.current().sum()) + extra for counts in self._partners) == 0
        return labelled & near


def prepare_filter(request: PluginRequest) -> Filter | None:
    if not request.terms_about and not request.pod.template.affinity_terms:
        return None
    own = [term for term in request.pod.template.affinity_terms if term.weight == 0]
    theirs = [(held, per_node) for held, per_node in request.terms_about if held.term.anti and held.term.weight == 0]
    return _Required(request, own, theirs) if own or theirs else None


def prepare_score(request: PluginRequest) -> Scorer | None:
    if not request.terms_about and not request.pod.template.affinity_terms:
        return None
    pod, pod_counts, arguments = request.pod, request.cache.pod_counts, request.profile.inter_pod_affinity
    pulls = [(term, pod_counts.of_pods(_query(request, term))) for term in pod.template.affinity_terms if term.weight]
    if not pulls and arguments.ignore_preferred_terms_of_existing_pods:
        return None
    pulls += [(held.term, per_node) for held, per_node in request.terms_about]
    weighted = [
        (weight, _by_domain(request, per_node, term))
        for term, per_node in pulls
        if (weight := -term.weight if term.anti else term.weight or arguments.hard_pod_affinity_weight)
    ]

    def score(slots: Slots) -> Ints | None:
        terms = [(weight, counts.current(), counts.ids) for weight, counts in weighted if counts.has_any()]
        return affinity_scores(slots, terms) if terms else None

    return score if weighted else None


@compiled
def affinity_scores(slots: Slots, terms: list[tuple[int, Ints, Slots]]) -> Ints:
    """Each term gives its weight, its counts and the nodes' domains. The least sum scores 0, and the greatest 100."""
    raw = np.zeros(len(slots), dtype=np.int64)
    for weight, counts, ids in terms:
        raw += weight * counts[ids[slots]]
    least, most = extremes(raw)
    return (MAX_SCORE * ((raw - least) / max(most - least, 1))).astype(np.int64)
