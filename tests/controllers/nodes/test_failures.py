import pytest

from tests.support.manifests import deployment, node, pod, tolerating
from tests.support.scenarios import at
from tests.support.sim import simulate
from twin.cluster.objects import Node
from twin.cluster.state import Timer
from twin.engine.engine import Engine, Goal
from twin.engine.forking import make_fork
from twin.scenario.model import Settings

UNREACHABLE = "node.kubernetes.io/unreachable"


def taints(sim, name):
    return [str(taint) for taint in sim.cluster.nodes[name].taints]


def eviction_taint_times(sim):
    first = {}
    for version in sim.history.versions(Node):
        if any(taint.effect == "NoExecute" for taint in version.record.taints):
            first.setdefault(version.record.name, version.since_ms / 1000)
    return sorted(first.values())


def zone_with(down, up):
    return [
        {"name": "down", "count": down, "zones": ["a"], "labels": {"fate": "down"}},
        {"name": "up", "count": up, "zones": ["a"]},
        {"name": "other", "count": 1, "zones": ["b"]},
    ]


def test_a_failure_is_noticed_after_the_grace_period_and_evicts_300_seconds_later():
    sim = simulate(2, [pod("app", nodeName="worker-0")], [at(10, "fail", node="worker-0")]).to(59.999)
    assert (sim.cluster.nodes["worker-0"].ready, sim.pods("pod/app")[0].ready) == (True, True)
    sim.to(60)
    assert taints(sim, "worker-0") == [f"{UNREACHABLE}:NoSchedule", f"{UNREACHABLE}:NoExecute"]
    assert not sim.pods("pod/app")[0].ready
    assert sim.settle().why == "settled"
    (evicted,) = sim.deletions()
    assert (evicted.since_ms, evicted.cause, evicted.until) == (360_000, "e1", None)
    assert evicted.record.deletion_reason == f"evicted from worker-0 after tolerating {UNREACHABLE}:NoExecute for 5m"


@pytest.mark.parametrize("healed", [30, 200])
def test_a_recovery_in_time_leaves_no_trace(healed):
    timeline = [at(10, "fail", node="worker-0"), at(healed, "recover", node="worker-0")]
    sim = simulate(2, [pod("app", nodeName="worker-0")], timeline).to(healed)
    assert (taints(sim, "worker-0"), sim.pods("pod/app")[0].ready) == ([], True)
    assert not sim.cluster.table(Timer)


@pytest.mark.parametrize(
    ("down", "up", "first_three"),
    [
        pytest.param(4, 0, [50, 60, 70], id="a whole zone goes at the normal pace"),
        pytest.param(5, 5, [50, 60, 70], id="half a zone too"),
        pytest.param(2, 1, [50, 60], id="two nodes never brake"),
        pytest.param(11, 9, [], id="55% of a small zone stops"),
        pytest.param(40, 10, [], id="50 nodes are a small zone"),
        pytest.param(40, 11, [50, 150, 250], id="most of a large zone is slowed"),
    ],
)
def test_the_pace_of_a_zone(down, up, first_three):
    sim = simulate(zone_with(down, up), timeline=[at(0, "fail", selector="fate=down")]).to(300)
    assert eviction_taint_times(sim)[:3] == first_three


def test_zones_have_a_limiter_each():
    groups = [{"name": "worker", "count": 6, "zones": ["a", "b", "c"]}]
    sim = simulate(groups, timeline=[at(0, "fail", zone="a"), at(0, "fail", zone="b")]).to(100)
    assert eviction_taint_times(sim) == [50, 50, 60, 60]


def test_a_released_brake_starts_with_an_empty_bucket():
    timeline = [at(0, "fail", selector="fate=down"), at(100, "recover", node="down-0")]
    assert eviction_taint_times(simulate(zone_with(3, 1), timeline=timeline).to(200)) == [110, 120]


def test_a_fork_with_other_settings_takes_them_up_mid_outage():
    sim = simulate(zone_with(3, 1), timeline=[at(0, "fail", selector="fate=down")]).to(100)
    fork = sim.cluster.copy()
    make_fork(fork, settings=Settings(unhealthy_zone_threshold=0.9, node_eviction_rate=1.0))
    Engine(fork, sim.engine.events).advance(Goal(to_ms=102_000))
    assert sum(taint.effect == "NoExecute" for each in fork.nodes.values() for taint in each.taints) == 2


