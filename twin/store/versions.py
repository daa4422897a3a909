"""Queries for the stored versions of a lineage. They give rows that are not yet decoded."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, or_, select

from twin.store.lineage import Lineage, Segment, last_common_change
from twin.store.tables import by_end, by_index, versions

# kind, data, since, since_ms, cause, until, until_ms
Row = tuple[str, bytes, int, int, str | None, int | None, int | None]
# The same without its end, for a version that holds at the moment that was asked for.
HeldRow = tuple[str, bytes, int, int, str | None]

BATCH = 5000

_v = versions.c
HELD = select(_v.kind, _v.data, _v.since, _v.since_ms, _v.cause)
_own, _after, _last = (bindparam(name, type_=_v.since.type) for name in ("own", "after", "last"))
IN_STRETCH = _v.scenario == _own, _v.since > _after, _v.since <= _last

_BEGUN_AND_HELD = HELD.where(*IN_STRETCH, or_(_v.until.is_(None), _v.until > _last))
_NUMBERS_BEGUN_AND_HELD = _BEGUN_AND_HELD.with_only_columns(_v.since)
_NEVER_ENDED = HELD.where(by_end(_own), _v.until.is_(None), _v.since <= _last)
_ENDED_LATER = HELD.where(by_end(_own), _v.until > _last, _v.since > _after, _v.since <= _last)
ENDED_IN_STRETCH = by_end(_own), _v.until > _after, _v.until <= _last
_OLDER_AND_ENDED = select(_v.since).where(*ENDED_IN_STRETCH, _v.since <= _after)
_BY_NUMBER = HELD.where(_v.scenario == _own, _v.since.in_(bindparam("numbers", expanding=True)))
_FIRST_BEGUN = select(_v.since, _v.since_ms).where(*IN_STRETCH).order_by(_v.since).limit(1)
_LAST_ENDED_BY = select(_v.until).where(*ENDED_IN_STRETCH, _v.until_ms <= bindparam("at")).order_by(_v.until.desc())
_LAST_ENDED = select(func.max(_v.until)).where(by_end(_own))


class Stretch(NamedTuple):
    """Consecutive changes of one scenario. The fields are named as the queries' parameters."""

    own: int
    after: int
    last: int


def _stretch(segment: Segment) -> Stretch:
    return Stretch(segment.scenario, segment.after_change, segment.last_change)


def stretches(lineage: Lineage, after: int, last: int) -> Iterator[Stretch]:
    """The changes of a lineage after one number and up to another, oldest first."""
    for segment in lineage:
        stretch = Stretch(segment.scenario, max(after, segment.after_change), min(last, segment.last_change))
        if stretch.after < stretch.last:
            yield stretch


def last_change_by(connection: Connection, lineage: Lineage, at_ms: int) -> int:
    """The last stored change that was made by that time. Bisecting the numbers spares an index on time."""
    for own, after, last in map(_stretch, reversed(lineage)):
        low, high, middle = after, last, after + 1
        while low < high:
            found = connection.execute(_FIRST_BEGUN, {"own": own, "after": middle - 1, "last": high}).first()
            if found and found.since_ms <= at_ms:
                low = found.since
            else:
                high, last = middle - 1, found.since if found else last
            middle = (low + high + 1) // 2
        # Between that version and the next there may be removals, which begin none.
        ended = connection.scalar(_LAST_ENDED_BY.limit(1), {"own": own, "after": low, "last": last, "at": at_ms})
        if (change := ended or low) > after:
            return change
    return 0


def of_kind(
    connection: Connection,
    lineage: Lineage,
    kind: str,
    scope: str | None,
    namespace: str | None,
    from_ms: int,
    to_ms: int | None,
) -> Iterator[Row]:
    """The rows for `History.versions`, in no order, each with the end that it has in this lineage."""
    query = _of_kind(scope is not None, namespace is not None, bool(from_ms), to_ms is not None)
    # "0" follows "/".
    wanted = {
        "kind": kind,
        "scope": scope,
        "first": f"{namespace}/",
        "past": f"{namespace}0",
        "from": from_ms,
        "to": to_ms,
    }
    endings: dict[int, tuple[int, int]] = {}
    for stretch in map(_stretch, reversed(lineage)):
        _, after, last = stretch
        for row in _rows(connection, query, wanted | stretch._asdict()):
            _, data, since, since_ms, cause, until, until_ms = row
            if until is None or until > last:
                until, until_ms = endings.get(since, (None, None))
                if since > after and (until_ms is None or until_ms >= from_ms):
                    yield kind, data, since, since_ms, cause, until, until_ms
            elif since > after:
                yield row
            else:
                endings[since] = until, until_ms


