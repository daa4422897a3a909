"""A removed event stays removed, whichever process has the scenario's engine."""

import pytest

from tests.support.manifests import deployment
from tests.support.scenarios import WEB, at, scenario_of
from twin.service import queries
from twin.service.core import Service
from twin.service.errors import Conflict


def scale(replicas, **fields):
    return at(60, "scale", workload=WEB, replicas=replicas, **fields)


def create(service, *timeline):
    return service.create(scenario_of(2, [deployment("web", 1)], timeline)).id


def outcome(service, scenario_id):
    service.advance(scenario_id, {"until": "settled"})
    events = [(event["id"], event["status"]) for event in service.events(scenario_id).items]
    return events, len(queries.pods(service, scenario_id).items)


@pytest.mark.parametrize("looks_between", [False, True])
def test_an_engine_that_another_server_has_cached_follows_a_removal_and_an_addition(database_url, looks_between):
    with Service.open(database_url) as first, Service.open(database_url) as second:
        scenario_id = create(first, scale(2), scale(3), scale(9))
        first.advance(scenario_id, {"to": 10})
        second.remove_event(scenario_id, "e3")
        second.remove_event(scenario_id, "e1")
        if looks_between:
            queries.pods(first, scenario_id)
        second.append_events(scenario_id, {"events": [scale(5), scale(4, id="e1")]})
        assert outcome(first, scenario_id) == ([("e2", "applied"), ("e4", "applied"), ("e1", "applied")], 4)


def test_a_cursor_keeps_its_place(on_each_database):
    service = on_each_database
    scenario_id = create(service, scale(2), scale(3), scale(4))
    cursor = service.events(scenario_id, 2).next
    for event_id in ("e1", "e2", "e3"):
        service.remove_event(scenario_id, event_id)
    service.append_events(scenario_id, {"events": [scale(5)]})
    assert [event["id"] for event in service.events(scenario_id, 2, cursor).items] == ["e4"]


def test_a_fork_and_its_parent_each_have_their_own_timeline(service):
    parent = create(service, scale(2), scale(3), scale(4))
    service.remove_event(parent, "e1")
    fork = service.fork(parent, {"events": [scale(5)]}).id
    queries.pods(service, fork)
    service.append_events(fork, {"events": [scale(6)]})
    service.remove_event(parent, "e3")
    assert outcome(service, parent) == ([("e2", "applied")], 3)
    assert outcome(service, fork) == ([(f"e{number}", "applied") for number in (2, 3, 4, 5)], 6)


def test_a_recording_keeps_its_events_and_tries_none(service):
    scenario_id = service.create(scenario_of(1, timeline=[scale(2, recorded=True)], recording=True)).id
    with pytest.raises(Conflict, match="recording"):
        service.remove_event(scenario_id, "e1")
    with pytest.raises(Conflict, match="recording"):
        service.try_events(scenario_id, {"events": [scale(2)]})
    assert len(service.events(scenario_id).items) == 1
