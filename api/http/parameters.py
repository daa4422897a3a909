"""Parameters that many routes take."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_type_hints

from litestar import Litestar
from litestar.connection import ASGIConnection
from litestar.di import NamedDependency
from litestar.exceptions import ValidationException
from litestar.handlers import BaseRouteHandler, HTTPRouteHandler
from litestar.params import HeaderParameter, ParameterKwarg, PathParameter, QueryParameter, SkipValidation
from litestar.routes import HTTPRoute

from twin.kube.faults import suggestion
from twin.results.views import MAX_PAGE
from twin_api.workers.runner import Runner

SCENARIO = "/v1/scenarios/{scenario_id:str}"

_TIME = "Seconds (`90`), a duration (`1m30s`) or, in a scenario with `start`, an RFC 3339 timestamp."

Run = NamedDependency[SkipValidation[Runner]]
ScenarioId = Annotated[str, PathParameter(description="The `id` that creating the scenario gave.")]
At = Annotated[str | None, QueryParameter(description=f"{_TIME} The default is the scenario's `now`.")]
From = Annotated[str | None, QueryParameter(name="from", description=f"{_TIME} The default is 0.")]
Limit = Annotated[int, QueryParameter(ge=1, le=MAX_PAGE, description="The most items in one reply.")]
Cursor = Annotated[str | None, QueryParameter(description="The `next` of the page before.")]
Key = Annotated[
    str | None,
    HeaderParameter(
        name="Idempotency-Key",
        max_length=255,
        description="Any text that is unique to this call. Repeating the call with it takes effect only once.",
    ),
]


class Declared(NamedTuple):
    name: str
    kind: Any
    default: Any  # `...` if it is required
    note: ParameterKwarg


def declared_parameters(handler: BaseRouteHandler) -> Iterator[Declared]:
    hints = get_type_hints(handler.fn, include_extras=True)
    for name, parameter in inspect.signature(handler.fn).parameters.items():
        kind, *notes = get_args(hints[name]) or (None,)
        default = ... if parameter.default is parameter.empty else parameter.default
        yield from (
            Declared(note.name or name, kind, default, note) for note in notes if isinstance(note, ParameterKwarg)
        )


def http_handlers(app: Litestar) -> Iterator[tuple[HTTPRoute, HTTPRouteHandler]]:
    """Those of the documented API."""
    for route in app.routes:
        if isinstance(route, HTTPRoute):
            yield from ((route, handler) for handler in route.route_handlers if handler.resolve_include_in_schema())


async def refuse_mistyped_parameters(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    """Ignoring `namspace` would answer another question than was asked. A parameter of another route is let pass."""
    if connection.scope["path"].startswith("/v1/"):
        known = _query_names(connection.app)
        unknown = [name[:100] for name in connection.query_params if name not in known]
        if faults := [{"key": name, "message": f"unknown parameter{suggestion(name, known)}"} for name in unknown[:20]]:
            raise ValidationException(extra=faults)


@cache
def _query_names(app: Litestar) -> set[str]:
    declared = (each for _, handler in http_handlers(app) for each in declared_parameters(handler))
    return {each.name for each in declared if isinstance(each.note, QueryParameter)}