@cache
def _of_kind(by_scope: bool, by_namespace: bool, has_start: bool, has_end: bool) -> Select[Any]:
    conditions: list[ColumnElement[bool]] = [by_index(_own), _v.kind == bindparam("kind"), _v.since <= _last]
    if by_scope:
        conditions.append(_v.scope == bindparam("scope"))
    if by_namespace:
        conditions += [_v.scope >= bindparam("first"), _v.scope < bindparam("past")]
    if has_start:
        is_open_or_an_ending = _v.until.is_(None), _v.until > _last, _v.since <= _after
        conditions.append(or_(*is_open_or_an_ending, _v.until_ms >= bindparam("from")))
    if has_end:
        conditions.append(_v.since_ms <= bindparam("to"))
    return HELD.add_columns(_v.until, _v.until_ms).where(*conditions)


def held_at_end(connection: Connection, lineage: Lineage) -> Iterator[HeldRow]:
    """The rows of the state that a lineage ends in."""
    ended: set[int] = set()
    for stretch in map(_stretch, reversed(lineage)):
        # Either way reads what holds. By number, it also reads what had ended; by end, what ended later.
        later = (connection.scalar(_LAST_ENDED, {"own": stretch.own}) or 0) - stretch.last
        is_near_its_end = later < (stretch.last - stretch.after) // 2
        for query in (_NEVER_ENDED, _ENDED_LATER) if is_near_its_end else (_BEGUN_AND_HELD,):
            rows = _rows(connection, query, stretch._asdict())
            yield from (row for row in rows if row[2] not in ended) if ended else rows
        if stretch.after:
            ended.update(connection.scalars(_OLDER_AND_ENDED, stretch._asdict()))


def difference(connection: Connection, old: Lineage, new: Lineage, most: int) -> tuple[set[int], list[HeldRow]] | None:
    """The numbers of the versions that hold only at the end of `old`, and the rows of those only at the end of `new`.

    None if they are more than `most`.
    """
    common = last_common_change(old, new)
    old_begun, old_ended = _after_change(connection, old, common, _NUMBERS_BEGUN_AND_HELD)
    new_begun, new_ended = _after_change(connection, new, common, _BEGUN_AND_HELD)
    if len(old_begun) + len(new_begun) + len(old_ended ^ new_ended) > most:
        return None
    gone = {row[0] for row in old_begun} | (new_ended - old_ended)
    return gone, [*new_begun, *by_number(connection, new, old_ended - new_ended)]


def _after_change(
    connection: Connection, lineage: Lineage, change: int, query: Select[Any]
) -> tuple[list[Any], set[int]]:
    """The rows that began after that change and still hold, and the numbers of those that held then and have ended."""
    begun: list[Any] = []
    ended: set[int] = set()
    for stretch in reversed(list(stretches(lineage, change, lineage[-1].last_change))):
        rows = _rows(connection, query, stretch._asdict())
        begun += (row for row in rows if row.since not in ended) if ended else rows
        ended.update(connection.scalars(_OLDER_AND_ENDED, stretch._asdict()).all())
    return begun, {since for since in ended if since <= change}


def by_number(connection: Connection, lineage: Lineage, numbers: Collection[int]) -> Iterator[HeldRow]:
    for own, after, last in map(_stretch, lineage):
        within = sorted(since for since in numbers if after < since <= last)
        for first in range(0, len(within), BATCH):
            yield from _rows(connection, _BY_NUMBER, {"own": own, "numbers": within[first : first + BATCH]})


def _rows(connection: Connection, query: Select[Any], parameters: dict[str, Any]) -> Iterator[Any]:
    return chain.from_iterable(connection.execute(query, parameters).partitions(BATCH))
