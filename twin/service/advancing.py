"""The advance of a stored scenario. It simulates outside any transaction, while a thread commits whole instants."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from twin.cluster.journal import Changes
from twin.cluster.record import Digests
from twin.engine.engine import Engine, Goal, Stop
from twin.kube.faults import refusal
from twin.results.views import Advanced, AdvanceRequest, Progress
from twin.scenario.limits import variable
from twin.scenario.times import MAX_TIME_MS, format_duration, parse_duration, seconds
from twin.service.cache import Cache
from twin.service.errors import Conflict, LimitExceeded, ServiceError, Unavailable
from twin.service.limits import ServiceLimits
from twin.service.loaded import keep_engine
from twin.service.requests import read_field, read_request
from twin.service.stored import StoredScenario, notices
from twin.store import scenarios
from twin.store.calls import KeyedCall
from twin.store.changes import write_changes
from twin.store.database import Database
from twin.store.scenarios import ScenarioRow
from twin.store.side_thread import SideThread
from twin.version import ENGINE

COMMIT_EVERY_S = 1.0
COMMIT_EVERY_CHANGES = 10_000  # or sooner, so that little is left to store once the engine is done
PROGRESS_EVERY_S = 0.3
MOST_KNOWN_VALUES = 20_000  # that an advance holds, so as not to store them again


def read_advance(body: object, limits: ServiceLimits) -> AdvanceRequest:
    request = read_request(body, AdvanceRequest, limits)
    if sum(value is not None for value in msgspec.structs.astuple(request)) != 1:
        raise refusal("", 'give exactly one of to, by, events and until, such as {"by": "5m"} or {"until": "settled"}')
    if request.until not in (None, "settled"):
        raise refusal("until", 'must be "settled"; for a time, use `to`')
    return request


def begin_advance(
    database: Database, cache: Cache, stored: StoredScenario, request: AdvanceRequest, call: KeyedCall
) -> Advance | QuietAdvance:
    """Read all that the advance needs, so that it can run once the transaction has ended."""
    resumed, details = call.goal(Goal), stored.row.details
    to_ms = resumed.to_ms if resumed else _target_ms(stored, request)
    quiet_until_ms = details.quiet_until_ms if details.quiet_engine == ENGINE else 0
    if to_ms is not None and stored.now_ms <= to_ms < quiet_until_ms and not stored.loader.has_engine:
        return QuietAdvance(database, stored.row, to_ms, call)
    return Advance(database, cache, stored, resumed or Goal(to_ms), None if resumed else request.events, call)


class QuietAdvance(NamedTuple):
    """An advance in which nothing is due. It moves the clock, and needs no engine."""

    database: Database
    row: ScenarioRow
    to_ms: int
    call: KeyedCall

    def run(self, *_: object) -> Advanced:
        reply = Advanced(now=seconds(self.to_ms), stopped="target", loop=None)
        with self.database.writing() as connection:
            scenarios.change(connection, self.row, now_ms=self.to_ms, progress=None)
            self.call.save(connection, self.row.number, reply, Goal(self.to_ms))
        return reply

    def run_for(self, _: float) -> None:
        self.run()


class Advance:
    """One advance under way. If it fails, its engine may be ahead of the store, and is not used again."""

    def __init__(
        self, database: Database, cache: Cache, stored: StoredScenario, goal: Goal, events: int | None, call: KeyedCall
    ) -> None:
        """With `events`, the goal is that many more than have begun."""
        self._database, self._cache, self._call = database, cache, call
        self._limits = limits = stored.limits
        self.row, self._inherited = stored.row, stored.history.lineage[:-1]
        self.engine = stored.loader.take_engine()
        self._goal = goal if events is None else Goal(events_begun=self.engine.events_begun + events)
        self.engine.growth.begin_run()
        self._last_work = self.engine.cluster.meter.work + limits.input.advance_changes
        self._instants, self._begun_before = 0, self.engine.events_begun
        self._decisions_before = self.row.decisions, self.engine.cluster.journal.decisions
        self._stored_values = Digests()
        self._writing = threading.Lock()  # SQLite would have one of its threads sleep long after the other is done

    def run(self, stopping: threading.Event, on_progress: Callable[[Progress], None] | None) -> Advanced:
        try:
            with self._reporting(on_progress):
                stop = self._simulate(stopping)
            reply = self._commit(self._take(), stop, progress=None)
        except BaseException:
            self._publish(None)
            raise
        if reply:
            keep_engine(self._cache, self.row, self.engine, self._inherited)
            return reply
        saved = f"All up to {format_duration(self.row.now_ms)} is saved"
        if stopping.is_set():
            raise Unavailable(f"The server is stopping. {saved}; repeat the call to go on.")
        raise LimitExceeded(f"The advance passed {self._passed_limit()}. {saved}; advance again to go on.")

    def run_for(self, most_s: float) -> None:
        """Go toward the goal for about that long, and save what was done."""
        deadline = time.monotonic() + most_s

        def pause() -> bool:
            self._instants += 1
            return time.monotonic() >= deadline or self._passed_limit() is not None

        stop = self.engine.advance(self._goal, pause)
        reply = self._commit(self._take(), stop)
        if reply is None and (limit := self._passed_limit()):
            raise LimitExceeded(f"One tick passed {limit}.")
        keep_engine(self._cache, self.row, self.engine, self._inherited)

    def _simulate(self, stopping: threading.Event) -> Stop | None:
        """Go to the goal, a limit or the server's stop. A thread commits all but the last instants meanwhile."""
        commit_at, journal = 0.0, self.engine.cluster.journal
        committing: Future[object] | None = None

        def pause() -> bool:
            self._instants += 1
            is_due = len(journal) >= COMMIT_EVERY_CHANGES and (committing is None or committing.done())
            return is_due or time.monotonic() >= commit_at or stopping.is_set() or self._passed_limit() is not None

        with SideThread("twin-commit") as committer:
            while True:
                commit_at = time.monotonic() + COMMIT_EVERY_S
                stop = self.engine.advance(self._goal, pause)
                if committing:
                    committing.result()
                if stop or stopping.is_set() or self._passed_limit():
                    return stop
                self._instants -= 1  # the engine will ask about this one again
                committing = committer.submit(partial(self._commit, self._take(), None))

    def _passed_limit(self) -> str | None:
        if self.engine.cluster.meter.work > self._last_work:
            return self._limits.input.named("advance_changes")
        eventless = self._instants - (self.engine.events_begun - self._begun_before)
        # The first pause comes before time has moved.
        if eventless > self._limits.advance_instants + 1:
            return f"the limit of {self._limits.advance_instants:,} instants ({variable('advance_instants')})"
        return None

    def _take(self) -> Unsaved:
        unsaved = Unsaved.take(self.engine)
        self._decisions_before = (
            self.row.decisions + len(unsaved.changes.decisions),
            self.engine.cluster.journal.decisions,
        )
        return unsaved

    def _commit(self, unsaved: Unsaved, stop: Stop | None, **columns: object) -> Advanced | None:
        """Does not look at the engine, which may be going on in another thread."""
        reply = Advanced(now=seconds(unsaved.now_ms), stopped=stop.why, loop=stop.loop) if stop else None
        with self._writing, self._database.writing() as connection:
            row = unsaved.store(connection, self.row, self._stored_values, **columns)
            self._call.save(connection, row.number, reply, self._goal)
        self.row = row
        if len(self._stored_values) > MOST_KNOWN_VALUES:
            self._stored_values.clear()
        return reply

    @contextmanager
    def _reporting(self, on_progress: Callable[[Progress], None] | None) -> Iterator[None]:
        """Report progress meanwhile. It takes a thread, since one instant can take a minute."""
        done = threading.Event()

        def report() -> None:
            while not done.wait(PROGRESS_EVERY_S):
                (saved, unsaved), to_ms = self._decisions_before, self._goal.to_ms
                target = None if to_ms is None else seconds(to_ms)
                progress = Progress(to=target, at=seconds(self.engine.now_ms), decisions=saved + len(unsaved))
                if on_progress:
                    on_progress(progress)
                self._publish(msgspec.json.encode(progress))

        reporter = threading.Thread(target=report, name="twin-progress", daemon=True)
        reporter.start()
        try:
            yield
        finally:
            done.set()
            reporter.join()

    def _publish(self, progress: bytes | None) -> None:
        # One statement on its own: in a transaction this thread would hold a lock while it waits for the interpreter.
        with self._writing, suppress(ServiceError), self._database.connection() as connection:
            scenarios.set_progress(connection, self.row.number, progress)


