"""Tells a timeline that will never settle from one that only takes long, or in which only CronJobs go on."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain

from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.failed_creates import FailedCreate
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.record import Record
from twin.cluster.state import CronActivity, EventState, Timer
from twin.controllers.maintenance.upgrades import last_progress_ms
from twin.controllers.operators.operator import Operand
from twin.controllers.workloads.owner import Turnover, title_of
from twin.kube.jobs import CRON_JOB
from twin.kube.wording import counted
from twin.scenario.times import format_duration

_MAX_NAMED = 3
# Every controller has set its timers for a change by then, so a later timer is for what CronJobs have done.
_AFTERMATH_MS = 900_000


class CronWatch:
    """Decides when all that is left to happen is the CronJobs' doing. It is idle in a cluster that has none."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._activity = cluster.table(CronActivity)
        self._cron_jobs = cluster.scanned(
            "cron jobs", lambda: {key for key, found in cluster.workloads.items() if found.kind == "CronJob"}
        )
        self._was_stirred = self._has_run = False
        for kind in (EventState, Node, Pod):
            cluster.watch(kind, self._changed)
        cluster.watch(Workload, self._workload_changed)
        self._mute_if_idle()

    @property
    def is_all_that_is_left(self) -> bool:
        return "" in self._activity and self._activity[""].is_all_that_is_left

    def note_rest(self, controllers: Mapping[str, Controller]) -> None:
        cluster, before = self._cluster, self._activity.get("")
        if not self._cron_jobs:
            if before is not None:
                cluster.remove(before)
            return
        if before is None or self._was_stirred:
            stirred_ms, has_run = cluster.now_ms, False
        else:
            stirred_ms, has_run = before.stirred_ms, before.has_run or self._has_run
        self._was_stirred = self._has_run = False
        timers = _foreground(cluster)
        if has_run:
            timers = [timer for timer in timers if cluster.version(timer).since_ms <= stirred_ms + _AFTERMATH_MS]
        waiting = (controllers[timer.controller].waiting_on(timer.subject) for timer in timers)
        is_all = not timers or (
            all(found and all(map(_is_of_cron_job, found)) for found in waiting) and not self._may_hold_others_up()
        )
        cluster.put(CronActivity(stirred_ms=stirred_ms, has_run=has_run, is_all_that_is_left=is_all))

    def _may_hold_others_up(self) -> bool:
        """Whether a pod, a refused controller or an event waits, perhaps for a CronJob's pod to end."""
        cluster = self._cluster
        waiting = chain[Pod | FailedCreate](cluster.pods_on(None), cluster.table(FailedCreate).values())
        return not all(map(_is_of_cron_job, waiting)) or any(
            event.status == "running" for event in cluster.table(EventState).values()
        )

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if new is not None and new.kind == "CronJob":
            self._cron_jobs.add(new.key)
            self._mute_if_idle()
        elif old is not None and old.kind == "CronJob":
            self._cron_jobs.discard(old.key)
            self._mute_if_idle()
        if self._cron_jobs:
            self._changed(old, new)

    def _mute_if_idle(self) -> None:
        for kind in (EventState, Node, Pod):
            self._cluster.mute(kind, self._changed, not self._cron_jobs)

    def _changed(self, old: Record | None, new: Record | None) -> None:
        record = new or old
        if isinstance(record, Pod | Workload) and _is_of_cron_job(record):
            self._has_run = True
        else:
            self._was_stirred = True


class LoopWatch:
    """Decides when to stop a run that never settles.

    It judges by records alone, so a restored cluster stops where the original would.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._turnovers = cluster.table(Turnover)
        self._events = cluster.table(EventState)
        self._last_event_ms = max((event.began_ms for event in self._events.values()), default=0)
        self._lapped = cluster.scanned(
            "lapped", lambda: {key for key, each in self._turnovers.items() if each.previous_lap_ms is not None}
        )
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
        """No event, node or workload but a CronJob's has changed, and no timer from before is still to fire.

        Nor does a change count that an operator undoes, as when an autoscaler scales its StatefulSet.
        """
        cluster = self._cluster
        undone = {f"{o.namespace}/{o.kind.lower()}/{o.name}" for o in cluster.table(Operand).values() if o.kept}
        others = (w for w in cluster.workloads.values() if not _is_of_cron_job(w) and w.scope not in undone)
        records = chain(cluster.nodes.values(), others)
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


def _is_of_cron_job(record: Pod | Workload | FailedCreate) -> bool:
    return record.scope.startswith(CRON_JOB, len(record.namespace) + 1)


def _foreground(cluster: Cluster) -> list[Timer]:
    return [timer for timer in cluster.table(Timer).values() if not timer.background]
