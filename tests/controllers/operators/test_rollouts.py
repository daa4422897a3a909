"""Argo Rollouts, from a chart and from a dump."""

import pytest

from tests.support.manifests import budget, deployment, pod, replicaset
from tests.support.operators import change, custom, dumped, fewest_ready, rollout
from tests.support.scenarios import THREE_NODES, at
from tests.support.sim import simulate
from twin.controllers.operators.rollout_sizes import sizes_at
from twin.kube.operators.rollouts import ROLLOUT_HASH, Plan, Step

PAY = "rollout/pay"
STEPS = [{"setWeight": 25}, {"pause": {"duration": "1m"}}, {"setWeight": 50}, {"pause": {}}]


def image(seconds, tag):
    operation = {"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": f"app:{tag}"}
    return at(seconds, "patch", kind="Rollout", name="pay", type="json", patch=[operation])


def sizes(run):
    return [found.replicas for found in run.cluster.workloads_of("default", PAY)]


def test_a_canary_follows_its_steps_and_waits_at_a_pause_with_no_duration():
    promotion = change(900, "Rollout", "pay", strategy={"canary": {"steps": []}})
    run = simulate(THREE_NODES, [rollout(canary={"steps": STEPS})], [image(100, 2), promotion])
    assert [sizes(run.to(t)) for t in (50, 130, 161, 200, 899, 999)] == [[4], [3, 1], [3, 1], [2, 2], [2, 2], [0, 4]]
    assert "waits to be promoted" in run.warnings()


def test_an_update_keeps_to_its_surge_and_what_may_be_unavailable():
    run = simulate(THREE_NODES, [rollout(8, canary={"maxSurge": 1, "maxUnavailable": 0})], [image(10, 2)])
    assert max(sum(sizes(run.to(second))) for second in range(10, 15)) == 9
    assert fewest_ready(run, PAY, 15, 60) == 8
    assert sizes(run) == [0, 8]


@pytest.mark.parametrize(
    ("replicas", "weight", "surge", "expected"),
    [(10, 41, 1, (4, 6)), (10, 45, 1, (5, 6)), (10, 1, 1, (1, 10)), (10, 1, 0, (1, 9)), (1, 50, 1, (1, 1))],
)
def test_pod_counts_come_nearest_to_the_weight(replicas, weight, surge, expected):
    assert sizes_at(Plan(max_surge=surge), Step(weight=weight), replicas) == expected


def test_a_return_to_the_stable_template_skips_the_steps():
    run = simulate(THREE_NODES, [rollout(canary={"steps": STEPS})], [image(100, 2), image(300, 1)])
    assert sizes(run.to(330)) == [4, 0]


@pytest.mark.parametrize(("dynamic", "paused", "promoted"), [(False, [4, 1], [4, 4]), (True, [3, 1], [0, 4])])
def test_with_a_router_the_stable_set_stays_whole_unless_it_is_dynamic(dynamic, paused, promoted):
    canary = {"steps": STEPS[:2], "trafficRouting": {"nginx": {}}, "dynamicStableScale": dynamic}
    run = simulate(THREE_NODES, [rollout(canary=canary)], [image(100, 2)])
    assert [sizes(run.to(second)) for second in (130, 180, 200)] == [paused, promoted, [0, 4]]


def test_blue_green_runs_two_whole_sets_and_drops_the_old_one_after_the_delay():
    strategy = {"activeService": "pay", "previewReplicaCount": 1, "autoPromotionSeconds": 60}
    run = simulate(THREE_NODES, [rollout(blueGreen=strategy)], [image(100, 2)])
    assert [sizes(run.to(second)) for second in (161, 163, 193, 195)] == [[4, 1], [4, 4], [4, 4], [0, 4]]


def test_blue_green_without_room_keeps_the_old_set():
    run = simulate([{"name": "n", "count": 1, "cpu": "500m"}], [rollout(blueGreen={})], [image(10, 2)]).to(3600)
    assert run.placed(PAY) == {"n-0": 5, None: 3}


