"""Dry runs: events tried on a copy of a stored scenario's present cluster."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.state import EventState
from twin.engine.engine import Engine, Goal
from twin.kube.faults import Fault, InvalidInput, refusal
from twin.results.views import DryRun, Json
from twin.service.editing import read_new_events
from twin.service.errors import LimitExceeded
from twin.service.presenting import event_view
from twin.service.stored import StoredScenario, notices


def try_events(stored: StoredScenario, raw: list[object]) -> DryRun[Json]:
    """Run events in the order written, with no time passing, and refuse those that fail."""
    warnings: list[str] = []
    events = read_new_events(stored.connection, stored.row, raw, stored.limits.input, warnings)
    now = Goal(to_ms=stored.now_ms)
    with stored.cluster_at(stored.now_ms) as present:
        cluster = present.copy()
    # What is due already, such as the placing of pods at t=0, would run before any event that is added.
    engine = Engine(cluster, (event for event in stored.events() if event.at_ms <= stored.now_ms))
    engine.advance(now)
    earlier = set(notices(cluster))
    for index, event in enumerate(events):
        engine.add_events([replace(event, at_ms=stored.now_ms)])
        try:
            engine.advance(now)
        except LimitExceeded as error:
            raise refusal(f"events[{index}]", str(error)) from None
    warnings += (text for text in notices(cluster) if text not in earlier)
    states, faults = cluster.table(EventState), []
    for index, event in enumerate(events):
        path, state = f"events[{index}]", states[event.id]
        if state.status == "failed" and not event.optional:
            faults.append(Fault(path, state.reason or "failed"))
        elif state.status == "failed":
            warnings.append(f"{path} is optional, and would fail: {state.reason}")
        elif state.blocked_by:
            warnings.append(f"{path} would start, and then wait: {state.blocked_by[0]}")
    if faults:
        raise InvalidInput(faults)
    return DryRun(items=[event_view(event, states[event.id]) for event in events], warnings=warnings)
