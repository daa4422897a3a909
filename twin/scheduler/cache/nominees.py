"""The pods that wait for a node on which they have preempted."""

from __future__ import annotations

from twin.cluster.indexes import Groups
from twin.cluster.meter import Meter
from twin.cluster.objects import Pod
from twin.scheduler.cache.columns import NodeColumns
from twin.scheduler.cache.demand import Demand


class Nominees:
    """The pods that are nominated for a node that is there. It holds until a node comes or goes."""

    def __init__(self, columns: NodeColumns, meter: Meter) -> None:
        self._columns = columns
        self.demand = Demand(columns.size, meter)
        self.places: dict[str, tuple[int, Pod]] = {}  # by the pod's key
        self._by_namespace = Groups[str, str]()

    def place(self, pod: Pod, sign: int) -> None:
        if (slot := self._columns.slots.get(pod.nominated_node or "")) is None:
            return
        self.demand.add(slot, pod.template, sign)
        if sign > 0:
            self.places[pod.key] = slot, pod
            self._by_namespace.add(pod.namespace, pod.key)
        else:
            del self.places[pod.key]
            self._by_namespace.discard(pod.namespace, pod.key)

    def within(self, namespace: str | None) -> list[tuple[int, Pod]]:
        return [self.places[key] for key in (self.places if namespace is None else self._by_namespace[namespace])]
