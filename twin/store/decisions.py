"""The log of the scheduler's decisions, numbered from 1 in the order of time."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import count, islice
from typing import Any

import msgspec
from msgspec.structs import astuple
from sqlalchemy import Connection, Select, bindparam, select

from twin.cluster.state import Decision
from twin.store import bulk
from twin.store.errors import decoding
from twin.store.lineage import Lineage
from twin.store.tables import NOT_A_BINDING, by_index, decisions

# A decision's first fields are columns, and `data` holds the others by position: new ones come last, with a default.
_IN_COLUMNS = 7
_FIELDS = Decision.__struct_fields__
_TIME_OF = select(decisions.c.at_ms).where(decisions.c.scenario == bindparam("own"), decisions.c.seq == bindparam("at"))


def add(connection: Connection, scenario: int, first_seq: int, made: Sequence[Decision]) -> None:
    numbers = count(first_seq)

    def to_columns(batch: Sequence[Decision]) -> bulk.Columns:
        fields = list(zip(*map(astuple, batch), strict=True))
        data = map(msgspec.json.encode, zip(*fields[_IN_COLUMNS:], strict=True))
        return [scenario] * len(batch), list(islice(numbers, len(batch))), *fields[:_IN_COLUMNS], data

    bulk.insert(connection, decisions, made, to_columns)


def count_until(connection: Connection, lineage: Lineage, at_ms: int) -> int:
    """The number of decisions made by that time. Bisecting the numbers spares an index on time."""

    def time_of(seq: int) -> int:
        owner = next(segment.scenario for segment in lineage if seq <= segment.last_seq)
        return int(connection.execute(_TIME_OF, {"own": owner, "at": seq}).scalar_one())

    return bisect_right(range(1, lineage[-1].last_seq + 1), at_ms, key=time_of)


@decoding()
def find(
    connection: Connection,
    lineage: Lineage,
    *,
    after_seq: int = 0,
    last_seq: int | None = None,
    limit: int | None = None,
    **equal: str | None,
) -> list[tuple[int, Decision]]:
    """Decisions with their numbers, oldest first. `equal` names columns; None matches anything."""
    wanted = {column: value for column, value in equal.items() if value is not None}
    if not all(value.isprintable() for value in wanted.values()):
        return []
    found: list[tuple[int, Decision]] = []
    for segment in lineage:
        after = max(after_seq, segment.after_seq)
        last = segment.last_seq if last_seq is None else min(last_seq, segment.last_seq)
        if after < last and len(found) != limit:
            query = _matching(segment.scenario, wanted).where(decisions.c.seq > after, decisions.c.seq <= last)
            rows = connection.execute(query.limit(None if limit is None else limit - len(found)))
            found += ((row.seq, _from_row(row)) for row in rows)
    return found


def _matching(scenario: int, wanted: dict[str, str]) -> Select[Any]:
    query = select(decisions).filter_by(**wanted).order_by(decisions.c.seq)
    if wanted.keys() & {"pod", "workload", "node"}:
        return query.where(by_index(scenario))
    if wanted.get("outcome", "scheduled") != "scheduled":
        return query.where(by_index(scenario), NOT_A_BINDING)
    return query.where(decisions.c.scenario == scenario)


def _from_row(row: Sequence[Any]) -> Decision:
    values = (*row[2:-1], *msgspec.json.decode(row[-1]))
    return msgspec.convert(dict(zip(_FIELDS, values, strict=False)), Decision)
