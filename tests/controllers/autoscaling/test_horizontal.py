"""The horizontal pod autoscaler, where tests/cases/timelines/hpa-* do not reach: long waits, dumps and messages."""

import random

import pytest

from tests.support.autoscalers import counts, dumped, external, hpa, load, utilization
from tests.support.manifests import deployment, pod, resource
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import play, simulate
from twin.analysis.why.explanation import explain_pod
from twin.cluster.state import Assumption, Timer
from twin.controllers.autoscaling.horizontal.controller import HorizontalAutoscaler
from twin.kube.faults import InvalidInput

AT_ONCE = {"scaleDown": {"stabilizationWindowSeconds": 0}}
ZONES = [{"name": "node", "count": 3, "zones": ["a", "b", "c"]}]


def settled(objects, timeline=(), nodes=3, **fields):
    sim = simulate(nodes, objects, timeline, **fields)
    assert sim.settle().why == "settled"
    return sim


def test_a_run_settles_only_once_the_window_has_passed_and_then_nothing_polls():
    sim = settled([deployment("web", 4), hpa()], [load(0, cpu="200m"), load(100, factor=0.5)])
    assert counts(sim) == [(0, 4), (390, 2)]
    assert not [timer for timer in sim.cluster.table(Timer).values() if timer.controller == HorizontalAutoscaler.name]
    syncs = {v.record.due_ms for v in sim.history.versions(Timer) if v.record.controller == HorizontalAutoscaler.name}
    assert sorted(syncs) == [15_000, 105_000, 315_000, 390_000, 405_000]


def test_with_no_load_an_autoscaler_delays_no_run_and_the_verdict_says_why_it_stood_still():
    sim = settled([deployment("web", 4), hpa()])
    assert sim.engine.now_ms == 2000
    assert any("only keeps its bounds" in text for text in sim.cluster.table(Assumption))


@pytest.mark.parametrize("seed", range(15))
def test_skipping_syncs_gives_the_counts_that_syncing_on_every_beat_does(seed, monkeypatch):
    pick = random.Random(seed).choice

    def rules():
        policies = [
            {"type": kind, "value": pick(values), "periodSeconds": pick([15, 40, 120])}
            for kind, values in (("Pods", [1, 3]), ("Percent", [10, 50]))
        ]
        window, select = pick([0, 20, 90]), pick(["Max", "Min", "Max", "Disabled"])
        return {"stabilizationWindowSeconds": window, "selectPolicy": select, "policies": policies}

    behavior = {"behavior": {"scaleUp": rules(), "scaleDown": rules()}} if seed % 3 else {}
    objects = [deployment("web", 6), hpa(2, 20, utilization(), external("lag", 10), **behavior)]
    timeline = [
        load(pick(range(900)), cpu=pick([0.1, 0.4, 0.9]), metrics={"lag": pick([5, 90, None])}) for _ in "12345"
    ]
    timeline += [at(pick(range(900)), "fail", zone="a"), at(pick(range(900)), "scale", workload=WEB, replicas=9)]
    skipping = counts(settled(objects, timeline, ZONES).to(4000))
    wake_at = HorizontalAutoscaler.wake_at

    def on_every_beat(self, subject, due_ms, background=False):
        wake_at(self, subject, (self.cluster.now_ms // 15_000 + 1) * 15_000)

    monkeypatch.setattr(HorizontalAutoscaler, "wake_at", on_every_beat)
    assert skipping == counts(simulate(ZONES, objects, timeline).to(4000))


@pytest.mark.parametrize(("version", "count"), [("1.34", 10), ("1.35", 11)])
def test_a_tolerance_of_its_own_holds_from_1_35(version, count):
    objects = [deployment("web", 10), hpa(behavior={"scaleUp": {"tolerance": "0.05"}})]
    assert counts(settled(objects, [load(0, cpu="530m")], settings={"kubernetes": version}))[-1][1] == count


def test_an_object_metric_is_a_total():
    source = {"describedObject": {"kind": "Ingress", "name": "main"}, "metric": {"name": "hits"}}
    metric = {"type": "Object", "object": source | {"target": {"type": "AverageValue", "averageValue": "1k"}}}
    assert counts(settled([deployment("web", 2), hpa(1, 9, metric)], [load(0, metrics={"hits": "3500"})]))[-1] == (
        15,
        4,
    )


def test_a_foreign_pod_without_a_request_that_the_selector_matches_stops_the_autoscaler():
    stranger = pod("report", {"app": "web"})
    del stranger["spec"]["containers"][0]["resources"]
    sim = settled(
        [deployment("web", 2), hpa(), stranger], [load(0, cpu=0.2), at(50, "delete", kind="Pod", name="report")]
    )
    assert counts(sim) == [(0, 2), (60, 4)]
    assert "missing request for cpu in container main of pod/report" in sim.warnings()


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ({"apiVersion": "extensions/v1beta1", "kind": "Deployment", "name": "web"}, 'in group "extensions"'),
        ({"apiVersion": "apps/v1", "kind": "Deployment", "name": "wbe"}, "there is no Deployment wbe"),
    ],
)
def test_a_target_that_it_cannot_get_is_not_scaled(target, problem):
    sim = settled([deployment("web", 1), hpa(3, scaleTargetRef=target)]).to(100)
    assert counts(sim) == [(0, 1)]
    assert problem in sim.warnings()


