"""How long pods take to start and stop, and the `crash` event."""

import pytest
from msgspec.structs import replace

from tests.support.manifests import annotated, budget, deployment, node, pod, pod_spec, statefulset
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import restored, simulate
from twin.analysis.why.explanation import explain_pod
from twin.cluster.objects import Pod
from twin.cluster.state import Assumption
from twin.engine.engine import Engine, Goal
from twin.kube.faults import InvalidInput
from twin.scenario.parsing.scenario import parse_scenario
from twin.scenario.times import format_timestamp

SCALE_DOWN = at(500, "scale", workload=WEB, replicas=0)


def container(name="main", **fields):
    return {"name": name, "image": "app:1", **fields}


def sidecar(name="proxy", **fields):
    return container(name, restartPolicy="Always", **fields)


def probe(seconds):
    return {"tcpSocket": {"port": 80}, "initialDelaySeconds": seconds}


def sleeps(seconds, hook="preStop"):
    return {hook: {"sleep": {"seconds": seconds}}}


def runs(*command):
    return {"preStop": {"exec": {"command": list(command)}}}


def assumed(sim):
    return " ".join(sim.cluster.table(Assumption))


def why(sim, name):
    found = explain_pod(sim.history, sim.engine.events, "default", name, sim.cluster.now_ms)
    return " ".join(cause.what for cause in found.why.causes)


def seconds_to_stop(workload, **fields):
    sim = simulate(1, [workload], [SCALE_DOWN], **fields).to(2000)
    return sim.history.versions(Pod)[-1].until_ms / 1000 - 500, assumed(sim)


@pytest.mark.parametrize(
    ("spec", "seconds"),
    [
        ({}, 2),
        ({"containers": [container(startupProbe=probe(0))]}, 2),
        ({"containers": [container(startupProbe=probe(40), readinessProbe=probe(10))]}, 40),
        ({"containers": [container(startupProbe=probe(40)), container("b", readinessProbe=probe(50))]}, 50),
        (
            {"containers": [container(readinessProbe=probe(10))], "initContainers": [sidecar(startupProbe=probe(30))]},
            40,
        ),
        (
            {
                "containers": [container(readinessProbe=probe(10))],
                "initContainers": [sidecar(readinessProbe=probe(30))],
            },
            30,
        ),
        ({"containers": [container(lifecycle=sleeps(15, "postStart")), container("b", startupProbe=probe(5))]}, 20),
    ],
)
def test_probes_and_hooks_delay_readiness(spec, seconds):
    (made,) = simulate(1, [deployment("web", 1, **spec)]).to(100).pods(WEB)
    assert made.ready_ms == seconds * 1000


def test_a_budget_holds_a_pod_whose_probe_has_not_passed():
    web = deployment("web", 1, containers=[container(startupProbe=probe(120))])
    sim = simulate(1, [web, budget("web", minAvailable=1)], [at(30, "drain", node="worker-0")]).to(60)
    assert "PodDisruptionBudget default/web holds" in sim.event().blocked_by[0]
    assert "probes do not pass until 2m" in why(sim, *sim.names(WEB))


@pytest.mark.parametrize(
    ("spec", "seconds"),
    [
        ({}, 1),
        ({"containers": [container(lifecycle=sleeps(20))]}, 21),
        ({"containers": [container(lifecycle=sleeps(20)), container("b", lifecycle=runs("sleep", "25"))]}, 26),
        ({"containers": [container(lifecycle=runs("sh", "-c", "sleep 4m"))]}, 31),
        (
            {"containers": [container(lifecycle=runs("sh", "-c", "sleep 4m"))], "terminationGracePeriodSeconds": 600},
            241,
        ),
        ({"containers": [container(lifecycle=sleeps(20))], "initContainers": [sidecar(lifecycle=sleeps(10))]}, 22),
        ({"containers": [container(lifecycle=sleeps(10))], "initContainers": [sidecar(lifecycle=sleeps(20))]}, 21),
    ],
)
def test_hooks_and_sidecars_delay_the_end(spec, seconds):
    assert seconds_to_stop(deployment("web", 1, **spec))[0] == seconds


@pytest.mark.parametrize(("hook", "stated", "seconds"), [(0, "12s", 12), (0, "5m", 30), (10, "12s", 12)])
def test_the_shutdown_annotation_ends_with_the_grace_period(hook, stated, seconds):
    web = deployment("web", 1, containers=[container(lifecycle=sleeps(hook) if hook else {})])
    took, assumptions = seconds_to_stop(annotated(web, "cluster-twin/shutdown", stated))
    assert (took, "podShutdown" in assumptions) == (seconds, False)


@pytest.mark.parametrize("hook", [runs("/bin/drain"), {"preStop": {"httpGet": {"port": 80}}}])
def test_another_hook_is_an_assumption(hook):
    took, assumptions = seconds_to_stop(deployment("web", 1, containers=[container(lifecycle=hook)]))
    assert (took, "may take all the grace period" in assumptions) == (1, True)


