"""What waits, what wakes it, and what is logged."""

import pytest

from tests.support.manifests import HOST, ZONE, deployment, pod, priority_class, spread
from tests.support.sim import simulate
from twin.engine.engine import Engine, Goal
from twin.scheduler import cycle
from twin.scheduler.explain import pending_message, spread_arithmetic
from twin.scheduler.unschedulable_queue import UnschedulableGroup


def run(objects, *events, nodes=1, settings=None, **group):
    return simulate([{"name": "node", "count": nodes, "cpu": 2, **group}], objects, events, settings=settings or {})


def log(sim, name):
    return [(decision.at_ms / 1000, decision.outcome) for decision in sim.history.decisions(pod=name)]


def term(app):
    return {
        "requiredDuringSchedulingIgnoredDuringExecution": [
            {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}
        ]
    }


def with_port(manifest):
    manifest["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "hostPort": 80}]
    return manifest


@pytest.fixture
def attempts(monkeypatch):
    """The pods for which the filters really ran."""
    tried, original = [], cycle.Cycle._attempt

    def counted(self, plan, pod, *rest):
        tried.append(pod.name)
        return original(self, plan, pod, *rest)

    monkeypatch.setattr(cycle.Cycle, "_attempt", counted)
    return tried


DELETE_BLOCKER = {"at": 10, "action": "delete", "kind": "Pod", "name": "blocker"}


@pytest.mark.parametrize(
    ("blocker", "waiter"),
    [
        (pod("blocker", nodeName="node-0", cpu="2"), pod("waiter")),
        (with_port(pod("blocker", nodeName="node-0")), with_port(pod("waiter"))),
        (pod("blocker", nodeName="node-0"), pod("waiter", affinity={"podAntiAffinity": term("blocker")})),
        (pod("blocker", nodeName="node-0", affinity={"podAntiAffinity": term("waiter")}), pod("waiter")),
    ],
    ids=["room", "port", "own anti-affinity", "their anti-affinity"],
)
def test_a_pod_is_placed_when_its_blocker_is_gone_and_not_before(blocker, waiter):
    sim = run([blocker, waiter], DELETE_BLOCKER).to(20)
    assert log(sim, "waiter") == [(0, "unschedulable"), (11, "scheduled")]


def test_a_pod_waits_for_the_partner_that_it_wants():
    partner = {"at": 5, "action": "apply", "objects": [pod("cache")]}
    sim = run([pod("web", affinity={"podAffinity": term("cache")})], partner, nodes=3).to(9)
    assert log(sim, "web") == [(0, "unschedulable"), (5, "scheduled")]
    assert sim.placed("pod/web") == sim.placed("pod/cache")


def test_the_higher_priority_gets_the_only_room_though_it_came_later():
    sim = run([priority_class("high", 9), pod("early", cpu="2"), pod("late", cpu="2", priorityClassName="high")]).to(0)
    assert [(d.pod, d.outcome) for d in sim.history.decisions()] == [("late", "scheduled"), ("early", "unschedulable")]


def test_a_pod_in_back_off_yields_to_one_that_is_not():
    again = {
        "at": 10.5,
        "action": "apply",
        "objects": [pod("recent", cpu="2", priorityClassName="high", preemptionPolicy="Never")],
    }
    polite = priority_class("high", 9) | {"preemptionPolicy": "Never"}
    sim = run([polite, pod("blocker", nodeName="node-0", cpu="2"), pod("old", cpu="2")], DELETE_BLOCKER, again).to(20)
    assert (sim.placed("pod/old"), sim.placed("pod/recent")) == ({"node-0": 1}, {None: 1})


def test_a_gated_pod_is_not_tried_until_its_gate_is_lifted():
    lift = {
        "at": 7,
        "action": "patch",
        "kind": "Pod",
        "name": "web",
        "type": "merge",
        "patch": {"spec": {"schedulingGates": []}},
    }
    sim = run([pod("web", schedulingGates=[{"name": "example.com/quota"}])], lift).to(5)
    assert (
        pending_message(sim.cluster, *sim.pods("pod/web")) == "Scheduling is blocked due to non-empty scheduling gates"
    )
    assert log(sim.to(9), "web") == [(7, "scheduled")]


def test_a_pod_of_an_unknown_scheduler_stays_pending_and_says_why():
    sim = run([pod("web", schedulerName="volcano")]).to(5)
    assert log(sim, "web") == []
    assert "no scheduler named 'volcano'" in pending_message(sim.cluster, *sim.pods("pod/web"))


def test_a_preemptor_holds_its_room_until_the_victim_is_gone():
    vip = {"at": 5, "action": "apply", "objects": [pod("vip", cpu="2", priorityClassName="high")]}
    thief = {"at": 6, "action": "apply", "objects": [pod("thief", cpu="500m")]}
    objects = [priority_class("high", 9), pod("victim", nodeName="node-0", cpu="1")]
    sim = run(objects, vip, thief, settings={"podShutdown": 10}).to(7)
    assert pending_message(sim.cluster, *sim.pods("pod/vip")).endswith("a terminating pod on the nominated node.")
    assert log(sim.to(30), "vip") == [(5, "preempting"), (15, "scheduled")]
    assert sim.placed("pod/thief") == {None: 1}


def test_a_more_important_preemptor_takes_over_the_nomination():
    events = [
        {"at": at, "action": "apply", "objects": [pod(name, cpu="2", priorityClassName=name)]}
        for at, name in ((5, "high"), (6, "top"))
    ]
    objects = [priority_class("high", 9), priority_class("top", 99), pod("victim", nodeName="node-0", cpu="2")]
    sim = run(objects, *events, settings={"podShutdown": 10}).to(30)
    assert (sim.placed("pod/top"), sim.placed("pod/high")) == ({"node-0": 1}, {None: 1})
    assert sim.pods("pod/high")[0].nominated_node is None


def test_each_first_refusal_is_logged_but_pods_that_are_alike_are_filtered_once(attempts):
    relabel = {"at": 5, "action": "label", "node": "node-0", "labels": {"disk": "hdd"}}
    sim = run([deployment("web", 500, nodeSelector={"disk": "ssd"})], relabel).to(9)
    assert len(sim.history.decisions()) == 500
    assert len(attempts) == 2


def test_a_change_that_cannot_help_causes_no_attempt(attempts):
    objects = [pod("blocker", nodeName="node-0"), pod("big", nodeName="node-0", cpu="1"), pod("waiter", cpu="1500m")]
    run(objects, DELETE_BLOCKER, {"at": 20, "action": "label", "node": "node-0", "labels": {"a": "b"}}).settle()
    assert attempts == ["waiter"]


def test_a_later_refusal_is_logged_only_with_another_message():
    events = [
        {"at": 5, "action": "label", "node": "node-0", "labels": {"disk": "hdd"}},
        {"at": 6, "action": "addNodes", "group": "node"},
    ]
    sim = run([pod("web", nodeSelector={"disk": "ssd"})], *events).to(9)
    assert [(d.at_ms, d.message[:3]) for d in sim.history.decisions()] == [(0, "0/1"), (6000, "0/2")]


def test_spreading_notices_a_pod_that_stays_terminating_only_at_the_flush():
    rule = [spread("web", minDomains=2)]
    objects = [
        pod("blocker", {"app": "web"}, nodeName="node-0", terminationGracePeriodSeconds=3600),
        pod("waiter", {"app": "web"}, topologySpreadConstraints=rule),
    ]
    sim = run(objects, DELETE_BLOCKER, settings={"podShutdown": "1h"}, zones=["a"]).to(400)
    assert log(sim, "waiter") == [(0, "unschedulable"), (330, "scheduled")]


def test_the_spread_arithmetic_names_the_node_that_holds_the_minimum_down():
    cordon = {"at": 0, "action": "cordon", "node": "node-2"}
    create = {"at": 1, "action": "apply", "objects": [deployment("web", 3, topologySpreadConstraints=[spread("web")])]}
    sim = run([], cordon, create, nodes=3, zones=["a", "b", "c"]).to(5)
    (count,) = spread_arithmetic(sim.cluster, *sim.cluster.pods_on(None))
    assert count == (ZONE, 1, None, {"a": 1, "b": 1, "c": 0}, 0, 1, ["node-2"])


def on_node_0(at, action, **fields):
    return {"at": at, "action": action, "node": "node-0", **fields}


@pytest.mark.parametrize(
    "loss",
    [on_node_0(6, "fail"), {"at": 6, "action": "delete", "kind": "Node", "name": "node-0"}],
    ids=["fails", "is deleted"],
)
def test_a_preemptor_whose_node_is_lost_preempts_elsewhere(loss):
    victims = [
        pod("least", nodeName="node-0", cpu="2"),
        pod("low", nodeName="node-1", cpu="2", priorityClassName="low"),
    ]
    vip = {"at": 5, "action": "apply", "objects": [pod("vip", cpu="2", priorityClassName="high")]}
    sim = run(
        [priority_class("high", 9), priority_class("low", 1), *victims],
        vip,
        loss,
        nodes=2,
        settings={"podShutdown": 10},
    )
    assert sim.to(7).pods("pod/vip")[0].nominated_node == "node-0"
    sim.settle()
    assert sim.placed("pod/vip") == {"node-1": 1}


@pytest.mark.parametrize(
    ("objects", "past"),
    [
        ([], [on_node_0(1, "cordon"), on_node_0(2, "uncordon")]),
        ([pod("blocker", nodeName="node-0", affinity={"podAntiAffinity": term("vip")})], [DELETE_BLOCKER]),
    ],
    ids=["a cordon", "anti-affinity"],
)
def test_what_is_over_does_not_decide_what_wakes_a_pod(objects, past):
    vip = {"at": 30, "action": "apply", "objects": [pod("vip", cpu="3", priorityClassName="high")]}
    warm = run([priority_class("high", 9), pod("low"), *objects], *past, vip).to(20)
    restored = Engine(warm.cluster.copy(), warm.engine.events)
    restored.advance(Goal(to_ms=40_000))
    assert warm.to(40).cluster.table(UnschedulableGroup) == restored.cluster.table(UnschedulableGroup) != {}


def test_a_cancelled_timer_does_not_move_the_stop_at_the_horizon():
    patient = pod(
        "patient",
        nodeName="node-1",
        tolerations=[{"operator": "Exists", "tolerationSeconds": 9999, "effect": "NoExecute"}],
    )
    taint = {"at": 1, "action": "taint", "node": "node-1", "add": ["leaving:NoExecute"]}
    warm = run([patient], taint, on_node_0(10, "fail"), on_node_0(20, "recover"), nodes=2, settings={"horizon": 600})
    restored = Engine(warm.to(20).cluster.copy(), warm.engine.events)
    assert warm.settle().why == restored.advance(Goal()).why == "horizon"
    assert warm.engine.now_ms == restored.now_ms
