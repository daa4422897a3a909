"""The report of a sweep."""

from __future__ import annotations

from collections import defaultdict

import msgspec

from twin.analysis.verdict.judge import judge
from twin.experiments.branch import Branch
from twin.experiments.running import fork_engine, run_to_end
from twin.experiments.sweeps.failures import with_nodes
from twin.experiments.sweeps.run import Base, Plan, pack
from twin.report.rendering import render
from twin.report.run import course_of
from twin.results.drills import SummaryRow, Sweep, SweepRun
from twin.scenario.model import Scenario
from twin.scenario.times import parse_duration

_MAX_DETAILED = 10


def sweep_report(name: str, sweep: Sweep, scenario: Scenario | None = None) -> str:
    """One HTML file that needs nothing else. Given the swept `scenario`, it plays the worst run again, to chart it."""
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
        **(_course(scenario, worst[0]) if scenario and worst else {}),
    )


def _course(scenario: Scenario, run: SweepRun) -> dict[str, object]:
    plan = Plan(at_ms=parse_duration(run.events[0]["at"]))
    base = Base(pack(with_nodes(scenario)[0], plan), run.seed)
    cluster = base.origin.cluster.copy()
    history = Branch(base.origin, cluster)
    engine, _ = fork_engine(cluster, base.timeline, run.events)
    run_to_end(engine, history, base.expectations)
    return course_of(history, engine.events, judge(history, engine.events, base.expectations, ended=True))


def _share_left(row: SummaryRow) -> float:
    return min(1, row.min_serving / row.desired) if row.desired else 1


def _badness(row: SummaryRow) -> tuple[bool, float]:
    return row.recovered_after is not None, _share_left(row)
