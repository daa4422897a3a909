from collections import Counter

import pytest

from tests.support.manifests import HOST, ZONE, budget, deployment, node, pod, spread
from tests.support.scenarios import at
from tests.support.sim import simulate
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
    assert sim.node_spans()["worker-2"] == (3100, None)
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
    monkeypatch.setattr(cycle, "Plan", lambda request: plans.append(request) or Plan(request))
    sim.to(15)
    assert len(plans) == 1


def test_an_empty_zone_of_a_useless_group_does_not_keep_another_from_growing():
    gpus = group(0, name="gpu", zones=["b"], taints=["gpu:NoSchedule"])
    web = deployment("web", 5, cpu="1", topologySpreadConstraints=[spread("web")])
    assert settled([group(1, zones=["a"]), gpus], [web]).placed("deployment/web") == {"worker-0": 4, "worker-1": 1}
