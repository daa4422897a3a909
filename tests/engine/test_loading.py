"""Clusters as a real API server reports them."""

import gzip
import json
from collections import Counter

import pytest

from tests.support.manifests import deployment, job, pod, replicaset, resource
from tests.support.paths import CASES
from tests.support.scenarios import THREE_NODES, at
from tests.support.sim import simulate
from twin.kube.manifests.revisions import REVISION_HASH, TEMPLATE_HASH, revision_of
from twin.kube.workloads import CONTROLLER_KINDS, JOB_NAME

DUMP = gzip.decompress((CASES / "incident" / "before.json.gz").read_bytes())
WORKLOADS = [("shop", "deployment/web"), ("shop", "statefulset/db"), ("kube-system", "daemonset/log-agent")]


def dump(without=()):
    return [item for item in json.loads(DUMP)["items"] if item["kind"] not in without]


def seen(name, owner=None, created="09:00:00", status=None, **spec):
    manifest = pod(name, {"app": "web"}, **({"nodeName": "n-0"} | spec))
    manifest["metadata"] |= {"uid": name, "creationTimestamp": f"2026-03-01T{created}Z"}
    if owner is not None:
        kind, owner_name = owner.split("/")
        version = "apps/v1" if kind in CONTROLLER_KINDS else "example.com/v1"
        reference = {"apiVersion": version, "kind": kind, "name": owner_name, "uid": "1", "controller": True}
        manifest["metadata"]["ownerReferences"] = [reference]
    return manifest | {"status": status or {"phase": "Running"}}


def unready(since="09:00:00", waiting=None):
    container = {"name": "main", "ready": False, "state": {"waiting": {"reason": waiting}} if waiting else {}}
    condition = {"type": "Ready", "status": "False", "lastTransitionTime": f"2026-03-01T{since}Z"}
    return {"phase": "Running", "conditions": [condition], "containerStatuses": [container]}


@pytest.mark.parametrize(
    "without",
    [(), ("ReplicaSet",), ("Deployment",), ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "PriorityClass")],
)
def test_a_dump_stays_still_and_replaces_a_lost_pod_with_its_like(without):
    deletes = [at("1h", "delete", kind="Pod", namespace=home, workload=name, count=1) for home, name in WORKLOADS]
    run = simulate([], dump(without), deletes)
    before = dict(run.cluster.pods)
    assert run.to(3599).cluster.pods == before
    assert all(found.revision == run.cluster.workloads[found.scope].revision for found in before.values())
    after = run.to(3700).cluster.pods.values()
    assert sum(found.created_ms > 0 and found.ready for found in after) == 3

    def shapes(pods):
        return Counter(
            (
                p.scope,
                p.template.priority,
                p.template.spec.tolerations,
                *p.template.requests.items(),
                *tuple(p.labels.get(key) for key in (TEMPLATE_HASH, REVISION_HASH)),
            )
            for p in pods
        )

    assert shapes(after) == shapes(before.values())


def test_applying_the_files_that_made_a_dump_rolls_nothing_out():
    key = "kubectl.kubernetes.io/last-applied-configuration"
    files = [json.loads(text) for item in dump() if (text := item["metadata"].get("annotations", {}).get(key))]
    assert {"Deployment", "StatefulSet", "DaemonSet"} <= {file["kind"] for file in files}
    run = simulate([], dump(), [at(5, "apply", objects=[file for file in files if file["kind"] != "Node"])])
    before = dict(run.cluster.pods)
    assert run.to(60).cluster.pods == before


def test_pods_that_lost_their_owner_references_are_still_adopted():
    objects = dump(["ReplicaSet"])
    for item in objects:
        item["metadata"].pop("ownerReferences", None)
    run = simulate([], objects)
    before = set(run.cluster.pods)
    assert set(run.to(60).cluster.pods) == before
    assert all(found.owner for found in run.cluster.pods.values())


