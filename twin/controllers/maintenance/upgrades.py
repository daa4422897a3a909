"""A node-pool upgrade. `surge` nodes at a time get their successor first; `maxUnavailable` more get it afterwards."""

from __future__ import annotations

from typing import ClassVar, Literal

from msgspec.structs import replace

from twin.apiserver.deletion import remove_machine
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.events import finish_event, report_blocked
from twin.cluster.indexes import Groups
from twin.cluster.objects import Node
from twin.cluster.record import Record
from twin.cluster.state import EventState
from twin.controllers.cloud.machines import add_node, copy_of
from twin.controllers.maintenance.drains import DrainProgress
from twin.controllers.maintenance.node_drain import NodeDrain, drain_key, start_drain


class Upgrade(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "upgrade"
    bookkeeping: ClassVar[bool] = True

    event: str
    nodes: tuple[str, ...]
    surge: int
    max_unavailable: int
    provisioning_ms: int
    timeout_ms: int | None
    labels: dict[str, str | None]

    @property
    def key(self) -> str:
        return self.event


class Swap(Record, frozen=True, kw_only=True):
    """One node on its way out, and its successor on its way in."""

    stored_as: ClassVar[str] = "node-swap"
    bookkeeping: ClassVar[bool] = True

    event: str
    old: str
    shape: Node
    surging: bool
    step: Literal["provisioning", "draining"]
    joins_ms: int = 0

    @property
    def key(self) -> str:
        return drain_key(self.event, self.old)


def last_progress_ms(cluster: Cluster) -> int:
    """When a running upgrade or drain last took a step. Both come to an end, however long they take."""
    steps = (*cluster.table(Swap).values(), *cluster.table(DrainProgress).values())
    return max((cluster.version(step).since_ms for step in steps), default=0)


class Upgrades(Controller):
    """Carries out `replace` events.

    A drain that fails ends the event and leaves its node cordoned. The other swaps under way are seen through.
    """

    name = "upgrade"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._upgrades, self._drains = cluster.table(Upgrade), cluster.table(NodeDrain)
        self._swaps = cluster.table(Swap)
        self._by_event = Groups[str, str]()
        for swap in self._swaps.values():
            self._swap_changed(None, swap)
        cluster.watch(Upgrade, lambda _, new: self.enqueue(new.event) if new else None)
        cluster.watch(Swap, self._swap_changed)
        cluster.watch(NodeDrain, self._drain_changed)

    def resync(self) -> None:
        for event in self._upgrades:
            self.enqueue(event)

    def reconcile(self, subject: str) -> None:
        cluster, upgrade = self.cluster, self._upgrades.get(subject)
        if upgrade is None:
            return
        cluster.cause = subject
        for swap in self._swaps_of(upgrade):
            self._advance(upgrade, swap)
        running = cluster.table(EventState)[subject].status == "running"
        if running:
            self._fill_slots(upgrade)
        swaps = self._swaps_of(upgrade)
        self.wake_at(subject, min((swap.joins_ms for swap in swaps if swap.step == "provisioning"), default=None))
        if not swaps:
            cluster.remove(upgrade)
        if running and swaps:
            drains = (self._drains[swap.key] for swap in swaps if swap.step == "draining")
            report_blocked(cluster, subject, tuple(line for drain in drains for line in drain.blocked_by))
        elif running:
            finish_event(cluster, subject)

    def _swaps_of(self, upgrade: Upgrade) -> list[Swap]:
        return [self._swaps[key] for key in sorted(self._by_event[upgrade.event])]

    def _fill_slots(self, upgrade: Upgrade) -> None:
        cluster, swaps = self.cluster, self._swaps_of(upgrade)
        surging = sum(swap.surging for swap in swaps)
        for kind, free in ((True, upgrade.surge - surging), (False, upgrade.max_unavailable - len(swaps) + surging)):
            while free > 0 and self._begun(upgrade, 0) < len(upgrade.nodes):
                node = cluster.nodes.get(upgrade.nodes[self._begun(upgrade, 1)])
                if node is None:
                    continue
                free -= 1
                swap = Swap(event=upgrade.event, old=node.name, shape=copy_of(node), surging=kind, step="provisioning")
                (self._provision if kind else self._drain)(upgrade, swap)

    def _begun(self, upgrade: Upgrade, step: int) -> int:
        return self.cluster.count(f"upgrade:{upgrade.event}", step)

    def _advance(self, upgrade: Upgrade, swap: Swap) -> None:
        cluster = self.cluster
        if swap.step == "provisioning":
            if swap.joins_ms <= cluster.now_ms:
                add_node(cluster, swap.shape, upgrade.labels)
                if swap.surging:
                    self._drain(upgrade, swap)
                else:
                    cluster.remove(swap)
            return
        drain = self._drains[swap.key]
        if drain.status == "running":
            return
        cluster.remove(drain)
        if drain.status == "failed":
            self._give_up(upgrade, drain)
        elif old := cluster.nodes.get(swap.old):
            remove_machine(cluster, old)
        if drain.status == "failed" or swap.surging:
            cluster.remove(swap)
        else:
            self._provision(upgrade, swap)

    def _provision(self, upgrade: Upgrade, swap: Swap) -> None:
        self.cluster.put(replace(swap, step="provisioning", joins_ms=self.cluster.now_ms + upgrade.provisioning_ms))

    def _drain(self, upgrade: Upgrade, swap: Swap) -> None:
        cluster = self.cluster
        if old := cluster.nodes.get(swap.old):
            store(cluster, replace(old, unschedulable=True))
        cluster.put(replace(swap, step="draining"))
        start_drain(
            cluster, upgrade.event, swap.old, f"evicted so that {swap.old} could be replaced", upgrade.timeout_ms
        )

    def _give_up(self, upgrade: Upgrade, drain: NodeDrain) -> None:
        cluster = self.cluster
        if cluster.table(EventState)[upgrade.event].status == "running":
            gone = sum(name not in cluster.nodes for name in upgrade.nodes)
            reason = f"stopped after {gone} of {len(upgrade.nodes)} nodes: {'; '.join(drain.errors)}"
            finish_event(cluster, upgrade.event, reason)

    def _swap_changed(self, old: Swap | None, new: Swap | None) -> None:
        if new is not None:
            self._by_event.add(new.event, new.key)
        elif old is not None:
            self._by_event.discard(old.event, old.key)

    def _drain_changed(self, old: NodeDrain | None, new: NodeDrain | None) -> None:
        if old is None or new is None or new.client not in self._upgrades:
            return
        if (new.status, new.blocked_by) != (old.status, old.blocked_by):
            self.enqueue(new.client)
