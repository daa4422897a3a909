from tests.support.manifests import ZONE, annotated, deployment, job, resource
from tests.support.scenarios import THREE_NODES, at
from tests.support.sim import restored, simulate
from twin.controllers.workloads.owner import TURNOVERS_PER_LAP
from twin.engine.engine import Engine, Goal

TAINTED = [{"name": "n", "count": 1, "taints": ["maintenance=yes:NoExecute"]}]
TOLERATES_10S = [{"key": "maintenance", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 10}]
LOOPING = deployment("web", 5, tolerations=TOLERATES_10S)


def test_an_eviction_loop_is_named_long_before_the_horizon():
    run = simulate(TAINTED, [LOOPING])
    stop = run.settle()
    assert stop.why == "horizon"
    assert "deployment/web in default are replaced over and over" in stop.loop
    assert "maintenance" in stop.loop
    assert run.engine.now_ms < 600_000


def test_a_restored_cluster_stops_where_the_original_does():
    whole, cut = simulate(TAINTED, [LOOPING]), simulate(TAINTED, [LOOPING]).to(125)
    engine = Engine(restored(cut.cluster), [])
    assert (engine.advance(Goal()), engine.now_ms) == (whole.settle(), whole.engine.now_ms)


def test_a_loop_does_not_cut_off_what_is_still_due():
    slow = annotated(deployment("slow", 1, tolerations=[{"operator": "Exists"}]), "cluster-twin/startup", "20m")
    run = simulate(TAINTED, [LOOPING, slow])
    assert run.settle().why == "horizon"
    assert run.pods("deployment/slow")[0].ready


def test_a_job_with_many_completions_is_no_loop():
    run = simulate(THREE_NODES, [annotated(job("etl", spec={"completions": 50}), "cluster-twin/run-time", "8s")])
    assert (run.settle().why, run.engine.now_ms) == ("settled", 500_000)


def test_a_pod_that_an_upgrade_chases_from_node_to_node_is_no_loop():
    nodes = [{"name": f"n{index:02}", "count": 1, "labels": {"rank": str(index)}} for index in range(30)]
    ranks = [{"key": "rank", "operator": "Lt", "values": [str(index + 1)]} for index in range(30)]
    lowest = [{"weight": 100, "preference": {"matchExpressions": [rank]}} for rank in ranks]
    web = deployment("web", 1, affinity={"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": lowest}})
    run = simulate(nodes, [web], [at(10, "replace", selector="rank", labels={"rank": None})])
    assert (run.settle().why, run.event().status) == ("settled", "applied")
    assert len(run.history.decisions()) > 2 * TURNOVERS_PER_LAP


def test_an_upgrade_that_outlasts_the_horizon_runs_to_its_end():
    upgrade = at(10, "replace", selector=ZONE, provisioning="5m")
    run = simulate(THREE_NODES, [deployment("web", 3)], [upgrade], settings={"horizon": "6m"})
    assert (run.settle().why, run.event().status) == ("settled", "applied")
    assert run.event().finished_ms > 900_000


def test_the_horizon_counts_from_the_last_event_and_names_what_blocks_it():
    budget = resource(
        "PodDisruptionBudget", "web", spec={"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}}
    )
    evict = at("2h", "delete", kind="Pod", workload="deploy/web", evict=True)
    run = simulate(THREE_NODES, [deployment("web", 1), budget], [evict], settings={"horizon": "10m"})
    stop = run.settle()
    assert (stop.why, run.engine.now_ms, run.event().status) == ("horizon", 7_800_000, "running")
    assert stop.loop.startswith("Event e1 is still running 10m after the last step of any event: PodDisruptionBudget")