def test_a_revision_ignores_defaults_and_spelling_but_not_a_real_change():
    def revision(**container):
        return revision_of({"spec": {"containers": [{"name": "main", "image": "app:1"} | container]}})

    plain = revision(resources={"requests": {"cpu": 0.5}}, ports=[{"containerPort": 80}])
    served = {"resources": {"requests": {"cpu": "500m"}}, "ports": [{"containerPort": 80, "protocol": "TCP"}]}
    assert revision(**served, imagePullPolicy="IfNotPresent", terminationMessagePolicy="File") == plain
    assert revision(**served, imagePullPolicy="Always") != plain
    assert revision(**served, env=[{"name": "MODE", "value": "fast"}]) != plain


def test_ages_keep_their_order_and_end_at_the_start_or_the_newest_stamp():
    pods = [seen("young", created="09:10:00"), seen("old")]
    assert {p.name: p.bound_ms for p in simulate(THREE_NODES, pods).cluster.pods.values()} == {
        "old": -600_000,
        "young": 0,
    }
    assert [p.created_ms for p in simulate(THREE_NODES, pods, start="2026-03-01T09:11:00Z").cluster.pods.values()] == [
        -660_000,
        -60_000,
    ]


def test_a_pods_status_decides_what_becomes_of_it():
    leaving = seen("leaving")
    leaving["metadata"]["deletionTimestamp"] = "2026-03-01T09:00:30Z"
    pods = [
        seen("crashing", status=unready(waiting="CrashLoopBackOff")),
        seen("never-passes-its-probe", created="07:00:00", status=unready(since="07:00:00")),
        seen("starting", status=unready()),
        seen("done", status={"phase": "Succeeded"}),
        seen("waiting", nodeName="", status={"phase": "Pending"}),
        leaving,
    ]
    run = simulate(THREE_NODES, pods).to(0)
    assert [found.name for found in run.cluster.pods.values() if found.ready] == ["leaving"]
    ready = {found.name: found.ready for found in run.to(60).cluster.pods.values()}
    assert ready == {"crashing": False, "never-passes-its-probe": False, "starting": True, "waiting": True}
    assert "stay unready" in run.warnings()


def test_a_static_pod_is_not_adopted_and_comes_back_when_deleted():
    run = simulate(
        THREE_NODES, [seen("etcd", "Node/n-0"), replicaset("web", 0)], [at(5, "delete", kind="Pod", name="etcd")]
    )
    assert [(found.workload, found.ready, found.terminating) for found in run.to(9).cluster.pods.values()] == [
        ("pod/etcd", True, False)
    ]


def test_a_custom_owner_replaces_each_pod_with_one_like_it():
    pods = [seen("pg-1", "Cluster/pg", cpu="1"), seen("pg-2", "Cluster/pg", cpu="2")]
    run = simulate(THREE_NODES, pods, [at(5, "delete", kind="Pod", name="pg-1")]).to(9)
    assert [found.template.requests["cpu"] for found in run.pods("cluster/pg")] == [2000, 1000]
    assert "does not know the controller Cluster" in run.warnings()


def test_a_custom_owner_of_replica_sets_stays_mid_canary():
    sets = [replicaset(name, replicas) for name, replicas in (("stable", 3), ("canary", 1))]
    for manifest in sets:
        manifest["metadata"]["ownerReferences"] = seen("any", "Rollout/web")["metadata"]["ownerReferences"]
    run = simulate(THREE_NODES, sets).to(600)
    assert [found.replicas for found in run.cluster.workloads.values()] == [3, 1, 4]
    assert len(run.names("rollout/web")) == 4


def test_a_container_that_a_webhook_injected_is_in_later_pods_too():
    objects = dump()
    for item in objects:
        if item["kind"] == "Pod" and item["metadata"]["labels"]["app"] == "web":
            item["spec"]["containers"].append(
                {"name": "proxy", "image": "mesh:1", "resources": {"requests": {"cpu": "7m"}}}
            )
    run = simulate([], objects, [at(5, "restart", namespace="shop", workload="deploy/web")])
    before = run.pods("deployment/web", "shop")
    after = run.to(120).pods("deployment/web", "shop")
    assert all(found.created_ms > 0 for found in after)
    assert [found.template.requests for found in after] == [found.template.requests for found in before]


