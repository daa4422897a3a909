"""Runs a drill to its end in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from twin.analysis.verdict.judge import judge
from twin.cluster.cluster import Cluster
from twin.cluster.history import MemoryHistory
from twin.cluster.state import EventState
from twin.engine.engine import Engine, Goal, Stop, reconfigure
from twin.kube.shared import Json
from twin.results.drills import Verdict
from twin.scenario.events import Event, Observe
from twin.scenario.expectations import Expectation
from twin.scenario.parsing.scenario import Parsed, parse_events


class Drill(NamedTuple):
    history: MemoryHistory
    cluster: Cluster
    events: list[Event]
    stop: Stop
    verdict: Verdict


def run_drill(parsed: Parsed, *, until_ms: int | None = None, pause: Callable[[], bool] | None = None) -> Drill:
    """To `until_ms`, or else until settled and past the last expectation. `pause` is called between instants."""
    scenario, history = parsed.scenario, MemoryHistory()
    engine = Engine.create(scenario)
    if until_ms is None:
        stop = run_to_end(engine, history, scenario.expect, pause)
    else:
        stop = advance(engine, history, Goal(to_ms=until_ms), pause)
    warnings = [*parsed.warnings, *horizon_warnings(stop)]
    verdict = judge(history, engine.events, scenario.expect, warnings=warnings, ended=True)
    return Drill(history, engine.cluster, engine.events, stop, verdict)


def fork_engine(cluster: Cluster, timeline: Sequence[Event], added: list[Json]) -> tuple[Engine, list[Event]]:
    """Takes over a copy of a cluster, leaves its recording if it is one, and adds events as if they were posted."""
    begun, taken = cluster.table(EventState), {event.id for event in timeline}
    first = len(timeline) + 1
    while any(f"e{first + index}" in taken for index in range(len(added))):
        first += 1
    events = parse_events(added, now_ms=cluster.now_ms, first_number=first) if added else []
    reconfigure(cluster, simulate=True)
    inherited = (event for event in timeline if event.id in begun or not isinstance(event, Observe))
    return Engine(cluster, (*inherited, *events)), events


def last_expected_ms(expectations: Iterable[Expectation]) -> int:
    return max((time_ms or 0 for e in expectations for time_ms in (e.at_ms, e.from_ms, e.to_ms)), default=0)


def horizon_warnings(stop: Stop) -> list[str]:
    return [f"The cluster never settled, and the run was stopped at its horizon: {stop.loop}"] if stop.loop else []


def run_to_end(
    engine: Engine, history: MemoryHistory, expectations: Sequence[Expectation], pause: Callable[[], bool] | None = None
) -> Stop:
    stop = advance(engine, history, Goal(), pause)
    if (last_ms := last_expected_ms(expectations)) > engine.now_ms:
        advance(engine, history, Goal(to_ms=last_ms), pause)
    return stop


def advance(engine: Engine, history: MemoryHistory, goal: Goal, pause: Callable[[], bool] | None = None) -> Stop:
    while (stop := engine.advance(goal, pause or (lambda: False))) is None:
        pass
    history.add(engine.cluster.journal.take(), engine.now_ms)
    return stop
