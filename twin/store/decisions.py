"""The log of the scheduler's decisions, numbered from 1 in the order of time."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from msgspec.structs import astuple
from sqlalchemy import Connection, bindparam, select

from twin.cluster.state import Decision
from twin.store.bulk import insert_rows
from twin.store.errors import decoding
from twin.store.scenarios import ScenarioRow
from twin.store.tables import NOT_A_BINDING, by_index, decisions

# A decision's first fields are columns, and `data` holds the others by position: new ones come last, with a default.
_IN_COLUMNS = 7
_FIELDS = Decision.__struct_fields__
_TIME_OF = select(decisions.c.at_ms).where(decisions.c.scenario == bindparam("own"), decisions.c.seq == bindparam("at"))


def add(connection: Connection, scenario: int, first_seq: int, made: Iterable[Decision]) -> None:
    encode = msgspec.json.encode
    rows = (
        (scenario, seq, *values[:_IN_COLUMNS], encode(values[_IN_COLUMNS:]))
        for seq, values in enumerate(map(astuple, made), start=first_seq)
    )
    insert_rows(connection, decisions, rows)


def count_until(connection: Connection, scenario: ScenarioRow, at_ms: int) -> int:
    """The number of decisions made by that time. Bisecting the numbers spares an index on time."""
    low, high = 0, scenario.decisions
    if at_ms >= scenario.now_ms:
        return high
    while low < high:
        middle = (low + high + 1) // 2
        if connection.execute(_TIME_OF, {"own": scenario.number, "at": middle}).scalar_one() <= at_ms:
            low = middle
        else:
            high = middle - 1
    return low


@decoding()
def find(
    connection: Connection,
    scenario: int,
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
    query = select(decisions).where(decisions.c.seq > after_seq).filter_by(**wanted)
    if last_seq is not None:
        query = query.where(decisions.c.seq <= last_seq)
    if wanted.keys() & {"pod", "workload", "node"}:
        query = query.where(by_index(scenario))
    elif wanted.get("outcome", "scheduled") != "scheduled":
        query = query.where(by_index(scenario), NOT_A_BINDING)
    else:
        query = query.where(decisions.c.scenario == scenario)
    return [(row.seq, _from_row(row)) for row in connection.execute(query.order_by(decisions.c.seq).limit(limit))]


def _from_row(row: Sequence[Any]) -> Decision:
    values = (*row[2:-1], *msgspec.json.decode(row[-1]))
    return msgspec.convert(dict(zip(_FIELDS, values, strict=False)), Decision)
