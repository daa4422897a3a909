"""Writes of many rows, on the driver itself: SQLAlchemy's work per row would cost more than the scheduler's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

from sqlalchemy import BigInteger, Connection, Integer, LargeBinary, Table

from twin.cluster.record import Record, Version

_POSTGRES_TYPES: dict[type, str] = {Integer: "int4", BigInteger: "int8", LargeBinary: "bytea"}

# An upsert finds each row by its key whatever the planner believes, and it has no statistics on rows just written.
_POSTGRES_CLOSE = """
    INSERT INTO versions (scenario, since, until, until_ms, since_ms, kind, scope, data)
    SELECT %s, *, 0, '', '', '' FROM unnest(%b::int8[], %b::int8[], %b::int8[])
    ON CONFLICT (scenario, since) DO UPDATE SET until = excluded.until, until_ms = excluded.until_ms
"""
_POSTGRES_SHARE = """
    INSERT INTO shared_values SELECT %s, * FROM unnest(%b::text[], %b::bytea[]) ON CONFLICT DO NOTHING
"""


def _cursor(connection: Connection) -> Any:
    return closing(connection.connection.cursor())


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def insert_rows(connection: Connection, table: Table, rows: Iterable[tuple[object, ...]]) -> None:
    """Insert rows that have a value for every column, in the table's order."""
    target = f"{table.name} ({', '.join(table.columns.keys())})"
    with _cursor(connection) as cursor:
        if _is_sqlite(connection):
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(table.columns))})", rows)
            return
        with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types([_POSTGRES_TYPES.get(type(column.type), "text") for column in table.columns])
            for row in rows:
                copy.write_row(row)


def close_versions(connection: Connection, scenario: int, closed: Sequence[Version[Record]]) -> None:
    with _cursor(connection) as cursor:
        if _is_sqlite(connection):
            cursor.executemany(
                "UPDATE versions SET until = ?, until_ms = ? WHERE scenario = ? AND since = ?",
                ((version.until, version.until_ms, scenario, version.since) for version in closed),
            )
        else:
            spans = [v.since for v in closed], [v.until for v in closed], [v.until_ms for v in closed]
            cursor.execute(_POSTGRES_CLOSE, (scenario, *spans))


def add_shared(connection: Connection, scenario: int, encoded: dict[str, bytes]) -> None:
    """Store shared values by digest, skipping those that the scenario has already."""
    with _cursor(connection) as cursor:
        if _is_sqlite(connection):
            cursor.executemany(
                "INSERT INTO shared_values VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                ((scenario, digest, data) for digest, data in encoded.items()),
            )
        else:
            cursor.execute(_POSTGRES_SHARE, (scenario, list(encoded), list(encoded.values())))
