"""The backend that carries out calls in this process, straight on the service."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import Any

from twin.client.calls import Call
from twin.kube.faults import refusal
from twin.service.core import Service
from twin.service.errors import LimitExceeded, Unavailable
from twin.service.limits import ServiceLimits


class Local:
    def __init__(self, database: str | None) -> None:
        self._service: Service | None = Service.open(database, ServiceLimits.from_environment(os.environ))

    def call(self, call: Call) -> Any:
        if self._service is None:
            raise Unavailable("The client is closed.")
        body = () if call.body is None else (call.body,)
        try:
            return _function(call.route.function)(self._service, *call.names, *body, **call.query)
        except LimitExceeded as error:
            # A server answers 422 to both, so callers meet one error whichever way they came.
            raise refusal("", str(error)) from None

    async def call_async(self, call: Call) -> Any:
        return await asyncio.to_thread(self.call, call)

    def close(self) -> None:
        if service := self._service:
            self._service = None
            service.stopping.set()  # ends an advance whose task was cancelled
            service.close()

    async def close_async(self) -> None:
        self.close()


@cache
def _function(name: str) -> Callable[..., Any]:
    module, _, attribute = name.partition(":")
    function: Callable[..., Any] = attrgetter(attribute)(import_module(f"twin.service.{module}"))
    return function
