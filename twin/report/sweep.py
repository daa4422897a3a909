"""The report of a sweep."""

from __future__ import annotations

from collections import defaultdict

import msgspec

from twin.drills.results import SummaryRow, Sweep
from twin.report.rendering import render

_MAX_DETAILED = 10


def sweep_report(name: str, sweep: Sweep) -> str:
    """One HTML file that needs nothing else. Failures come worst first, and the first few are shown in detail."""
    runs = {(run.failure, run.seed): run for run in sweep.runs}
    worst = [runs[failure.failure, failure.worst_seed] for failure in sweep.failures]
    outcomes: defaultdict[str, list[tuple[int, bool]]] = defaultdict(list)
    for run in sweep.runs:
        outcomes[run.failure].append((run.seed, run.passed))
    return render(
        "sweep.html",
        name=name,
        sweep=sweep,
        outcomes=outcomes,
        lowest=[min(map(_share_left, run.workloads), default=1) for run in worst],
        details=[
            (run, sorted(run.workloads, key=_badness), [msgspec.json.encode(event).decode() for event in run.events])
            for run in worst[:_MAX_DETAILED]
        ],
    )


def _share_left(row: SummaryRow) -> float:
    return min(1, row.min_serving / row.desired) if row.desired else 1


def _badness(row: SummaryRow) -> tuple[bool, float]:
    return row.recovered_after is not None, _share_left(row)
