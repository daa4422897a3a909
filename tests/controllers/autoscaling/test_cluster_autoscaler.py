from collections import Counter

import pytest

from tests.support.manifests import HOST, ZONE, budget, daemonset, deployment, node, pod, spread
from tests.support.scenarios import at
from tests.support.sim import simulate
from twin.analysis.why.explanation import explain_pod
from twin.cluster.node_decisions import NodeDecision
from twin.kube.faults import InvalidInput
from twin.scenario.parsing.scenario import parse_settings
from twin.scenario.wire import to_wire
from twin.scheduler import cycle
from twin.scheduler.plan import Plan


def group(count, low=0, high=10, name="worker", **fields):
    return {"name": name, "count": count, "autoscale": {"min": low, "max": high}, **fields}


def settled(*arguments, **scenario):
    sim = simulate(*arguments, **scenario)
    assert sim.settle().why == "settled"
    return sim


def zones(sim):
    return dict(Counter(each.labels[ZONE] for each in sim.cluster.nodes.values()))


def scale(seconds, replicas):
    return at(seconds, "scale", workload="deployment/web", replicas=replicas)


def test_pending_pods_get_just_enough_nodes_after_the_next_scan_and_provisioning():
    sim = settled([group(1)], [deployment("web", 4, cpu="1")], [scale(33, 11)])
    assert sim.node_spans() == {"worker-0": (0, None), "worker-1": (130, None), "worker-2": (130, None)}
    assert None not in sim.placed("deployment/web")
    assert sim.cluster.version(sim.cluster.nodes["worker-2"]).cause == "e1"


def test_a_group_stops_at_its_maximum():
    sim = settled([group(1, high=2)], [deployment("web", 11, cpu="1")])
    assert sim.placed("deployment/web") == {"worker-0": 4, "worker-1": 4, None: 3}


@pytest.mark.parametrize(
    "spec",
    [
        {"cpu": "5"},
        {"nodeSelector": {"disk": "ssd"}},
        {"schedulingGates": [{"name": "hold"}]},
        {"schedulerName": "other"},
    ],
)
def test_a_pod_that_no_new_node_would_help_gets_none(spec):
    assert settled([group(0)], [deployment("web", 1, **spec)]).node_spans() == {}


def test_daemon_pods_count_against_a_new_node():
    agent = deployment("agent", 0, cpu="1") | {"kind": "DaemonSet"}
    del agent["spec"]["replicas"]
    assert settled([group(0)], [agent, deployment("web", 1, cpu="3500m")]).node_spans() == {}


def test_the_group_that_wastes_least_grows():
    groups = [group(0, name="large", cpu=32, memory="128Gi"), group(0, name="small")]
    assert list(settled(groups, [deployment("web", 3, cpu="1")]).cluster.nodes) == ["small-0"]


def test_hard_spread_gets_a_node_in_the_zone_that_needs_it():
    web = deployment("web", 3, cpu="3", topologySpreadConstraints=[spread("web")])
    sim = settled([group(3, zones=["a", "b", "c"])], [web], [scale(10, 6)])
    assert zones(sim) == {"a": 2, "b": 2, "c": 2}


def test_a_failed_zone_gives_no_nodes_until_it_recovers():
    web = deployment("web", 1, cpu="3", nodeSelector={ZONE: "a"})
    timeline = [at(20, "fail", zone="a", deleteAfter=60), at(3000, "recover", zone="a")]
    sim = settled([group(2, low=1, zones=["a", "b"])], [web], timeline)
    assert sim.node_spans()["worker-2"] == (3090, None)
    assert sim.placed("deployment/web") == {"worker-2": 1}


def test_a_machine_on_its_way_to_a_zone_that_fails_is_ordered_elsewhere():
    sim = settled([group(2, zones=["a", "b"])], [deployment("web", 3, cpu="3")], [at(20, "fail", zone="a")])
    assert zones(sim) == {"b": 3}


def test_it_stands_still_when_too_many_nodes_are_unready():
    sim = settled([group(8, high=20, zones=["a", "b"])], [deployment("web", 8, cpu="3")], [at(20, "fail", zone="a")])
    assert (len(sim.cluster.nodes), sim.placed("deployment/web")[None]) == (8, 4)
    assert "stood still" in sim.warnings()


def test_an_imported_group_grows_even_after_it_has_shrunk_to_nothing():
    imported = {"name": "pool", "selector": "pool=a", "autoscale": {"min": 0, "max": 3, "provisioning": 30}}
    sim = settled([imported], [node("ip-1", {"pool": "a"}), deployment("web", 0, cpu="3")], [scale(1000, 1)])
    assert sim.node_spans() == {"ip-1": (0, 610), "ip-1-new-1": (1040, None)}


