"""What is wrong with an input, and where."""

from __future__ import annotations

import difflib
import json
from collections.abc import Iterable
from typing import ClassVar

import msgspec

from twin.kube.wording import and_more

MAX_FAULTS = 200


class Fault(msgspec.Struct, frozen=True):
    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


class InvalidInput(ValueError):
    """The input was refused; `faults` says why."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        if len(self.faults) > MAX_FAULTS:
            more = len(self.faults) - MAX_FAULTS + 1
            self.faults[MAX_FAULTS - 1 :] = [Fault("", and_more(more, "fault"))]
        super().__init__(self.faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class ServiceError(Exception):
    """A call that could not be carried out. Its one argument is a message for the user."""

    status: ClassVar[int] = 500


def refusal(path: str, message: str) -> InvalidInput:
    return InvalidInput([Fault(path, message)])


def near_match(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    by_lowercase = {name.lower(): name for name in known}
    matches = difflib.get_close_matches(word[:100].lower(), by_lowercase, n=1, cutoff=cutoff)
    return by_lowercase[matches[0]] if matches else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """The tail of a message, '; did you mean "x"?', or nothing when no known word is near."""
    match = near_match(word, known)
    return f'; did you mean "{match}"?' if match else ""


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    text = json.dumps(value, ensure_ascii=False, default=str).encode(errors="backslashreplace").decode()
    return text if len(text) <= 80 else f"{text[:77]}..."
