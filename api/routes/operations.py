"""The server's health, metrics and OpenAPI document."""

from importlib.metadata import version
from typing import Any

from litestar import Request, Response, Router, get
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from twin.results.views import Health
from twin.store import schema
from twin_api.http.scenario import InjectedRunner
from twin_api.openapi import document

VERSION = version("cluster-twin")


@get("/healthz", operation_id="getHealth", summary="200 while the database is migrated and reachable", public=True)
async def health(runner: InjectedRunner) -> Health:
    await runner.light(lambda service: schema.check(service.database))
    return Health(status="ok", version=VERSION)


@get("/metrics", include_in_schema=False)
async def metrics(request: Request[Any, Any, Any]) -> Response[bytes]:
    return Response(generate_latest(request.app.state.metrics.registry), headers={"Content-Type": CONTENT_TYPE_LATEST})


@get(["/openapi.json", "/schema/openapi.json"], include_in_schema=False, sync_to_thread=True)
def openapi(request: Request[Any, Any, Any]) -> dict[str, Any]:
    return document(request.app, VERSION)


router = Router("/", route_handlers=[health, metrics, openapi], tags=["Operations"])
