"""The nodes as a pod of some priority may count on them: with nominated pods added, or lesser pods taken off."""

from __future__ import annotations

from twin.cluster.objects import Pod
from twin.kube.quantity import PODS
from twin.scheduler.cache.columns import Ints, NodeColumns
from twin.scheduler.cache.node_sets import NodeSet
from twin.scheduler.cache.nominees import Nominees
from twin.scheduler.cache.residents import Residents
from twin.scheduler.selection import nodes_below


class Outlook:
    """The nodes with the `nominees` of at least this priority on them, and without the `residents` below it.

    `but` is the key of the pod that looks, if it is a nominee itself. An outlook holds until any pod or node changes.
    """

    def __init__(
        self,
        columns: NodeColumns,
        priority: int = 0,
        nominees: Nominees | None = None,
        residents: Residents | None = None,
        but: str = "",
    ) -> None:
        self.columns, self.priority, self.nominees, self.residents = columns, priority, nominees, residents
        self._own = nominees.places.get(but) if nominees else None
        self._free: dict[str, Ints] = {}
        self._short_of: dict[str, tuple[int, NodeSet]] = {}  # for the amount last asked of each resource
        self._hosts_of_lesser: NodeSet | None = None

    def without_nominees(self) -> Outlook:
        return Outlook(self.columns, self.priority, None, self.residents)

    def coming(self, namespace: str | None) -> list[tuple[int, Pod]]:
        """The pods that it adds, in this namespace or in any, each with its node."""
        if self.nominees is None or not (places := self.nominees.within(namespace)):
            return []
        return [place for place in places if place[1].template.priority >= self.priority and place is not self._own]

    def hosts_of_lesser(self) -> NodeSet:
        """The nodes that it takes any pod off."""
        if self._hosts_of_lesser is None and self.residents is not None:
            self._hosts_of_lesser = ~nodes_below(1, self.residents.demand.requested(PODS, self.priority, below=True))
        return self._hosts_of_lesser or 0

    def free(self, resource: str) -> Ints:
        if (free := self._free.get(resource)) is None:
            self.columns.track(resource)
            free = self.columns.free[resource]
            if self.nominees is not None:
                free = free - self.nominees.demand.requested(resource, self.priority, below=False)
                if self._own is not None:
                    slot, pod = self._own
                    free[slot] += pod.template.footprint.get(resource, 0)
            if self.residents is not None:
                free = free + self.residents.demand.requested(resource, self.priority, below=True)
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
