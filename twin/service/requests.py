"""Readers of what a caller sent, which refuse it with the path of each fault."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from twin.kube.decoding import Decoder
from twin.kube.faults import Fault, InvalidInput, refusal
from twin.results.views import Request
from twin.service.limits import ServiceLimits

Shape = TypeVar("Shape", bound=Request)
Value = TypeVar("Value")
Output = TypeVar("Output")


def read_request(body: object, shape: type[Shape], limits: ServiceLimits) -> Shape:
    faults: list[Fault] = []
    request: Shape = Decoder(faults, limits.input.nesting).struct(body, shape, "")
    if faults:
        raise InvalidInput(faults)
    return request


def read_field(path: str, parse: Callable[[Value], Output], value: Value) -> Output:
    try:
        return parse(value)
    except ValueError as error:
        raise refusal(path, str(error)) from None