def test_a_group_is_kept_at_its_minimum():
    sim = settled([group(2, low=2)], timeline=[at(5, "fail", node="worker-0", deleteAfter=0)])
    assert list(sim.cluster.nodes) == ["worker-1", "worker-2"]


def test_little_used_nodes_go_one_by_one_after_ten_minutes():
    sim = settled([group(3, low=1)], [deployment("web", 3)])
    assert sorted(left for _, left in sim.node_spans().values() if left) == [620, 630]
    assert list(sim.placed("deployment/web").values()) == [3]
    assert "the autoscaler could remove" in sim.deletions()[0].record.deletion_reason


def safe_to_evict(manifest, value):
    manifest["spec"]["template"]["metadata"]["annotations"] = {"cluster-autoscaler.kubernetes.io/safe-to-evict": value}
    return manifest


EMPTY_DIR = [{"name": "tmp", "emptyDir": {}}]
APART = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": "web"}}}


@pytest.mark.parametrize(
    ("objects", "left"),
    [
        ([deployment("web", 2)], 1),
        ([deployment("web", 2, cpu="2")], 2),
        ([deployment("web", 2), budget("web", minAvailable=2)], 2),
        ([pod("a", nodeName="worker-0"), pod("b", nodeName="worker-1")], 2),
        ([deployment("web", 2, volumes=EMPTY_DIR)], 2),
        ([safe_to_evict(deployment("web", 2, volumes=EMPTY_DIR), "true")], 1),
        ([safe_to_evict(deployment("web", 2), "false")], 2),
        (
            [
                deployment(
                    "web", 2, affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [APART]}}
                )
            ],
            2,
        ),
    ],
)
def test_a_node_stays_unless_its_pods_may_and_can_move(objects, left):
    assert len(settled([group(2)], objects).cluster.nodes) == left


def test_a_node_that_was_needed_is_looked_at_again_after_a_change():
    objects = [deployment("web", 2), budget("web", minAvailable=2)]
    sim = settled([group(2)], objects, [at(100, "delete", kind="pdb", name="web")])
    assert [left for _, left in sim.node_spans().values() if left] == [920]


def test_a_pod_that_no_new_node_helps_is_planned_once_a_scan_however_many_zones_there_are(monkeypatch):
    sim = simulate([group(3, zones=["a", "b", "c"])], [deployment("web", 1, cpu="5")]).to(5)
    plans = []
    monkeypatch.setattr(cycle, "Plan", lambda *request: plans.append(request) or Plan(*request))
    sim.to(15)
    assert len(plans) == 1


def test_an_empty_zone_of_a_useless_group_does_not_keep_another_from_growing():
    gpus = group(0, name="gpu", zones=["b"], taints=["gpu:NoSchedule"])
    web = deployment("web", 5, cpu="1", topologySpreadConstraints=[spread("web")])
    assert settled([group(1, zones=["a"]), gpus], [web]).placed("deployment/web") == {"worker-0": 4, "worker-1": 1}


def test_a_spread_workload_waits_in_a_cluster_that_has_no_node_and_can_get_none():
    web = deployment("web", 1, topologySpreadConstraints=[spread("web")])
    assert settled([group(0, zones=["a"])], [web], [at(0, "stockout")]).to(600).placed("deployment/web") == {None: 1}


def flags(**given):
    return {"settings": {"autoscaler": given}}


