"""The cloud under the cluster: it has zones that fail, delivers machines, and deletes the Nodes of lost ones."""

from __future__ import annotations

from typing import ClassVar

from twin.apiserver.writes import remove
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Node
from twin.cluster.record import Record
from twin.controllers.cloud.machines import add_node, zone_name


class ZoneOutage(Record, frozen=True, kw_only=True):
    """A failed zone, which has no machines to give. This outlasts its Nodes."""

    stored_as: ClassVar[str] = "zone-outage"

    zone: str

    @property
    def key(self) -> str:
        return self.zone


class LostMachine(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "lost-machine"
    bookkeeping: ClassVar[bool] = True

    node: str
    delete_ms: int

    @property
    def key(self) -> str:
        return self.node


class Order(Record, frozen=True, kw_only=True):
    """A machine that is being provisioned for a node group."""

    stored_as: ClassVar[str] = "node-order"
    bookkeeping: ClassVar[bool] = True

    serial: int
    group: str
    shape: Node
    joins_ms: int

    @property
    def key(self) -> str:
        return f"{self.serial:09}"


def order_node(cluster: Cluster, group: str, shape: Node, provisioning_ms: int) -> None:
    serial = cluster.count("node-orders")
    cluster.put(Order(serial=serial, group=group, shape=shape, joins_ms=cluster.now_ms + provisioning_ms))


class Provisioner(Controller):
    name = "provisioner"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._orders = cluster.table(Order)
        cluster.watch(Order, lambda _, new: self.enqueue(new.key) if new else None)

    def resync(self) -> None:
        for key in self._orders:
            self.enqueue(key)

    def reconcile(self, subject: str) -> None:
        cluster, order = self.cluster, self._orders[subject]
        if order.joins_ms > cluster.now_ms:
            self.wake_at(subject, order.joins_ms)
            return
        cluster.remove(order)
        if zone_name(order.shape) not in cluster.table(ZoneOutage):
            add_node(cluster, order.shape)


class CloudNodeLifecycle(Controller):
    name = "reaper"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._lost = cluster.table(LostMachine)
        cluster.watch(LostMachine, self._machine_changed)
        cluster.watch(Node, self._node_changed)

    def resync(self) -> None:
        for name in self._lost:
            self.enqueue(name)

    def reconcile(self, subject: str) -> None:
        cluster = self.cluster
        lost, node = self._lost.get(subject), cluster.nodes.get(subject)
        if lost is None:
            return
        if node is not None and node.failed_ms is not None:
            if lost.delete_ms > cluster.now_ms:
                self.wake_at(subject, lost.delete_ms)
                return
            remove(cluster, node)
        cluster.remove(lost)
        self.wake_at(subject, None)

    def _machine_changed(self, old: LostMachine | None, new: LostMachine | None) -> None:
        if new is not None:
            self.enqueue(new.node)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is not None and old.name in self._lost and (new is None or new.failed_ms is None):
            self.enqueue(old.name)
