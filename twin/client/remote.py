"""The backend for a server. A call that may have been lost is repeated under the same Idempotency-Key."""

from __future__ import annotations

import asyncio
import itertools
import os
import ssl
import time
import uuid
from collections.abc import Generator
from functools import cached_property
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from twin.client.calls import ASK, ASK_FOR_FILES, CREATE, REMOVE_EVENT, Call
from twin.client.errors import Unauthorized
from twin.kube.faults import InvalidInput, refusal, shown
from twin.results.views import Problem
from twin.service.errors import Conflict, NotFound, ServiceError, Unavailable

CONNECT_TIMEOUT_S = 10.0
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.1, 5.0

_AWAY = (502, 503, 504)
_ERRORS: dict[int, type[ServiceError]] = {
    401: Unauthorized,
    403: Unauthorized,
    404: NotFound,
    409: Conflict,
    429: Unavailable,
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

# Yields how long to pause before each attempt, is sent what came of it, and returns the reply.
_Attempts = Generator[float, httpx.Response | httpx.RequestError, Any]


class Remote:
    def __init__(
        self, url: str, token: str | None, timeout: float | None, retries: int, ca_file: str | os.PathLike[str] | None
    ) -> None:
        self._url, self._retries = _server_url(url), retries
        if token and not (token.strip().isascii() and token.strip().isprintable()):
            raise refusal("token", "must hold printable ASCII characters only")
        self._settings: dict[str, Any] = {
            "base_url": self._url,
            "headers": {"Authorization": f"Bearer {token.strip()}"} if token else {},
            "timeout": httpx.Timeout(timeout, connect=min(timeout or CONNECT_TIMEOUT_S, CONNECT_TIMEOUT_S)),
            # A proxy's loopback is not ours.
            "trust_env": self._url.host not in _LOOPBACK,
            "verify": _trusting(ca_file) if ca_file and self._url.scheme == "https" else True,
        }

    @cached_property
    def _blocking(self) -> httpx.Client:
        return httpx.Client(**self._settings)

    @cached_property
    def _awaiting(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(**self._settings)

    def call(self, call: Call) -> Any:
        request, attempts = _request(call), self._attempts(call)
        pause_s = next(attempts)
        while True:
            time.sleep(pause_s)
            try:
                outcome: Any = self._blocking.request(**request)
            except httpx.RequestError as error:
                outcome = error
            try:
                pause_s = attempts.send(outcome)
            except StopIteration as done:
                return done.value

    async def call_async(self, call: Call) -> Any:
        request, attempts = _request(call), self._attempts(call)
        pause_s = next(attempts)
        while True:
            await asyncio.sleep(pause_s)
            try:
                outcome: Any = await self._awaiting.request(**request)
            except httpx.RequestError as error:
                outcome = error
            try:
                pause_s = attempts.send(outcome)
            except StopIteration as done:
                return done.value

    def close(self) -> None:
        if "_blocking" in vars(self):
            self._blocking.close()

    async def close_async(self) -> None:
        if "_awaiting" in vars(self):
            await self._awaiting.aclose()

    def _attempts(self, call: Call) -> _Attempts:
        pause_s, maybe_done = 0.0, False
        for number in itertools.count():
            outcome = yield pause_s
            status = outcome.status_code if isinstance(outcome, httpx.Response) else None
            if status == 404 and maybe_done and call.route.method == "DELETE":
                return None
            # A conflict may be with this call's own earlier attempt, which is still at work.
            again = status is None or status in _AWAY or (status == 409 and maybe_done)
            if not again or _distrust(outcome) or number >= self._retries:
                return self._reply(call, outcome)
            maybe_done |= not isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout)
            pause_s = min(pause_s * 2 or FIRST_PAUSE_S, LONGEST_PAUSE_S)

    def _reply(self, call: Call, outcome: httpx.Response | httpx.RequestError) -> Any:
        server = self._url.copy_with(userinfo=b"")
        if isinstance(outcome, httpx.RequestError):
            if distrust := _distrust(outcome):
                raise ServiceError(
                    f"The certificate of {server} is not trusted: {distrust.verify_message.rstrip('.')}. It must name "
                    "that host, and TWIN_CA_FILE must hold its authority: the server's ca.crt, if it is self-signed."
                ) from outcome
            reason = str(outcome) or type(outcome).__name__
            if server.scheme == "http" and isinstance(outcome, httpx.RemoteProtocolError | httpx.ReadError):
                reason = f"{reason.rstrip('.')}. If it serves TLS, its URL begins with https."
            raise Unavailable(f"There is no answer from {server}: {reason}") from outcome
        try:
            if not outcome.is_success:
                raise _error(msgspec.json.decode(outcome.content, type=Problem))
            if call.route.reply in (None, str):
                return outcome.text or None
            return msgspec.json.decode(outcome.content, type=call.route.reply)
        except msgspec.DecodeError:
            moved = f", pointing to {outcome.headers['location']}" if outcome.has_redirect_location else ""
            kind = Unavailable if outcome.status_code in _AWAY else _ERRORS.get(outcome.status_code, ServiceError)
            said = f"{outcome.status_code} {outcome.reason_phrase}{moved}"
            # A stranger's 404 must not read as "no such scenario".
            raise (ServiceError if kind is NotFound else kind)(
                f"{server} answered {said}, and not as a twin server does."
            ) from None


def _trusting(ca_file: str | os.PathLike[str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        why = "holds no certificate in PEM" if isinstance(error, ssl.SSLError) else f"cannot be read: {error.strerror}"
        raise refusal(os.fspath(ca_file), why) from None
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # as kubectl does: what is trusted need not be a root
    return context


def _distrust(outcome: object) -> ssl.SSLCertVerificationError | None:
    """The refusal of the server's certificate, if that is what lies behind a failure."""
    while isinstance(outcome, BaseException):
        if isinstance(outcome, ssl.SSLCertVerificationError):
            return outcome
        outcome = outcome.__cause__ or outcome.__context__
    return None


def _server_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise refusal("server", "must be a URL such as http://127.0.0.1:8000")
    return url


def _request(call: Call) -> dict[str, Any]:
    names = [str(name) for name in call.names]
    for name in names[:-1] if call.route is REMOVE_EVENT and names[-1] else names:  # an event's id is any text
        if name in ("", ".", "..") or "/" in name or not name.isprintable():
            raise NotFound(f"Nothing has the name {name!a}.")
    # Dots are escaped too, or an id of ".." would be taken for a step up the path.
    escaped = (quote(name, safe="", errors="surrogatepass").replace(".", "%2E") for name in names)
    request: dict[str, Any] = {"method": call.route.method, "url": call.route.root + call.route.path.format(*escaped)}
    request["params"] = {name.removesuffix("_"): value for name, value in call.query.items()} or None
    # So that a filter which cannot be read is an error, as it is in this process, and not a Warning header.
    request["headers"] = {"Prefer": "handling=strict"}
    if call.body is None:
        return request
    request["headers"]["Idempotency-Key"] = str(uuid.uuid4())
    if call.route in (ASK, ASK_FOR_FILES):
        request["files"] = [(field, (each.name, each.data)) for field in call.body for each in call.body[field]]
    else:
        request["headers"]["Content-Type"] = "application/json"
        try:
            request["content"] = msgspec.json.encode(_body(call))
        except (TypeError, UnicodeError) as error:
            raise refusal("", f"cannot be sent as JSON: {shown(str(error))}") from None
    return request


def _error(problem: Problem) -> Exception:
    if problem.errors:
        return InvalidInput(problem.errors)
    return (Unavailable if problem.status in _AWAY else _ERRORS.get(problem.status, ServiceError))(problem.detail)


def _body(call: Call) -> Any:
    if call.route is not CREATE:
        return call.body
    from twin.scenario.wire import to_wire  # which brings all of the checks, and few commands need them

    return to_wire(call.body.scenario)
