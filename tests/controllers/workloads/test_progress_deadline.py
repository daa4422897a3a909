"""`progressDeadlineSeconds`: when a rollout is reported, and where."""

import pytest

from tests.support.manifests import annotated, deployment, pod
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import play, simulate
from twin.analysis.why.explanation import explain_pod
from twin.cluster.state import Notice

TOO_BIG = {"spec": {"template": {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "9"}}}]}}}}


def patch(seconds, change):
    return at(seconds, "patch", kind="Deployment", name="web", patch=change)


def reported(sim):
    return [
        v.since_ms / 1000 for v in sim.to(5000).history.versions(Notice) if "ProgressDeadlineExceeded" in v.record.text
    ]


@pytest.mark.parametrize(
    ("timeline", "times"),
    [
        ([patch(10, TOO_BIG)], [610]),
        ([patch(10, TOO_BIG), patch(20, {"spec": {"progressDeadlineSeconds": 60}})], [70]),
        ([patch(10, TOO_BIG), at(100, "scale", workload=WEB, replicas=8)], [702]),
        ([patch(10, TOO_BIG), patch(20, {"spec": {"paused": True}}), patch(900, {"spec": {"paused": False}})], [1500]),
        ([patch(10, TOO_BIG), at(100, "apply", objects=[deployment("web", 2)])], []),
        ([at(10, "fail", node="worker-0")], []),
        ([at(10, "scale", workload=WEB, replicas=60)], []),
    ],
    ids=["stuck", "shorter", "progress", "paused", "rolled back", "outage", "scaled past the room"],
)
def test_only_a_rollout_without_progress_is_reported(timeline, times):
    assert reported(simulate(1, [deployment("web", 2)], timeline)) == times


@pytest.mark.parametrize(("startup", "times"), [("50s", []), ("70s", [60])])
def test_each_pod_that_turns_ready_starts_the_clock_anew(startup, times):
    web = annotated(deployment("web", 3, {"progressDeadlineSeconds": 60}), "cluster-twin/startup", startup)
    sim = simulate(1, [web], [at(100, "restart", workload=WEB)] if not times else [])
    assert reported(sim) == times


def test_a_stuck_rollout_settles_at_once_and_its_verdict_and_why_tell_of_the_deadline():
    scenario = scenario_of(
        1, [deployment("web", 2)], [patch(10, TOO_BIG)], expect=[{"workload": WEB, "rolledOut": True}]
    )
    coming = "the Deployment reports ProgressDeadlineExceeded at 10m10s (progressDeadlineSeconds)."
    assert play(scenario).verdict.items[0].message.endswith(coming)
    sim = simulate(1, [deployment("web", 2)], [patch(10, TOO_BIG)])
    assert (sim.settle().why, sim.engine.now_ms < 60_000) == ("settled", True)
    stuck = sim.to(700).pods(WEB)[-1]
    message = f'ReplicaSet "{stuck.owner.removeprefix("replicaset/")}" has timed out progressing.'
    assert message in sim.warnings()
    assert play(scenario, until=700).verdict.items[0].message.endswith(message)
    for at_ms, ending in ((100_000, coming), (700_000, message)):
        causes = explain_pod(sim.history, sim.engine.events, "default", stuck.name, at_ms).why.causes
        assert any(cause.what.endswith(ending) for cause in causes)


@pytest.mark.parametrize(
    ("reason", "times"),
    [("ReplicaSetUpdated", [360]), ("ProgressDeadlineExceeded", [0]), ("NewReplicaSetAvailable", [])],
)
def test_a_dump_brings_its_condition(reason, times):
    condition = {"type": "Progressing", "status": "True", "reason": reason, "lastUpdateTime": "2026-01-05T11:56:00Z"}
    web = deployment("web", 1, cpu="9") | {"status": {"conditions": [condition]}}
    waiting = pod("web-5d4f-x", {"app": "web", "pod-template-hash": "5d4f"}, cpu="9")
    assert reported(simulate(1, [web, waiting], start="2026-01-05T12:00:00Z")) == times
