"""KEDA's ScaledObject. The expected counts are worked out from its documentation and source."""

import pytest

from tests.support.autoscalers import counts, dumped, external, hpa, load
from tests.support.manifests import deployment, resource
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import restored, simulate
from twin.cluster.state import Assumption
from twin.engine.engine import Engine
from twin.scenario.parsing.scenario import parse_scenario

KAFKA = {"type": "kafka", "metadata": {"lagThreshold": "10000", "activationLagThreshold": "5", "topic": "orders"}}
CPU = {"type": "cpu", "metricType": "Utilization", "metadata": {"value": "50"}}
OFFICE_HOURS = {
    "type": "cron",
    "metadata": {"timezone": "Europe/Berlin", "start": "0 8 * * *", "end": "0 18 * * *", "desiredReplicas": "4"},
}
HPA = "HorizontalPodAutoscaler"


def scaled(*triggers, **spec):
    spec = {"scaleTargetRef": {"name": "web"}, "triggers": list(triggers)} | spec
    return resource("ScaledObject", "web", apiVersion="keda.sh/v1alpha1", spec=spec)


def edit(seconds, patch):
    return at(seconds, "patch", kind="ScaledObject", name="web", type="merge", patch=patch)


def annotate(seconds, switch, value):
    return edit(seconds, {"metadata": {"annotations": {f"autoscaling.keda.sh/{switch}": value}}})


def lag(seconds, amount):
    return load(seconds, metrics={"kafka": amount})


def run(replicas, objects, timeline=(), until=3000, **fields):
    """The counts, which must be the same with a restart every few seconds."""
    sim, other = (simulate(3, [deployment("web", replicas), *objects], timeline, **fields) for _ in "12")
    for seconds in range(7, 700, 37):
        other.engine = Engine(restored(other.to(seconds).cluster), other.engine.events)
        other.cluster = other.engine.cluster
    assert counts(other.to(until)) == counts(sim.to(until))
    return sim


def test_it_wakes_at_a_poll_and_sleeps_after_the_cooldown():
    sim = run(0, [scaled(KAFKA)], [lag(1, 5), lag(40, 30_000), lag(200, 0)])
    assert counts(sim) == [(0, 0), (60, 1), (75, 3), (480, 0)]


def test_a_run_does_not_settle_during_the_cooldown():
    sim = simulate(3, [deployment("web", 1), scaled(KAFKA, cooldownPeriod=1000)], [lag(100, 0)])
    assert (sim.settle().why, counts(sim)) == ("settled", [(0, 1), (1110, 0)])


@pytest.mark.parametrize("replicas", [0, 3])
def test_with_no_load_it_leaves_the_count(replicas):
    assert counts(run(replicas, [scaled(KAFKA)])) == [(0, replicas)]


def test_it_idles_below_its_minimum_and_wakes_to_it():
    idling = scaled(KAFKA, idleReplicaCount=0, minReplicaCount=3, cooldownPeriod=60, pollingInterval=10)
    assert counts(run(3, [idling], [lag(25, 0), lag(205, 9)])) == [(0, 3), (80, 0), (210, 3)]


def test_a_cpu_trigger_scales_through_the_autoscaler_within_its_behavior_and_never_to_zero():
    steps = {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 60}]}}
    by_cpu = scaled(CPU, maxReplicaCount=4, advanced={"horizontalPodAutoscalerConfig": {"behavior": steps}})
    sim = run(2, [by_cpu], [load(1, cpu=1), load(100, cpu=0)])
    assert counts(sim) == [(0, 2), (15, 3), (75, 4), (390, 1)]


def test_a_schedule_holds_its_count_in_its_own_zone_and_keeps_no_run_alive():
    sim = run(0, [scaled(OFFICE_HOURS)], until=40_000, start="2026-01-05T06:50:00Z")
    assert counts(sim) == [(0, 0), (630, 1), (645, 4), (36_900, 0)]
    assert (sim.settle().why, sim.engine.now_ms) == ("settled", 40_000_000)


@pytest.mark.parametrize(("behavior", "count"), [("static", 2), ("currentReplicasIfHigher", 4)])
def test_a_failing_trigger_falls_back_and_does_not_scale_to_zero(behavior, count):
    fallback = {"failureThreshold": 3, "replicas": 2, "behavior": behavior}
    sim = run(4, [scaled(KAFKA, fallback=fallback)], [lag(1, 40_000), lag(100, None)])
    assert counts(sim)[-1][1] == count


