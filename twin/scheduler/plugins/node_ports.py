"""NodePorts: no two pods on a node share a host port."""

from __future__ import annotations

from collections.abc import Sequence

from twin.cluster.objects import Pod
from twin.kube.demand import ANY_ADDRESS
from twin.scheduler.cache.columns import Ints
from twin.scheduler.cache.pod_counts import DomainCounts, PodsPerNode
from twin.scheduler.plugin import ClusterEvent, Filter, FilterRule, PluginRequest, Where, plus
from twin.scheduler.selection import Bound, at_most


class _Ports(Filter):
    retry_on = (ClusterEvent.PORT_FREED,)
    width = 1

    def __init__(self, request: PluginRequest) -> None:
        self._release, self._wanted = request.release, request.pod.template.host_ports_in(request.release)
        columns, pod_counts = request.cache.columns, request.cache.pod_counts
        uses: list[tuple[object, ...]] = []
        for port in self._wanted:
            uses += [port[:2]] if port.address == ANY_ADDRESS else [port, port._replace(address=ANY_ADDRESS)]
        self._first, *self._others = (
            DomainCounts(pod_counts.by_use[use], columns.each_node, columns.size + 1) for use in uses
        )

    def effect(self, other: Pod) -> Sequence[int]:
        held = other.template.host_ports_in(self._release)
        return (sum(port.clashes_with(used) for port in self._wanted for used in held),)

    def pods_with_effect(self) -> list[PodsPerNode]:
        return [counts.per_node for counts in (self._first, *self._others)]

    def bounds(self) -> list[Bound]:
        return [at_most(0, counts.current(), counts.ids) for counts in (self._first, *self._others)]

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        clashes = sum((counts.current() for counts in self._others), self._first.current())[1:][where]
        return [
            FilterRule(
                plus(clashes, extra, 0) == 0, "node(s) didn't have free ports for the requested pod ports", False
            )
        ]


def prepare_filter(request: PluginRequest) -> Filter | None:
    return _Ports(request) if request.pod.template.host_ports_in(request.release) else None
