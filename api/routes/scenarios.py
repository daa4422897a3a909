"""Creating, changing and deleting scenarios."""

from typing import Any

from litestar import Request, delete, get, post

from twin.results.views import (
    DEFAULT_PAGE,
    Advanced,
    AdvanceRequest,
    EventsRequest,
    ExpectationsRequest,
    ForkRequest,
    Json,
    Page,
    ScenarioView,
)
from twin.scenario.model import Scenario
from twin.service.core import Service
from twin_api import samples
from twin_api.http.bodies import read_body
from twin_api.http.parameters import SCENARIO, Cursor, Key, Limit, Run, ScenarioId

TAGS = ["Scenarios"]


@post(
    "/v1/scenarios",
    operation_id="createScenario",
    summary="Store a scenario; nothing runs before its first advance",
    tags=TAGS,
    opt={"body": Scenario, "example": samples.SCENARIO},
)
async def create(runner: Run, request: Request[Any, Any, Any], key: Key = None) -> ScenarioView:
    return await runner.create(Service.create, await read_body(request), key)


@get("/v1/scenarios", operation_id="listScenarios", summary="List scenarios, newest first", tags=TAGS)
async def scenarios(runner: Run, limit: Limit = DEFAULT_PAGE, cursor: Cursor = None) -> Page[ScenarioView]:
    return await runner.light(Service.scenarios, limit, cursor)


@get(SCENARIO, operation_id="getScenario", summary="Get a scenario, and the progress of its advance", tags=TAGS)
async def scenario(runner: Run, scenario_id: ScenarioId) -> ScenarioView:
    return await runner.light(Service.scenario, scenario_id)


@delete(SCENARIO, operation_id="deleteScenario", summary="Delete a scenario; its forks stay whole", tags=TAGS)
async def remove(runner: Run, scenario_id: ScenarioId) -> None:
    await runner.write(Service.delete, scenario_id)


@post(
    f"{SCENARIO}/events",
    operation_id="appendEvents",
    summary="Add events to the timeline",
    tags=TAGS,
    opt={"body": EventsRequest, "example": samples.EVENTS, "items": "EventView"},
)
async def append(runner: Run, request: Request[Any, Any, Any], scenario_id: ScenarioId, key: Key = None) -> Page[Json]:
    body = await read_body(request)
    async with runner.turn(scenario_id):
        return await runner.write(Service.append_events, scenario_id, body, key)


@get(
    f"{SCENARIO}/events",
    operation_id="listEvents",
    summary="List the timeline, in the order in which it runs",
    tags=TAGS,
    opt={"items": "EventView"},
)
async def events(
    runner: Run, scenario_id: ScenarioId, limit: Limit = DEFAULT_PAGE, cursor: Cursor = None
) -> Page[Json]:
    return await runner.read(Service.events, scenario_id, limit, cursor)


@post(
    f"{SCENARIO}/expectations",
    operation_id="addExpectations",
    summary="Add expectations; the past is judged too",
    tags=["Drills"],
    opt={"body": ExpectationsRequest, "example": samples.EXPECTATIONS, "items": "Expectation"},
)
async def expect(runner: Run, request: Request[Any, Any, Any], scenario_id: ScenarioId, key: Key = None) -> Page[Json]:
    body = await read_body(request)
    async with runner.turn(scenario_id):
        return await runner.write(Service.add_expectations, scenario_id, body, key)


@post(
    f"{SCENARIO}/advance",
    operation_id="advance",
    summary="Move time forward",
    status_code=200,
    tags=TAGS,
    opt={"body": AdvanceRequest, "example": samples.ADVANCE},
)
async def advance(runner: Run, request: Request[Any, Any, Any], scenario_id: ScenarioId, key: Key = None) -> Advanced:
    body = await read_body(request)
    async with runner.turn(scenario_id):
        return await runner.work(Service.advance, scenario_id, body, key)


@post(
    f"{SCENARIO}/fork",
    operation_id="fork",
    summary="Start a new scenario with the same past",
    tags=TAGS,
    opt={"body": ForkRequest, "example": samples.FORK},
)
async def fork(runner: Run, request: Request[Any, Any, Any], scenario_id: ScenarioId, key: Key = None) -> ScenarioView:
    return await runner.write(Service.fork, scenario_id, await read_body(request), key)


HANDLERS = [create, scenarios, scenario, remove, append, events, expect, advance, fork]
