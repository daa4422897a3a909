import pytest

from tests.support.manifests import HOST, budget, deployment, pod, spread
from tests.support.scenarios import at
from tests.support.sim import simulate
from twin.cluster.budgets import budget_status
from twin.cluster.objects import Node, Pod

HELD = [pod("db", nodeName="worker-0"), budget("db", minAvailable=1)]
HOLDS = "PodDisruptionBudget default/db holds pod default/db on worker-0: it needs 1 healthy pod and has 1"


def web(replicas):
    return deployment("web", replicas, topologySpreadConstraints=[spread("web", HOST, "ScheduleAnyway")])


@pytest.mark.parametrize(
    ("spec", "desired", "allowed"),
    [
        ({"minAvailable": 5}, 5, 2),
        ({"minAvailable": "50%"}, 4, 3),
        ({"maxUnavailable": "30%"}, 4, 3),
        ({"maxUnavailable": 9}, 0, 7),
        ({}, 0, 0),
    ],
)
def test_a_budget_rounds_percentages_up(spec, desired, allowed):
    cluster = simulate(1, [web(7), budget("web", **spec)]).to(5).cluster
    status = budget_status(cluster, cluster.resource("PodDisruptionBudget", "default", "web"))
    assert (status.healthy, status.desired, status.allowed) == (7, desired, allowed)


def test_a_blocked_drain_names_the_budget_and_lets_the_cluster_settle():
    sim = simulate(2, HELD, [at(10, "drain", node="worker-0")])
    assert (sim.settle().why, sim.engine.now_ms) == ("settled", 10_000)
    assert (sim.event().status, sim.event().blocked_by) == ("running", (HOLDS,))


def test_a_sleeping_drain_retries_on_its_own_grid():
    timeline = [at(11, "drain", node="worker-0"), at(1003, "delete", kind="pdb", name="db")]
    sim = simulate(2, HELD, timeline)
    sim.settle()
    assert sim.deletion_times() == [1006]
    assert sim.deletions()[0].cause == "e1"
    assert (sim.event().status, sim.event().finished_ms, sim.event().blocked_by) == ("applied", 1_008_000, ())


def test_a_timeout_fails_the_event_and_leaves_the_nodes_cordoned():
    sim = simulate(2, HELD, [at(10, "drain", node="worker-0", timeout=60)])
    sim.settle()
    assert (sim.event().finished_ms, sim.event().reason) == (
        70_000,
        f"the drain of worker-0 timed out after 1m: {HOLDS}",
    )
    assert sim.cluster.nodes["worker-0"].unschedulable


def test_overlapping_budgets_fail_the_drain_once_the_other_pods_are_gone():
    objects = [*HELD, budget("db", "again", minAvailable=0), pod("other", nodeName="worker-0")]
    sim = simulate(2, objects, [at(10, "drain", node="worker-0")])
    sim.settle()
    assert [each.name for each in sim.cluster.pods_on("worker-0")] == ["db"]
    assert "default/db and default/again select the same pod" in sim.event().reason


def test_a_drain_of_a_dead_node_waits_for_it():
    timeline = [at(5, "fail", node="worker-0"), at(10, "drain", node="worker-0"), at(900, "recover", node="worker-0")]
    sim = simulate(2, [pod("app", nodeName="worker-0")], timeline).to(899)
    assert sim.event("e2").blocked_by == ("pod default/app stays Terminating on worker-0, which has failed",)
    assert sim.to(905).event("e2").status == "applied"


def test_empty_nodes_drain_at_once_and_local_data_gets_a_warning():
    cache = pod("cache", nodeName="worker-1", volumes=[{"name": "tmp", "emptyDir": {}}])
    sim = simulate(2, [cache], [at(10, "drain", node="worker-0"), at(10, "drain", node="worker-1")]).to(20)
    assert (sim.event("e1").finished_ms, sim.event("e2").finished_ms) == (10_000, 12_000)
    assert "--delete-emptydir-data" in sim.warnings()


