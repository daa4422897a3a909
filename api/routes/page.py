"""The web page's own files. They hold no data, so they need no token: the page asks for it."""

from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Annotated, Any

from litestar import Request, Response, get
from litestar.params import PathParameter

from twin.service.errors import NotFound
from twin_api import web

_STATIC = Path(web.__file__).parent / "static"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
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


@get("/", include_in_schema=False, opt={"public": True})
async def index(request: Request[Any, Any, Any]) -> Response[bytes]:
    return _send(request, "index.html")


@get("/static/{name:path}", include_in_schema=False, opt={"public": True})
async def static(request: Request[Any, Any, Any], name: Annotated[str, PathParameter()]) -> Response[bytes]:
    return _send(request, name.removeprefix("/"))


@cache
def _files() -> dict[str, Path]:
    """A request can only pick from this list: no path is built from it."""
    return {path.relative_to(_STATIC).as_posix(): path for path in _STATIC.rglob("*") if path.suffix in _MEDIA_TYPES}


def _send(request: Request[Any, Any, Any], name: str) -> Response[bytes]:
    if (path := _files().get(name)) is None:
        raise NotFound("The web page has no such file.")
    content = path.read_bytes()
    headers = _HEADERS | {"ETag": f'"{blake2b(content, digest_size=8).hexdigest()}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(b"", status_code=304, headers=headers)
    return Response(content, media_type=_MEDIA_TYPES[path.suffix], headers=headers)


HANDLERS = [index, static]
