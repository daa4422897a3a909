"""The placed pods by node and by priority, for preemption."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict

import numpy as np

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod
from twin.kube.quantity import PODS
from twin.scheduler.cache.columns import Ints, NodeColumns
from twin.scheduler.cache.node_sets import packed

_CELL_BYTES = 8


def importance(pod: Pod) -> tuple[int, int]:
    """Sorts the pods that preemption would rather spare first."""
    return -pod.template.priority, pod.bound_ms


class Residents:
    """What each priority requests of each node, so that a search can pass a node over without looking at its pods."""

    def __init__(self, cluster: Cluster, columns: NodeColumns) -> None:
        self._cluster, self._columns, self.size = cluster, columns, columns.size
        self._requested: defaultdict[str, dict[int, Ints]] = defaultdict(dict)  # by resource and priority
        self._below: dict[int, Lesser] = {}  # until a pod comes or goes
        self._sorted: dict[int, list[Pod]] = {}
        for pod in cluster.pods.values():
            if (slot := columns.slots.get(pod.node or "")) is not None:
                self.place(slot, pod, 1)

    def place(self, slot: int, pod: Pod, sign: int) -> None:
        self._sorted.pop(slot, None)
        self._below.clear()
        priority = pod.template.priority
        for resource, amount in ((PODS, 1), *pod.template.requests.items()):
            levels = self._requested[resource]
            if priority not in levels:
                self._cluster.meter.spend(_CELL_BYTES * self.size)
                levels[priority] = np.zeros(self.size, dtype=np.int64)
            levels[priority][slot] += sign * amount

    def weight(self) -> int:
        return _CELL_BYTES * self.size * sum(map(len, self._requested.values()))

    def below(self, priority: int) -> Lesser:
        if priority not in self._below:
            self._below[priority] = Lesser(self, priority)
        return self._below[priority]

    def requested_below(self, priority: int, resource: str) -> Ints:
        lower = [amounts for level, amounts in self._requested[resource].items() if level < priority]
        return sum(lower[1:], lower[0]) if lower else np.zeros(self.size, dtype=np.int64)

    def on(self, slot: int) -> list[Pod]:
        if (pods := self._sorted.get(slot)) is None:
            pods = self._sorted[slot] = sorted(self._cluster.pods_on(self._columns.node(slot).name), key=importance)
        return pods


class Lesser:
    """The placed pods below some priority. It holds until a pod comes or goes."""

    def __init__(self, residents: Residents, priority: int) -> None:
        self._residents, self.priority = residents, priority
        self._requested: dict[str, Ints] = {}
        self.hosts = packed(self.requested(PODS) > 0)

    def requested(self, resource: str) -> Ints:
        """What they request of each node. Of `pods`, that is their number."""
        if resource not in self._requested:
            self._requested[resource] = self._residents.requested_below(self.priority, resource)
        return self._requested[resource]

    def on(self, slot: int) -> list[Pod]:
        """Those on one node, most important first. Their readiness may be out of date."""
        pods = self._residents.on(slot)
        return pods[bisect_right(pods, -self.priority, key=lambda pod: -pod.template.priority) :]
