"""What a kubelet rejects, and what the pod's owner does then."""

import pytest

from tests.support.manifests import daemonset, deployment, job, node, pod, statefulset
from tests.support.scenarios import WEB, at
from tests.support.sim import simulate

HERE = {"nodeName": "worker-0"}
LISTENING = [{"name": "main", "image": "app:1", "ports": [{"containerPort": 80, "hostPort": 80}]}]
LINUX = {"os": {"name": "linux"}}
WINDOWS = {"kubernetes.io/os": "windows"}


def ready(sim, workload=WEB):
    return sum(each.ready for each in sim.pods(workload))


@pytest.mark.parametrize(
    ("spec", "taint", "refusal"),
    [
        ({"cpu": "5"}, "a:NoSchedule", "OutOfcpu: Node didn't have enough resource: cpu, requested: 5000, used: 0,"),
        ({"nodeSelector": {"disk": "ssd"}}, "a:NoSchedule", "Predicate NodeAffinity failed"),
        ({"containers": LISTENING}, "a:NoSchedule", "Predicate NodePorts failed"),
        ({"os": {"name": "windows"}}, "a:NoSchedule", "PodOSNotSupported"),
        ({}, "a:NoExecute", "Predicate TaintToleration failed"),
        ({}, "a:NoSchedule", None),
    ],
)
def test_a_pod_that_names_its_node_is_checked_there(spec, taint, refusal):
    resident = pod("resident", containers=LISTENING, tolerations=[{"operator": "Exists"}], **HERE)
    timeline = [at(1, "taint", node="worker-0", add=[taint]), at(2, "apply", objects=[pod("new", **spec, **HERE)])]
    sim = simulate(1, [resident], timeline).to(10)
    assert ready(sim, "pod/new") == (refusal is None)
    if refusal:
        assert refusal in sim.warnings()
        assert refusal in sim.deletions()[0].record.deletion_reason


def test_pods_that_were_there_from_the_start_are_never_rejected():
    timeline = [at(5, "fail", node="worker-0", **{"for": 100})]
    sim = simulate(2, [pod(name, cpu="3", **HERE) for name in "ab"], timeline).to(200)
    assert [each.ready for each in sim.cluster.pods.values()] == [True, True]


@pytest.mark.parametrize("build", [deployment, statefulset])
def test_an_owner_whose_pods_are_rejected_settles_and_goes_on_once_there_is_room(build):
    web = build("web", 3, cpu="1", **HERE)
    workload = f"{web['kind'].lower()}/web"
    sim = simulate(1, [pod("big", cpu="3", **HERE), web], [at(100, "delete", kind="Pod", name="big")]).to(99)
    assert (ready(sim, workload), len(sim.deletions()) <= 2) == (1, True)
    assert (sim.settle().why, ready(sim, workload)) == ("settled", 3)
    assert "did not come to rest" not in sim.warnings()


def test_a_daemonset_tries_again_when_its_back_off_ends():
    objects = [pod("big", cpu="4", **HERE), daemonset("agent", **HERE)]
    sim = simulate(1, objects, [at(70, "delete", kind="Pod", name="big")])
    assert sim.settle().why == "settled"
    assert [each.created_ms for each in sim.pods("daemonset/agent")] == [127_000]


def test_a_daemonset_on_a_node_of_another_os_settles():
    sim = simulate(1, [node("win", WINDOWS), daemonset("agent", **LINUX)])
    assert (sim.settle().why, sim.placed("daemonset/agent")) == ("settled", {"worker-0": 1})


def test_the_scheduler_keeps_choosing_a_node_of_another_os_until_it_is_cordoned():
    objects = [node("win", WINDOWS), pod("big", cpu="3", **HERE), deployment("web", 1, **LINUX)]
    sim = simulate(1, objects, [at(60, "cordon", node="win")])
    assert (ready(sim.to(59)), "PodOSNotSupported" in sim.warnings()) == (0, True)
    assert (sim.settle().why, sim.placed(WEB)) == ("settled", {"worker-0": 1})


def test_a_rejected_pod_counts_against_its_job():
    sim = simulate(1, [job("work", {"backoffLimit": 2}, cpu="5", **HERE)])
    assert (sim.settle().why, len(sim.deletions())) == ("settled", 3)


def test_a_node_that_comes_back_checks_the_pods_that_it_was_given_meanwhile():
    timeline = [
        at(5, "fail", node="worker-0", **{"for": 20}),
        at(10, "apply", objects=[pod("new", nodeSelector={"kubernetes.io/arch": "amd64"})]),
        at(15, "label", node="worker-0", labels={"kubernetes.io/arch": None}),
    ]
    sim = simulate(1, [], timeline).to(60)
    assert (sim.deletion_times(), "NodeAffinity" in sim.warnings()) == ([25], True)


def test_a_kubelet_checks_what_a_scheduler_profile_does_not():
    scheduler = {"profiles": [{"plugins": {"filter": {"disabled": [{"name": "NodeResourcesFit"}]}}}]}
    sim = simulate(1, [deployment("web", 3, cpu="3")], settings={"scheduler": scheduler})
    assert (sim.settle().why, ready(sim)) == ("settled", 1)


def test_a_critical_pod_takes_the_place_of_the_smallest_burstable_pod_that_will_do():
    fixed = [{"name": "main", "image": "app:1", "resources": {"limits": {"cpu": "1", "memory": "1Mi"}}}]
    sizes = {"small": "500m", "medium": "1", "large": "1500m"}
    residents = [pod("guaranteed", containers=fixed, **HERE), *(pod(k, cpu=v, **HERE) for k, v in sizes.items())]
    critical = pod("critical", cpu="1", priorityClassName="system-node-critical", **HERE)
    sim = simulate(1, residents, [at(5, "apply", objects=[critical])]).to(10)
    assert ([each.record.name for each in sim.deletions()], ready(sim, "pod/critical")) == (["medium"], 1)
