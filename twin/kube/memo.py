"""Keeps what was worked out: for an immutable object, or for a part that many objects of one input repeat."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")

_MOST_ENTRIES = 50_000


class _Kept:
    def __init__(self, work_out: Callable[[Any], Any]) -> None:
        self._work_out, self._name = work_out, work_out.__name__

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        value = instance.__dict__[self._name] = self._work_out(instance)
        return value


# A property of something immutable that is worked out once. Python 3.11's `cached_property` takes a slow lock.
if TYPE_CHECKING:
    kept = property
else:
    kept = _Kept


def remember(memo: dict[Any, Any], key: Any, value: T) -> T:
    """Adds an entry and returns its value. A full memo starts afresh, which costs little: like objects come in runs."""
    if len(memo) >= _MOST_ENTRIES:
        memo.clear()
    memo[key] = value
    return value
