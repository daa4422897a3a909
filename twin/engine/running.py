"""The one rule for running a scenario to its end, whether it is stored or in memory."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from twin.cluster.history import MemoryHistory
from twin.engine.engine import Engine, Goal, Stop
from twin.scenario.expectations import Expectation


class Simulation(Protocol):
    """A scenario whose time can be moved on."""

    @property
    def now_ms(self) -> int: ...

    def advance(self, goal: Goal) -> Stop: ...


class MemorySimulation:
    """An engine with no store. Its changes go to `history`, if there is one."""

    def __init__(self, engine: Engine, history: MemoryHistory | None) -> None:
        self._engine, self._history = engine, history

    @property
    def now_ms(self) -> int:
        return self._engine.now_ms

    def advance(self, goal: Goal) -> Stop:
        while (stop := self._engine.advance(goal)) is None:
            pass
        if self._history is not None:
            self._history.add(self._engine.cluster.journal.take(), self.now_ms)
        return stop


def run_to_end(simulation: Simulation, expectations: Iterable[Expectation], until_ms: int | None = None) -> Stop:
    """Runs until the cluster has settled and the last expectation is past, or to `until_ms` if that is given."""
    stop = simulation.advance(Goal(to_ms=until_ms))
    if until_ms is None and (last_ms := last_expected_ms(expectations)) > simulation.now_ms:
        simulation.advance(Goal(to_ms=last_ms))
    return stop


def last_expected_ms(expectations: Iterable[Expectation]) -> int:
    """The latest time that any of them names."""
    return max((time_ms or 0 for e in expectations for time_ms in (e.at_ms, e.from_ms, e.to_ms)), default=0)


def horizon_warnings(stop: Stop) -> list[str]:
    """A warning if the run was cut off, and otherwise none."""
    return [f"The cluster never settled, and the run was stopped at its horizon: {stop.loop}"] if stop.loop else []
