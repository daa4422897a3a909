"""The service that the API, the command line and Python callers share. It is synchronous, and safe across threads."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Self

import msgspec
from sqlalchemy import Connection

from twin.engine.engine import Engine
from twin.results.views import (
    DEFAULT_PAGE,
    Advanced,
    DryRun,
    EventsRequest,
    ExpectationsRequest,
    ForkRequest,
    Json,
    Page,
    Progress,
    ScenarioView,
    Time,
)
from twin.scenario.parsing.scenario import Parsed, parse_scenario
from twin.scenario.parsing.timeline import next_event_number
from twin.service import editing
from twin.service.advancing import begin_advance, read_advance
from twin.service.cache import Cache
from twin.service.dry_run import try_events
from twin.service.errors import Conflict, ServiceError
from twin.service.forking import add_fork
from twin.service.limits import DEFAULT_SERVICE_LIMITS, ServiceLimits
from twin.service.loaded import keep_engine
from twin.service.paging import read_cursor, write_cursor
from twin.service.requests import read_request
from twin.service.stored import StoredScenario, notices, scenario_view
from twin.store import ancestry, clocks, origins, scenarios, schema, timeline
from twin.store.calls import KeyedCall
from twin.store.changes import write_changes
from twin.store.database import Database
from twin.store.locks import lock
from twin.store.scenarios import Details, ScenarioRow

# Long enough for a short call to finish, and for the database to notice that a holder has died.
CLAIM_WAIT_S = 0.5
# A clock's tick is short, unless it has to load a large cluster or holds a heavy instant.
TICK_WAIT_S = 60


class Service:
    """The use cases that create, change and delete stored scenarios.

    `body` is what a route of the API takes, decoded. With a `key`, repeating a call repeats only its reply.
    """

    def __init__(self, database: Database, limits: ServiceLimits = DEFAULT_SERVICE_LIMITS) -> None:
        """Serve a database that is migrated already."""
        self.database, self.limits = database, limits
        self.cache = Cache(limits.cached_records)
        self.stopping = threading.Event()  # once set, an advance saves what it has and gives up

    @classmethod
    def open(cls, url: str | None = None, limits: ServiceLimits = DEFAULT_SERVICE_LIMITS) -> Self:
        """Migrate a database and serve it. With None, it is a temporary one that `close` removes."""
        database = Database(url)
        try:
            schema.migrate(database)
        except BaseException:
            database.close()
            raise
        return cls(database, limits)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def reading(self, scenario_id: str) -> Iterator[StoredScenario]:
        with self.database.reading() as connection:
            yield self._stored(connection, scenario_id)

    def create(self, body: object, key: str | None = None) -> ScenarioView:
        return self._create(lambda: parse_scenario(body, self.limits.input), KeyedCall("create", key, body))

    def create_parsed(self, parsed: Parsed, key: str | None = None, fingerprint: str = "") -> ScenarioView:
        """Store a parsed scenario. `fingerprint` tells whether a call with the same key had the same input."""
        return self._create(lambda: parsed, KeyedCall("import", key, fingerprint))

    def scenario(self, scenario_id: str) -> ScenarioView:
        with self.reading(scenario_id) as stored:
            row, clock = stored.row, clocks.find(stored.connection, stored.row.number)
        return scenario_view(row, self._progress(row), clock)

    def scenarios(
        self, limit: int = DEFAULT_PAGE, cursor: str | None = None, name: str | None = None, search: str = ""
    ) -> Page[ScenarioView]:
        """The stored scenarios, newest first. Each word of `search` must be in the name, in any letter case."""
        below, words = read_cursor(cursor, limit), search.casefold().split()
        with self.database.reading() as connection:
            found = scenarios.newest(connection, min(below[0], 2**31 - 1) if below else None)
            found = (row for row in found if all(word in row.details.name.casefold() for word in words))
            rows = list(islice((row for row in found if name in (None, row.details.name)), limit + 1))
            clock_of = clocks.find_all(connection, [row.number for row in rows])
        return Page(
            items=[scenario_view(row, self._progress(row), clock_of[row.number]) for row in rows[:limit]],
            next=write_cursor(rows[limit - 1].number) if len(rows) > limit else None,
        )

    def delete(self, scenario_id: str) -> None:
        """Delete a scenario. This needs no claim, so it also ends an advance that is under way."""
        if self.cache.has_any_of(scenario_id):
            with suppress(ServiceError), self.reading(scenario_id) as stored:
                stored.loader.hand_back()
        with self.database.writing() as connection:
            if not ancestry.remove(connection, row := scenarios.find(connection, scenario_id)):
                raise Conflict(f"Another call deleted scenario {scenario_id} meanwhile.")
        with suppress(ServiceError), lock(self.database, row.number, 0):
            pass  # the release removes a lock file that a crash left behind
        self.cache.forget(scenario_id)

    def prune(self, older_than_ms: int) -> int:
        """Delete the scenarios that nothing has changed for that long, and return how many."""
        with self.database.reading() as connection:
            old = scenarios.untouched_since(connection, scenarios.wall_clock_ms() - older_than_ms)
        deleted = 0
        for row in old:
            with lock(self.database, row.number, 0) as idle:
                if idle:
                    with self.database.writing() as connection:
                        deleted += ancestry.remove(connection, row, if_unchanged=True)
                    self.cache.forget(row.id)
        return deleted

    def events(
        self,
        scenario_id: str,
        limit: int = DEFAULT_PAGE,
        cursor: str | None = None,
        *,
        from_: Time | None = None,
        to: Time | None = None,
    ) -> Page[Json]:
        """The timeline, in the order in which it runs."""
        with self.reading(scenario_id) as stored:
            return editing.list_events(stored, limit, cursor, from_, to)

    def append_events(self, scenario_id: str, body: object, key: str | None = None) -> Page[Json]:
        """Add events to the timeline, and return them with their ids."""
        request = read_request(body, EventsRequest, self.limits)
        return self._edit(
            scenario_id, KeyedCall(f"{scenario_id}/events", key, request), editing.add_events, request.events
        )

    def try_events(self, scenario_id: str, body: object) -> DryRun[Json]:
        """Try events on a copy of the present cluster, and store nothing."""
        request = read_request(body, EventsRequest, self.limits)
        with self.reading(scenario_id) as stored:
            return try_events(stored, request.events)

    def remove_event(self, scenario_id: str, event_id: str) -> None:
        """Take an event that has not begun off the timeline."""
        with self._claim(scenario_id), self.database.writing() as connection:
            editing.remove_event(self._stored(connection, scenario_id), event_id)

    def add_expectations(self, scenario_id: str, body: object, key: str | None = None) -> Page[Json]:
        request = read_request(body, ExpectationsRequest, self.limits)
        call = KeyedCall(f"{scenario_id}/expectations", key, request)
        return self._edit(scenario_id, call, editing.add_expectations, request.expect)

    def advance(
        self,
        scenario_id: str,
        body: object,
        key: str | None = None,
        on_progress: Callable[[Progress], None] | None = None,
    ) -> Advanced:
        """Move time forward. `on_progress` is called from another thread, and only if the advance takes a while."""
        request = read_advance(body, self.limits)
        call = KeyedCall(f"{scenario_id}/advance", key, request)
        with self._claim(scenario_id):
            with self.reading(scenario_id) as stored:
                call.load(stored.connection)
                if reply := call.reply(Advanced):
                    return reply
                advance = begin_advance(self.database, self.cache, stored, request, call)
            return advance.run(self.stopping, on_progress)

    def fork(self, scenario_id: str, body: object, key: str | None = None) -> ScenarioView:
        request = read_request(body, ForkRequest, self.limits)
        call = KeyedCall(f"{scenario_id}/fork", key, request)
        with self.database.writing(snapshot=True) as connection:
            call.load(connection)
            if reply := call.reply(ScenarioView):
                return reply
            parent = self._stored(connection, scenario_id)
            row = add_fork(parent, request)
            call.save(connection, row.number, reply := scenario_view(row))
        return reply

    def _stored(self, connection: Connection, scenario_id: str) -> StoredScenario:
        return StoredScenario(connection, scenarios.find(connection, scenario_id), self.cache, self.limits)

    def _create(self, parse: Callable[[], Parsed], call: KeyedCall) -> ScenarioView:
        if call.has_key:
            with self.database.reading() as connection:
                call.load(connection)
            if reply := call.reply(ScenarioView):
                return reply
        parsed = parse()
        scenario = parsed.scenario
        engine = Engine.create(scenario, self.limits.input)
        changes, origin = engine.cluster.journal.take(), origins.packed(scenario)
        details = Details(
            name=scenario.name,
            seed=scenario.seed,
            settings=scenario.settings,
            start=scenario.start,
            recording=scenario.recording,
            warnings=tuple(parsed.warnings),
            notices=notices(engine.cluster),
            next_event_number=next_event_number(1, scenario.timeline),
        )
        with self.database.writing() as connection:
            counts = {"decisions": len(changes.decisions), "events": len(scenario.timeline)}
            row = scenarios.add(connection, details, now_ms=0, head=changes.head, **counts)
            call.save(connection, row.number, reply := scenario_view(row))
            write_changes(connection, row, changes)
            origins.add(connection, row.number, origin)
            timeline.add_events(connection, row.number, 0, scenario.timeline)
            timeline.add_expectations(connection, row.number, 0, scenario.expect)
        keep_engine(self.cache, row, engine)
        return reply

    def _edit(self, scenario_id: str, call: KeyedCall, edit: editing.Edit, items: list[object]) -> Page[Json]:
        with self._claim(scenario_id), self.database.writing() as connection:
            row = scenarios.find(connection, scenario_id)
            call.load(connection)
            if reply := call.reply(Page[Json]):
                return reply
            reply = Page(items=edit(connection, row, items, self.limits.input))
            call.save(connection, row.number, reply)
        return reply

    @contextmanager
    def _claim(self, scenario_id: str) -> Iterator[None]:
        """Hold the scenario's lock, to turn rivals away early. If it is lost, the version still guards each write."""
        with self.try_claim(scenario_id) as held:
            if not held:
                raise busy(scenario_id)
            yield

    @contextmanager
    def try_claim(self, scenario_id: str) -> Iterator[bool]:
        """Hold the scenario's lock if it can be had. A running clock is no rival: its tick is waited for."""
        deadline = time.monotonic() + TICK_WAIT_S
        while True:
            with self.database.reading() as connection:
                row = scenarios.find(connection, scenario_id)
                may_be_tick = row.progress is None and clocks.find(connection, row.number).speed > 0
            with lock(self.database, row.number, CLAIM_WAIT_S) as held:
                if held or not may_be_tick or time.monotonic() > deadline:
                    yield held
                    return

    def _progress(self, row: ScenarioRow) -> Progress | None:
        if row.progress is None:
            return None
        with lock(self.database, row.number, 0) as idle:
            return None if idle else msgspec.json.decode(row.progress, type=Progress)


def busy(scenario_id: str) -> Conflict:
    return Conflict(f"Another call is changing scenario {scenario_id}. This one changed nothing; try it again later.")
