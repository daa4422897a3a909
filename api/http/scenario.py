"""The scenario that a route's path names, as a dependency of its handler."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, Any

from litestar import Request
from litestar.di import NamedDependency
from litestar.params import PathParameter, SkipValidation

from twin.kube.faults import InvalidInput
from twin_api.http.bodies import read_body
from twin_api.http.parameters import warn
from twin_api.workers.runner import Reply, Runner

SCENARIO = "/v1/scenarios/{scenario_id:str}"


class ScenarioRunner:
    """A `Runner` for one scenario and one request."""

    def __init__(self, request: Request[Any, Any, Any], scenario_id: str) -> None:
        self.request, self.id = request, scenario_id
        self.runner: Runner = request.app.state.runner

    async def read(self, function: Callable[..., Reply], /, *arguments: Any, **query: Any) -> Reply:
        """Answer a question.

        A handler's `opt["lenient"]` names the filters that release 0.1.0 ignored on its route. A bad value for one
        was no error then, so it is left out with a warning, unless the caller prefers strict handling (RFC 7240).
        """
        is_strict = "handling=strict" in self.request.headers.get("prefer", "")
        lenient = set() if is_strict else set(self.request.route_handler.opt.get("lenient", ()))
        while True:
            try:
                return await self.runner.read(function, self.id, *arguments, **query)
            except InvalidInput as error:
                if (name := error.faults[0].path) not in lenient:
                    raise
                lenient.remove(name)
                query["from_" if name == "from" else name] = None
                warn(self.request, f"{name} was ignored: {error.faults[0].message}")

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
