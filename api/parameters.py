"""Parameters that many routes take."""

from __future__ import annotations

from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import HeaderParameter, PathParameter, QueryParameter, SkipValidation

from twin.service.views import MAX_PAGE
from twin_api.runner import Runner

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