@pytest.mark.parametrize(
    ("status", "pods"), [({"succeeded": 2}, 1), ({"conditions": [{"type": "Failed", "status": "True"}]}, 0)]
)
def test_a_job_goes_on_from_its_status(status, pods):
    run = simulate(THREE_NODES, [job("etl", spec={"parallelism": 3, "completions": 3}) | {"status": status}]).to(5)
    assert len(run.pods("job/etl")) == pods


def test_a_node_with_capacity_alone_offers_all_of_it():
    node = resource("Node", "metal", status={"capacity": {"cpu": "2", "memory": "1Gi", "pods": "9"}})
    assert simulate([], [node, deployment("web", 1)]).to(1).placed("deployment/web") == {"metal": 1}


def test_pods_stay_on_a_node_that_the_dump_lacks_until_they_are_deleted():
    pods = [
        seen("a", nodeName="unlisted"),
        seen("b", nodeName="unlisted"),
        seen("c", status=unready(), nodeName="gone"),
    ]
    run = simulate(THREE_NODES, pods, [at("1h", "delete", kind="Pod", name="b")])
    assert set(run.to(3599).cluster.pods) == {"default/a", "default/b"}
    assert set(run.to(3700).cluster.pods) == {"default/a"}
    assert "do not count as serving: unlisted." in run.warnings()


def test_a_custom_resource_with_a_built_in_name_only_keeps_its_pod_count():
    pods = [seen(name, "StatefulSet/db") for name in ("db-0", "db-5")]
    for member in pods:
        member["metadata"]["ownerReferences"][0]["apiVersion"] = "apps.kruise.io/v1beta1"
    run = simulate(THREE_NODES, pods).to(3600)
    assert set(run.cluster.pods) == {"default/db-0", "default/db-5"}
    assert "does not know the controller StatefulSet.apps.kruise.io" in run.warnings()


def test_a_missing_daemon_set_gains_no_node_when_one_of_its_own_is_tainted():
    tainted = resource("Node", "x", spec={"taints": [{"key": "k", "effect": "NoSchedule"}]})
    pods = [seen(f"agent-{node}", "DaemonSet/agent", nodeName=node) for node in ("n-0", "n-1", "x")]
    assert {found.node for found in simulate(THREE_NODES, [tainted, *pods]).to(3600).cluster.pods.values()} == {
        "n-0",
        "n-1",
        "x",
    }


def test_a_running_job_of_unknown_length_keeps_its_room_until_its_deadline_and_no_run_waits_for_that():
    status = {"active": 1, "startTime": "2026-03-01T08:50:00Z"}
    etl, member = job("etl", spec={"activeDeadlineSeconds": 900}) | {"status": status}, seen("etl-1", "Job/etl")
    member["metadata"]["labels"] = {"app": "etl", "job-name": "etl", JOB_NAME: "etl"}
    run = simulate(THREE_NODES, [etl, member])
    assert (run.settle().why, run.engine.now_ms) == ("settled", 0)
    assert run.to(299).names("job/etl") == {"etl-1"}
    assert not run.to(302).names("job/etl")
    assert "failed" not in run.warnings()


@pytest.mark.parametrize(
    ("status", "warning"),
    [
        ({"readyReplicas": 2}, "Ready pods that the dump lacks"),
        ({"conditions": [{"type": "ReplicaFailure", "status": "True"}]}, "refused to create pods"),
    ],
)
def test_pods_that_a_dump_did_not_have_come_with_a_warning(status, warning):
    api = deployment("api", 2) | {"status": status}
    api["metadata"]["uid"] = "1"
    assert warning in simulate(THREE_NODES, [api, seen("other")]).to(1).warnings()


def test_a_pod_that_the_real_scheduler_refused_lands_with_a_warning():
    refusal = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    run = simulate(THREE_NODES, [seen("late", status={"phase": "Pending", "conditions": [refusal]}, nodeName="")]).to(1)
    assert run.cluster.pods["default/late"].node
    assert "the real scheduler could not place" in run.warnings()
