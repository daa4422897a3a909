"""Pages of lists. A cursor is a few whole numbers joined by dots; what they mean is up to each list."""

from __future__ import annotations

import re
from collections.abc import Sequence

from twin.kube.faults import refusal
from twin.results.views import DEFAULT_PAGE, MAX_PAGE, Item, Page

_NUMBER = "[0-9]{1,18}"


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


def page_of(items: Sequence[Item], limit: int = DEFAULT_PAGE, cursor: str | None = None) -> Page[Item]:
    (first,) = read_cursor(cursor, limit) or [0]
    end = first + limit
    return Page(items=list(items[first:end]), next=write_cursor(end) if end < len(items) else None)
