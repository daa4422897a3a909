"""Leaving a recording, to ask whether something would have helped."""

import pytest

from tests.importers.recordings.captures import (
    INCIDENTS,
    MAINTENANCE,
    OUTAGE,
    causes,
    entry,
    failures,
    fork,
    from_log,
    lines,
    misses,
    recording,
    replayed,
    seconds_into,
    story,
)
from tests.support.manifests import budget, deployment, node, resource
from tests.support.sim import Sim, simulate
from twin.cluster.objects import Pod
from twin.engine.engine import Goal
from twin.engine.recordings.causes import NOT_SIMULATING

WEB = {"kind": "Deployment", "namespace": "shop", "name": "web"}
IN_THE_OUTAGE = seconds_into(OUTAGE, "2026-12-25T12:07:22Z")


def patch_of_web(**pod_spec):
    return {"id": "mine", "action": "patch", **WEB, "patch": {"spec": {"template": {"spec": pod_spec}}}}


def pods(sim):
    return {pod.key: (pod.node, pod.ready, pod.terminating) for pod in sim.cluster.pods.values()}


def serving(sim):
    return sum(pod.ready and not pod.terminating for pod in sim.pods("deployment/web", "shop"))


@pytest.mark.parametrize("capture", ["audit", "watch", "audit, snapshot after"])
@pytest.mark.parametrize("case", INCIDENTS)
def test_the_twin_takes_over_a_steady_cluster_without_a_jolt(case, capture):
    parent = replayed(case, capture)
    for at in sorted({seconds_into(case, row["at"]) for row in story(case)["observed"]}):
        sim = fork(parent, at)
        recorded = pods(sim)
        moved = {key for key, _ in pods(sim.to(at)).items() ^ recorded.items()}
        # The StatefulSet was scaled where the watch streams could not see, as the import warns.
        assert {key for key in moved if capture != "watch" or "queue" not in key} == set(), at


@pytest.mark.parametrize("case", INCIDENTS)
def test_a_fork_at_any_moment_ends_as_the_real_cluster_did(case):
    rows, end = story(case)["observed"], seconds_into(case, story(case)["end"])
    last = [row for row in rows if row["at"] == rows[-1]["at"]]
    moments = {event["at"] for event in recording(case)["timeline"][::17]} | {
        at for (at,) in causes(recording(case), "at")
    }
    for at in sorted(moments):
        sim = fork(replayed(case), at).to(end)
        assert misses(sim, case, [row for row in last if "zone" in row["key"]], ("ready", "pending")) == [], at


def test_a_fork_in_the_outage_evicts_when_the_real_cluster_did():
    def evicted_ms(sim):
        versions = sim.history.versions(Pod, scope="shop/statefulset/db")
        return next(version.since_ms for version in versions if version.record.terminating)

    assert abs(evicted_ms(fork(replayed(OUTAGE), 300).to(IN_THE_OUTAGE)) - evicted_ms(replayed(OUTAGE))) < 2000


def test_stepping_to_a_cause_also_shows_what_it_changed():
    sim = Sim(recording(OUTAGE))
    sim.engine.advance(Goal(events_begun=1))
    assert [node.labels.get("disk") for node in sim.cluster.nodes.values()].count("ssd") == 1


def test_soft_spread_would_have_kept_all_replicas_up():
    rule = {"topologyKey": "topology.kubernetes.io/zone", "whenUnsatisfiable": "ScheduleAnyway"}
    patched = fork(replayed(OUTAGE), 1, [patch_of_web(topologySpreadConstraints=[rule])]).to(IN_THE_OUTAGE)
    assert serving(fork(replayed(OUTAGE), 1).to(IN_THE_OUTAGE)) == 6
    assert serving(patched) == 9
    assert patched.notices() == []


@pytest.mark.parametrize(
    ("mine", "undoing", "field"),
    [
        (patch_of_web(containers=[{"name": "main", "image": "web:2"}]), "c5", "containers[main].image"),
        (
            {"id": "mine", "action": "scale", "namespace": "shop", "workload": "deploy/web", "replicas": 12},
            "c4",
            "replicas",
        ),
        ({"id": "mine", "action": "label", "node": "node-a1", "labels": {"disk": "nvme"}}, "c1", "labels.disk"),
    ],
)
def test_a_recorded_write_that_undoes_the_users_change_is_named(mine, undoing, field):
    [warning] = fork(replayed(OUTAGE), 1, [mine]).to(60).notices()
    assert f"{field} of " in warning
    assert "your event mine" in warning
    assert f"drop {undoing} " in warning
    assert fork(replayed(OUTAGE), 1, [mine], drop=[undoing]).to(60).notices() == []


