"""The scenario that a route's path names, as a dependency of its handler."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from litestar import Request
from litestar.di import NamedDependency
from litestar.params import PathParameter, SkipValidation

from twin_api.http.bodies import read_body
from twin_api.http.parameters import leniently
from twin_api.workers.runner import Reply, Runner

SCENARIO = "/v1/scenarios/{scenario_id:str}"


class ScenarioRunner:
    """A `Runner` for one scenario and one request."""

    def __init__(self, request: Request[Any, Any, Any], scenario_id: str) -> None:
        self.request, self.id = request, scenario_id
        self.runner: Runner = request.app.state.runner

    async def read(self, function: Callable[..., Reply], /, *arguments: Any, **query: Any) -> Reply:
        """Answer a question."""
        return await leniently(self.request, partial(self.runner.read, function, self.id, *arguments), **query)

    async def work(self, function: Callable[..., Reply], /, *arguments: Any, **query: Any) -> Reply:
        """Answer a question that takes simulation."""
        return await self.runner.work(function, self.id, *arguments, **query)

    async def change(self, function: Callable[..., Reply], key: str | None, *, simulates: bool = False) -> Reply:
        """Change the scenario as the request's body says, once its turn has come."""
        body = await read_body(self.request)
        async with self.runner.turn(self.id):
            return await (self.runner.work if simulates else self.runner.write)(function, self.id, body, key)


async def scenario_runner(
    request: Request[Any, Any, Any],
    scenario_id: Annotated[str, PathParameter(description="The `id` that creating the scenario gave.")],
) -> ScenarioRunner:
    return ScenarioRunner(request, scenario_id)


InjectedRunner = NamedDependency[SkipValidation[Runner]]
InjectedScenario = NamedDependency[SkipValidation[ScenarioRunner]]
