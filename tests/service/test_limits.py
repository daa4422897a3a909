import pytest

from tests.support.scenarios import WEB, endless, outage
from twin.service import queries
from twin.service.cache import MAX_ENTRIES
from twin.service.core import Service
from twin.service.errors import InvalidInput, LimitExceeded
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
    scenario_id = service.create(outage()).id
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
        service.append_events(service.create(outage()).id, {"events": [{"action": "cordon", "zone": "a"}] * 2})


def test_a_step_that_gives_too_many_points_is_refused(service):
    scenario_id = service.create(outage()).id
    service.advance(scenario_id, {"to": "7d"})
    with pytest.raises(LimitExceeded, match="TWIN_MAX_HISTORY_POINTS"):
        queries.history(service, scenario_id, workload=WEB, step="1ms")


def test_the_cache_is_bounded_in_records_and_in_entries(service):
    tight = limited(service, cached_records=40)
    for _ in range(5):
        tight.advance(tight.create(outage()).id, {"to": 5})
    assert 0 < tight.cache.records <= 40
    for _ in range(MAX_ENTRIES + 5):
        service.create({"cluster": {"nodeGroups": [{"name": "node", "count": 1}]}})
    assert service.cache.records == MAX_ENTRIES