def test_a_default_time_is_assumed_only_once_it_has_decided_something():
    assert assumed(simulate(1, [annotated(deployment(), "cluster-twin/startup", "5s")]).to(60)) == ""
    sim = simulate(1, [deployment()], [SCALE_DOWN]).to(60)
    assert ("podStartup" in assumed(sim), "podShutdown" in assumed(sim)) == (True, False)
    assert "podShutdown" in assumed(sim.to(600))


def test_an_unknown_annotation_is_warned_of_and_a_bad_one_refused():
    parsed = parse_scenario(scenario_of(1, [annotated(deployment(), "cluster-twin/warm-up", "5s")]))
    assert any("cluster-twin/warm-up is ignored" in line for line in parsed.warnings)
    with pytest.raises(InvalidInput, match="cluster-twin/shutdown"):
        parse_scenario(scenario_of(1, [annotated(deployment(), "cluster-twin/shutdown", "soon")]))


def condition(kind, second):
    return {"type": kind, "status": "True", "lastTransitionTime": format_timestamp(1_700_000_000_000 + second * 1000)}


def dumped(index, took, restarts=0):
    found = pod(f"web-{index}", {"app": "web"}, nodeName="n")
    owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "web", "uid": "u", "controller": True}
    found["metadata"] |= {"uid": f"p{index}", "ownerReferences": [owner]}
    found["status"] = {
        "phase": "Running",
        "conditions": [condition("PodScheduled", 0), condition("Ready", took)],
        "containerStatuses": [{"name": "main", "ready": True, "restartCount": restarts}],
    }
    return found


@pytest.mark.parametrize(
    ("pods", "node_ready", "annotation", "seconds"),
    [
        ([(40,), (45,), (90,)], -100, None, 45),
        ([(40,), (600,)], -100, None, 40),
        ([(40,), (86_400,), (86_400,)], -100, None, 40),
        ([(40,), (300, 1), (300, 2)], -100, None, 40),
        ([(86_400,)], -100, None, 2),
        ([(300,), (300,)], 295, None, 2),
        ([(40,)], -100, "7s", 7),
    ],
)
def test_a_dump_tells_how_long_pods_take_to_start(pods, node_ready, annotation, seconds):
    web, machine = statefulset("web", len(pods)), node("n")
    machine["status"]["conditions"] = [condition("Ready", node_ready)]
    if annotation:
        annotated(web, "cluster-twin/startup", annotation)
    objects = [machine, web, *(dumped(index, *each) for index, each in enumerate(pods))]
    sim = simulate([], objects, [at(10, "delete", kind="Pod", name="web-0")]).to(500)
    made = sim.cluster.pods["default/web-0"]
    assert made.ready_ms - made.bound_ms == seconds * 1000
    assert ("as its pods in the dump were" in assumed(sim)) == (seconds >= 40)


def test_pods_made_after_an_upgrade_get_the_fields_that_engine_1_did_not_read():
    web = deployment("web", 1, containers=[container(startupProbe=probe(40))])
    cluster = restored(simulate(1, [web]).to(50).cluster)
    cluster.put(replace(cluster.config, engine=1))
    for stored in list(cluster.workloads.values()):
        bare = tuple(replace(each, startup_probe=None) for each in stored.template.spec.containers)
        cluster.put(replace(stored, template=stored.template.with_spec(containers=bare)))
    events = parse_scenario(scenario_of(1, [], [at(60, "scale", workload=WEB, replicas=2)])).scenario.timeline
    Engine(cluster, events).advance(Goal())
    assert [each.ready_ms for each in cluster.pods.values()] == [40_000, 100_000]


def test_crashed_pods_keep_their_place_until_the_time_is_up():
    sim = simulate(2, [deployment("web", 3)], [at(10, "crash", workload=WEB, count="50%", **{"for": "1m"})]).to(69)
    names, down = sim.names(WEB), [each.name for each in sim.pods(WEB) if not each.ready]
    assert len(down) == 2
    assert "crash-looping until 1m10s" in why(sim, down[0])
    assert (sim.settle().why, sim.cluster.now_ms, sim.names(WEB)) == ("settled", 70_000, names)
    assert all(each.ready for each in sim.pods(WEB))


def test_a_crash_without_an_end_outlasts_a_shorter_one_and_its_nodes_return():
    timeline = [
        at(10, "fail", node="worker-0"),
        at(15, "crash", name="solo"),
        at(16, "crash", name="solo", **{"for": 5}),
        at(30, "recover", node="worker-0"),
    ]
    sim = simulate(1, [pod("solo")], timeline)
    assert sim.to(29).cluster.pods["default/solo"].ready
    assert not sim.to(600).cluster.pods["default/solo"].ready
    assert "does not become Ready again" in why(sim, "solo")


def test_a_crash_needs_a_pod_on_a_node():
    waiting = pod("big") | {"spec": pod_spec(cpu="64")}
    assert "Pending or Terminating" in simulate(1, [waiting], [at(5, "crash", name="big")]).to(6).event().reason
    with pytest.raises(InvalidInput, match="needs one of name, selector, workload, node"):
        parse_scenario(scenario_of(1, [], [at(5, "crash")]))
