"""Sparse counts of placed pods per node, kept up to date as pods come and go."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from twin.cluster.cluster import Cluster, Cohort
from twin.cluster.indexes import SelectorIndex
from twin.cluster.objects import Pod
from twin.kube.selectors import Selector
from twin.kube.template import AffinityTerm
from twin.scheduler.cache.columns import Columns, Ints, Slots

_RECENT = 16


class Tally:
    """Pods per node, and the last changes, from which whatever was worked out from it can catch up."""

    __slots__ = ("_recent", "by_slot", "changes")

    def __init__(self) -> None:
        self.by_slot: dict[int, int] = {}
        self.changes = 0
        self._recent: list[tuple[int, int]] = []

    def add(self, slot: int, step: int) -> None:
        if count := self.by_slot.get(slot, 0) + step:
            self.by_slot[slot] = count
        else:
            del self.by_slot[slot]
        if len(self._recent) == 2 * _RECENT:
            del self._recent[:_RECENT]
        self._recent.append((slot, step))
        self.changes += 1

    def since(self, seen: int) -> list[tuple[int, int]] | None:
        """The (slot, step) of each change after the first `seen`; None if some are forgotten."""
        first = len(self._recent) - (self.changes - seen)
        return self._recent[first:] if first >= 0 else None


class DomainCounts:
    """A tally summed by topology domain. Domain 0 gathers the nodes that do not count, and always reads 0."""

    def __init__(self, tally: Tally, ids: Slots, domains: int) -> None:
        self.tally, self.ids = tally, ids
        self._counts: Ints = np.zeros(domains, dtype=np.int64)
        self._seen = -1

    def current(self) -> Ints:
        tally, counts = self.tally, self._counts
        if self._seen != tally.changes:
            if (recent := tally.since(self._seen)) is None:
                counts.fill(0)
                slots = np.fromiter(tally.by_slot, np.intp, len(tally.by_slot))
                np.add.at(counts, self.ids[slots], np.fromiter(tally.by_slot.values(), np.int64, len(slots)))
            else:
                for slot, step in recent:
                    counts[self.ids[slot]] += step
            counts[0], self._seen = 0, tally.changes
        return counts


class Namespaces(NamedTuple):
    names: tuple[str, ...]
    selector: Selector | None = None

    @staticmethod
    def of(term: AffinityTerm, own: str) -> Namespaces:
        unnamed = not term.namespaces and term.namespace_selector is None
        return Namespaces((own,) if unnamed else term.namespaces, term.namespace_selector)

    def include(self, cluster: Cluster, name: str) -> bool:
        return name in self.names or (
            self.selector is not None and self.selector.matches(cluster.namespace_labels(name))
        )


class PodQuery(NamedTuple):
    selector: Selector
    namespaces: tuple[Namespaces, ...]  # a pod must be in each
    with_terminating: bool = True

    def covers(self, cluster: Cluster, namespace: str) -> bool:
        return all(scope.include(cluster, namespace) for scope in self.namespaces)

    def matches(self, cluster: Cluster, pod: Pod) -> bool:
        return self.selector.matches(pod.labels) and self.covers(cluster, pod.namespace)


class HeldTerm(NamedTuple):
    """An affinity term of pods that are already placed."""

    term: AffinityTerm
    namespaces: Namespaces


class _Memberships(NamedTuple):
    always: list[Tally]
    until_terminating: list[Tally]


class Tallies:
    def __init__(self, cluster: Cluster, columns: Columns) -> None:
        self._cluster, self._columns = cluster, columns
        self.version = 0  # rises when a tally that a plan should have, or has, is added or dropped
        self.all_pods = Tally()
        self.priorities = Counter[int]()
        self.by_use: defaultdict[Hashable, Tally] = defaultdict(Tally)  # of host ports and claims
        self._by_term: dict[HeldTerm, Tally] = {}
        self._terms = SelectorIndex[HeldTerm]()
        self._by_query: dict[PodQuery, Tally] = {}
        self._queries = SelectorIndex[PodQuery]()
        self._memberships: dict[Cohort, _Memberships] = {}

    def of_pods(self, query: PodQuery) -> Tally:
        if query not in self._by_query:
            self._by_query[query] = tally = Tally()
            self._queries.add(query, query.selector)
            self._memberships.clear()
            slots, (scope, *_) = self._columns.slots, query.namespaces
            only = scope.names[0] if len(scope.names) == 1 and scope.selector is None else None
            for pod in self._cluster.select_pods(only, query.selector, ordered=False):
                counts = pod.node in slots and (query.with_terminating or not pod.terminating)
                if counts and query.covers(self._cluster, pod.namespace):
                    tally.add(slots[pod.node or ""], 1)
        return self._by_query[query]

    def terms_about(self, pod: Pod) -> list[tuple[HeldTerm, Tally]]:
        """The terms of other pods that select this one, each with the tally of the pods that hold it."""
        matching = self._terms.matching(pod.labels)
        return [
            (held, self._by_term[held]) for held in matching if held.namespaces.include(self._cluster, pod.namespace)
        ]

    def held_terms(self, pod: Pod) -> list[Tally]:
        tallies = []
        for term in pod.template.affinity_terms:
            held = HeldTerm(term, Namespaces.of(term, pod.namespace))
            if held not in self._by_term:
                self._by_term[held] = Tally()
                self._terms.add(held, term.selector)
                self.version += 1
            tallies.append(self._by_term[held])
        return tallies

    def forget_queries(self) -> None:
        """For when the labels of a namespace have changed."""
        self._by_query, self._queries, self._memberships = {}, SelectorIndex(), {}
        self.version += 1

    def place(self, slot: int, pod: Pod, sign: int) -> None:
        template = pod.template
        memberships = self._memberships.get((pod.namespace, template)) or self._find_memberships(pod)
        for tally in memberships.always:
            tally.add(slot, sign)
        if pod.deleted_ms is None:
            for tally in memberships.until_terminating:
                tally.add(slot, sign)
        if template.spec.volumes:
            for claim in template.claim_names(pod.name):
                self.by_use[pod.namespace, claim].add(slot, sign)
        self.priorities[template.priority] += sign

    def _find_memberships(self, pod: Pod) -> _Memberships:
        found = _Memberships([self.all_pods, *self.held_terms(pod)], [])
        for port in pod.template.host_ports:
            found.always.extend((self.by_use[port], self.by_use[port.protocol, port.port]))
        for query in self._queries.matching(pod.labels):
            if query.covers(self._cluster, pod.namespace):
                (found.always if query.with_terminating else found.until_terminating).append(self._by_query[query])
        self._memberships[pod.namespace, pod.template] = found
        return found
