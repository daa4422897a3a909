"""Writes of many rows, on the driver itself: SQLAlchemy's work per row would cost more than the scheduler's."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from math import nan
from typing import Any, TypeVar

from sqlalchemy import BigInteger, Connection, Integer, LargeBinary, Table

from twin.cluster.record import Record, Version
from twin.kube.shared import Shared
from twin.store.side_thread import SideThread

Item = TypeVar("Item")
Columns = Iterable[Iterable[Any]]

_MANY_ROWS = 1024
_BATCH_OF_MANY, _BATCH_OF_FEW = 512, 32  # a long statement takes as long to prepare as to run
_POSTGRES_TYPES: dict[type, str] = {Integer: "int4", BigInteger: "int8", LargeBinary: "bytea"}

# An upsert finds each row by its key whatever the planner believes, and it has no statistics on rows just written.
_CLOSE = """
    INTO versions (scenario, since, until, until_ms, since_ms, kind, scope, data) {}
    ON CONFLICT (scenario, since) DO UPDATE SET until = excluded.until, until_ms = excluded.until_ms
"""
_POSTGRES_SPANS = "SELECT %s, *, 0, '', '', '' FROM unnest(%b::int8[], %b::int8[], %b::int8[])"
_SHARE = "INTO shared_values {} ON CONFLICT DO NOTHING"
_POSTGRES_SHARED = "SELECT %s, * FROM unnest(%b::text[], %b::bytea[])"


def insert_rows(connection: Connection, table: Table, rows: Iterable[tuple[object, ...]]) -> None:
    """Insert rows that have a value for every column, in the table's order."""
    insert(connection, table, list(rows), lambda batch: zip(*batch, strict=True))


def insert(
    connection: Connection, table: Table, items: Sequence[Item], to_columns: Callable[[Sequence[Item]], Columns]
) -> None:
    """Insert a row for each item. `to_columns` gives every column for some of them, in the table's order."""
    target = f"{table.name} ({', '.join(table.columns.keys())})"
    with _cursor(connection) as cursor:
        if _is_sqlite(connection):
            marks, binders = ", ".join("?" * len(table.columns)), _binders(table)

            def bound(batch: Sequence[Item]) -> Columns:
                return [bind(values) for bind, values in zip(binders, to_columns(batch), strict=True)]

            _insert_on_sqlite(cursor, f"INTO {target} {{}}", marks, items, bound)
            return
        with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types([_POSTGRES_TYPES.get(type(column.type), "text") for column in table.columns])
            for batch in _batches(items):
                for row in zip(*to_columns(batch), strict=True):
                    copy.write_row(row)


def close_versions(connection: Connection, scenario: int, closed: Sequence[Version[Record]]) -> None:
    def spans(some: Sequence[Version[Record]]) -> list[Iterable[Any]]:
        return [[v.since for v in some], [v.until for v in some], [v.until_ms for v in some]]

    with _cursor(connection) as cursor:
        if _is_sqlite(connection):
            marks = "?, ?, ?, ?, 0, '', '', ''"
            _insert_on_sqlite(cursor, _CLOSE, marks, closed, lambda some: [[scenario] * len(some), *spans(some)])
        else:
            cursor.execute(f"INSERT {_CLOSE.format(_POSTGRES_SPANS)}", (scenario, *spans(closed)))


def add_shared(connection: Connection, scenario: int, values: Sequence[Shared]) -> None:
    """Store shared values by digest, skipping those that the scenario has already."""

    def to_columns(some: Sequence[Shared]) -> Columns:
        return [scenario] * len(some), [v.digest for v in some], [bytearray(v.encoded) for v in some]

    with _cursor(connection) as cursor:
        if _is_sqlite(connection):
            _insert_on_sqlite(cursor, _SHARE, "?, ?, ?", values, to_columns)
        else:
            arrays = [v.digest for v in values], [v.encoded for v in values]
            cursor.execute(f"INSERT {_SHARE.format(_POSTGRES_SHARED)}", (scenario, *arrays))


def _cursor(connection: Connection) -> Any:
    return closing(connection.connection.cursor())


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def _batches(items: Sequence[Item], longest: int = _BATCH_OF_MANY) -> Iterator[Sequence[Item]]:
    """Their sizes are powers of two, since a statement of every length would crowd the driver's cache."""
    first, most = 0, _BATCH_OF_MANY if len(items) > _MANY_ROWS else _BATCH_OF_FEW
    while left := len(items) - first:
        size = 1 << min(left, most, longest).bit_length() - 1
        yield items[first : first + size]
        first += size


@cache
def _binders(table: Table) -> list[Callable[[Iterable[Any]], Iterable[Any]]]:
    """SQLite's driver looks for an adapter for each None and each `bytes`, but not for these. It stores NaN as NULL."""

    def binary(values: Iterable[Any]) -> Iterable[Any]:
        return map(bytearray, values)

    def nullable(values: Iterable[Any]) -> Iterable[Any]:
        return [nan if value is None else value for value in values]

    def plain(values: Iterable[Any]) -> Iterable[Any]:
        return values

    return [
        nullable if column.nullable else binary if isinstance(column.type, LargeBinary) else plain
        for column in table.columns
    ]


def _insert_on_sqlite(
    cursor: Any, statement: str, marks: str, items: Sequence[Item], to_columns: Callable[[Sequence[Item]], Columns]
) -> None:
    """Many rows to a statement. OR FAIL spares it a journal of its own; an error ends the whole transaction anyway."""
    width = marks.count("?")

    def prepare(batch: Sequence[Item]) -> tuple[str, list[Any]]:
        values: list[Any] = [None] * (len(batch) * width)
        for place, column in zip(range(width), to_columns(batch), strict=True):
            values[place::width] = column
        return f"INSERT OR FAIL {statement.format('VALUES ' + ', '.join([f'({marks})'] * len(batch)))}", values

    most_values = cursor.connection.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER)  # 999 before SQLite 3.32
    prepared = map(prepare, _batches(items, most_values // width))
    if len(items) <= _MANY_ROWS:
        for text, values in prepared:
            cursor.execute(text, values)
        return
    with SideThread("twin-rows") as maker:  # it prepares each batch while SQLite works on the one before
        coming = maker.submit(make := partial(next, prepared, None))
        while ready := coming.result():
            coming = maker.submit(make)
            cursor.execute(*ready)