def test_a_workload_ref_lends_its_template_and_is_scaled_down():
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "pay", "scaleDown": "onsuccess"}
    objects = [
        deployment("pay", 2),
        custom("Rollout", "pay", replicas=3, workloadRef=reference, strategy={"canary": {}}),
    ]
    run = simulate(THREE_NODES, objects, [image(50, 2) | {"kind": "Deployment"}]).to(40)
    assert (len(run.pods(PAY)), len(run.pods("deployment/pay"))) == (3, 0)
    assert sizes(run.to(100)) == [0, 3]


def test_a_restart_evicts_pods_in_turn_and_a_budget_can_stop_it():
    restart = [at(10, "restart", workload=PAY)]
    run = simulate(THREE_NODES, [rollout()], restart)
    assert fewest_ready(run, PAY, 9, 40) == 3
    assert sizes(run) == [4]
    assert all(found.created_ms >= 10_000 for found in run.pods(PAY))
    held = simulate(THREE_NODES, [rollout(), budget("pay", minAvailable=4)], restart).to(100)
    assert not held.deletions()
    assert "is held up: PodDisruptionBudget default/pay" in held.warnings()


def test_scale_sets_the_resource_and_delete_takes_everything():
    timeline = [at(10, "scale", workload=PAY, replicas=6), at(50, "delete", kind="rollouts", name="pay")]
    run = simulate(THREE_NODES, [rollout()], timeline).to(40)
    assert run.cluster.resource("Rollout.argoproj.io", "default", "pay").manifest.json()["spec"]["replicas"] == 6
    assert len(run.pods(PAY)) == 6
    assert not run.to(99).cluster.pods
    assert not run.cluster.workloads


def test_what_is_left_out_is_warned_of():
    run = simulate(THREE_NODES, [rollout(canary={"steps": [{"analysis": {"templates": []}}]})]).to(1)
    assert "Rollout default/pay has analysis, which is not modelled" in run.warnings()


def dump(**counts):
    """ReplicaSets and their pods, by hash. The first has the image app:1, and the next app:2."""
    objects = []
    for tag, (label, count) in enumerate(counts.items(), 1):
        labels, own = {"app": "pay", ROLLOUT_HASH: label}, replicaset(f"pay-{label}", count)
        own["spec"]["selector"]["matchLabels"] = own["spec"]["template"]["metadata"]["labels"] = labels
        own["spec"]["template"]["spec"]["containers"][0]["image"] = f"app:{tag}"
        objects.append(dumped(own, "Rollout/pay"))
        pods = (pod(f"pay-{label}-x{index}", labels, nodeName="n-0") for index in range(count))
        objects += (dumped(each, f"ReplicaSet/pay-{label}", status={"phase": "Running"}) for each in pods)
    return objects


@pytest.mark.parametrize(
    ("counts", "status"),
    [({"a": 2, "b": 2}, {"currentStepIndex": 3}), ({"a": 4, "b": 0}, {"currentStepIndex": 0, "abort": True})],
)
def test_a_dump_stays_at_its_step_until_the_template_changes(counts, status):
    live = dumped(rollout(canary={"steps": STEPS}), status={"stableRS": "a", "currentPodHash": "b"} | status)
    live["spec"]["template"]["spec"]["containers"][0]["image"] = "app:2"
    run = simulate(THREE_NODES, [live, *dump(**counts)], [image(4000, 1)])
    before = dict(run.cluster.pods)
    assert run.to(3999).cluster.pods == before
    assert "does not know" not in run.warnings()
    assert sizes(run.to(4100)) == [4, 0]


@pytest.mark.parametrize("kinds", [("Pod",), ("Pod", "ReplicaSet")])
@pytest.mark.parametrize(("tag", "expected"), [(1, [4]), (2, [0, 4])])
def test_a_chart_over_a_dump_without_the_rollout_rolls_only_if_it_differs(kinds, tag, expected):
    chart = rollout()
    chart["spec"]["template"]["spec"]["containers"][0]["image"] = f"app:{tag}"
    objects = [each for each in dump(a=4) if each["kind"] in kinds]
    run = simulate(THREE_NODES, objects, [at(100, "apply", objects=[chart])])
    assert len(run.to(99).pods(PAY)) == 4
    assert sizes(run.to(200)) == expected
