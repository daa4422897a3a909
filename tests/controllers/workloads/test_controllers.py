"""What the recorded timelines cannot show: the twin's own assumptions, and drivers that the recorder lacks."""

import pytest

from tests.support.manifests import (
    PROBED,
    ZONE,
    annotated,
    claim_template,
    daemonset,
    deployment,
    job,
    pod,
    resource,
    statefulset,
)
from tests.support.scenarios import THREE_NODES, at
from tests.support.sim import simulate
from twin.cluster.objects import Pod
from twin.kube.faults import InvalidInput


@pytest.mark.parametrize(
    ("manifest", "ready_ms"),
    [
        (deployment("web", 1), 2000),
        (deployment("web", 1, containers=[PROBED]), 20_000),
        (annotated(deployment("web", 1, containers=[PROBED]), "cluster-twin/startup", "1m"), 60_000),
        (annotated(deployment("web", 1), "cluster-twin/startup", "0s"), 0),
    ],
)
def test_start_up_comes_from_the_annotation_else_the_probe_else_the_setting(manifest, ready_ms):
    run = simulate(THREE_NODES, [manifest])
    assert run.settle().why == "settled"
    assert [(found.ready, found.ready_ms) for found in run.pods("deployment/web")] == [(True, ready_ms)]


def test_a_deleted_pod_leaves_no_start_up_timer_behind():
    slow = annotated(deployment("web", 1), "cluster-twin/startup", "1h")
    run = simulate(THREE_NODES, [slow], [at(5, "scale", workload="deployment/web", replicas=0)])
    run.settle()
    assert run.engine.now_ms == 6000


def test_shutdown_is_capped_by_the_grace_period():
    run = simulate(
        THREE_NODES,
        [pod("quick", terminationGracePeriodSeconds=3), pod("slow")],
        [at(10, "delete", kind="Pod", selector="app")],
        settings={"podShutdown": "20s"},
    )
    assert list(run.to(13).cluster.pods) == ["default/slow"]
    assert not run.to(30).cluster.pods


def test_replicas_left_out_start_at_the_autoscalers_minimum_and_survive_an_apply():
    web = deployment("web", 1)
    del web["spec"]["replicas"]
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    hpa = resource(
        "HorizontalPodAutoscaler", "web", spec={"scaleTargetRef": target, "minReplicas": 4, "maxReplicas": 9}
    )
    run = simulate(
        THREE_NODES, [web, hpa], [at(5, "scale", workload="deployment/web", replicas=6), at(9, "apply", objects=[web])]
    )
    assert len(run.to(4).pods("deployment/web")) == 4
    assert len(run.to(20).pods("deployment/web")) == 6


@pytest.mark.parametrize("manifest", [deployment("web", 3), statefulset("web", 3), daemonset("web")])
def test_a_restart_replaces_every_pod_and_applying_the_old_file_does_not_undo_it(manifest):
    reference = f"{manifest['kind'].lower()}/web"
    run = simulate(
        THREE_NODES, [manifest], [at(10, "restart", workload=reference), at(60, "apply", objects=[manifest])]
    ).to(59)
    restarted, revision = run.pods(reference), run.cluster.workloads[f"default/{reference}"].revision
    assert [(found.created_ms >= 10_000, found.ready, found.revision) for found in restarted] == [
        (True, True, revision)
    ] * 3
    assert run.to(120).pods(reference) == restarted
    reasons = {version.record.deletion_reason for version in run.history.versions(Pod)}
    assert reasons == {"", f"replaced in the rollout of {reference}"}


def test_old_replica_sets_are_kept_up_to_the_history_limit():
    restarts = [at(second, "restart", workload="deployment/web") for second in range(10, 60, 10)]
    run = simulate(THREE_NODES, [deployment("web", 1, spec={"revisionHistoryLimit": 2})], restarts).to(100)
    assert [found.replicas for found in run.cluster.workloads_of("default", "deployment/web")] == [0, 0, 1]


def test_a_daemon_set_wants_as_many_pods_as_nodes_suit_it_and_they_share_a_template():
    run = simulate(THREE_NODES, [daemonset("agent")], [at(5, "taint", node="n-0", add=["gpu=yes:NoSchedule"])])
    assert run.to(1).cluster.workloads["default/daemonset/agent"].replicas == 3
    assert run.to(9).cluster.workloads["default/daemonset/agent"].replicas == 2
    assert run.placed("daemonset/agent") == {"n-0": 1, "n-1": 1, "n-2": 1}
    assert len({found.template for found in run.pods("daemonset/agent")}) == 1


def test_a_job_wants_fewer_pods_as_it_nears_its_completions():
    run = simulate(
        THREE_NODES, [annotated(job("etl", spec={"parallelism": 2, "completions": 3}), "cluster-twin/run-time", "10s")]
    )
    assert [run.to(at).cluster.workloads["default/job/etl"].replicas for at in (11, 12, 24)] == [2, 1, 0]
    assert not run.cluster.pods


def test_a_job_with_no_run_time_says_that_it_never_finishes():
    run = simulate(THREE_NODES, [job("etl")])
    assert run.settle().why == "settled"
    assert len(run.pods("job/etl")) == 1
    assert "job/etl in default never finish" in run.warnings()


