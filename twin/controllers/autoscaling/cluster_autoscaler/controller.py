"""The autoscaler's loop: every 10 s, grow a group or else shrink some."""

from __future__ import annotations

from typing import ClassVar

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.record import Record
from twin.controllers.autoscaling.cluster_autoscaler.groups import Fleet
from twin.controllers.autoscaling.cluster_autoscaler.scale_down import CLIENT, ScaleDown
from twin.controllers.autoscaling.cluster_autoscaler.scale_up import scale_up, top_up
from twin.controllers.cloud.provider import Order, ZoneOutage
from twin.controllers.maintenance.node_drain import NodeDrain
from twin.controllers.periodic import Periodic

SCAN_MS = 10_000
_HOLD_AFTER_SCALE_UP_MS = 600_000
_OK_UNREADY_NODES = 3
_MAX_UNREADY_SHARE = 0.45


class AutoscalerState(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "autoscaler"
    bookkeeping: ClassVar[bool] = True

    changed_ms: int = 0
    held_until_ms: int = 0  # no node is removed before then

    @property
    def key(self) -> str:
        return ""


class Autoscaler(Periodic):
    name = "autoscaler"

    def __init__(self, cluster: Cluster) -> None:
        self._fleet = Fleet(cluster)
        self._scale_down = ScaleDown(self._fleet)
        super().__init__(cluster, SCAN_MS if self._fleet.groups else None)
        if self._fleet.groups:
            cluster.watch(ZoneOutage, self._changed)
            cluster.watch(Order, self._changed)
            cluster.watch(NodeDrain, self._drain_changed)

    def note_change(self) -> None:
        self.cluster.put(replace(self._state(), changed_ms=self.cluster.now_ms))
        for group in self._fleet.groups:
            group.remember_shapes()

    def run(self) -> int | None:
        cluster, fleet = self.cluster, self._fleet
        drains = (drain for drain in cluster.table(NodeDrain).values() if drain.client == CLIENT)
        for drain in sorted(drains, key=lambda drain: drain.node):
            if drain.status != "running":
                self._scale_down.finish(drain)
        for group in fleet.groups:
            top_up(fleet, group)
        if fleet.unready > max(_OK_UNREADY_NODES, _MAX_UNREADY_SHARE * len(cluster.nodes)):
            cluster.warn("The autoscaler stood still while more than 45% of the nodes were unready.")
            return None
        if scale_up(fleet):
            cluster.put(replace(self._state(), held_until_ms=cluster.now_ms + _HOLD_AFTER_SCALE_UP_MS))
        state = self._state()
        return self._scale_down.run(state.changed_ms, state.held_until_ms)

    def _state(self) -> AutoscalerState:
        return self.cluster.table(AutoscalerState).get("", AutoscalerState())

    def _drain_changed(self, old: NodeDrain | None, new: NodeDrain | None) -> None:
        if new is not None and new.client == CLIENT and new.status != "running":
            self._changed(old, new)
