from __future__ import annotations

from litestar import Litestar
from litestar.datastructures import State
from litestar.di import Provide
from litestar.types import ASGIApp

from twin_api.http.access import Access
from twin_api.http.parameters import refuse_mistyped_parameters
from twin_api.http.problems import respond_to_error
from twin_api.http.telemetry import Metrics, Observed
from twin_api.routes import HANDLERS
from twin_api.workers.runner import Runner


def create_app(runner: Runner, access: Access, metrics: Metrics) -> ASGIApp:
    app = Litestar(
        HANDLERS,
        dependencies={"runner": Provide(lambda: runner, sync_to_thread=False)},
        exception_handlers={Exception: respond_to_error},
        guards=[access.guard, refuse_mistyped_parameters],
        logging_config=None,
        openapi_config=None,  # the document has a route of its own, which the guard covers
        request_max_body_size=None,  # `read_bytes` holds the limit, and names it
        state=State({"runner": runner, "metrics": metrics}),
    )
    return Observed(app, metrics)