def test_a_fallback_waits_for_its_threshold():
    sim = run(1, [scaled(KAFKA, fallback={"failureThreshold": 3, "replicas": 4})], [lag(1, 9), lag(100, None)])
    assert counts(sim) == [(0, 1), (150, 4)]


def test_a_pause_holds_a_count_until_it_is_lifted():
    pause, resume = annotate(100, "paused-replicas", "0"), annotate(200, "paused-replicas", None)
    sim = run(2, [scaled(KAFKA, minReplicaCount=2)], [pause, lag(150, 40_000), resume])
    assert counts(sim) == [(0, 2), (100, 0), (200, 2), (215, 4)]


@pytest.mark.parametrize(
    ("switch", "amount"), [("paused", 90_000), ("paused-scale-in", 0), ("paused-scale-out", 90_000)]
)
def test_a_pause_stops_scaling(switch, amount):
    assert counts(run(2, [scaled(KAFKA)], [annotate(10, switch, "true"), lag(20, amount)])) == [(0, 2)]


def test_deleting_it_deletes_its_autoscaler_and_may_restore_the_count():
    restoring = scaled(KAFKA, minReplicaCount=5, advanced={"restoreToOriginalReplicaCount": True})
    sim = run(2, [restoring], [at(100, "delete", kind="ScaledObject", name="web")])
    assert (counts(sim), sim.cluster.resources(HPA)) == ([(0, 2), (0, 5), (100, 2)], [])


@pytest.mark.parametrize("average", ["0", "2k", "10k"])
def test_a_dump_with_its_autoscaler_has_one_and_stands_still(average):
    own = dumped(hpa(1, 100, external("s0-kafka-orders", "10k"), name="keda-hpa-web"), {"averageValue": average})
    sim = run(4, [scaled(KAFKA), own], [edit(2000, {"spec": {"maxReplicaCount": 7}}), load(2500, factor=2)])
    assert counts(sim) == [(0, 4), (2505, 7)]
    assert [each.name for each in sim.cluster.resources(HPA)] == ["keda-hpa-web"]
    assert sim.notices() == []


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        (scaled(KAFKA, minReplicaCount="two"), "KEDA does not act on ScaledObject default/web: Expected `int"),
        (scaled(KAFKA, minReplicaCount=5, maxReplicaCount=3), "must be at least minReplicas"),
        (scaled(), "it has no triggers"),
        (scaled({"type": "cpu"}), "needs a whole percentage"),
        (scaled({"type": "cron", "metadata": {"start": "61 * * * *"}}), "is not a valid minute"),
        (scaled({"type": "acme", "metadata": {"depth": "5"}}), "The threshold of the acme trigger"),
        (scaled(KAFKA, advanced={"scalingModifiers": {"formula": "a + b"}}), "is not worked out"),
    ],
)
def test_what_cannot_be_followed_is_named(manifest, text):
    sim = run(2, [manifest])
    assert (text in sim.warnings(), counts(sim)) == (True, [(0, 2)])


def test_only_a_scaled_job_is_called_unmodelled():
    job = resource("ScaledJob", apiVersion="keda.sh/v1alpha1", spec={"triggers": [KAFKA]})
    timeline = [annotate(1, "paused", "true"), at(2, "scale", workload=WEB, replicas=1)]
    (warning,) = parse_scenario(scenario_of(1, [deployment("web"), scaled(KAFKA), job], timeline)).warnings
    assert warning.startswith("KEDA's ScaledJob is not modelled")


def test_a_dump_with_the_autoscaler_alone_is_warned_of():
    own = hpa(name="keda-hpa-web")
    own["metadata"]["ownerReferences"] = [
        {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "name": "web", "uid": "1", "controller": True}
    ]
    assert "ScaledObjects that the dump lacks" in run(2, [own]).warnings()


def test_a_run_says_that_it_does_not_wait_for_a_schedule():
    spec = {"scaleTargetRef": {"name": "web"}, "triggers": [OFFICE_HOURS]}
    sim = simulate(1, [deployment(), resource("ScaledObject", apiVersion="keda.sh/v1alpha1", spec=spec)]).to(1)
    assert "does not wait for a KEDA cron trigger" in " ".join(sim.cluster.table(Assumption))
