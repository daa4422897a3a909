from functools import partial

import pytest

from tests.support.manifests import ZONE
from tests.support.scenarios import WEB, hard_outage
from twin.service import queries
from twin.service.errors import InvalidInput, NotFound


def played(service, scenario=None):
    scenario_id = service.create(scenario or hard_outage()).id
    service.advance(scenario_id, {"to": 900})
    return scenario_id


def all_pages(fetch, limit):
    pages = [fetch(limit=limit)]
    while pages[-1].next:
        pages.append(fetch(limit=limit, cursor=pages[-1].next))
    return [item for page in pages for item in page.items]


def test_pages_add_up_to_the_whole_list(on_each_database):
    service = on_each_database
    cordons = [{"at": at, "action": "cordon", "node": "node-0"} for at in (80, 70, 70, 70)]
    scenario_id = played(service, hard_outage(timeline=hard_outage()["timeline"] + cordons))
    for _ in range(3):
        service.fork(scenario_id, {})
    lists = [partial(query, service, scenario_id) for query in (queries.pods, queries.nodes, queries.decisions)]
    lists += [partial(queries.history, service, scenario_id, workload=WEB, step=step) for step in (None, "1m")]
    for fetch in (*lists, partial(service.events, scenario_id), service.scenarios):
        assert len(whole := fetch().items) > 2
        assert all_pages(fetch, 1) == all_pages(fetch, 2) == whole


def test_an_advance_between_pages_shifts_nothing(service):
    scenario_id = service.create(hard_outage()).id
    service.advance(scenario_id, {"to": 30})
    whole, first = queries.pods(service, scenario_id).items, queries.pods(service, scenario_id, limit=2)
    service.advance(scenario_id, {"to": 900})
    assert first.items + queries.pods(service, scenario_id, cursor=first.next).items == whole


def test_decisions_are_filtered_by_each_field_and_by_time(on_each_database):
    scenario_id = played(on_each_database)
    find = partial(queries.decisions, on_each_database, scenario_id)
    log = find().items
    last = log[-1]
    assert [decision.seq for decision in log] == list(range(1, 9))
    assert (last.outcome, last.cause) == ("unschedulable", "outage")
    for field, value in (("pod", last.pod), ("node", "node-1"), ("outcome", "unschedulable"), ("outcome", "scheduled")):
        assert find(**{field: value}).items == [row for row in log if getattr(row, field) == value] != []
    assert find(workload="deploy/web", namespace="default").items == log
    assert find(namespace="other").items == find(pod="\0").items == []
    for start, end in ((0, 0), (1, last.at), (last.at, last.at), (1, 2), (last.at + 1, 5000)):
        assert find(from_=start, to=end).items == [row for row in log if start <= row.at <= end]


def test_a_decision_is_explained_on_the_cluster_as_the_scheduler_saw_it(service):
    scenario_id = played(service)
    second, refused = (queries.decision(service, scenario_id, seq) for seq in (2, 8))
    assert (sum(node.feasible for node in second.nodes), second.matches_log) == (4, True)
    assert {node.plugin for node in refused.nodes} == {"TaintToleration", "PodTopologySpread"}
    with pytest.raises(NotFound):
        queries.decision(service, scenario_id, 9)


def test_a_pending_pod_has_the_message_of_the_moment_asked_about(service):
    scenario_id = played(service)
    service.append_events(scenario_id, {"events": [{"action": "cordon", "zone": "b"}]})
    service.advance(scenario_id, {"by": 0})
    before, after = (
        {pod.message for pod in queries.pods(service, scenario_id, at=at).items if not pod.node} for at in (899, 900)
    )
    assert ["were unschedulable" in message for message in (*before, *after)] == [False, True]


def test_nodes_tell_belief_from_truth_and_what_is_requested(service):
    node = queries.nodes(service, played(service), at=70).items[0]
    assert (node.name, node.ready, node.failed) == ("node-0", True, True)
    assert (node.allocatable["cpu"], node.requested) == ("4", {"cpu": "100m", "memory": "128Mi", "pods": "1"})


def test_a_time_may_be_a_timestamp_once_there_is_a_start(service):
    scenario_id = played(service, hard_outage(start="2026-03-01T09:00:00Z"))
    point = queries.distribution(service, scenario_id, selector="app=web", key=ZONE, at="2026-03-01T09:01:10Z")
    assert (point.at, point.ready, point.serving) == (70, 6, 4)


def test_mistakes_are_named_and_not_answered_with_zeros(service):
    ask = partial(queries.distribution, service, played(service))
    with pytest.raises(NotFound, match='did you mean "deployment/web"'):
        ask(workload="deployment/wbe")
    for query, named in (({}, "either"), ({"workload": WEB, "at": 901}, "future"), ({"selector": "a in"}, "selector")):
        with pytest.raises(InvalidInput, match=named):
            ask(**query)