class Unsaved(NamedTuple):
    """What an engine at rest has done since it was last stored."""

    changes: Changes
    now_ms: int
    quiet_until_ms: int
    notices: tuple[str, ...]

    @classmethod
    def take(cls, engine: Engine) -> Unsaved:
        return cls(engine.cluster.journal.take(), engine.now_ms, engine.quiet_until_ms, notices(engine.cluster))

    def store(
        self, connection: Connection, row: ScenarioRow, stored_values: Digests | None = None, **columns: object
    ) -> ScenarioRow:
        """`columns` are set in the scenario's row too."""
        details = replace(row.details, notices=self.notices, quiet_until_ms=self.quiet_until_ms, quiet_engine=ENGINE)
        counts = {"head": self.changes.head, "decisions": row.decisions + len(self.changes.decisions)}
        row = scenarios.change(connection, row, now_ms=self.now_ms, details=details, **counts, **columns)
        write_changes(connection, row, self.changes, stored_values)
        return row


def _target_ms(stored: StoredScenario, request: AdvanceRequest) -> int | None:
    if request.by is not None:
        to_ms = stored.now_ms + read_field("by", parse_duration, request.by)
        if to_ms > MAX_TIME_MS:
            raise refusal("by", "would take the scenario past 100 years")
        return to_ms
    if request.to is None:
        return None
    to_ms = stored.time_ms(request.to, "to")
    if to_ms < stored.now_ms:
        raise Conflict(
            f"The scenario is at {format_duration(stored.now_ms)} already, past {format_duration(to_ms)}. "
            "To see an earlier time, query with `at`; to go on from it, fork."
        )
    return to_ms
