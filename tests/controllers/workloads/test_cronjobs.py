"""CronJobs: their clock, their history, what a dump tells of them, and that no run waits for them."""

from collections import Counter

import pytest

from tests.support.manifests import annotated, cronjob, deployment, job, pod, resource, tolerating
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import Sim, restored, simulate
from twin.analysis.summary import summarize
from twin.analysis.verdict.judge import judge
from twin.cluster.objects import Workload
from twin.cluster.state import Assumption
from twin.engine.engine import Engine, Goal
from twin.engine.forking import fork_in_memory
from twin.kube.faults import InvalidInput
from twin.scenario.parsing.scenario import parse_scenario

RUN_TIME = "cluster-twin/run-time"


def starts(run):
    """The seconds at which Jobs were made."""
    made = {v.record.name: v.record.created_ms / 1000 for v in run.history.versions(Workload) if v.record.kind == "Job"}
    return [second for second in made.values() if second >= 0]


def assumed(run):
    return " ".join(run.cluster.table(Assumption))


def dumped(manifest, created, owner=None, **status):
    manifest["metadata"] |= {"uid": manifest["metadata"]["name"], "creationTimestamp": f"2026-03-01T{created}Z"}
    if owner:
        kind, name = owner.split("/")
        reference = {"apiVersion": "batch/v1", "kind": kind, "name": name, "uid": name, "controller": True}
        manifest["metadata"]["ownerReferences"] = [reference]
    return manifest | {"status": status}


def completed(name, began, ended):
    end = {"type": "Complete", "status": "True", "lastTransitionTime": f"2026-03-01T{ended}Z"}
    times = {"startTime": f"2026-03-01T{began}Z", "completionTime": f"2026-03-01T{ended}Z"}
    return dumped(job(name), began, "CronJob/sync", succeeded=1, conditions=[end], **times)


def test_the_schedule_follows_the_start_and_the_time_zone():
    nightly = cronjob("sync", "0 3 * * *", {"timeZone": "Europe/Berlin"})
    run = simulate(1, [nightly], start="2026-07-01T00:30:00Z").to(90_000)
    assert starts(run) == [1800, 88_200]
    assert "default/job/sync-29714460" in run.cluster.workloads
    assert "(start)" not in assumed(run)
    assert "runs for 1m (jobRunTime)" in assumed(run)


def test_with_no_start_the_clock_is_a_stated_assumption():
    assert "begins at 2026-01-01T00:00:00Z (start)" in assumed(simulate(1, [cronjob("sync")]).to(1))


def test_under_forbid_a_missed_time_is_made_up_once_and_only_within_the_deadline():
    def times(**spec):
        sync = annotated(cronjob("sync", spec={"concurrencyPolicy": "Forbid"} | spec), RUN_TIME, "148s")
        return starts(simulate(1, [sync]).to(300))

    assert (times(), times(startingDeadlineSeconds=20)) == ([60, 210], [60, 240])


def test_a_dump_gives_the_clock_the_run_time_and_the_active_job():
    sync = cronjob("sync", "*/10 * * * *", {"concurrencyPolicy": "Forbid"})
    member = dumped(pod("sync-3-x", nodeName="worker-0"), "09:04:00", "Job/sync-3", phase="Running")
    active = dumped(job("sync-3", {"manualSelector": True, "selector": {"matchLabels": {"app": "sync-3"}}}), "09:00:00")
    member["metadata"]["labels"] = {"app": "sync-3"}
    objects = [
        dumped(sync, "01:00:00", lastScheduleTime="2026-03-01T09:00:00Z"),
        completed("sync-1", "08:00:00", "08:08:02"),
        dumped(active, "09:00:00", "CronJob/sync", active=1, startTime="2026-03-01T09:00:00Z"),
        member,
    ]
    run = simulate(1, objects)
    assert (run.settle().why, run.engine.now_ms, run.names("cronjob/sync")) == ("settled", 0, {"sync-3-x"})
    assert starts(run.to(900)) == [482]
    assert "begins at 2026-03-01T09:04:00Z, the newest time in the dump" in assumed(run)
    assert "jobRunTime" not in assumed(run)


def test_records_do_not_grow_with_finished_jobs():
    doomed = cronjob("doomed", job_spec={"activeDeadlineSeconds": 10})
    run = simulate(1, [cronjob("sync"), doomed], settings={"jobRunTime": 20})
    early = Counter(type(version.record) for version in run.to(630).cluster.versions())
    assert Counter(type(version.record) for version in run.to(6030).cluster.versions()) == early
    assert Counter(found.owner for found in run.cluster.workloads.values()) == {
        "": 2,
        "cronjob/sync": 3,
        "cronjob/doomed": 1,
    }