def test_it_scales_the_custom_owner_of_a_dumps_pods():
    owner = {"apiVersion": "example.com/v1", "kind": "Fleet", "name": "pay"}
    members = [pod(f"pay-{n}", {"app": "pay"}, nodeName="worker-0") for n in range(2)]
    for member in members:
        member["metadata"]["ownerReferences"] = [owner | {"controller": True, "uid": "1"}]
    sim = settled([*members, hpa(scaleTargetRef=owner)], [load(5, workload="fleet/pay", cpu="200m")])
    assert counts(sim, "fleet/pay")[-1] == (15, 4)
    assert len(sim.pods("fleet/pay")) == 4


@pytest.mark.parametrize("percent", [0, 20, 46, 50, 55, 58, 130])
@pytest.mark.parametrize("cpu", ["10m", "330m"])
def test_a_dump_stands_still_wherever_its_status_is(percent, cpu):
    both = hpa(2, 30, utilization(), external("lag", 10))
    sim = settled([deployment("web", 8, cpu=cpu), dumped(both, {"averageUtilization": percent}, {"averageValue": "3"})])
    assert counts(sim.to(4000)) == [(0, 8)]


@pytest.mark.parametrize(
    ("bounds", "percent", "factor", "count"),
    [((2, 30), 50, 2, 16), ((8, 30), 20, 2, 8), ((8, 30), 20, 5, 16), ((2, 30), 20, 1.5, 12), ((2, 8), 100, 0.25, 4)],
)
def test_a_factor_scales_the_load_that_a_dump_shows(bounds, percent, factor, count):
    objects = [deployment("web", 8), dumped(hpa(*bounds), {"averageUtilization": percent})]
    assert counts(settled(objects, [load(60, factor=factor)]))[-1][1] == count


def test_a_metric_that_fails_in_a_dump_stays_unknown():
    autoscaler = dumped(hpa(1, 30, external("lag", 10), utilization()), None, {"averageUtilization": 50})
    sim = settled([deployment("web", 8), autoscaler], [load(10, factor=0.25), load(1000, metrics={"lag": 30})])
    assert counts(sim) == [(0, 8), (1005, 3)]


def test_why_names_the_autoscaler_and_the_load():
    sim = settled([deployment("web", 2), hpa()], [load(20, cpu="200m")])
    causes = explain_pod(sim.history, sim.engine.events, "default", sim.pods(WEB)[-1].name, 60_000).why.causes
    assert [cause.what for cause in causes[:2]] == [
        "Event e1: load deployment/web with cpu 200m.",
        "HorizontalPodAutoscaler default/web scaled deployment/web from 2 to 4:"
        " cpu resource utilization (percentage of request) above target.",
    ]


