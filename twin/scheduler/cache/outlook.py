"""The nodes as a pod of some priority may count on them: with nominated pods added, or lesser pods taken off."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from twin.cluster.objects import Pod
from twin.kube.quantity import PODS
from twin.scheduler.cache.columns import Ints, NodeColumns
from twin.scheduler.cache.node_sets import NodeSet
from twin.scheduler.cache.residents import Lesser
from twin.scheduler.selection import nodes_below


class Nominees:
    """Some pods that are nominated for a node that is there, each with that node's slot."""

    def __init__(self, pods: Iterable[Pod], columns: NodeColumns) -> None:
        self._size = columns.size
        self.pods = [(columns.slots[pod.nominated_node], pod) for pod in pods if pod.nominated_node in columns.slots]
        self._by_namespace = defaultdict[str, list[tuple[int, Pod]]](list)
        for slot, pod in self.pods:
            self._by_namespace[pod.namespace].append((slot, pod))
        self._requested: dict[str, Ints] = {}

    def within(self, namespace: str | None) -> list[tuple[int, Pod]]:
        return self.pods if namespace is None else self._by_namespace.get(namespace, [])

    def requested(self, resource: str) -> Ints:
        if resource not in self._requested:
            self._requested[resource] = amounts = np.zeros(self._size, dtype=np.int64)
            for slot, pod in self.pods:
                amounts[slot] += 1 if resource == PODS else pod.template.requests.get(resource, 0)
        return self._requested[resource]


class Outlook:
    """The nodes with `nominees` on them, and without the `lesser` pods. It holds until any pod or node changes."""

    def __init__(self, columns: NodeColumns, nominees: Nominees | None = None, lesser: Lesser | None = None) -> None:
        self.columns, self.nominees, self.lesser = columns, nominees, lesser
        self._free: dict[str, Ints] = {}
        self._short_of: dict[str, tuple[int, NodeSet]] = {}  # for the amount last asked of each resource

    def free(self, resource: str) -> Ints:
        if (free := self._free.get(resource)) is None:
            self.columns.track(resource)
            free = self.columns.free[resource]
            if self.nominees is not None:
                free = free - self.nominees.requested(resource)
            if self.lesser is not None:
                free = free + self.lesser.requested(resource)
            self._free[resource] = free
        return free

    def short_of(self, resource: str, amount: int) -> NodeSet:
        known = self._short_of.get(resource)
        if known is None or known[0] != amount:
            known = self._short_of[resource] = amount, nodes_below(amount, self.free(resource))
        return known[1]

    def has_room(self, nodes: NodeSet, amounts: dict[str, int]) -> bool:
        """Whether any of these nodes has all of these amounts free."""
        for resource, amount in amounts.items():
            if not (nodes := nodes and nodes & ~self.short_of(resource, amount)):
                return False
        return True