@pytest.mark.parametrize(("action", "left"), [("Ignore", 1), ("Count", 0)])
def test_a_pod_failure_policy_decides_whether_a_drain_fails_the_job(action, left):
    policy = {"rules": [{"action": action, "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}]}
    etl = job("etl", spec={"backoffLimit": 0, "podFailurePolicy": policy})
    run = simulate(THREE_NODES, [etl], [at(5, "drain", selector=ZONE), at(9, "uncordon", selector=ZONE)]).to(60)
    assert len(run.pods("job/etl")) == left
    assert ("backoffLimit of 0" in run.warnings()) == (not left)


def test_the_global_default_class_applies_and_system_classes_need_no_object():
    default = resource("PriorityClass", "usual", value=7, globalDefault=True, preemptionPolicy="Never")
    run = simulate(
        THREE_NODES, [default, deployment("web", 1), deployment("dns", 1, priorityClassName="system-cluster-critical")]
    ).to(1)
    (web,), (dns,) = run.pods("deployment/web"), run.pods("deployment/dns")
    assert (web.template.priority, web.template.spec.preemption_policy) == (7, "Never")
    assert dns.template.priority == 2_000_000_000


def test_a_new_default_class_reaches_only_pods_that_are_made_later():
    default = resource("PriorityClass", "usual", value=7, globalDefault=True)
    later = at(5, "apply", objects=[default]), at(6, "scale", workload="deploy/web", replicas=2)
    assert [
        p.template.priority for p in simulate(THREE_NODES, [deployment("web", 1)], later).to(6).pods("deployment/web")
    ] == [0, 7]


def test_a_missing_class_is_named_with_its_near_match():
    gold = resource("PriorityClass", "golden", value=5)
    run = simulate(THREE_NODES, [gold, deployment("web", 1, priorityClassName="goldn")]).to(1)
    assert not run.cluster.pods
    assert (
        'deployment/web in default: no PriorityClass with name goldn was found; did you mean "golden"?'
        in run.warnings()
    )
    with pytest.raises(InvalidInput, match=r"no PriorityClass with name goldn .*Pod default/bare"):
        simulate(THREE_NODES, [pod("bare", priorityClassName="goldn")])


def test_default_tolerations_follow_the_settings_unless_the_pod_has_its_own():
    own = {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5}
    run = simulate(
        THREE_NODES, [deployment("web", 1, tolerations=[own])], settings={"defaultUnreachableTolerationSeconds": 40}
    ).to(1)
    assert [found.toleration_seconds for found in run.pods("deployment/web")[0].template.spec.tolerations] == [5, 40]


def database(provisioner, mode="WaitForFirstConsumer", **spec):
    marked = {"storageclass.kubernetes.io/is-default-class": "true"}
    storage = resource("StorageClass", "disk", marked, provisioner=provisioner, volumeBindingMode=mode)
    return [
        storage,
        statefulset("db", 1, spec={"volumeClaimTemplates": [claim_template()], **spec}),
    ]


@pytest.mark.parametrize("mode", ["WaitForFirstConsumer", "Immediate"])
@pytest.mark.parametrize(("provisioner", "moves"), [("ebs.csi.aws.com", False), ("efs.csi.aws.com", True)])
def test_a_zonal_volume_pins_its_pod_and_a_network_one_does_not(mode, provisioner, moves):
    (home,) = simulate(THREE_NODES, database(provisioner, mode)).to(5).placed("statefulset/db")
    run = simulate(THREE_NODES, database(provisioner, mode), [at(10, "drain", node=home)]).to(30)
    assert home is not None
    assert (run.placed("statefulset/db") != {None: 1}) == moves


def test_deleting_a_claim_and_its_pod_frees_the_pod_from_its_zone():
    (home,) = simulate(THREE_NODES, database("ebs.csi.aws.com")).to(5).placed("statefulset/db")
    run = simulate(
        THREE_NODES,
        database("ebs.csi.aws.com"),
        [
            at(10, "cordon", node=home),
            at(10, "delete", kind="pvc", name="data-db-0"),
            at(20, "delete", kind="Pod", name="db-0"),
        ],
    )
    assert run.to(19).cluster.resource("PersistentVolumeClaim", "default", "data-db-0")
    assert set(run.to(30).placed("statefulset/db")).isdisjoint({None, home})
    assert len(run.cluster.resources("PersistentVolume")) == 1


@pytest.mark.parametrize(("policy", "left"), [("Retain", 2), ("Delete", 0)])
def test_claims_outlive_their_stateful_set_unless_it_says_otherwise(policy, left):
    objects = database("ebs.csi.aws.com", replicas=2, persistentVolumeClaimRetentionPolicy={"whenDeleted": policy})
    run = simulate(THREE_NODES, objects, [at(10, "delete", kind="sts", name="db")]).to(20)
    assert run.event().status == "applied"
    assert not run.names("statefulset/db")
    assert [len(run.cluster.resources(kind)) for kind in ("PersistentVolumeClaim", "PersistentVolume")] == [left, left]