def node_counts(sim):
    """The fewest and the most nodes that there were after t=0."""
    versions = sim.history.versions(Node)
    counts = [sum(version.holds_at(ms) for version in versions) for ms in {version.since_ms for version in versions}]
    counts += [sum(v.holds_at(end.until_ms) for v in versions) for end in versions if end.until_ms is not None]
    return min(counts), max(counts)


@pytest.mark.parametrize(
    ("pace", "counts", "rounds"),
    [
        ({}, (6, 7), 6),
        ({"surge": "40%"}, (6, 9), 2),
        ({"surge": 0, "maxUnavailable": 2}, (4, 6), 3),
        ({"surge": 0, "maxUnavailable": "1%"}, (5, 6), 6),
    ],
)
def test_replace_swaps_every_node_at_the_pace_asked_for(pace, counts, rounds):
    replace = at(10, "replace", selector="kubernetes.io/os", provisioning=100, labels={"v": "2"}, **pace)
    sim = simulate(6, [web(12)], [replace])
    sim.settle()
    assert {name: each.labels["v"] for name, each in sim.cluster.nodes.items()} == {
        f"worker-{i}": "2" for i in range(6, 12)
    }
    assert node_counts(sim) == counts
    assert (sim.event().status, sim.event().finished_ms) == ("applied", 10_000 + rounds * 102_000)
    assert sum(each.ready for each in sim.pods("deployment/web")) == 12


def test_replace_says_where_it_sticks_and_how_far_it_got():
    objects = [pod("db", nodeName="worker-2"), budget("db", minAvailable=1)]
    sim = simulate(4, objects, [at(10, "replace", selector="kubernetes.io/os", timeout=600)]).to(500)
    assert sim.event().blocked_by == (HOLDS.replace("worker-0", "worker-2"),)
    sim.settle()
    assert sim.event().reason.startswith("stopped after 2 of 4 nodes: the drain of worker-2 timed out after 10m")
    assert [name for name, each in sim.cluster.nodes.items() if each.unschedulable] == ["worker-2"]


def test_replace_passes_over_a_node_that_has_gone():
    timeline = [at(10, "replace", selector="kubernetes.io/os"), at(20, "delete", kind="Node", name="worker-1")]
    sim = simulate(2, timeline=timeline)
    sim.settle()
    assert sim.node_spans() == {"worker-0": (0, 100), "worker-1": (0, 20), "worker-2": (100, None)}


def test_an_upgrade_of_300_nodes_keeps_to_the_budget():
    objects = [deployment("web", 900), budget("web", maxUnavailable=20)]
    sim = simulate(300, objects, [at(10, "replace", selector="kubernetes.io/os", surge="10%")])
    sim.settle()
    assert sim.event().status == "applied"
    assert not any(f"worker-{index}" in sim.cluster.nodes for index in range(300))
    healthy = [v for v in sim.history.versions(Pod) if v.record.ready and not v.record.terminating]
    assert min(sum(v.holds_at(ms) for v in healthy) for ms in {v.since_ms for v in sim.deletions()}) == 880


def test_a_node_is_in_one_replace_at_a_time():
    timeline = [at(10, "replace", selector="kubernetes.io/os"), at(20, "replace", node="worker-2")]
    sim = simulate(3, timeline=[*timeline, at(110, "replace", node="worker-3")])
    sim.settle()
    assert [sim.event(f"e{number}").status for number in (1, 2, 3)] == ["applied", "failed", "applied"]
    assert sim.event("e2").reason == "event e1 is still replacing worker-2"
    assert len(sim.cluster.nodes) == 3


def test_replace_with_a_count_takes_nodes_that_no_other_is_replacing():
    sim = simulate(6, timeline=[at(seconds, "replace", selector="kubernetes.io/os", count=3) for seconds in (10, 20)])
    sim.settle()
    assert set(sim.cluster.nodes) == {f"worker-{index}" for index in range(6, 12)}
