"""The placed pods by node and by priority, for preemption."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from twin.cluster.budgets import budget_finder
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Resource
from twin.scheduler.cache.columns import NodeColumns
from twin.scheduler.cache.demand import Demand


def importance(pod: Pod) -> tuple[int, int]:
    """Sorts the pods that preemption would rather spare first."""
    return -pod.template.priority, pod.bound_ms


class _Sorted(NamedTuple):
    negative_priorities: list[int]
    pods: list[Pod]
    budgets: list[list[Resource]]


class Residents:
    """The placed pods: what they request, and for each node its pods in the order in which they would be spared."""

    def __init__(self, cluster: Cluster, columns: NodeColumns) -> None:
        self._cluster, self._columns, self.size = cluster, columns, columns.size
        self.demand = Demand(self.size, cluster.meter)
        self._sorted: dict[int, _Sorted] = {}
        for pod in cluster.pods.values():
            if (slot := columns.slots.get(pod.node or "")) is not None:
                self.demand.add(slot, pod.template, 1)

    def place(self, slot: int, pod: Pod, sign: int) -> None:
        self._sorted.pop(slot, None)
        self.demand.add(slot, pod.template, sign)

    def forget_budgets(self) -> None:
        self._sorted.clear()

    def below(self, priority: int, slot: int) -> tuple[list[Pod], list[list[Resource]]]:
        """A node's pods of lower priority, most important first, and the budgets that preemption sees for each.

        Their readiness may be out of date.
        """
        if (known := self._sorted.get(slot)) is None:
            pods = sorted(self._cluster.pods_on(self._columns.node(slot).name), key=importance)
            covering = budget_finder(self._cluster)
            budgets = [covering(pod) if pod.template.labels else [] for pod in pods]
            known = self._sorted[slot] = _Sorted([-pod.template.priority for pod in pods], pods, budgets)
        first = bisect_right(known.negative_priorities, -priority)
        return known.pods[first:], known.budgets[first:]
