"""Runs the controllers in turn until they rest, and stops those that need the control plane while that is down."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress

from twin.cluster.cluster import Cluster
from twin.cluster.control_plane import ControlPlane
from twin.cluster.controller import Controller
from twin.cluster.state import Timer

# Controllers that undo each other's work without time passing are cut off, and go on a second later.
MAX_TURNS = 2000
RETRY_MS = 1000


class _Round:
    """Controllers that take turns."""

    def __init__(self, controllers: Iterable[Controller] = ()) -> None:
        self.by_name = {controller.name: controller for controller in controllers}
        self._queues = [controller.queue for controller in self.by_name.values()]

    def take_turns(self) -> bool:
        """Gives each controller that has work a turn, and returns whether any had."""
        if not any(self._queues):
            return False
        for controller in compress(self.by_name.values(), self._queues):
            controller.take_turn()
        return True


class ControllerManager:
    """The running controllers of one cluster. Those that were stopped start afresh, from the records alone."""

    def __init__(
        self, cluster: Cluster, kinds: Sequence[type[Controller]], at_rest: Callable[[Mapping[str, Controller]], None]
    ) -> None:
        """`at_rest` is called after each rest, with the running controllers by name."""
        self._at_rest = at_rest
        self._cluster, self._planes = cluster, cluster.table(ControlPlane)
        self._kinds_inside = [kind for kind in kinds if kind.needs_control_plane]
        self._outside = _Round(kind(cluster) for kind in kinds if not kind.needs_control_plane)
        self._inside = _Round()
        self._running = self._outside.by_name
        self._drop_watchers: Callable[[], None] = lambda: None
        if not self.outage:
            self._start()

    @property
    def outage(self) -> str:
        """What the control plane lacks; empty while it works."""
        return self._planes[""].outage if self._planes else ""

    def resync(self) -> None:
        """Has every controller look at every object."""
        for controller in self._running.values():
            controller.resync()
        self.come_to_rest()

    def fire(self, timers: Iterable[Timer]) -> None:
        cluster = self._cluster
        for timer in timers:
            cluster.cause = cluster.version(timer).cause
            cluster.remove(timer)
            self._running[timer.controller].enqueue(timer.subject)
        self.come_to_rest()

    def come_to_rest(self) -> None:
        self._run_turns()
        self._at_rest(self._running)

    def _run_turns(self) -> None:
        for _ in range(MAX_TURNS):
            busy = self._outside.take_turns()
            if busy:
                self._follow_control_plane()
            if not (self._inside.take_turns() or busy):
                return
        for controller in self._running.values():
            for subject in sorted(controller.take_queue()):
                self._cluster.warn(f"The {controller.name} controller did not come to rest, and was made to wait 1 s.")
                controller.wake_at(subject, self._cluster.now_ms + RETRY_MS)

    def _follow_control_plane(self) -> None:
        if self.outage and self._inside.by_name:
            self._inside, self._running = _Round(), self._outside.by_name
            self._drop_watchers()
            for _, timer in sorted(self._cluster.table(Timer).items()):
                if timer.controller not in self._running:
                    self._cluster.remove(timer)
        elif not self.outage and not self._inside.by_name:
            self._start()
            for controller in self._inside.by_name.values():
                controller.resync()

    def _start(self) -> None:
        self._drop_watchers = self._cluster.watching_from_here()
        self._inside = _Round(kind(self._cluster) for kind in self._kinds_inside)
        self._running = self._outside.by_name | self._inside.by_name