def test_the_users_own_later_change_is_not_blamed_on_the_recording():
    first, second = (patch_of_web(priorityClassName=name) for name in ("system-cluster-critical", None))
    assert fork(replayed(OUTAGE), 1, [first, second | {"id": "again", "at": 2}]).to(60).notices() == []


def test_dropping_an_actor_leaves_out_all_that_it_did():
    sim = fork(replayed(MAINTENANCE), 1, drop=["system:serviceaccount:keda:keda-operator", "kubelet"]).to(100)
    assert len(sim.pods("deployment/worker", "prod")) == 3
    assert all(node.ready for node in sim.cluster.nodes.values())


def removal(**fields):
    target = {"kind": "Pod", "name": "web-as-it-was-called", "workload": "deployment/web", "node": "n-1"}
    return {"id": "c1", "at": 10, "action": "delete", **target, "actor": "bob", "recorded": True, **fields}


def two_nodes(*events, objects=()):
    return simulate([{"name": "n", "count": 2}], [deployment("web", 2), *objects], events).to(10)


def test_a_recorded_eviction_finds_its_pod_by_workload_and_node():
    [gone] = [pod for pod in two_nodes(removal(evict=True)).pods("deployment/web") if pod.terminating]
    assert (gone.node, gone.deletion_reason) == ("n-1", "evicted by bob")


def test_a_recorded_eviction_fails_where_the_fork_has_no_such_pod_or_a_budget_holds_it():
    assert failures(two_nodes(removal(node="n-7"))) == {"c1": "here deployment/web in default has no pod on n-7"}
    strict = budget("web", maxUnavailable=0)
    assert "PodDisruptionBudget default/web holds" in failures(two_nodes(removal(evict=True), objects=[strict]))["c1"]


def test_a_drained_node_is_emptied_of_whatever_the_fork_put_there():
    more = {"action": "scale", "namespace": "shop", "workload": "deployment/checkout", "replicas": 9}
    sim = fork(replayed(OUTAGE), 1, [more]).to(60)
    assert len(sim.cluster.pods_on("node-b2")) > 1
    assert [pod.workload for pod in sim.to(95).cluster.pods_on("node-b2")] == ["daemonset/log-agent"]


def test_a_users_event_in_a_recording_fails_and_changes_nothing():
    scenario = recording(OUTAGE)
    mine = {"id": "mine", "at": 1, "action": "fail", "node": "node-b1"}
    sim = Sim(scenario | {"timeline": [*scenario["timeline"], mine]}).to(5)
    assert failures(sim) == {"mine": NOT_SIMULATING}
    assert sim.cluster.nodes["node-b1"].failed_ms is None


def test_an_observation_outside_a_recording_fails():
    sim = two_nodes({"id": "seen", "at": 1, "action": "observe", "gone": [{"kind": "Node", "name": "n-0"}]})
    assert "recording: true" in failures(sim)["seen"]
    assert len(sim.cluster.nodes) == 2


def test_a_fork_takes_a_recorded_change_of_a_default_among_objects_of_other_kinds():
    others = [
        resource(kind, "web", apiVersion="example.com/v1", spec=[1], status="fine")
        for kind in ("Node", "Pod", "Service", "Job", "Deployment", "ReplicaSet", "Widget")
    ]
    snapshot = lines([node("a"), resource("ConfigMap"), *others], "before.json")
    recreate = {"spec": {"strategy": {"$retainKeys": ["type"], "type": "Recreate"}}}
    log = [
        entry(1, "create", "default/deployments/web", deployment(), code=201),
        entry(5, "patch", "default/deployments/web", recreate),
    ]
    sim = fork(Sim(from_log(*log, snapshot=snapshot)).to(10), 3).to(60)
    assert (failures(sim), sim.cluster.workloads["default/deployment/web"].spec.strategy.type) == ({}, "Recreate")
    assert len(sim.cluster.resource_kinds()) == len(others) + 1
