"""Checking what a caller sent."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from twin.kube.decoding import Decoder
from twin.kube.faults import Fault, InvalidInput, refusal
from twin.results.views import Request
from twin.service.limits import ServiceLimits

Shape = TypeVar("Shape", bound=Request)
Value = TypeVar("Value")
Result = TypeVar("Result")


def read_request(body: object, shape: type[Shape], limits: ServiceLimits) -> Shape:
    faults: list[Fault] = []
    request: Shape = Decoder(faults, limits.input.nesting).struct(body, shape, "")
    if faults:
        raise InvalidInput(faults)
    return request


def read_field(path: str, parse: Callable[[Value], Result], value: Value) -> Result:
    try:
        return parse(value)
    except ValueError as error:
        raise refusal(path, str(error)) from None
