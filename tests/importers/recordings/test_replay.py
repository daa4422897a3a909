"""Incidents that were recorded on a real control plane replay as they happened."""

import json
import random

import pytest

from tests.importers.recordings.captures import (
    BEFORE,
    INCIDENTS,
    MAINTENANCE,
    OUTAGE,
    causes,
    entries,
    failures,
    imported,
    inputs,
    lines,
    misses,
    recording,
    replayed,
    seconds_into,
    story,
)
from tests.support.paths import CASES
from tests.support.sim import Sim
from twin.analysis.distribution import point_at
from twin.analysis.tally import Subject
from twin.analysis.why.explanation import explain_pod
from twin.cluster.objects import Workload
from twin.scheduler.explain import judge_binding

CAPTURES = ("audit", "EKS", "watch", "audit, snapshot after", "EKS, snapshot after", "watch, snapshot after")


@pytest.mark.parametrize("capture", [*CAPTURES, "everything"])
@pytest.mark.parametrize("case", INCIDENTS)
def test_every_probe_sees_what_it_saw_on_the_real_cluster(case, capture):
    sim = replayed(case, capture)
    assert misses(sim, case, story(case)["observed"]) == []
    assert failures(sim) == {}
    agreed = [decision.agrees for decision in sim.history.decisions()]
    assert len(agreed) == sum(e["objectRef"].get("subresource") == "binding" for e in entries(case))
    assert sum(agreed) >= 0.95 * len(agreed)


@pytest.mark.parametrize("capture", ["audit", "audit, snapshot after", "watch"])
@pytest.mark.parametrize("case", INCIDENTS)
def test_the_causes_alone_lead_the_twin_to_the_same_end(case, capture):
    scenario, rows = recording(case, capture, causes_only=True), story(case)["observed"]
    assert "recording" not in scenario
    assert causes(scenario) == scenario["timeline"]
    sim = Sim(scenario).to(seconds_into(case, story(case)["end"]))
    last = [row for row in rows if row["at"] == rows[-1]["at"]]
    watched = [row for row in last if capture != "watch" or row["workload"] != "statefulset/queue"]
    assert misses(sim, case, watched, ("ready", "pending")) == []


@pytest.mark.parametrize("name", ["before", "after"])
@pytest.mark.parametrize("case", INCIDENTS)
def test_a_snapshot_alone_stays_still(case, name):
    sim = Sim(imported([CASES / case / f"{name}.json.gz"]))
    loaded = dict(sim.cluster.pods)
    assert len(loaded) > 10
    assert dict(sim.to(3600).cluster.pods) == loaded
    assert sim.history.decisions() == []


def test_what_the_operator_did_is_told_from_what_kubernetes_did():
    assert causes(recording(OUTAGE), "action", "actor") == [
        *((action, "operator") for action in ("label", "label", "taint", "scale", "patch", "cordon")),
        *((action, "operator") for action in ("delete", "delete", "drain", "delete", "delete", "taint")),
        *[("fail", "kubelet")] * 3,
        *[("recover", "kubelet")] * 3,
    ]


@pytest.mark.parametrize("case", INCIDENTS)
def test_watch_streams_show_the_same_causes_as_the_audit_log(case):
    def told(capture):
        fields = causes(recording(case, capture), "action", "kind", "name", "node", "workload", "evict", "force")
        return sorted(
            str(row) for row in fields if row[1] not in unwatched and row[:5:4] != ("scale", "statefulset/queue")
        )

    unwatched = ("StatefulSet", "DaemonSet", "PodDisruptionBudget")
    assert told("watch") == told("audit")


def test_the_one_disagreement_is_a_pod_that_left_while_the_real_scheduler_decided():
    sim = replayed(OUTAGE)
    [decision] = [decision for decision in sim.history.decisions() if not decision.agrees]
    cluster, moment_before = sim.cluster_before(decision), sim.history.cluster_at(decision.at_ms - 100)
    [leaving] = [pod for key, pod in moment_before.pods.items() if key not in cluster.pods]
    cluster.put(leaving)
    assert judge_binding(cluster, cluster.pods[f"shop/{decision.pod}"], decision.node).agrees


def test_a_silent_node_stops_serving_long_before_kubernetes_notices():
    silent = seconds_into(OUTAGE, story(OUTAGE)["steps"][-2]["at"])
    assert all(abs(at - silent) < 10 for action, at in causes(recording(OUTAGE), "action", "at") if action == "fail")
    point = point_at(replayed(OUTAGE).history, Subject("shop", "deployment/web"), round((silent + 20) * 1000))
    assert (point.ready, point.serving) == (9, 6)


