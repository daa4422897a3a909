"""A write through the Kubernetes API: its events join the timeline and run at once, or nothing is stored."""

from __future__ import annotations

import re
from typing import NamedTuple

import msgspec

from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.engine.engine import Engine, Goal
from twin.engine.recordings.causes import NOT_SIMULATING
from twin.kube.faults import Fault, InvalidInput
from twin.kubeapi.errors import StatusError
from twin.kubeapi.moment import Moment
from twin.kubeapi.resources import Served, resolve
from twin.kubeapi.writes import refusals
from twin.kubeapi.writes.plans import plan_write
from twin.kubeapi.writes.request import Plan, Write
from twin.scenario.events import Event
from twin.service.advancing import Unsaved
from twin.service.core import Service
from twin.service.editing import read_new_events, store_events
from twin.service.errors import LimitExceeded
from twin.service.kubeapi import moments
from twin.service.kubeapi.bodies import decode_body
from twin.service.loaded import keep_engine
from twin.service.stored import StoredScenario, notices
from twin.store.locks import lock

# How long a write waits for the changes before it, on this server and then for those on others.
QUEUE_WAIT_S = 30

_IN_THE_OBJECT = re.compile(r"events\[\d+]\.(?:(?:object|patch)\.|(?=name))")


class Written(NamedTuple):
    code: int
    body: bytes
    warnings: list[str]


class _Outcome(NamedTuple):
    written: Written
    events: list[Event] = []  # those that have run, and are to be stored
    parse_warnings: list[str] = []


def write(service: Service, scenario_id: str, request: Write) -> Written:
    """Carries out a request whose body is still in bytes. Raises StatusError."""
    with service.reading(scenario_id) as stored:
        number = stored.row.number
        try:
            request = request._replace(body=decode_body(request.body, request.media_type, service.limits.input))
        except StatusError:
            # If the resource is not served, that is the cause. Clients try another on a 404.
            moments.answer(stored, moments.position_at(stored, None), lambda now: resolve(now.cluster, request.target))
            raise
    with lock(service.database, number, QUEUE_WAIT_S) as held:
        if not held:
            raise still_busy()
        with service.reading(scenario_id) as stored:
            if stored.row.details.recording:
                raise StatusError(403, NOT_SIMULATING)
            row, engine, inherited = stored.row, stored.loader.take_engine(), stored.history.lineage[:-1]
            engine.growth.begin_run()
            engine.advance(Goal(row.now_ms))
            try:
                outcome = _carry_out(stored, engine, request)
            except StatusError:
                if not engine.cluster.journal:
                    keep_engine(service.cache, row, engine, inherited)
                raise
        if outcome.events:
            with service.database.writing() as connection:
                row = store_events(connection, row, outcome.events, outcome.parse_warnings)
                row = Unsaved.take(engine).store(connection, row)
        # An engine that is ahead of the store is dropped.
        if not engine.cluster.journal:
            keep_engine(service.cache, row, engine, inherited)
        return outcome.written


def still_busy() -> StatusError:
    message = "another call is still changing the scenario; this one changed nothing"
    return StatusError(429, message, details={"retryAfterSeconds": 1})


def _carry_out(stored: StoredScenario, engine: Engine, request: Write) -> _Outcome:
    served = resolve(engine.cluster, request.target)

    def moment_of(cluster: Cluster) -> Moment:
        return Moment(cluster, moments.StoredPast(stored), cluster.journal.head)

    plan, parse_warnings = plan_write(moment_of(engine.cluster), served, request), list[str]()
    earlier = set(notices(engine.cluster))

    def answer(cluster: Cluster) -> Written:
        warnings = [*plan.warnings, *(text for text in notices(cluster) if text not in earlier)]
        return Written(plan.code, msgspec.json.encode(plan.reply(moment_of(cluster))), warnings)

    try:
        events = _parsed(stored, served, plan, parse_warnings)
        if plan.is_dry or not events:
            return _Outcome(answer(engine.try_at_once(events) if events else engine.cluster))
        return _Outcome(engine.run_at_once(events, answer), events, parse_warnings)
    except Refused as refusal:
        raise refusals.as_status_error(refusal, served, plan.subject) from None
    except LimitExceeded as error:
        raise StatusError(403, str(error)) from None


def _parsed(stored: StoredScenario, served: Served, plan: Plan, warnings: list[str]) -> list[Event]:
    """The events are read as a user's would be, so that an export of them can be read again."""
    try:
        return read_new_events(stored.connection, stored.row, [*plan.events], stored.limits.input, warnings)
    except InvalidInput as error:
        if not _IN_THE_OBJECT.match(error.faults[0].path):  # such as a limit of the twin's
            raise StatusError(403, error.faults[0].message) from None
        faults = [Fault(_IN_THE_OBJECT.sub("", fault.path), fault.message) for fault in error.faults]
        raise refusals.invalid(served, plan.subject, faults) from None
