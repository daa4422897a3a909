"""The base of jobs that run every so often upstream, and here skip the runs that could find nothing new."""

from __future__ import annotations

from abc import abstractmethod

from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.cluster.record import Record

_RUN, _CHANGED, _REMINDER = "run", "changed", "reminder"


def next_tick_ms(start_ms: int, period_ms: int, now_ms: int) -> int:
    """The first time after now at which something that has run every `period_ms` since `start_ms` runs again."""
    return now_ms + period_ms - (now_ms - start_ms) % period_ms


class Periodic(Controller):
    """A controller that upstream runs at a fixed period.

    Runs at the next multiple of its period after any change. With no period it is off, and watches nothing.
    """

    def __init__(self, cluster: Cluster, period_ms: int | None) -> None:
        super().__init__(cluster)
        self._period_ms = period_ms
        self.is_idling = False  # a run sets it if the time that it returns should not keep a run alive
        self._run_timer = f"{self.name}:{_RUN}"
        if period_ms is not None:
            for kind in (Node, Pod, Resource, Workload):
                cluster.watch(kind, self._changed)

    @abstractmethod
    def run(self) -> int | None:
        """Does one run. Returns the time from which another run could do something even if nothing has changed."""

    def note_change(self) -> None:
        """Called when the first change since the last run has been seen."""

    def resync(self) -> None:
        self.enqueue(_CHANGED)

    def take_turn(self) -> None:
        subjects = self.take_queue()
        # Many changes may lie behind a run, so none of them is its cause.
        self.cluster.cause = None
        if _CHANGED in subjects:
            self.reconcile(_CHANGED)
        if _RUN in subjects or _REMINDER in subjects:
            self.reconcile(_RUN)

    def reconcile(self, subject: str) -> None:
        period_ms, now_ms = self._period_ms, self.cluster.now_ms
        if period_ms is None:
            self.wake_at(_RUN, None)
            self.wake_at(_REMINDER, None)
        elif subject == _CHANGED:
            self.note_change()
            self.wake_at(_RUN, next_tick_ms(0, period_ms, now_ms))
        else:
            again_ms = self.run()
            self.cluster.cause = None
            due_ms = None if again_ms is None else next_tick_ms(0, period_ms, max(now_ms, again_ms - 1))
            self.wake_at(_REMINDER, due_ms, background=self.is_idling)

    def _changed(self, old: Record | None, new: Record | None) -> None:
        if self._run_timer not in self._timers:
            self.queue[_CHANGED] = None