@pytest.mark.parametrize("capture", ["audit", "watch", "audit, snapshot after"])
def test_a_daemon_set_wants_as_many_pods_as_its_real_status_said(capture):
    history, daemons = replayed(OUTAGE, capture).history, Subject("kube-system", "daemonset/log-agent")
    statuses = [e for e in entries(OUTAGE) if e["objectRef"]["resource"] == "daemonsets"]
    real = {e["responseObject"]["status"]["desiredNumberScheduled"] for e in statuses}
    wanted = [point_at(history, daemons, at * 1000).desired for at in (0, 50, 130, 300, 550)]
    assert wanted == [9, 8, 8, 5, 8]
    assert real <= {
        version.record.replicas for version in history.versions(Workload, scope="kube-system/daemonset/log-agent")
    }


def test_shuffled_repeated_and_split_entries_give_the_same_scenario():
    log = entries(OUTAGE)
    received = [entry | {"stage": "RequestReceived", "responseStatus": None} for entry in log]
    mixed = [*log, *log[::3], *received]
    random.Random(0).shuffle(mixed)
    files = [BEFORE, lines(mixed[:400], "a.log"), lines(mixed[400:], "b.log")]
    assert imported(files, from_=story(OUTAGE)["start"]) == recording(OUTAGE)


@pytest.mark.parametrize("case", INCIDENTS)
def test_a_window_starts_from_the_cluster_as_it_was_then(case):
    rows = story(case)["observed"]
    times = sorted({row["at"] for row in rows})
    scenario = imported(inputs(case, "audit"), from_=times[3], to=times[-2])
    sim, length = Sim(scenario).to(600), seconds_into(case, times[-2]) - seconds_into(case, times[3])
    assert scenario["timeline"][-1]["at"] <= length
    for at, at_ms in ((times[3], 0), (times[-2], 600_000)):
        for row in (row for row in rows if row["at"] == at):
            point = point_at(sim.history, Subject(row["namespace"], row["workload"]), at_ms, row["key"])
            assert (point.domains, point.ready, point.pending) == (row["domains"], row["ready"], row["pending"])


def test_a_later_snapshot_is_rewound_and_each_guess_is_listed():
    guesses = "\n".join(recording(MAINTENANCE, "audit, snapshot after")["warnings"])
    for guess in (
        "guess: without the label tier until the log sets it: Node a1 and Node b1",
        "guess: without the taint repair=disk:NoExecute until the log sets it: Node b2",
        "guess: 3 replicas at the start, as many as there were pods: Deployment prod/worker",
        "guess: rebuilt from their pods, as nothing shows them before their deletion: Deployment prod/report",
        "cannot be undone: PodDisruptionBudget prod/api",
    ):
        assert guess in guesses
    assert "warnings" not in recording(MAINTENANCE)


@pytest.mark.parametrize("capture", CAPTURES)
def test_no_environment_value_reaches_the_scenario(capture):
    assert "planted-secret" in json.dumps(entries(MAINTENANCE))
    assert "planted-secret" not in json.dumps(recording(MAINTENANCE, capture))


def why(sim, namespace, name, at):
    chain = explain_pod(sim.history, sim.engine.events, namespace, name, round(at * 1000)).why
    return " ".join(cause.what for cause in chain.causes)


def test_why_names_who_evicted_a_recorded_pod():
    eviction = next(event for event in causes(recording(MAINTENANCE)) if event.get("evict"))
    told = why(replayed(MAINTENANCE), "prod", eviction["name"], eviction["at"] + 5)
    assert f"Pod {eviction['name']} was evicted by system:serviceaccount:kube-system:descheduler." in told


def test_why_leads_from_the_outage_to_a_recorded_pending_pod():
    sim, at = replayed(OUTAGE), seconds_into(OUTAGE, "2026-12-25T12:07:22Z")
    pending = sim.history.cluster_at(round(at * 1000)).pods_on(None)[0]
    told = why(sim, "shop", pending.name, at)
    assert "Node node-a3 failed" in told
    assert "evicted from node-a3 by the taint controller, for node.kubernetes.io/unreachable:NoExecute" in told
    assert f"created pod {pending.name} to replace" in told
