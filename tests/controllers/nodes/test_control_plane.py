"""A control plane on the cluster's own nodes fails with them."""

import pytest

from tests.support.manifests import deployment, pod, spread
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import Sim, play, restored
from twin.analysis.why.explanation import explain_pod
from twin.engine.engine import Engine

ROLE = "node-role.kubernetes.io/"
WORKERS = {"name": "w", "count": 3, "zones": ["a", "b", "c"]}


def static(component, node, key="component", namespace="kube-system"):
    made = pod(f"{component}-{node}", {key: component}, nodeName=node)
    made["metadata"]["namespace"] = namespace
    return made


def cluster_with(timeline, zones="abc", members=None, **labels):
    """Three control-plane nodes in these zones, and a web pod on a worker in each of a, b and c."""
    masters = {"name": "cp", "count": 3, "zones": list(zones), "taints": ["cp:NoSchedule"], "labels": labels}
    if members is None:
        members = [static(component, f"cp-{n}") for component in ("etcd", "kube-apiserver") for n in range(3)]
    web = deployment("web", 3, topologySpreadConstraints=[spread("web", when="ScheduleAnyway")])
    return scenario_of([masters, WORKERS], [web, *members], timeline)


def serving(sim, seconds):
    return sum(each.is_serving(sim.cluster.nodes.get(each.node)) for each in sim.to(seconds).pods(WEB))


@pytest.mark.parametrize(("zones", "healed"), [("abc", 3), ("aab", 2)])
def test_pods_are_replaced_only_while_etcd_has_its_quorum(zones, healed):
    sim = Sim(cluster_with([at(60, "fail", zone="a")], zones))
    assert (sim.settle().why, serving(sim, 3600)) == ("settled", healed)
    assert ("etcd has no quorum (1 of 3 members)" in sim.warnings()) == (healed == 2)


@pytest.mark.parametrize(
    ("members", "labels", "healed"),
    [
        ([static("etcd-manager-main", "cp-0", "k8s-app")], {}, 2),
        ([static("openshift-kube-apiserver", "cp-0", "app", "openshift-kube-apiserver")], {}, 2),
        ([static("kube-scheduler", "cp-0")], {}, 2),
        ([], {f"{ROLE}etcd": "true"}, 2),
        ([static("etcd", "cp-0", namespace="shop")], {}, 3),
        ([], {f"{ROLE}control-plane": ""}, 3),
    ],
    ids=["kops", "openshift", "scheduler", "k3s", "an application's etcd", "roles alone"],
)
def test_the_control_plane_is_found_by_its_pods_or_roles(members, labels, healed):
    sim = Sim(cluster_with([at(60, "fail", zone="a")], "aab", members, **labels))
    assert serving(sim, 3600) == healed
    assert ("is taken to stay up" in sim.warnings()) == (f"{ROLE}control-plane" in labels)


def test_when_it_comes_back_the_grace_period_and_the_countdowns_begin_again():
    timeline = [at(60, "fail", node="w-0"), at(300, "fail", selector="cluster-twin/node-group=cp", **{"for": 700})]
    late = at(500, "fail", node="w-1")
    sim = Sim(cluster_with([*timeline, late])).to(2000)
    assert sim.deletion_times() == [1000 + 300, 1000 + 50 + 300]


def test_a_call_to_the_api_server_fails_while_it_is_down():
    timeline = [at(60, "fail", zone="a"), at(70, "scale", workload=WEB, replicas=9), at(80, "recover", zone="a")]
    sim = Sim(cluster_with(timeline, "aaa")).to(100)
    assert [sim.event(f"e{n}").status for n in (1, 2, 3)] == ["applied", "failed", "applied"]
    assert "the control plane is down" in sim.event("e2").reason


def test_deleting_dead_members_brings_no_quorum_but_replacing_healthy_ones_loses_none():
    group = "cluster-twin/node-group=cp"
    lost = [at(10, "fail", node="cp-0", deleteAfter=10), at(60, "fail", node="cp-1"), at(61, "fail", node="w-0")]
    upgraded = [at(10, "replace", selector=group), at(900, "fail", node="w-0")]
    assert [serving(Sim(cluster_with(timeline)), 3600) for timeline in (lost, upgraded)] == [2, 3]


def test_a_restart_during_the_outage_changes_nothing():
    timeline = [at(50, "restart", workload=WEB), at(51, "fail", zone="a"), at(400, "recover", node="cp-0")]
    whole, stepped = (Sim(cluster_with(timeline, "aab")) for _ in range(2))
    for seconds in (51, 200, 400, 451):
        stepped.to(seconds)
        stepped.cluster = restored(stepped.cluster)
        stepped.engine = Engine(stepped.cluster, stepped.engine.events)
    assert dict(stepped.to(1500).cluster.pods) == dict(whole.to(1500).cluster.pods)
    assert serving(whole, 1501) == 3


def test_why_names_the_control_plane():
    played = play(cluster_with([at(60, "fail", zone="a")], "aab"), until=900)
    (stranded,) = played.history.cluster_at(900_000).pods_on("w-0")
    why = explain_pod(played.history, played.events, "default", stranded.name, 900_000).why
    assert [cause.what for cause in why.causes[-2:]] == [
        "It is not serving: w-0 is down.",
        "The control plane is down: etcd has no quorum (1 of 3 members)."
        " Nothing is evicted or scheduled until it is back.",
    ]
