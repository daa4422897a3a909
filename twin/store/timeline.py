"""A scenario's events and expectations, each in the order in which they were written.

A position is never given twice, so a removed event leaves a gap and no cursor loses its place.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection, delete, func, select, tuple_

from twin.scenario.events import Event
from twin.scenario.expectations import Expectation
from twin.store.bulk import insert_rows
from twin.store.errors import decoding
from twin.store.tables import events, expectations

_BATCH = 5000
_decode_event = msgspec.json.Decoder(Event).decode
_decode_expectation = msgspec.json.Decoder(Expectation).decode


def add_events(connection: Connection, scenario: int, first_position: int, added: Sequence[Event]) -> None:
    if added:
        rows = (
            (scenario, position, event.id, event.at_ms, msgspec.json.encode(event))
            for position, event in enumerate(added, start=first_position)
        )
        insert_rows(connection, events, rows)


@decoding()
def read_events(connection: Connection, scenario: int, first_position: int = 0) -> list[Event]:
    query = select(events.c.data).where(events.c.scenario == scenario, events.c.position >= first_position)
    return [_decode_event(data) for data in connection.scalars(query.order_by(events.c.position))]


@decoding()
def events_by_time(
    connection: Connection, scenario: int, limit: int, after: Sequence[int], to_ms: int | None
) -> list[tuple[tuple[int, int], Event]]:
    """Events in the order in which they run. Each comes with its time and position, which is what `after` takes."""
    order = events.c.at_ms, events.c.position
    query = select(*order, events.c.data).where(events.c.scenario == scenario, tuple_(*order) > tuple(after))
    if to_ms is not None:
        query = query.where(events.c.at_ms <= to_ms)
    rows = connection.execute(query.order_by(*order).limit(limit))
    return [((at_ms, position), _decode_event(data)) for at_ms, position, data in rows]


def remove_event(connection: Connection, scenario: int, event_id: str) -> bool:
    """Delete an event, and return whether it was there."""
    if re.search("[\0\ud800-\udfff]", event_id):  # no id has these, and a driver would not take them
        return False
    return bool(
        connection.execute(delete(events).where(events.c.scenario == scenario, events.c.id == event_id)).rowcount
    )


def taken_ids(connection: Connection, scenario: int, ids: Sequence[str]) -> set[str]:
    query = select(events.c.id).where(events.c.scenario == scenario)
    batches = (ids[first : first + _BATCH] for first in range(0, len(ids), _BATCH))
    return {taken for batch in batches for taken in connection.scalars(query.where(events.c.id.in_(batch)))}


def count_expectations(connection: Connection, scenario: int) -> int:
    return connection.execute(select(func.count()).where(expectations.c.scenario == scenario)).scalar_one()


def add_expectations(connection: Connection, scenario: int, first_position: int, added: Sequence[Expectation]) -> None:
    if added:
        numbered = enumerate(added, start=first_position)
        insert_rows(connection, expectations, ((scenario, at, msgspec.json.encode(item)) for at, item in numbered))


@decoding()
def read_expectations(connection: Connection, scenario: int) -> list[Expectation]:
    query = select(expectations.c.data).where(expectations.c.scenario == scenario).order_by(expectations.c.position)
    return [_decode_expectation(data) for data in connection.scalars(query)]
