import pytest

from tests.support.manifests import PROBED, daemonset, deployment, pod, resource, statefulset
from tests.support.scenarios import THREE_NODES, at
from tests.support.sim import simulate
from twin.cluster.objects import Resource

WEB = deployment("web", 3, spec={"revisionHistoryLimit": 2_000_000_000})
BIG = "/spec/revisionHistoryLimit"


def patch(kind, name, change, seconds=5, **fields):
    return at(seconds, "patch", kind=kind, name=name, patch=change, **fields)


@pytest.mark.parametrize(
    ("failing", "reason"),
    [
        (at(5, "scale", workload="deploy/wbe", replicas=1), 'did you mean "deployment/web"?'),
        (at(5, "restart", workload="deploy/web", namespace="shop"), "there is one in namespace default"),
        (at(5, "restart", workload="deploy/held"), "is paused"),
        (at(5, "delete", kind="Pod", name="web"), 'did you mean "web-'),
        (
            at(5, "delete", kind="Pod", selector="app=none"),
            'no Pod in namespace default matches selector "app=none"',
        ),
        (at(5, "delete", kind="Pod", workload="deploy/web", node="n-7"), 'there is no node "n-7"'),
        (at(5, "delete", kind="Node", name="n0"), 'did you mean "n-0"?'),
        (at(5, "delete", kind="Namespace", name="default"), "may not be deleted"),
        (at(5, "delete", kind="Namespace", name="shop"), 'there is no Namespace "shop"'),
        (patch("Deployment", "web", {"spec": {"replicas": -1}}), "spec.replicas"),
        (patch("Deployment", "web", [{"op": "copy", "from": BIG, "path": "/spec/replicas"}], type="json"), "limit"),
        (patch("Deployment", "web", {"spec": {"selector": {"matchLabels": {"app": None}}}}), "selector"),
        (patch("Deployment", "web", [{"op": "remove", "path": "/spec/nothing"}], type="json"), "/spec/nothing"),
        (at(5, "apply", objects=[pod("bare", cpu="2")]), "an update may change only"),
        (at(5, "apply", objects=[pod("other", runtimeClassName="kata")]), 'RuntimeClass "kata" not found'),
    ],
)
def test_an_event_that_fails_says_why_and_changes_nothing(failing, reason):
    run = simulate(THREE_NODES, [WEB, deployment("held", 1, spec={"paused": True}), pod("bare")], [failing]).to(4)
    before = dict(run.cluster.pods), dict(run.cluster.workloads), dict(run.cluster.nodes)
    assert run.to(9).event().status == "failed"
    assert reason in run.event().reason
    assert (run.cluster.pods, run.cluster.workloads, run.cluster.nodes) == before


def test_apply_goes_on_past_a_refused_object_and_admits_pods_by_classes_beside_them():
    objects = [pod("bad", priorityClassName="none"), pod("good", priorityClassName="gold")]
    run = simulate(
        THREE_NODES, [], [at(5, "apply", objects=[*objects, resource("PriorityClass", "gold", value=9)])]
    ).to(5)
    assert {found.name: found.template.priority for found in run.cluster.pods.values()} == {"good": 9}
    assert run.event().status == "failed"


def test_an_applied_pod_with_a_node_has_yet_to_start():
    run = simulate(THREE_NODES, [pod("there", nodeName="n-0")], [at(5, "apply", objects=[pod("new", nodeName="n-0")])])
    assert [found.ready for found in run.to(5).cluster.pods.values()] == [True, False]
    assert [found.ready for found in run.to(7).cluster.pods.values()] == [True, True]


def test_a_gated_pod_is_placed_once_a_patch_removes_its_gate():
    gated = pod("gated", containers=[PROBED], schedulingGates=[{"name": "example.com/quota"}])
    run = simulate(
        THREE_NODES, [gated], [patch("Pod", "gated", [{"op": "remove", "path": "/spec/schedulingGates"}], type="json")]
    )
    assert run.to(4).placed("pod/gated") == {None: 1}
    assert None not in run.to(5).placed("pod/gated")


def test_a_patched_deletion_cost_chooses_the_pod_that_a_scale_down_removes():
    for name in simulate(THREE_NODES, [WEB]).to(1).names("deployment/web"):
        cheap = patch("Pod", name, {"metadata": {"annotations": {"controller.kubernetes.io/pod-deletion-cost": "-9"}}})
        run = simulate(THREE_NODES, [WEB], [cheap, at(6, "scale", workload="deploy/web", replicas=2)]).to(9)
        assert name not in run.names("deployment/web")


def test_patching_or_applying_a_failed_node_does_not_heal_it():
    run = simulate(
        THREE_NODES,
        [],
        [
            at(1, "fail", node="n-0"),
            patch("Node", "n-0", {"metadata": {"labels": {"disk": "ssd"}}, "spec": {"taints": []}}, seconds=60),
            at(70, "apply", objects=[resource("Node", "n-0", status={"capacity": {"cpu": "8"}})]),
        ],
    )
    before, after = run.to(59).cluster.nodes["n-0"], run.to(70).cluster.nodes["n-0"]
    assert (after.failed_ms, after.condition, after.taints) == (1000, "Unknown", before.taints)
    assert (after.labels, after.allocatable) == (before.labels | {"disk": "ssd"}, before.allocatable | {"cpu": 8000})


def test_a_count_picks_by_the_seed_and_a_second_one_takes_other_pods():
    def deleted(seed):
        two = at(5, "delete", kind="Pod", workload="sts/db", count=2)
        run = simulate(
            THREE_NODES, [statefulset("db", 8, spec={"podManagementPolicy": "Parallel"})], [two, two], seed=seed
        ).to(5)
        return frozenset(found.name for found in run.pods("statefulset/db") if found.terminating)

    picks = {deleted(seed) for seed in range(4)}
    assert {len(pick) for pick in picks} == {4}
    assert len(picks) > 1


def test_an_eviction_runs_until_the_budget_has_let_every_pod_go():
    budget = resource(
        "PodDisruptionBudget", "web", spec={"maxUnavailable": 1, "selector": {"matchLabels": {"app": "web"}}}
    )
    run = simulate(THREE_NODES, [WEB, budget], [at(10, "delete", kind="Pod", workload="deploy/web", evict=True)])
    before = run.to(9).names("deployment/web")
    assert (run.to(10).event().status, len(run.event().blocked_by)) == ("running", 2)
    assert "PodDisruptionBudget default/web holds" in run.event().blocked_by[0]
    assert (run.to(30).event().status, run.event().finished_ms) == ("applied", 20_000)
    assert run.names("deployment/web").isdisjoint(before)


def test_deleting_a_namespace_deletes_all_that_is_in_it_and_nothing_else():
    inside = [
        deployment("web", 2),
        daemonset("agent"),
        pod("bare"),
        resource("LimitRange", "none", spec={}),
    ]
    for manifest in inside:
        manifest["metadata"]["namespace"] = "shop"
    run = simulate(THREE_NODES, [WEB, *inside], [at(5, "delete", kind="ns", name="shop")]).to(9)
    cluster = run.cluster
    left = (*cluster.pods.values(), *cluster.workloads.values(), *cluster.table(Resource).values())
    assert [found.namespace for found in left] == ["default"] * 5
