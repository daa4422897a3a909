"""Stores a fork. It shares the past with its parent, and has a timeline of its own."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.state import Config, EventState, Notice
from twin.engine.forking import make_fork
from twin.engine.recordings.causes import NOT_SIMULATING
from twin.results.views import ForkRequest
from twin.scenario.parsing.scenario import parse_settings
from twin.service.editing import add_events
from twin.service.errors import Conflict
from twin.service.stored import StoredScenario, notices
from twin.store import ancestry, scenarios, timeline
from twin.store.changes import write_changes
from twin.store.lineage import up_to
from twin.store.scenarios import ScenarioRow


def add_fork(parent: StoredScenario, request: ForkRequest) -> ScenarioRow:
    """Stores a fork of `parent`, in the parent's transaction, and returns its row."""
    connection, at_ms = parent.connection, parent.past_ms(request.at)
    warnings = list(parent.row.details.warnings)
    cluster = _without_objects(parent, at_ms)
    if cluster.config.recording and not request.simulate and (request.events or request.drop or request.settings):
        raise Conflict(NOT_SIMULATING)
    settings = None
    if request.settings is not None:
        settings = parse_settings(request.settings, cluster.settings, warnings=warnings)
    events, remarks = make_fork(
        cluster, parent.events(), seed=request.seed, settings=settings, simulate=request.simulate, drop=request.drop
    )
    warnings += remarks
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
        forked_change=parent.history.change_at(at_ms),
        forked_head=parent.row.head,
        quiet_until_ms=parent.row.details.quiet_until_ms if at_ms == parent.now_ms and not changes.opened else 0,
    )
    made = parent.history.decisions_by(at_ms)
    row = scenarios.add(connection, details, now_ms=at_ms, head=changes.head, decisions=made, events=len(events))
    timeline.add_events(connection, row.number, 0, events)
    if request.events:
        add_events(connection, row, request.events, parent.limits.input)
        row = scenarios.find(connection, row.id)
    ancestry.inherit(connection, parent.row, row, up_to(parent.history.lineage, details.forked_change, made))
    write_changes(connection, row, changes)
    return row


def _without_objects(parent: StoredScenario, at_ms: int) -> Cluster:
    """The parent's cluster with only what a fork changes or must know."""
    found = (parent.history.versions(kind, from_ms=at_ms, to_ms=at_ms) for kind in (Config, EventState, Notice))
    return Cluster((v for versions in found for v in versions if v.holds_at(at_ms)), at_ms, parent.row.head)