def test_a_recording_that_is_left_mid_outage_keeps_the_time_of_its_taints():
    down = node("n", ready="Unknown", taints=[{"key": UNREACHABLE, "effect": e} for e in ("NoSchedule", "NoExecute")])
    app = pod("app", nodeName="n", tolerations=[tolerating(UNREACHABLE, 300)])
    unready = app | {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}}
    sim = simulate(1, [node("n"), app], [at(100, "observe", objects=[down, unready])], recording=True).to(250)
    fork = sim.cluster.copy()
    make_fork(fork, simulate=True)
    Engine(fork, sim.engine.events).advance(Goal())
    assert fork.pods["default/app"].deleted_ms == 400_000


@pytest.mark.parametrize(("status", "key"), [("False", "node.kubernetes.io/not-ready"), ("Unknown", UNREACHABLE)])
def test_a_node_that_is_down_in_a_dump_stays_down_until_it_recovers(status, key):
    objects = [node("sick", ready=status), pod("app", nodeName="sick")]
    sim = simulate(1, objects, [at(400, "recover", node="sick")]).to(399)
    assert taints(sim, "sick") == [f"{key}:NoSchedule", f"{key}:NoExecute"]
    assert sim.deletion_times() == [300]
    sim.settle()
    assert (taints(sim, "sick"), sim.pods("pod/app")) == ([], [])


def test_stale_lifecycle_taints_in_a_dump_are_taken_off_and_a_cordon_gets_its_taint():
    stale = node("stale", unschedulable=True, taints=[{"key": UNREACHABLE, "effect": "NoExecute"}])
    assert taints(simulate(1, [stale]).to(0), "stale") == ["node.kubernetes.io/unschedulable:NoSchedule"]


@pytest.mark.parametrize(
    ("tolerations", "times"),
    [
        ([], [10]),
        ([tolerating("a", 20)], [10]),
        ([tolerating("a", 20), tolerating("b", 7)], [17]),
        ([tolerating("a", 20), tolerating("b")], [30]),
        ([tolerating("a", -5), tolerating("b")], [10]),
        ([tolerating("a"), tolerating("b"), tolerating("a", 1)], []),
        ([tolerating("a", 2**62), tolerating("b")], []),
    ],
)
def test_a_pod_stays_as_long_as_its_shortest_toleration(tolerations, times):
    objects = [pod("app", nodeName="worker-0", tolerations=tolerations)]
    sim = simulate(1, objects, [at(10, "taint", node="worker-0", add=["a:NoExecute", "b:NoExecute"])])
    sim.settle()
    assert sim.deletion_times() == times


def test_a_pod_that_comes_later_has_its_own_countdown():
    groups = [{"name": "worker", "count": 1, "taints": ["a:NoExecute"]}]
    early, late = (pod(name, tolerations=[tolerating("a", 60)]) for name in ("early", "late"))
    sim = simulate(groups, [early], [at(25, "apply", objects=[late])])
    sim.settle()
    assert sim.deletion_times() == [60, 85]


def test_the_cloud_deletes_a_lost_machine_and_the_collector_its_pods():
    sim = simulate(2, [deployment("web", 2)], [at(10, "fail", node="worker-0", deleteAfter=100)])
    sim.settle()
    assert sim.node_spans()["worker-0"] == (0, 110)
    assert [(v.since_ms, v.cause) for v in sim.deletions()] == [(162_000, "e1")]
    assert sim.placed("deployment/web") == {"worker-1": 2}


def test_a_machine_that_recovers_is_not_deleted_even_if_it_fails_again():
    timeline = [at(0, "fail", node="worker-0", deleteAfter=100)]
    timeline += [at(20, "recover", node="worker-0"), at(30, "fail", node="worker-0")]
    assert "worker-0" in simulate(2, timeline=timeline).to(200).cluster.nodes


def test_pods_outlive_a_node_that_comes_back_within_the_quarantine():
    timeline = [at(10, "delete", kind="Node", name="n"), at(30, "apply", objects=[node("n")])]
    assert simulate(1, [node("n"), pod("app", nodeName="n")], timeline).to(200).deletions() == []


def test_out_of_service_removes_pods_only_once_the_node_is_known_to_be_down():
    taint = at(11, "taint", node="worker-0", add=["node.kubernetes.io/out-of-service:NoExecute"])
    sim = simulate(2, [pod("app", nodeName="worker-0")], [at(10, "fail", node="worker-0"), taint])
    assert sim.to(69).pods("pod/app")[0].terminating
    assert sim.to(70).pods("pod/app") == []
