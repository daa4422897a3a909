"""The cloud under the cluster: it has zones that fail, and it deletes the Nodes of lost machines."""

from __future__ import annotations

from typing import ClassVar

from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Node
from twin.cluster.record import Record
from twin.kube.selectors import OLD_ZONE, ZONE


def zone_name(node: Node) -> str:
    return node.labels.get(ZONE) or node.labels.get(OLD_ZONE, "")


class ZoneOutage(Record, frozen=True, kw_only=True):
    """The zone has no machines to give. This outlasts its Nodes."""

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


class Cloud(Controller):
    name = "cloud"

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
            cluster.remove(node)
        cluster.remove(lost)
        self.wake_at(subject, None)

    def _machine_changed(self, old: LostMachine | None, new: LostMachine | None) -> None:
        if new is not None:
            self.enqueue(new.node)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is not None and old.name in self._lost and (new is None or new.failed_ms is None):
            self.enqueue(old.name)
