"""Jobs, hooks and deadlines, where no recorded timeline shows them."""

import re

import pytest

from tests.support.manifests import annotated, deployment, job, pod
from tests.support.scenarios import at, scenario_of
from tests.support.sim import Sim, simulate
from twin.analysis.summary import summarize
from twin.analysis.verdict.judge import judge
from twin.kube.faults import InvalidInput
from twin.kube.jobs import COMPLETION_INDEX
from twin.scenario.parsing.scenario import parse_scenario


def indexed(completions, parallelism, **spec):
    spec |= {"completionMode": "Indexed", "completions": completions, "parallelism": parallelism}
    return annotated(job("etl", spec), "cluster-twin/run-time", "8s")


def indexes(run):
    return sorted(int(found.labels[COMPLETION_INDEX]) for found in run.pods("job/etl") if not found.terminating)


def on_exit(action, *codes):
    return {"rules": [{"action": action, "onExitCodes": {"operator": "In", "values": list(codes)}}]}


def test_an_indexed_job_takes_the_lowest_indexes_that_are_left():
    run = simulate(1, [indexed(7, 2) | {"status": {"succeeded": 3, "completedIndexes": "0,2-3"}}])
    assert [indexes(run.to(second)) for second in (5, 15)] == [[1, 4], [5, 6]]
    assert all(re.fullmatch(r"etl-[56]-\w{5}", name) for name in run.names("job/etl"))
    assert not run.to(25).cluster.pods


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ({"succeededIndexes": "0-1"}, []),
        ({"succeededIndexes": "1-2"}, [2, 3]),
        ({"succeededIndexes": "1-2", "succeededCount": 1}, []),
        ({"succeededCount": 2}, []),
        ({"succeededCount": 3}, [2, 3]),
    ],
)
def test_a_success_policy_ends_the_job_early(rule, left):
    assert indexes(simulate(1, [indexed(6, 2, successPolicy={"rules": [rule]})]).to(15)) == left


def test_a_failed_index_lets_the_others_finish_and_then_fails_the_job():
    lose = at(5, "delete", kind="Pod", selector=f"{COMPLETION_INDEX}=0")
    run = simulate(1, [indexed(3, 2, backoffLimitPerIndex=0)], [lose])
    assert indexes(run.to(5)) == [1, 2]
    assert "job/etl in default failed: some of its indexes failed" in run.to(20).warnings()


@pytest.mark.parametrize(("shutdown", "fails"), [(1, False), (60, True)])
def test_a_pod_that_outlasts_its_grace_period_is_killed(shutdown, fails):
    etl = job("etl", {"podFailurePolicy": on_exit("FailJob", 137)})
    run = simulate(1, [etl], [at(5, "delete", kind="Pod", selector="app=etl")], settings={"podShutdown": shutdown})
    assert bool(run.to(60).pods("job/etl")) != fails


def test_a_pods_own_deadline_is_a_failure_and_waits_for_its_kubelet():
    etl = job("etl", {"backoffLimit": 1}, activeDeadlineSeconds=20)
    run = simulate(1, [etl], [at(10, "fail", node="worker-0"), at(30, "recover", node="worker-0")])
    run.settle()
    assert run.deletion_times() == [30, 60]
    assert "backoffLimit of 1" in run.warnings()


def test_hooks_end_and_are_not_missed():
    hooks = [annotated(each, "helm.sh/hook", "pre-install") for each in (job("a"), pod("b", restartPolicy="Never"))]
    timeline, expect = [at(5, "cordon", node="worker-0")], [{"namespace": "default", "serving": {"min": 1}}]
    scenario = scenario_of(1, [*hooks, deployment()], timeline, expect=expect, settings={"jobRunTime": 20})
    run = Sim(scenario)
    run.settle()
    assert run.deletion_times() == [22, 22]
    assert judge(run.history, run.engine.events, parse_scenario(scenario).scenario.expect).passed
    assert all(row.serving == row.desired for row in summarize(run.history))


@pytest.mark.parametrize(
    ("manifest", "fault"),
    [
        (job("etl", {"backoffLimitPerIndex": 1}), "needs completionMode: Indexed"),
        (indexed(2, 2, maxFailedIndexes=1), "is required with maxFailedIndexes"),
        (indexed(2, 2, successPolicy={"rules": [{"succeededIndexes": "1-2"}]}), "below completions"),
        (indexed(2, 2, podFailurePolicy=on_exit("FailIndex", 1)), "needs backoffLimitPerIndex"),
        (job("etl", {"podFailurePolicy": on_exit("Count", 0)}), "without 0"),
        (job("etl", {"podFailurePolicy": on_exit("Count", 1)}, restartPolicy="OnFailure"), "must be Never"),
    ],
)
def test_what_the_api_server_refuses(manifest, fault):
    with pytest.raises(InvalidInput, match=fault):
        simulate(1, [manifest])