def logged(sim, *actions):
    """The time, the action and the group of each logged decision of these kinds."""
    versions = sim.history.versions(NodeDecision)
    return [(v.since_ms // 1000, v.record.action, v.record.group) for v in versions if v.record.action in actions]


def why(sim):
    """Of a Pending pod, if there is one."""
    one = (sim.cluster.pods_on(None) or sim.pods("deployment/web"))[0]
    explanation = explain_pod(sim.history, sim.engine.events, one.namespace, one.name, sim.cluster.now_ms)
    return " ".join(cause.what for cause in explanation.why.causes)


PINNED = deployment("web", 0, cpu="3", nodeSelector={ZONE: "a"})


def test_orders_into_a_dead_zone_time_out_and_back_off_for_ever_longer_but_the_run_settles():
    sim = simulate([group(2, low=2, zones=["a", "b"])], [PINNED], [at(0, "fail", zone="a"), scale(95, 1)])
    assert "in zone a, which has failed and delivers none. It counts on that order until 16m40s." in why(sim.to(900))
    assert "in zone a, which would take the pod: it is in back-off until 21m50s" in why(sim.to(1100))
    times = [time for time, _, _ in logged(sim.to(4000), "ordered", "timed-out")]
    assert times[:5] == [100, 1010, 1310, 2220, 2820]
    assert sim.settle().why == "settled"


def test_a_run_goes_on_while_another_group_could_take_over_from_a_dead_one():
    groups = [group(1, low=1, name="small", zones=["a"]), group(0, name="large", zones=["b"], cpu=16)]
    sim = settled(groups, [deployment("web", 0, cpu="3")], [at(0, "fail", zone="a"), scale(95, 1)])
    assert logged(sim, "ordered", "joined") == [
        (100, "ordered", "small"),
        (1010, "ordered", "large"),
        (1100, "joined", "large"),
    ]
    assert (
        "Cluster Autoscaler ordered 1 node (small in zone a). 1 Pending pod would fit on 1 new node."
        " Cluster Autoscaler gave up waiting for 1 node (small in zone a). 1 machine did not join within 15m."
        " The group is left alone for 5m."
        " Cluster Autoscaler ordered 1 node (large in zone b). 1 Pending pod would fit on 1 new node."
        " Node large-0 joined (large in zone b). The scheduler bound it to large-0"
    ) in why(sim)


def test_a_stock_out_is_noticed_when_the_machine_was_due_and_its_end_at_the_next_try():
    sim = simulate([group(0, zones=["a"])], [PINNED], [at(0, "stockout", zone="a", **{"for": 200}), scale(5, 1)])
    assert "the cloud is out of stock. It learns that at 1m40s." in why(sim.to(50))
    sim.settle()
    assert [each[:2] for each in logged(sim, "refused", "joined")] == [(100, "refused"), (490, "joined")]


def test_machines_that_are_slower_than_the_autoscalers_patience_never_join():
    sim = settled([group(0)], [deployment("web", 1)], **flags(maxNodeProvisionTime="1m"))
    assert (sim.to(3600).node_spans(), logged(sim, "timed-out")[0][0]) == ({}, 80)


@pytest.mark.parametrize(
    ("groups", "timeline", "fields", "sentence"),
    [
        ([group(1, high=1)], [], {}, "it is at its maximum size of 1."),
        ([group(1)], [], flags(maxNodesTotal=1), "has reached maxNodesTotal, 1."),
        ([group(1)], [], flags(newPodScaleUpDelay="1h"), "adds no node for it before 1h1m40s"),
        ([group(1)], [], flags(expendablePodsPriorityCutoff=1), "whose priority is below 1."),
        ([group(0, cpu=2)], [], {}, "a new node of no group would take it."),
        ([group(4)], [at(1, "fail", selector="")], {}, "stands still, since 4 of the cluster's 4 nodes are not Ready."),
        (
            [group(4, labels={"pool": "x"}), {"name": "other", "count": 6, "cpu": 1}],
            [at(1, "fail", selector="pool=x")],
            {},
            "it is unhealthy, since 4 of its 4 nodes are not Ready.",
        ),
    ],
)
def test_why_says_what_keeps_the_autoscaler_from_helping(groups, timeline, fields, sentence):
    sim = simulate(groups, [deployment("web", 0, cpu="3")], [*timeline, scale(100, 2)], **fields).to(400)
    assert sentence in why(sim)
    assert logged(sim, "ordered") == []


@pytest.mark.parametrize("fields", [{"settings": {"cloud": "eks"}}, {}], ids=["eks", "per zone"])
def test_a_group_over_several_zones_cannot_aim_at_one(fields):
    sim = settled([group(0, zones=["b", "a"])], [PINNED], [scale(5, 1)], **fields)
    assert zones(sim) == ({} if fields else {"a": 1})
    assert not fields or "takes every new node of it to be in zone b" in why(sim)


SIZES = [group(0, name="small"), group(0, name="large", cpu=32, memory="128Gi"), group(0, name="capped", high=1, cpu=3)]


@pytest.mark.parametrize(
    ("fields", "chosen"),
    [
        ({}, {"capped"}),
        (flags(expander="most-pods"), {"small", "large"}),
        (flags(expander="most-pods,least-nodes"), {"large"}),
        (flags(expander="priority", priorities={"5": ["^s"], "1": [".*"]}), {"small"}),
        (flags(expander="random"), {"small", "large", "capped"}),
        ({"settings": {"kubernetes": "1.32"}}, {"small", "large", "capped"}),
    ],
)
def test_expanders_narrow_the_choice_and_the_seed_ends_ties(fields, chosen):
    runs = (simulate(SIZES, [deployment("web", 2, cpu="3")], seed=seed, **fields).to(10) for seed in range(8))
    assert {logged(sim, "ordered")[0][2] for sim in runs} == chosen


@pytest.mark.parametrize(
    ("given", "sizes"),
    [({}, [4]), ({"balancingIgnoreLabel": ["team"]}, [2, 2]), ({"balancingLabel": ["kubernetes.io/os"]}, [2, 2])],
)
def test_groups_are_balanced_only_if_their_labels_agree(given, sizes):
    groups = [group(0, name=zone, zones=[zone], labels={"team": zone}) for zone in "ab"]
    sim = settled(groups, [deployment("web", 4, cpu="3")], **flags(balanceSimilarNodeGroups=True, **given))
    assert list(zones(sim).values()) == sizes


@pytest.mark.parametrize(("fields", "nodes"), [({}, 1), (flags(enforceNodeGroupMinSize=True), 3)])
def test_a_group_that_begins_below_its_minimum_grows_only_if_that_is_enforced(fields, nodes):
    assert len(settled([group(1, low=3)], **fields).cluster.nodes) == nodes


def in_kube_system(manifest):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": "kube-system"}}


HARD = {"topologySpreadConstraints": [spread("web")]}


@pytest.mark.parametrize(
    ("objects", "settings", "left"),
    [
        ([deployment("web", 2)], {"autoscaler": {"scaleDownEnabled": False}}, 2),
        ([deployment("web", 2)], {"autoscaler": {"scaleDownUtilizationThreshold": 0.01}}, 2),
        ([deployment("web", 2)], {"autoscaler": {"minReplicaCount": 3}}, 2),
        ([deployment("web", 2, volumes=EMPTY_DIR)], {"autoscaler": {"skipNodesWithLocalStorage": False}}, 1),
        ([deployment("web", 2), daemonset("agent", cpu="2")], {}, 2),
        ([deployment("web", 2), daemonset("agent", cpu="2")], {"autoscaler": {"ignoreDaemonsetsUtilization": True}}, 1),
        ([deployment("web", 2, cpu="3")], {"autoscaler": {"expendablePodsPriorityCutoff": 1}}, 0),
        ([in_kube_system(deployment("web", 2))], {}, 1),
        ([in_kube_system(deployment("web", 2))], {"kubernetes": "1.32"}, 2),
        ([deployment("web", 2, **HARD)], {}, 1),
        ([deployment("web", 2, **HARD)], {"kubernetes": "1.32"}, 2),
    ],
)
def test_flags_and_versions_decide_what_keeps_a_node(objects, settings, left):
    assert len(settled([group(2, zones=["a", "b"])], objects, settings=settings).cluster.nodes) == left


def test_only_as_many_nodes_are_unneeded_as_the_others_have_room_for():
    sim = simulate([group(4)], [deployment("web", 4, cpu="1900m")]).to(20)
    assert sum(taint.effect == "PreferNoSchedule" for each in sim.cluster.nodes.values() for taint in each.taints) == 2


def test_a_drain_that_a_budget_holds_up_is_given_up_after_two_minutes():
    objects = [deployment("web", 4), budget("web", maxUnavailable=1)]
    sim = simulate([group(2)], objects, settings={"podStartup": "5m"}).to(1100)
    (began, *_), (ended, *_) = logged(sim, "removing")[0], logged(sim, "kept")[-1]
    assert ended - began == 120
    assert [(each.unschedulable, each.taints) for each in sim.cluster.nodes.values()] == [(False, ())] * 2


def test_a_long_grace_period_is_cut_short():
    objects = [deployment("web", 2, terminationGracePeriodSeconds=3600)]
    sim = settled([group(2)], objects, settings={"podShutdown": "1h"})
    assert [left for _, left in sim.node_spans().values() if left] == [1250]


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"expander": "least-wast"}, "least-waste"),
        ({"expander": "priority,price"}, "the price expander is not modelled"),
        ({"scanInterval": 0}, "at least 1s"),
        ({"priorities": {"high": ["a"]}}, "whole number"),
        ({"priorities": {"1": ["(a+)+b"]}}, "too intricate"),
        ({"priorities": {"1": ["["]}}, "not a regular expression"),
    ],
)
def test_faulty_flags_are_refused(given, fault):
    with pytest.raises(InvalidInput, match=fault):
        parse_settings({"autoscaler": given})


def test_a_forks_flags_are_laid_over_its_parents():
    parent = parse_settings({"autoscaler": {"expander": "random", "maxNodesTotal": 9, "scaleDownEnabled": False}})
    fork = parse_settings({"autoscaler": {"expander": "most-pods", "maxNodesTotal": None}}, parent)
    assert to_wire(fork.autoscaler) == {"expander": "most-pods", "scaleDownEnabled": False}