@pytest.mark.parametrize("policy", ["Allow", "Forbid", "Replace"])
def test_pods_that_overlap_keep_no_run_alive_and_fail_no_namespace_wide_expectation(policy):
    sync = annotated(cronjob("sync", spec={"concurrencyPolicy": policy}), RUN_TIME, "5m")
    expect = [{"serving": {"min": "100%"}, "pending": {"max": 0}, "from": 10, "to": 590}, {"recoversWithin": 5}]
    expect = [{"namespace": "default"} | each for each in expect]
    scenario = scenario_of(2, [sync, deployment()], [at(600, "scale", workload=WEB, replicas=3)], expect=expect)
    run = Sim(scenario)
    assert (run.settle().why, run.engine.now_ms) == ("settled", 602_000)
    assert judge(run.history, run.engine.events, parse_scenario(scenario).scenario.expect).passed
    assert [(row.workload, row.recovered_after) for row in summarize(run.history)] == [("cronjob/sync", 0), (WEB, 2)]


def test_a_job_that_starts_on_time_is_no_events_doing():
    sync = cronjob("sync", spec={"concurrencyPolicy": "Forbid"})
    run = simulate(1, [sync], [at(70, "delete", kind="Job", name="sync-29453761")]).to(120)
    assert run.event().status == "applied"
    assert [run.cluster.version(found).cause for found in run.pods("cronjob/sync")] == [None]


def test_a_run_waits_for_a_cron_jobs_pod_that_holds_the_room():
    sync = annotated(cronjob("sync", "0 * * * *", cpu="3"), RUN_TIME, "30m")
    run = simulate(1, [sync, deployment("web", 0, cpu="3")], [at(3700, "scale", workload=WEB, replicas=1)])
    assert (run.settle().why, run.engine.now_ms, run.placed(WEB)) == ("settled", 5_404_000, {"worker-0": 1})


def test_a_pod_that_never_fits_does_not_make_cron_jobs_keep_a_run_alive_even_after_a_restart():
    objects = [annotated(cronjob("sync"), RUN_TIME, "5m"), deployment("web", 1, cpu="9")]
    run = simulate(1, objects, [at(600, "cordon", node="worker-0"), at(601, "uncordon", node="worker-0")]).to(1000)
    again = Engine(restored(run.cluster), run.engine.events)
    assert run.settle().why == again.advance(Goal()).why == "settled"
    assert run.engine.now_ms == again.now_ms < 1_900_000


def test_a_real_loop_beside_a_cron_job_is_still_found_early():
    group = {"name": "node", "count": 2, "taints": ["leaky:NoExecute"]}
    looping = deployment("web", 1, tolerations=[tolerating("leaky", 10)])
    run = simulate([group], [looping, cronjob("sync", tolerations=[tolerating("leaky")])])
    assert "deployment/web in default are replaced over and over" in run.settle().loop
    assert run.engine.now_ms < 1_000_000


def test_a_fork_of_a_recording_makes_no_job_that_the_recording_brings():
    sync = dumped(cronjob("sync"), "01:00:00", lastScheduleTime="2026-03-01T09:00:00Z")
    real = dumped(job("sync-real"), "09:01:00", "CronJob/sync")
    timeline = [
        at(30.2, "apply", objects=[real], recorded=True),
        at(50, "delete", kind="Job", name="sync-real", recorded=True),
    ]
    run = simulate(1, [sync], timeline, start="2026-03-01T09:00:30Z", recording=True).to(10)
    run.engine, _ = fork_in_memory(run.cluster, run.engine.events, [])
    assert starts(run.to(100)) == [30.2, 90]


@pytest.mark.parametrize(
    ("spec", "fault"),
    [
        ({"schedule": "0 25 * * *"}, "not a valid hour"),
        ({"schedule": "TZ=UTC @daily"}, "use timeZone"),
        ({"timeZone": "Mars/Olympus"}, "unknown time zone"),
        ({"concurrencyPolicy": "Never"}, "Forbid"),
        ({"jobTemplate": {}}, "jobTemplate.spec"),
    ],
)
def test_what_the_api_server_refuses(spec, fault):
    with pytest.raises(InvalidInput, match=fault):
        simulate(1, [cronjob("sync", spec=spec)])


def test_a_run_that_ends_before_a_job_is_due_says_so():
    run = simulate(1, [cronjob("report", "0 * * * *")], start="2026-03-01T09:10:00Z")
    run.settle()
    assert starts(run) == []
    assert "does not wait for a CronJob's next Job" in " ".join(run.cluster.table(Assumption))


def test_a_run_waits_for_a_job_that_holds_another_workloads_quota():
    quota = resource("ResourceQuota", spec={"hard": {"pods": "3"}})
    run = simulate(
        1, [quota, deployment(), cronjob("report", "1 * * * *")], [at(70, "scale", workload=WEB, replicas=3)]
    )
    assert len(run.to(71).pods(WEB)) == 2
    assert run.settle().why == "settled"
    assert len(run.pods(WEB)) == 3
