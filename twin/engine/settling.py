"""Tells a timeline that will never settle from one that only takes long."""

from __future__ import annotations

from itertools import chain

from twin.cluster.cluster import Cluster
from twin.cluster.state import EventState, Timer
from twin.controllers.maintenance.upgrades import last_progress_ms
from twin.controllers.workloads.owner import Turnover, title_of
from twin.kube.wording import counted
from twin.scenario.times import format_duration

_MAX_NAMED = 3


class LoopWatch:
    """Decides when to stop a run that never settles.

    It judges by records alone, so a restored cluster stops where the original would.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._turnovers = cluster.table(Turnover)
        self._events = cluster.table(EventState)
        self._last_event_ms = max((event.began_ms for event in self._events.values()), default=0)
        self._lapped = {key for key, turnover in self._turnovers.items() if turnover.previous_lap_ms is not None}
        cluster.watch(Turnover, self._turnover_changed)
        cluster.watch(EventState, self._event_changed)

    def past_horizon(self, next_ms: int) -> str | None:
        """None to go on to `next_ms`, else a sentence on what keeps happening."""
        cluster = self._cluster
        laps = [self._turnovers[key] for key in sorted(self._lapped) if key in cluster.workloads]
        just_lapped = [lap for lap in laps if lap.lap_ms == cluster.now_ms]
        if any(self._nothing_else_since(lap.previous_lap_ms or 0) for lap in just_lapped):
            return self._name_loops(just_lapped)
        cut_off_ms = next_ms - cluster.settings.horizon_ms
        if cut_off_ms <= self._last_event_ms or cut_off_ms <= self._last_step_ms():
            return None
        loops = [lap for lap in laps if (lap.previous_lap_ms or 0) >= self._last_event_ms]
        return self._name_loops(loops) if loops else self._name_the_rest()

    def _last_step_ms(self) -> int:
        """When an event last began, ended or got one node further, so that a long upgrade runs to its end."""
        ends = (event.finished_ms or 0 for event in self._events.values())
        return max(self._last_event_ms, last_progress_ms(self._cluster), *ends)

    def _nothing_else_since(self, since_ms: int) -> bool:
        """No event, node or workload has changed, and no timer from before is still to fire."""
        cluster = self._cluster
        records = chain(cluster.nodes.values(), cluster.workloads.values())
        return (
            self._last_step_ms() < since_ms
            and all(cluster.version(timer).since_ms > since_ms for timer in _foreground(cluster))
            and all(cluster.version(record).since_ms < since_ms for record in records)
        )

    def _name_loops(self, loops: list[Turnover]) -> str:
        sentences = [
            f"The pods of {title_of(self._cluster.workloads[loop.owner])} are replaced over and over:"
            f" {loop.made} have been made{f', and one of the last was {loop.reason}' if loop.reason else ''}."
            for loop in loops[:_MAX_NAMED]
        ]
        more = len(loops) - _MAX_NAMED
        return " ".join(sentences) + (f" So are those of {counted(more, 'more workload')}." if more > 0 else "")

    def _name_the_rest(self) -> str:
        cluster = self._cluster
        after = f"{format_duration(cluster.settings.horizon_ms)} after the last step of any event"
        running = sorted((event for event in self._events.values() if event.status == "running"), key=lambda e: e.id)
        if running:
            blockers = "; ".join(running[0].blocked_by[:_MAX_NAMED])
            return f"Event {running[0].id} is still running {after}{': ' if blockers else ''}{blockers}."
        busy = sorted({timer.controller for timer in _foreground(cluster)})
        return f"There is still work to come {after}, for: {', '.join(busy)}."

    def _turnover_changed(self, old: Turnover | None, new: Turnover | None) -> None:
        if new is not None and new.previous_lap_ms is not None:
            self._lapped.add(new.owner)

    def _event_changed(self, old: EventState | None, new: EventState | None) -> None:
        if new is not None:
            self._last_event_ms = max(self._last_event_ms, new.began_ms)


def _foreground(cluster: Cluster) -> list[Timer]:
    return [timer for timer in cluster.table(Timer).values() if not timer.background]
