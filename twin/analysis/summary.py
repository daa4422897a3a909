"""Sums up how each workload fared: its lowest point, and how long it took to recover."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from twin.analysis.scan import END, Rests, Scan
from twin.analysis.tally import Subject, Tally
from twin.cluster.history import History
from twin.cluster.state import EventState
from twin.results.drills import SummaryRow
from twin.scenario.times import seconds


class _Course:
    def __init__(self, serving: int, *, is_short_lived: bool) -> None:
        self._is_short_lived = is_short_lived
        self.min_serving, self.desired_at_min = serving, 0
        self.short_since_ms: int | None = None
        self.longest_ms = 0

    def look(self, tally: Tally, at_ms: int) -> None:
        serving, desired = tally.serving, tally.desired
        if (serving, -desired) < (self.min_serving, -self.desired_at_min):
            self.min_serving, self.desired_at_min = serving, desired
        # The pods of a CronJob or a hook are always starting, so it is short only while one has no node.
        if tally.pending if self._is_short_lived else serving < desired:
            if self.short_since_ms is None:
                self.short_since_ms = at_ms
        elif self.short_since_ms is not None:
            self.longest_ms, self.short_since_ms = max(self.longest_ms, at_ms - self.short_since_ms), None


class LeftOut(NamedTuple):
    """The pods of a workload that a history leaves out, since nothing happens to them."""

    serving: int
    pending: int


def summarize(
    history: History,
    *,
    from_event: str | None = None,
    left_out: Mapping[Subject, LeftOut] | None = None,
    span_ms: tuple[int, int] | None = None,
) -> list[SummaryRow]:
    """A row for each workload, counted from the first event that is not an observation, or from `from_event`.

    Before any event has begun, it describes the present. With `span_ms`, it covers that stretch instead.
    """
    rests = Rests(history.versions(EventState))
    first = rests.after_event[from_event] if from_event else rests.after_first_cause or (history.now_ms, END)
    from_ms, to_ms = span_ms or (first[0], history.now_ms)
    if from_ms != first[0]:
        first = from_ms, END
    # From just before the event, so that a workload which it deletes has a row.
    scan = Scan(history, None, start=(first[0], 0) if rests.after_event else first, to_ms=to_ms, rests=rests)
    tallies = [scan.tally(subject) for subject in scan.workloads()]
    for tally in tallies:
        if left_out and tally.subject in left_out:
            tally.serving, tally.pending = left_out[tally.subject]
    courses: dict[Tally, _Course] = {}
    earlier: set[Tally] = set()
    for rest, touched in scan.run(also_at=[first]):
        if rest < first:
            earlier = {tally for tally in (*earlier, *touched) if tally.exists}
            continue
        for tally in tallies if rest == first else touched:
            if tally not in courses and (tally.exists or tally in earlier):
                courses[tally] = _Course(tally.serving, is_short_lived=tally.subject in scan.short_lived)
            if course := courses.get(tally):
                course.look(tally, rest[0])
    return [
        SummaryRow(
            namespace=tally.subject.namespace,
            workload=tally.subject.workload or "",
            desired=tally.desired,
            min_serving=course.min_serving,
            recovered_after=seconds(course.longest_ms) if course.short_since_ms is None else None,
            pending=tally.pending,
            serving=tally.serving,
            desired_at_min=course.desired_at_min,
        )
        for tally in tallies
        if (course := courses.get(tally))
    ]


def by_subject(rows: Iterable[SummaryRow]) -> dict[Subject, SummaryRow]:
    return {Subject(row.namespace, row.workload): row for row in rows}
