"""The autoscaled node groups: who is in them, what has been ordered for them, and what else they could get."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import ClassVar

from twin.apiserver.finalizers import is_held
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node
from twin.cluster.record import Record
from twin.controllers.autoscaling.cluster_autoscaler.sandbox import Sandbox
from twin.controllers.cloud.machines import copy_of, declared_shape, is_member, zone_name
from twin.controllers.cloud.provider import Order, ZoneOutage
from twin.scenario.model import Autoscale, NodeGroup


class GroupModel(Record, frozen=True, kw_only=True):
    """What an imported group's nodes look like in each zone, kept for when it has none left."""

    stored_as: ClassVar[str] = "group-model"
    bookkeeping: ClassVar[bool] = True

    group: str
    shapes: tuple[Node, ...] = ()

    @property
    def key(self) -> str:
        return self.group


class Group:
    def __init__(self, cluster: Cluster, spec: NodeGroup, bounds: Autoscale) -> None:
        self._cluster, self.spec, self.bounds = cluster, spec, bounds
        self.members: dict[str, str] = {}  # node -> zone

    def orders(self) -> list[Order]:
        return [order for order in self._cluster.table(Order).values() if order.group == self.spec.name]

    def sizes(self) -> Counter[str]:
        """Nodes by zone, with those that are on their way."""
        return Counter([*self.members.values(), *(zone_name(order.shape) for order in self.orders())])

    def shapes(self) -> list[Node]:
        """The nodes that the group could get: one for each zone that has machines to give."""
        if self.spec.selector is None:
            shapes = [declared_shape(self.spec, zone or None) for zone in dict.fromkeys(self.spec.zones or [""])]
        else:
            shapes = list(self._model().shapes)
        return [shape for shape in shapes if zone_name(shape) not in self._cluster.table(ZoneOutage)]

    def remember_shapes(self) -> None:
        if self.spec.selector is None:
            return
        shapes = {zone_name(shape): shape for shape in self._model().shapes}
        for zone in sorted(set(self.members.values()) - shapes.keys()):
            name = min(name for name, where in self.members.items() if where == zone)
            shapes[zone] = copy_of(self._cluster.nodes[name])
        if not shapes:
            self._cluster.warn(f"Node group {self.spec.name} matches no node, so the autoscaler has none to copy.")
        self._cluster.put(GroupModel(group=self.spec.name, shapes=tuple(shapes.values())))

    def _model(self) -> GroupModel:
        return self._cluster.table(GroupModel).get(self.spec.name, GroupModel(group=self.spec.name))


class Fleet:
    """All the autoscaled groups. A node that several match belongs to the first."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.groups = [Group(cluster, spec, spec.autoscale) for spec in cluster.config.node_groups if spec.autoscale]
        self.group_of: dict[str, Group] = {}
        self.unready = 0
        if self.groups:
            for node in cluster.nodes.values():
                self._node_changed(None, node)
            cluster.watch(Node, self._node_changed)

    @cached_property
    def sandbox(self) -> Sandbox:
        return Sandbox(self.cluster)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is not None:
            self.unready -= not old.ready
            if old.name in self.group_of:
                del self.group_of.pop(old.name).members[old.name]
        if new is not None:
            self.unready += not new.ready
            group = next((group for group in self.groups if is_member(group.spec, new)), None)
            if group and not is_held(new):
                self.group_of[new.name] = group
                group.members[new.name] = zone_name(new)
