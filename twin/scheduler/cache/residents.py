"""The placed pods by node and by priority, for preemption."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod
from twin.scheduler.cache.columns import NodeColumns
from twin.scheduler.cache.demand import Demand


def importance(pod: Pod) -> tuple[int, int]:
    """Sorts the pods that preemption would rather spare first."""
    return -pod.template.priority, pod.bound_ms


class Residents:
    """The placed pods, and what they request. Their readiness, and why they terminate, may be out of date."""

    def __init__(self, cluster: Cluster, columns: NodeColumns) -> None:
        self.size, self.demand = columns.size, Demand(columns.size, cluster.meter)
        self._pods = defaultdict[int, dict[int, dict[str, Pod]]](dict)  # by slot, priority and key
        for pod in cluster.pods.values():
            if (slot := columns.slots.get(pod.node or "")) is not None:
                self.place(slot, pod, 1)

    def place(self, slot: int, pod: Pod, sign: int) -> None:
        self.demand.add(slot, pod.template, sign)
        levels, priority = self._pods[slot], pod.template.priority
        if sign > 0:
            levels.setdefault(priority, {})[pod.key] = pod
        elif len(levels[priority]) > 1:
            del levels[priority][pod.key]
        else:
            del levels[priority]

    def restate(self, slot: int, pod: Pod) -> None:
        self._pods[slot][pod.template.priority][pod.key] = pod

    def below(self, priority: int, slot: int) -> list[Pod]:
        """A node's pods of lower priority, in no particular order."""
        return [pod for own, pods in self._pods[slot].items() if own < priority for pod in pods.values()]

    def lowest(self, slot: int) -> tuple[int, Collection[Pod]]:
        """The lowest priority on a node that has pods, and the pods that have it."""
        priority = min(levels := self._pods[slot])
        return priority, levels[priority].values()
