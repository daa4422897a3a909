import gzip
import json

import pytest

from tests.support.manifests import resource
from tests.support.scenarios import WEB, endless, hard_outage
from twin.importers.recordings import WHOLE
from twin.importers.sources import Upload
from twin.service import drills, queries
from twin.service.cache import MAX_ENTRIES
from twin.service.core import Service
from twin.service.errors import InvalidInput, LimitExceeded
from twin.service.imports import import_uploads
from twin.service.limits import ServiceLimits


def limited(service, **limits):
    environment = {f"TWIN_MAX_{name.upper()}": str(value) for name, value in limits.items()}
    return Service(service.database, ServiceLimits.from_environment(environment))


def test_a_mistyped_limit_is_refused():
    with pytest.raises(InvalidInput) as refused:
        ServiceLimits.from_environment({"TWIN_MAX_NODE": "5", "TWIN_MAX_PODS": "1e6"})
    assert 'did you mean "TWIN_MAX_NODES"' in str(refused.value)
    assert "TWIN_MAX_PODS" in str(refused.value)


@pytest.mark.parametrize("limit", ["ADVANCE_CHANGES", "ADVANCE_INSTANTS"])
def test_an_advance_that_is_too_much_work_keeps_what_it_did(service, limit):
    service = limited(service, **{limit: 200})
    scenario_id = service.create(endless()).id
    reached = [0]
    for _ in range(2):
        with pytest.raises(LimitExceeded, match=f"TWIN_MAX_{limit}"):
            service.advance(scenario_id, {"to": "1000d"})
        reached.append(service.scenario(scenario_id).now)
    assert 0 < reached[1] < reached[2]


def test_a_cluster_cannot_outgrow_the_limits_a_little_at_a_time(service):
    service = limited(service, nodes=10)
    scenario_id = service.create(hard_outage()).id
    more = {"events": [{"action": "addNodes", "group": "node", "count": 3}]}
    service.append_events(scenario_id, more)
    service.advance(scenario_id, {"to": 5})
    service.append_events(scenario_id, more)
    with pytest.raises(LimitExceeded, match=r"event e3 .* 10 nodes \(TWIN_MAX_NODES\)"):
        service.advance(scenario_id, {"to": 10})
    assert len(queries.nodes(service, scenario_id).items) == 9


def test_appended_events_count_towards_the_limit(service):
    service = limited(service, events=2)
    with pytest.raises(LimitExceeded, match="TWIN_MAX_EVENTS"):
        service.append_events(service.create(hard_outage()).id, {"events": [{"action": "cordon", "zone": "a"}] * 2})


def test_a_step_that_gives_too_many_points_is_refused(service):
    scenario_id = service.create(hard_outage()).id
    service.advance(scenario_id, {"to": "7d"})
    with pytest.raises(LimitExceeded, match="TWIN_MAX_HISTORY_POINTS"):
        queries.history(service, scenario_id, workload=WEB, step="1ms")


def test_the_cache_is_bounded_in_records_and_in_entries(service):
    tight = limited(service, cached_records=40)
    for _ in range(5):
        tight.advance(tight.create(hard_outage()).id, {"to": 5})
    assert 0 < tight.cache.records <= 40
    for _ in range(MAX_ENTRIES + 5):
        service.create({"cluster": {"nodeGroups": [{"name": "node", "count": 1}]}})
    assert service.cache.records == MAX_ENTRIES


def test_the_limit_on_work_holds_within_one_instant(service):
    service = limited(service, advance_changes=200)
    labels = [{"at": 10, "action": "label", "zone": "a", "labels": {"turn": str(turn)}} for turn in range(100)]
    scenario_id = service.create(hard_outage(timeline=labels)).id
    service.advance(scenario_id, {"to": 5})
    with pytest.raises(LimitExceeded, match=r"At 10s, .* 200 changes \(TWIN_MAX_ADVANCE_CHANGES\)"):
        service.advance(scenario_id, {"to": 20})
    assert {event["status"] for event in service.events(scenario_id).items} == {"waiting"}


def test_trying_fixes_on_a_future_of_too_much_work_is_refused(service, monkeypatch):
    monkeypatch.setattr("twin.experiments.fixes.trials._MOST_CHANGES", 500)
    scenario = hard_outage(expect=[{"workload": WEB, "at": 90, "serving": {"min": 6}}])
    scenario["timeline"] += [{"at": 1000 + at, "action": "restart", "workload": WEB} for at in range(0, 3000, 100)]
    scenario_id = service.create(scenario).id
    service.advance(scenario_id, {"to": 100})
    with pytest.raises(InvalidInput, match="limit on trying a fix"):
        drills.expectation_fixes(service, scenario_id, 0)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_on_values_holds_for_an_import(service, pack):
    node = resource("Node", "one", status={"images": [{}] * 100})
    uploads = [Upload("dump.json", pack(json.dumps(node).encode()))]
    assert import_uploads(limited(service, body_values=300), uploads, WHOLE, "few").name == "few"
    with pytest.raises(LimitExceeded, match="TWIN_MAX_BODY_VALUES"):
        import_uploads(limited(service, body_values=300), uploads * 2, WHOLE, "many")


@pytest.mark.parametrize("last", [[], [{"op": "copy", "from": "/spec/x", "path": "/spec/y"}]])
def test_a_patch_cannot_nest_without_end_a_little_at_a_time(service, last):
    value = json.loads('{"a": ' * 80 + "{}" + "}" * 80)
    patch = [{"op": "add", "path": "/spec/x" + "/a" * 80 * turn, "value": value} for turn in range(20)] + last
    event = {"at": 0, "action": "patch", "kind": "Deployment", "name": "web", "type": "json", "patch": patch}
    scenario_id = service.create(hard_outage(timeline=[event])).id
    service.advance(scenario_id, {"to": 1})
    assert "deeper than an API server would take" in service.events(scenario_id).items[0]["reason"]
