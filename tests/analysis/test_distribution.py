from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.manifests import HOST, ZONE, deployment, pod
from tests.support.scenarios import FAIL_A, WEB, outage, web, zones
from tests.support.sim import play
from twin.analysis.distribution import point_at, point_history, unknown_workload, workload_rows
from twin.analysis.tally import Subject
from twin.kube.selectors import parse_selector

SUBJECT = Subject("default", WEB)


def test_a_failed_node_stops_serving_before_kubernetes_notices():
    history = play(outage("DoNotSchedule"), 900).history
    early, late = (point_at(history, SUBJECT, at_ms, ZONE) for at_ms in (70_000, 900_000))
    assert (early.domains, early.ready, early.serving, early.skew) == ({"a": 2, "b": 2, "c": 2}, 6, 4, 0)
    assert (late.domains, late.pending, late.terminating, late.skew) == ({"a": 0, "b": 2, "c": 2}, 2, 2, 2)


def test_skew_leaves_out_a_tainted_node_but_not_a_cordoned_one():
    cluster = zones(deployment("web", 2), count=2)
    cluster["nodeGroups"].append({"name": "control", "count": 1, "taints": ["control:NoSchedule"]})
    history = play({"cluster": cluster, "timeline": [{"at": 9, "action": "drain", "node": "node-0"}]}).history
    assert point_at(history, SUBJECT, 5000).domains == {"control-0": 0, "node-0": 1, "node-1": 1}
    assert [point_at(history, SUBJECT, at_ms).skew for at_ms in (5000, history.now_ms)] == [0, 2]


def test_history_has_a_point_at_each_change_or_step_and_pages():
    history = play(outage(), 200).history
    points = point_history(history, SUBJECT, ZONE).points
    assert [(point.at, point.ready, point.serving) for point in points] == [
        (0, 0, 0),
        (2, 6, 6),
        (60, 6, 4),
        (110, 4, 4),
    ]
    page = point_history(history, SUBJECT, ZONE, from_ms=30_000, step_ms=50_000, limit=3)
    assert [(point.at, point.ready) for point in page.points] == [(30, 6), (80, 6), (130, 4)]
    assert page.next_ms == 180_000


def test_a_selector_adds_up_its_workloads():
    cluster = zones(web(), deployment("api", 2), pod("lone", {"app": "api"}), deployment("other", 1))
    subject = Subject("default", selector=parse_selector("app in (web,api)"))
    point = point_at(play({"cluster": cluster}).history, subject, 2000)
    assert (point.desired, point.serving) == (9, 9)


def test_a_deleted_workload_has_a_point_of_zeros_and_no_row():
    history = play(outage(timeline=[{"at": 9, "action": "delete", "kind": "deploy", "name": "web"}]), 30).history
    point = point_at(history, SUBJECT, 30_000, ZONE)
    assert (point.domains, point.desired, point.ready) == ({"a": 0, "b": 0, "c": 0}, 0, 0)
    assert workload_rows(history, 30_000) == []
    assert unknown_workload(history, "default", WEB) is None
    assert f'did you mean "{WEB}"' in unknown_workload(history, "default", "deployment/wbe")


def test_rows_follow_a_rollout():
    history = play(outage(timeline=[{"at": 9, "action": "restart", "workload": WEB}]), 60).history
    rows = [workload_rows(history, at_ms)[0] for at_ms in (5000, 9000, 60_000)]
    assert [(row.updated, row.rolled_out) for row in rows] == [(6, True), (3, False), (6, True)]


def counted_afresh(cluster, key):
    def usable(node):
        return key in node.labels and all(taint.key != "reserved" for taint in node.taints)

    everything = [each for each in cluster.pods.values() if each.workload == WEB]
    pods = [each for each in everything if not each.terminating]
    hosts = [(each, cluster.nodes.get(each.node)) for each in pods if each.node]
    found = Counter(node.labels.get(key) if node else None for _, node in hosts)
    domains = {node.labels[key]: found[node.labels[key]] for node in cluster.nodes.values() if key in node.labels}
    counts = [found[node.labels[key]] for node in cluster.nodes.values() if usable(node)] or [0]
    serving = sum(each.ready and node is not None and node.failed_ms is None for each, node in hosts)
    return domains, found[None], serving, len(pods) - len(hosts), len(everything) - len(pods), max(counts) - min(counts)


NODE = st.sampled_from([f"node-{index}" for index in range(4)])
EVENT = st.one_of(
    st.builds(
        lambda action, node: {"action": action, "node": node}, st.sampled_from(["fail", "recover", "drain"]), NODE
    ),
    st.builds(
        lambda node, zone: {"action": "label", "node": node, "labels": {ZONE: zone}},
        NODE,
        st.sampled_from(["a", "d", None]),
    ),
    st.builds(lambda node: {"action": "taint", "node": node, "add": ["reserved:NoSchedule"]}, NODE),
    st.builds(lambda node: {"action": "taint", "node": node, "remove": ["reserved"]}, NODE),
    st.builds(lambda node: {"action": "delete", "kind": "Node", "name": node}, NODE),
    st.builds(lambda node: {"action": "addNodes", "like": node}, NODE),
    st.builds(lambda replicas: {"action": "scale", "workload": WEB, "replicas": replicas}, st.integers(0, 9)),
)


@pytest.mark.parametrize("key", [HOST, ZONE])
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.lists(EVENT, min_size=3, max_size=8))
def test_the_running_count_equals_a_fresh_one_at_every_step(key, events):
    timeline = [{"at": 100 * (index + 1), **event} for index, event in enumerate(events)]
    history = play({"cluster": zones(web(), count=4), "timeline": [FAIL_A, *timeline]}, 1000).history
    for point in point_history(history, SUBJECT, key, step_ms=50_000).points:
        running = point.domains, point.unlabelled, point.serving, point.pending, point.terminating, point.skew
        assert running == counted_afresh(history.cluster_at(point.at * 1000), key)
