"""A scenario's timeline: listing, adding, trying and removing events."""

import re
from typing import Annotated, Any
from urllib.parse import quote, unquote, unquote_to_bytes

from litestar import Response, Router, delete, get, post
from litestar.params import PathParameter, QueryParameter
from litestar.types import ASGIApp

from twin.results.views import DryRun, EventsRequest, Json, Page
from twin.service.core import Service
from twin_api import samples
from twin_api.http.bodies import read_body
from twin_api.http.parameters import From, IdempotencyKey, Keywords, To
from twin_api.http.scenario import SCENARIO, InjectedScenario

_ONE_EVENT = re.compile(rb"(.*?/v1/scenarios/[^/]+/events/)(.+)")

IsDryRun = Annotated[
    bool, QueryParameter(name="dryRun", description="Try the events on a copy of the present state, and store nothing.")
]
EventId = Annotated[str, PathParameter(description="The event's `id`, percent-encoded.")]


@get(
    "/",
    operation_id="listEvents",
    summary="List the timeline, in the order in which it runs",
    opt={"items": "EventView", "lenient": ("from", "to")},
)
async def events(scenario: InjectedScenario, paging: Keywords, from_: From = None, to: To = None) -> Page[Json]:
    return await scenario.read(Service.events, from_=from_, to=to, **paging)


@post(
    "/",
    operation_id="appendEvents",
    summary="Add events to the timeline, or only try them",
    opt={
        "body": EventsRequest,
        "example": samples.EVENTS,
        "items": "EventView",
        "replies": {201: Page[Json], 200: DryRun[Json]},
    },
)
async def append(scenario: InjectedScenario, dry_run: IsDryRun = False, key: IdempotencyKey = None) -> Response[Any]:
    if dry_run:
        return Response(await scenario.work(Service.try_events, await read_body(scenario.request)), status_code=200)
    return Response(await scenario.change(Service.append_events, key))


@delete("/{event_id:str}", operation_id="removeEvent", summary="Take an event that is still waiting off the timeline")
async def remove(scenario: InjectedScenario, event_id: EventId) -> None:
    async with scenario.runner.turn(scenario.id):
        await scenario.runner.write(Service.remove_event, scenario.id, unquote(event_id))


def with_event_ids_whole(app: ASGIApp) -> ASGIApp:
    """Keep an event's id percent-encoded until its handler has it. The router would split and trim it."""

    async def route(scope: Any, receive: Any, send: Any) -> None:
        if found := _ONE_EVENT.fullmatch(scope["raw_path"]):
            scope["path"] = unquote(found[1]) + quote(unquote_to_bytes(found[2]), safe="")
        await app(scope, receive, send)

    return route


router = Router(f"{SCENARIO}/events", route_handlers=[events, append, remove], tags=["Scenarios"])
