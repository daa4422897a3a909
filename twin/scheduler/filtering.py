"""Runs filters in order on a set of nodes, and keeps the reasons."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from twin.scheduler.cache.node_sets import NodeSet
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.plugin import Filter


class Rejection(Struct, gc=False):
    """The nodes that one plugin refused for one reason."""

    plugin: str
    reason: str
    nodes: NodeSet


class Filtered(Struct, gc=False):
    """What the filters make of some nodes. A refused node is listed under the first plugin that refuses it."""

    feasible: NodeSet
    rejections: list[Rejection]
    resolvable: NodeSet = 0  # refused, but removing pods might help

    def among(self, nodes: NodeSet) -> Filtered:
        """A copy that tells of these nodes alone."""
        own = [
            Rejection(each.plugin, each.reason, each.nodes & nodes) for each in self.rejections if each.nodes & nodes
        ]
        return Filtered(self.feasible & nodes, own, self.resolvable & nodes)

    def apply(self, filters: Sequence[tuple[str, Filter]], outlook: Outlook) -> None:
        """Puts the nodes that are still feasible through more filters."""
        nodes = self.feasible
        for name, prepared in filters:
            if not (reached := nodes):
                break
            unresolvable = 0
            for refused, reason, for_good in prepared.verdicts(nodes, outlook):
                if refused := refused & (reached if prepared.lists_every_reason else nodes):
                    self.rejections.append(Rejection(name, reason, refused))
                    unresolvable |= refused & for_good
                    nodes &= ~refused
            self.resolvable |= reached ^ nodes ^ unresolvable
        self.feasible = nodes
