"""A stored scenario, in the form that `run_to_end` takes."""

from __future__ import annotations

from collections.abc import Callable

from twin.engine.engine import Goal, Stop
from twin.results.views import Progress
from twin.scenario.times import seconds
from twin.service.core import Service


class StoredSimulation:
    """Advances a stored scenario to a time, or until it has settled."""

    def __init__(self, service: Service, scenario_id: str, on_progress: Callable[[Progress], None]) -> None:
        self._service, self._id, self._on_progress = service, scenario_id, on_progress

    @property
    def now_ms(self) -> int:
        with self._service.reading(self._id) as stored:
            return stored.now_ms

    def advance(self, goal: Goal) -> Stop:
        request = {"until": "settled"} if goal.to_ms is None else {"to": seconds(goal.to_ms)}
        reached = self._service.advance(self._id, request, on_progress=self._on_progress)
        return Stop(reached.stopped, reached.loop)
