"""A fork has its own copy of the past, so it outlives its parent."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.state import Config, EventState, Notice
from twin.engine.engine import reconfigure
from twin.engine.recordings.causes import NOT_SIMULATING
from twin.kube.faults import refusal, shown, suggestion
from twin.results.views import ForkRequest
from twin.scenario.events import Event, Observe
from twin.scenario.parsing.scenario import parse_settings
from twin.service.editing import add_events
from twin.service.errors import Conflict
from twin.service.stored import StoredScenario, notices
from twin.store import decisions, scenarios, timeline
from twin.store.history import copy_past, write_changes
from twin.store.scenarios import ScenarioRow


def add_fork(parent: StoredScenario, request: ForkRequest) -> ScenarioRow:
    """Writes in the parent's transaction."""
    connection, at_ms = parent.connection, parent.past_ms(request.at)
    warnings = list(parent.row.details.warnings)
    cluster = _without_objects(parent, at_ms)
    if cluster.config.recording and not request.simulate and (request.events or request.drop or request.settings):
        raise Conflict(NOT_SIMULATING)
    settings = None
    if request.settings is not None:
        settings = parse_settings(request.settings, cluster.settings, warnings=warnings)
    reconfigure(cluster, seed=request.seed, settings=settings, simulate=request.simulate)
    events = _inherited(parent.events(), cluster, request, warnings)
    changes, config = cluster.journal.take(), cluster.config
    if request.seed is None and config.seed != parent.row.details.seed:
        warnings.append(f"The parent got its seed after this time, so the fork has the earlier one, {config.seed}.")
    if request.settings is None and config.settings != parent.row.details.settings:
        warnings.append("The parent got its settings after this time, so the fork has the earlier ones.")
    details = replace(
        parent.row.details,
        name=request.name or parent.name,
        seed=config.seed,
        settings=config.settings,
        recording=config.recording,
        warnings=tuple(dict.fromkeys(warnings)),
        notices=notices(cluster),
        parent=parent.row.id,
        forked_ms=at_ms,
    )
    made = decisions.count_until(connection, parent.row, at_ms)
    row = scenarios.add(connection, details, now_ms=at_ms, head=changes.head, decisions=made, events=len(events))
    timeline.add_events(connection, row.number, 0, events)
    if request.events:
        add_events(connection, row, request.events, parent.limits.input)
        row = scenarios.find(connection, row.id)
    copy_past(connection, parent.row, row)
    write_changes(connection, row, changes)
    return row


def _without_objects(parent: StoredScenario, at_ms: int) -> Cluster:
    """All that a fork changes or must know of; the nodes and pods are copied within the database."""
    found = (parent.history.versions(kind, from_ms=at_ms, to_ms=at_ms) for kind in (Config, EventState, Notice))
    return Cluster((v for versions in found for v in versions if v.holds_at(at_ms)), at_ms, parent.row.head)


def _inherited(events: list[Event], cluster: Cluster, request: ForkRequest, warnings: list[str]) -> list[Event]:
    begun, drop = cluster.table(EventState), set(request.drop)
    known = {name for event in events for name in (event.id, event.actor) if name}
    for index, name in enumerate(request.drop):
        if name not in known:
            raise refusal(f"drop[{index}]", f"no event has the id or actor {shown(name)}{suggestion(name, known)}")
    to_come = {name for event in events if event.id not in begun for name in (event.id, event.actor)}
    warnings += [f"Dropping {shown(name)} changed nothing: it came before the fork." for name in sorted(drop - to_come)]
    return [
        event
        for event in events
        if event.id in begun
        or not (event.id in drop or event.actor in drop or (request.simulate and isinstance(event, Observe)))
    ]
