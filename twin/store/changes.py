"""Writing what a journal hands over: versions of records, the values that they share, and decisions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import msgspec
from sqlalchemy import Connection

from twin.cluster.journal import Changes
from twin.cluster.objects import Pod
from twin.cluster.record import Digests, Record, Version
from twin.store import bulk, decisions, tables
from twin.store.lineage import lineage_of
from twin.store.scenarios import ScenarioRow

# Most pods have only defaults after `ready_ms`. That is a third of a row, and reading fills it in again.
# No other kind of record is stored as an array.
_RARE_FIELDS = Pod.__struct_fields__[Pod.__struct_fields__.index("ready_ms") + 1 :]
_POD_TAIL = b"," + msgspec.json.encode(Pod.__struct_defaults__[-len(_RARE_FIELDS) :])[1:]
_TAIL_AT = -len(_POD_TAIL)


def write_changes(connection: Connection, row: ScenarioRow, changes: Changes, stored: Digests | None = None) -> None:
    """Store what a journal handed over, even while its engine goes on. `row` counts these changes already.

    `stored` holds shared values that the scenario is known to have, and gains those of these changes.
    """
    number = row.number
    if changes.closed:
        inherited = lineage_of(connection, row)[-1].after_change
        if own := [version for version in changes.closed if version.since > inherited]:
            bulk.close_versions(connection, number, own)
        if endings := [version for version in changes.closed if version.since <= inherited]:
            bulk.insert(connection, tables.versions, endings, partial(_to_columns, number, changes.head, lambda _: b""))
    if changes.opened:
        digests = Digests() if stored is None else stored
        known, encode = len(digests), msgspec.json.Encoder(enc_hook=digests.__getitem__).encode
        bulk.insert(connection, tables.versions, changes.opened, partial(_to_columns, number, changes.head, encode))
        if len(digests) > known:
            bulk.add_shared(connection, number, list(digests)[known:])
    if changes.decisions:
        decisions.add(connection, number, row.decisions - len(changes.decisions) + 1, changes.decisions)


def _to_columns(
    scenario: int, head: int, encode: Callable[[Record], bytes], versions: Sequence[Version[Record]]
) -> bulk.Columns:
    """The columns of `tables.versions`."""
    records = [v.record for v in versions]
    # An end after `head` is the engine's doing since, and belongs to a later commit.
    ends = [until if (until := v.until) and until <= head else None for v in versions]
    return (
        [scenario] * len(versions),
        [v.since for v in versions],
        [v.since_ms for v in versions],
        ends,
        [until and v.until_ms for v, until in zip(versions, ends, strict=True)],
        [v.cause for v in versions],
        [record.stored_as for record in records],
        [record.scope for record in records],
        [data[:_TAIL_AT] + b"]" if data.endswith(_POD_TAIL) else data for data in map(encode, records)],
    )
