"""Checking what a caller sent."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from twin.kube.decoding import Decoder
from twin.kube.faults import Fault, InvalidInput, refusal
from twin.results.views import Request
from twin.scenario.events import Event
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


def next_event_number(number: int, added: Sequence[Event]) -> int:
    """Past every id that looks like a made one, so that no id made later is taken already."""
    given = (int(event.id[1:]) + 1 for event in added if re.fullmatch(r"e[0-9]{1,15}", event.id))
    return max([number + len(added), *given])
