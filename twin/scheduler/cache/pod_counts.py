"""Sparse counts of placed pods per node, kept up to date as pods come and go."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable

import numpy as np
from msgspec import Struct

from twin.cluster.cluster import Cluster
from twin.cluster.indexes import SelectorIndex
from twin.cluster.meter import STEP_BYTES
from twin.cluster.objects import Pod
from twin.kube.selectors import Selector
from twin.kube.template import AffinityTerm, PodTemplate
from twin.scheduler.cache.columns import Ints, NodeColumns, Slots

_RECENT = 16


class PodsPerNode:
    """A count of some pods on each node. It keeps its last changes, so that derived sums can catch up."""

    __slots__ = ("_recent", "by_slot", "changes", "least_priority")

    def __init__(self) -> None:
        self.by_slot: dict[int, int] = {}
        self.changes = 0
        self.least_priority: float = math.inf  # no pod that it counts is below this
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

    def add_all(self, slots: list[int]) -> None:
        by_slot = self.by_slot
        for slot in slots:
            by_slot[slot] = by_slot.get(slot, 0) + 1
        self._recent.clear()
        self.changes += len(slots)

    def note_priority(self, priority: int) -> None:
        """Call it before a pod of that priority is added, or with it."""
        if priority < self.least_priority:
            self.least_priority = priority

    def since(self, seen: int) -> list[tuple[int, int]] | None:
        """The (slot, step) of each change after the first `seen`; None if some are forgotten."""
        first = len(self._recent) - (self.changes - seen)
        return self._recent[first:] if first >= 0 else None


class DomainCounts:
    """Pods per node, summed by topology domain. Domain 0 gathers the nodes that do not count, and reads 0."""

    __slots__ = ("_cells", "_counts", "_seen", "ids", "per_node")

    def __init__(self, per_node: PodsPerNode, ids: Slots, domains: int) -> None:
        self.per_node, self.ids = per_node, ids
        self._counts: Ints = np.zeros(domains, np.int64)
        self._cells = self._counts.data  # the same memory, but quicker for one domain
        self._seen = 0 if per_node.by_slot else per_node.changes

    def current(self) -> Ints:
        per_node, counts = self.per_node, self._counts
        if self._seen != per_node.changes:
            if (recent := per_node.since(self._seen)) is None:
                counts.fill(0)
                slots = np.fromiter(per_node.by_slot, np.intp, len(per_node.by_slot))
                np.add.at(counts, self.ids[slots], np.fromiter(per_node.by_slot.values(), np.int64, len(slots)))
            else:
                for slot, step in recent:
                    self._cells[self.ids.item(slot)] += step
            self._cells[0], self._seen = 0, per_node.changes
        return counts

    def has_any(self) -> bool:
        """Whether any pod is on a node that counts."""
        for slot in self.per_node.by_slot:  # noqa: SIM110 (the first nearly always is, and `any` is slow to start)
            if self.ids.item(slot):
                return True
        return False


class NamespaceScope(Struct, frozen=True, gc=False):
    """The namespaces that a rule looks at: those named, and those that the selector matches."""

    names: tuple[str, ...]
    selector: Selector | None = None

    @staticmethod
    def of(term: AffinityTerm, own: str) -> NamespaceScope:
        unnamed = not term.namespaces and term.namespace_selector is None
        return NamespaceScope((own,) if unnamed else term.namespaces, term.namespace_selector)

    @property
    def only(self) -> str | None:
        """The namespace, if there is just one."""
        return self.names[0] if len(self.names) == 1 and self.selector is None else None

    def include(self, cluster: Cluster, name: str) -> bool:
        return name in self.names or (
            self.selector is not None and self.selector.matches(cluster.namespace_labels(name))
        )


class PodQuery(Struct, frozen=True, cache_hash=True, gc=False):
    """Which pods a rule counts."""

    selector: Selector
    namespaces: tuple[NamespaceScope, ...]  # a pod must be in each
    with_terminating: bool = True

    def covers(self, cluster: Cluster, namespace: str) -> bool:
        if len(self.namespaces) == 1:
            return self.namespaces[0].include(cluster, namespace)
        return all(scope.include(cluster, namespace) for scope in self.namespaces)

    def matches(self, cluster: Cluster, pod: Pod) -> bool:
        return self.selector.matches(pod.labels) and self.covers(cluster, pod.namespace)


class HeldTerm(Struct, frozen=True, cache_hash=True, gc=False):
    """An affinity term of pods that are already placed."""

    term: AffinityTerm
    namespaces: NamespaceScope


class _Memberships(Struct, gc=False):
    always: list[PodsPerNode]
    until_terminating: list[PodsPerNode]


class PodCountIndex:
    """The pods per node for each selector, affinity term, host port and claim in use."""

    def __init__(self, cluster: Cluster, columns: NodeColumns) -> None:
        self._cluster, self._columns = cluster, columns
        self.version = 0  # rises when a count that a plan should have, or has, is added or dropped
        self.least_priority: float = math.inf  # among the placed pods
        self._priorities: dict[int, int] = {}
        self.by_use: defaultdict[Hashable, PodsPerNode] = defaultdict(PodsPerNode)  # of host ports and claims
        self._by_term: dict[HeldTerm, PodsPerNode] = {}
        self._terms = SelectorIndex[HeldTerm]()
        self._by_query: dict[PodQuery, PodsPerNode] = {}
        self._queries = SelectorIndex[PodQuery]()
        self._memberships: defaultdict[str, dict[PodTemplate, _Memberships]] = defaultdict(dict)  # by namespace

    def weight(self) -> int:
        """The estimated bytes of all the counts."""
        tables = self.by_use, self._by_term, self._by_query
        return STEP_BYTES * sum(len(per_node.by_slot) for table in tables for per_node in table.values())

    def of_pods(self, query: PodQuery) -> PodsPerNode:
        if (per_node := self._by_query.get(query)) is None:
            self._by_query[query] = per_node = PodsPerNode()
            slots, only = self._columns.slots, query.namespaces[0].only
            self._queries.add(query, query.selector, only)
            (self._memberships if only is None else self._memberships[only]).clear()
            pods = self._cluster.select_pods(only, query.selector, ordered=False)
            self._cluster.meter.step(len(pods))
            for pod in pods:
                counts = pod.node in slots and (query.with_terminating or not pod.terminating)
                if counts and query.covers(self._cluster, pod.namespace):
                    per_node.add(slots[pod.node or ""], 1)
                    per_node.note_priority(pod.template.priority)
        return per_node

    def terms_about(self, pod: Pod) -> list[tuple[HeldTerm, PodsPerNode]]:
        """The terms of other pods that select this one, each with the count of the pods that hold it."""
        if not (matching := self._terms.matching(pod.labels, pod.namespace)):
            return []
        return [
            (held, self._by_term[held]) for held in matching if held.namespaces.include(self._cluster, pod.namespace)
        ]

    def held_terms(self, pod: Pod) -> list[PodsPerNode]:
        pod_counts = []
        for term in pod.template.affinity_terms:
            held = HeldTerm(term, NamespaceScope.of(term, pod.namespace))
            if held not in self._by_term:
                self._by_term[held] = PodsPerNode()
                self._terms.add(held, term.selector, held.namespaces.only)
                self.version += 1
            pod_counts.append(self._by_term[held])
        return pod_counts

    def forget_queries(self) -> None:
        """Drops the counts by selector, which are wrong once a namespace's labels have changed."""
        self._by_query, self._queries = {}, SelectorIndex()
        self._memberships.clear()
        self.version += 1

    def place(self, slot: int, pod: Pod, sign: int) -> None:
        template = pod.template
        memberships = self._memberships[pod.namespace].get(template) or self._find_memberships(pod)
        counted = memberships.always + memberships.until_terminating if pod.deleted_ms is None else memberships.always
        self._cluster.meter.step(len(counted) + len(template.spec.volumes))
        for per_node in counted:
            per_node.add(slot, sign)
        if template.spec.volumes:
            for claim in template.claim_names(pod.name):
                self.by_use[pod.namespace, claim].add(slot, sign)
                self.by_use[pod.namespace, claim].note_priority(template.priority)
        self._count_priority(template.priority, sign)

    def set_terminating(self, slot: int, pod: Pod) -> None:
        """For a placed pod that has begun to terminate or, after a move, no longer does."""
        memberships = self._memberships[pod.namespace].get(pod.template) or self._find_memberships(pod)
        self._cluster.meter.step(len(memberships.until_terminating))
        for per_node in memberships.until_terminating:
            per_node.add(slot, -1 if pod.terminating else 1)

    def place_alike(self, slots: list[int], pod: Pod) -> None:
        """Places a pod like this one on each slot. They have no volumes, and are not Terminating."""
        memberships = self._memberships[pod.namespace].get(pod.template) or self._find_memberships(pod)
        for per_node in memberships.always + memberships.until_terminating:
            self._cluster.meter.step(len(slots))
            per_node.add_all(slots)
        self._count_priority(pod.template.priority, len(slots))

    def _count_priority(self, priority: int, step: int) -> None:
        self._priorities[priority] = count = self._priorities.get(priority, 0) + step
        if not count:
            del self._priorities[priority]
            self.least_priority = min(self._priorities, default=math.inf)
        elif priority < self.least_priority:
            self.least_priority = priority

    def _find_memberships(self, pod: Pod) -> _Memberships:
        found = _Memberships(self.held_terms(pod), [])
        for port in pod.template.host_ports_in(self._cluster.release):
            found.always.extend((self.by_use[port], self.by_use[port.protocol, port.port]))
        for query in self._queries.matching(pod.labels, pod.namespace):
            if query.covers(self._cluster, pod.namespace):
                (found.always if query.with_terminating else found.until_terminating).append(self._by_query[query])
        for per_node in found.always + found.until_terminating:
            per_node.note_priority(pod.template.priority)
        self._memberships[pod.namespace][pod.template] = found
        return found