def test_a_share_is_of_the_count_that_the_autoscaler_wants_at_each_moment():
    def verdict(cpu):
        objects = [deployment("web", 3, cpu="1"), hpa(behavior=AT_ONCE)]
        expect = [{"workload": WEB, "serving": {"min": "100%"}}]
        return play(scenario_of(1, objects, [load(20, cpu=cpu)], expect=expect)).verdict

    assert verdict(0.5).passed
    assert "had 3 of 6 pods serving" in verdict(3).items[0].message


@pytest.mark.parametrize(
    ("event", "text"),
    [
        (load(1, metrics={"lags": 5}), 'No autoscaler of deployment/web in default reads "lags"'),
        (load(1, workload="deployment/api", cpu=1), "deployment/api in default, which has no autoscaler"),
    ],
)
def test_a_load_that_nothing_reads_is_warned_of(event, text):
    assert text in settled([deployment("web"), deployment("api"), hpa()], [event]).warnings()


def test_a_factor_needs_a_known_load():
    assert "no load is known" in settled([deployment("web"), hpa()], [load(1, factor=2)]).event().reason


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "needs cpu, memory, metrics or factor"),
        ({"cpu": 1, "factor": 2}, "cannot be used together"),
        ({"memory": "2 GB"}, 'did you mean "2Gi"'),
        ({"metrics": {"lag": -1}}, "must be at least 0"),
        ({"factor": -1}, "factor"),
        ({"factor": float("inf")}, "factor"),
        ({"cpu": 1, "workload": "daemonset/web"}, "cannot be autoscaled"),
    ],
)
def test_a_bad_load_is_refused(fields, message):
    with pytest.raises(InvalidInput, match=message):
        simulate(1, [deployment("web")], [load(1, **fields)])


def test_a_load_past_the_limit_on_pods_is_warned_of():
    leap = {"scaleUp": {"policies": [{"type": "Pods", "value": 2**30, "periodSeconds": 15}]}}
    sim = settled([deployment("web"), hpa(1, 2**31 - 1, behavior=leap)], [load(0, cpu="1e300")])
    assert (counts(sim), "FailedRescale" in sim.warnings()) == ([(0, 2)], True)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"metrics": [{"type": "Resource"}]}, "resource: is required"),
        ({"metrics": [utilization() | {"type": "resource"}]}, "is not one of"),
        ({"metrics": [utilization(0)]}, "must be more than 0"),
        ({"metrics": [utilization() | {"external": external("a", 1)["external"]}]}, "must be left out"),
        (
            {"metrics": [{"type": "Pods", "pods": {"metric": {"name": "a"}, "target": {"type": "Value"}}}]},
            "averageValue",
        ),
        ({"behavior": {"scaleDown": {"stabilizationWindowSeconds": 3601}}}, "at most 3600"),
        ({"behavior": {"scaleDown": {"policies": []}}}, "at least one Policy"),
        ({"behavior": {"scaleUp": {"selectPolicy": "max"}}}, "is not one of"),
        ({"behavior": {"scaleUp": {"policies": [{"type": "Pods", "value": 1}]}}}, "periodSeconds: is required"),
    ],
)
def test_what_the_api_server_refuses_is_refused(spec, message):
    with pytest.raises(InvalidInput, match=message):
        simulate(1, [resource("HorizontalPodAutoscaler", spec=hpa()["spec"] | spec)])


def test_it_scales_an_argo_rollout():
    rollout = deployment("web", 2, {"strategy": {"canary": {}}})
    kind = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    autoscaler = hpa(scaleTargetRef=kind | {"name": "web"})
    sim = settled([rollout | kind, autoscaler], [load(5, workload="rollout/web", cpu="200m")])
    assert (len(sim.pods("rollout/web")), sim.notices()) == (4, [])
