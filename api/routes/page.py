"""The web page's own files. They hold no data, so they need no token: the page asks for it."""

from pathlib import Path
from typing import Any

from litestar import Request, Response, Router, get
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.exceptions import InternalServerException, NotFoundException
from litestar.response import File
from litestar.static_files import create_static_files_router
from litestar.types import ASGIApp

from twin_api import web
from twin_api.http.problems import respond_to_error

_STATIC = Path(web.__file__).parent / "static"
_HEADERS = {
    "Cache-Control": "no-cache",
    # With Trusted Types required and no policy allowed, the browser refuses to parse any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@get("/")
async def index() -> File:
    return File(
        _STATIC / "index.html", filename="index.html", media_type="text/html", content_disposition_type="inline"
    )


def _revalidated(app: ASGIApp) -> ASGIApp:
    """Add the page's headers, and answer 304 for a file that the browser has. Litestar only sets the ETag."""

    async def serve(scope: Any, receive: Any, send: Any) -> None:
        is_cached = False

        async def send_file(message: Any) -> None:
            nonlocal is_cached
            if message["type"] == "http.response.start":
                (headers := MutableScopeHeaders.from_message(message)).update(_HEADERS)
                if is_cached := headers.get("etag", "") == Headers.from_scope(scope).get("if-none-match"):
                    message["status"] = 304
            await send(message | {"body": b""} if is_cached else message)

        await app(scope, receive, send_file)

    return serve


def _no_such_file(request: Request[Any, Any, Any], _: Exception) -> Response[Any]:
    return respond_to_error(request, NotFoundException())


# Litestar raises these for a name that is too long or has a NUL, and for a path that leads through a file.
_files = create_static_files_router(
    "/static", [_STATIC], exception_handlers=dict.fromkeys((InternalServerException, ValueError), _no_such_file)
)
router = Router(
    "/", route_handlers=[index, _files], middleware=[_revalidated], include_in_schema=False, opt={"public": True}
)
