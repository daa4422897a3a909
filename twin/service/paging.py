"""Pages of lists. A cursor is a few whole numbers joined by dots; what they mean is up to each list."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import msgspec

from twin.kube.faults import refusal
from twin.results.views import DEFAULT_PAGE, MAX_PAGE, Item, Page
from twin.scenario.limits import Limits, weigh

_NUMBER = "[0-9]{1,18}"
_PAGES_IN_MEMORY = 16  # a reply is copied several times on its way out


def read_cursor(cursor: str | None, limit: int, numbers: int = 1) -> list[int] | None:
    """The numbers of a cursor, or None on the first page. It checks `limit` too."""
    if not 1 <= limit <= MAX_PAGE:
        raise refusal("limit", f"must be from 1 to {MAX_PAGE:,}")
    if not cursor:
        return None
    if not re.fullmatch(r"\.".join([_NUMBER] * numbers), cursor):
        raise refusal("cursor", "is not a `next` that this list gave")
    return [int(number) for number in cursor.split(".")]


def write_cursor(*numbers: int) -> str:
    return ".".join(map(str, numbers))


def fill_page(items: Iterable[Item], limits: Limits) -> list[Item]:
    """The first items that fit in one reply, and at least one. Each pod of a page repeats its labels, for example."""
    page, weight = [], 0
    for item in items:
        page.append(item)
        if (weight := weight + weigh(msgspec.json.encode(item))) * _PAGES_IN_MEMORY > limits.memory_bytes:
            break
    return page


def page_of(items: Sequence[Item], limit: int = DEFAULT_PAGE, cursor: str | None = None) -> Page[Item]:
    (first,) = read_cursor(cursor, limit) or [0]
    end = first + limit
    return Page(items=list(items[first:end]), next=write_cursor(end) if end < len(items) else None)
