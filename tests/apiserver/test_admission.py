"""Refusals and sidecars as a run meets them. tests/conformance holds the verdicts themselves to a real server."""

import pytest

from tests.support.manifests import (
    budget,
    claim,
    claim_template,
    daemonset,
    deployment,
    job,
    pod,
    replicaset,
    resource,
    statefulset,
)
from tests.support.scenarios import at
from tests.support.sim import Sim, restored
from twin.analysis.verdict.judge import judge
from twin.analysis.why.explanation import explain_pod
from twin.cluster.failed_creates import FailedCreate
from twin.cluster.objects import Pod
from twin.cluster.state import Assumption, Timer
from twin.engine.engine import Engine, Goal
from twin.scenario.parsing.scenario import parse_scenario

RESTRICTED, BASELINE = ({"pod-security.kubernetes.io/enforce": level} for level in ("restricted", "baseline"))
MESH = {"istio-injection": "enabled"}
FULL = "exceeded quota: team, requested: pods=1, used: pods=2, limited: pods=2"
STAMP = {"uid": "u", "creationTimestamp": "2026-01-01T00:00:00Z"}
DELETE_WEB = at(10, "delete", kind="Pod", selector="app=web")


def scenario(objects, *timeline, **fields):
    cluster = {"nodeGroups": [{"name": "node", "count": 2}], "objects": objects}
    return {"cluster": cluster, "timeline": list(timeline), **fields}


def settled(objects, *timeline, **fields):
    sim = Sim(scenario(objects, *timeline, **fields))
    assert sim.settle().why == "settled"
    return sim


def quota(**hard):
    return resource("ResourceQuota", "team", spec={"hard": {key.replace("_", "."): most for key, most in hard.items()}})


def raise_quota(seconds, hard):
    return at(seconds, "patch", kind="ResourceQuota", name="team", patch={"spec": {"hard": hard}})


def namespace(labels):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": labels}}


def marked(workload, labels=None, annotations=None):
    metadata = workload["spec"]["template"]["metadata"]
    metadata |= {"labels": metadata["labels"] | (labels or {}), "annotations": annotations or {}}
    return workload


def dumped(manifest, **fields):
    return manifest | {"metadata": manifest["metadata"] | STAMP} | fields


def dumped_pod(name, **spec):
    found = dumped(pod(name, {"app": "web"}, nodeName="node-0", **spec))
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "u", "controller": True}
    found["metadata"]["ownerReferences"] = [owner]
    return found


def creation_times(sim):
    return sorted({version.record.created_ms / 1000 for version in sim.history.versions(Pod)})


@pytest.mark.parametrize(
    "workload", [deployment(), statefulset("web"), daemonset("web"), job("web", restartPolicy="Never")]
)
def test_a_workload_that_is_refused_for_ever_lets_the_run_settle(workload):
    sim = settled([quota(pods="0"), workload])
    assert (sim.engine.now_ms, dict(sim.cluster.pods)) == (0, {})
    assert {timer.controller for timer in sim.cluster.table(Timer).values()} <= {"progress-deadline"}
    assert "refuses the pods of" in sim.warnings()
    assert "exceeded quota: team" in sim.warnings()


@pytest.mark.parametrize(
    ("workload", "raised", "earliest", "latest"),
    [
        (deployment(replicas=1), 700, 1310, 1311),
        (deployment(replicas=1), 86_400, 87_310, 87_311),
        (job("web", restartPolicy="Never"), 700, 700, 760),
    ],
)
def test_a_retry_that_would_succeed_is_waited_for(workload, raised, earliest, latest):
    sim = settled([quota(pods="0"), workload], raise_quota(raised, {"pods": "1"}))
    (created,) = creation_times(sim)
    assert earliest < created <= latest
    assert not sim.cluster.table(FailedCreate)
    assert any("delay doubles" in text for text in sim.cluster.table(Assumption))


def test_a_change_that_does_not_help_sets_no_timer():
    sim = settled([quota(pods="0"), namespace(RESTRICTED), deployment()], raise_quota(700, {"pods": "9"}))
    assert sim.engine.now_ms == 700_000


def test_a_deployment_gives_up_on_its_replica_set_after_fifteen_retries():
    objects = [resource("ResourceQuota", "team", spec={"hard": {"count/replicasets.apps": "0"}}), deployment()]
    assert settled(objects, raise_quota(100, {"count/replicasets.apps": "1"})).cluster.pods
    assert not settled(objects, raise_quota(200, {"count/replicasets.apps": "1"})).cluster.pods


def test_a_pod_on_a_dead_node_holds_its_quota_until_the_recount_and_a_restart_changes_nothing():
    story = scenario([quota(pods="2"), deployment()], at(10, "fail", node="node-0"))
    sim = Sim(story)
    sim.settle()
    (evicted,) = sim.deletion_times()
    assert evicted < 540
    assert creation_times(sim) == [0, pytest.approx(evicted + 327.7, abs=0.1)]
    early = Sim(story).to(500)
    later = Engine(restored(early.cluster), early.engine.events)
    later.advance(Goal())
    assert [each.created_ms for each in later.cluster.pods.values()] == [
        each.created_ms for each in sim.cluster.pods.values()
    ]


def test_a_refusal_is_quoted_by_the_verdict_by_why_and_by_a_drain_that_it_blocks():
    story = scenario(
        [quota(pods="3"), deployment(replicas=3, nodeName="node-0"), budget("web", maxUnavailable=1)],
        raise_quota(5, {"pods": "2"}),
        at(10, "drain", node="node-0"),
        expect=[{"workload": "deployment/web", "serving": {"min": 3}}],
    )
    sim, parsed = Sim(story).to(60), parse_scenario(story).scenario
    assert (
        FULL.replace("used: pods=2", "used: pods=3")
        in judge(sim.history, parsed.timeline, parsed.expect).items[0].message
    )
    why = explain_pod(sim.history, parsed.timeline, "default", min(sim.names("deployment/web")), 60_000).why
    assert why.causes[-1].what == f"The API server refuses the pods of deployment/web in default: {FULL}."
    assert FULL in sim.event("e2").blocked_by[0]


def test_a_bare_pod_is_refused_in_an_event_and_warned_of_at_the_start():
    sim = settled([namespace(RESTRICTED), pod("old")], at(5, "apply", objects=[pod("new")]))
    assert 'violates PodSecurity "restricted:latest"' in sim.event().reason
    assert list(sim.cluster.pods) == ["default/old"]
    assert "Pod default/old is taken to exist already; a new one would be refused" in sim.warnings()


def test_a_dump_that_is_over_quota_and_in_breach_stands_still():
    ranges = resource("LimitRange", spec={"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "9Gi"}}]})
    policies = [namespace(RESTRICTED), quota(pods="1", persistentvolumeclaims="0"), ranges]
    sim = settled([*policies, dumped(claim()), dumped(replicaset("web")), dumped_pod("web-a"), dumped_pod("web-b")])
    assert (len(sim.cluster.pods), sim.deletions(), sim.notices()) == (2, [], [])


def test_a_replica_set_that_a_dump_shows_refused_is_deep_in_its_back_off():
    failure = {"type": "ReplicaFailure", "status": "True", "lastTransitionTime": "2025-12-31T23:00:00Z"}
    objects = [dumped(replicaset("web", 3), status={"conditions": [failure]}), dumped_pod("web-a"), dumped_pod("web-b")]
    sim = settled([quota(pods="2"), *objects], raise_quota(1, {"pods": "3"}))
    assert creation_times(sim) == [0, pytest.approx(710.7, abs=0.1)]
    assert FULL in sim.warnings()
    assert "does create them" not in sim.warnings()
    assert "does create them: default/replicaset/web" in settled(objects).warnings()


def test_a_quota_counts_the_objects_that_its_dump_lacks():
    counted = dumped(quota(secrets="5"), status={"used": {"secrets": "5"}})
    sim = settled([counted], at(1, "apply", objects=[resource("Secret")]))
    assert "used: secrets=5" in sim.event().reason


@pytest.mark.parametrize("patched", [False, True])
@pytest.mark.parametrize(("context", "replaced"), [({}, True), ({"securityContext": {}}, False)])
def test_an_owner_made_up_from_pods_is_judged_only_if_they_kept_their_context(context, replaced, patched):
    patch = at(5, "patch", kind="ReplicaSet", name="web", patch={"spec": {"minReadySeconds": 1}})
    sim = settled([namespace(RESTRICTED), dumped_pod("web-a", **context)], *[patch] * patched, DELETE_WEB)
    assert bool(sim.cluster.pods) == replaced == ("Pod Security is not checked" in sim.warnings())


def test_a_cron_jobs_pods_are_judged_too():
    template = job("web", restartPolicy="Never")["spec"]
    cron = resource("CronJob", "web", spec={"schedule": "* * * * *", "jobTemplate": {"spec": template}})
    sim = Sim(scenario([namespace(RESTRICTED), cron])).to(70)
    assert not sim.cluster.pods
    assert "refuses the pods of cronjob/web in default: violates PodSecurity" in sim.warnings()


def test_all_ranges_give_their_defaults_before_any_judges():
    ratio = resource("LimitRange", "a", spec={"limits": [{"type": "Container", "maxLimitRequestRatio": {"cpu": "2"}}]})

    def pods_with(limit):
        default = resource("LimitRange", "b", spec={"limits": [{"type": "Container", "default": {"cpu": limit}}]})
        return len(settled([ratio, default, deployment()]).cluster.pods)

    assert (pods_with("200m"), pods_with("201m")) == (2, 0)


def test_a_refused_ephemeral_claim_keeps_its_pod_pending_until_a_retry():
    volumes = [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim_template()["spec"]}}}]
    storage = resource(
        "StorageClass", annotations={"storageclass.kubernetes.io/is-default-class": "true"}, provisioner="disk"
    )
    story = scenario(
        [storage, quota(requests_storage="0"), deployment(replicas=1, volumes=volumes)],
        raise_quota(50, {"requests.storage": "1Gi"}),
    )
    sim = Sim(story).to(80)
    assert sim.placed("deployment/web") == {None: 1}
    assert "refuses the claims of deployment/web" in sim.warnings()
    sim.settle()
    assert None not in sim.placed("deployment/web")


def test_a_claim_cannot_grow_past_a_quota():
    storage = resource("StorageClass", "disk", provisioner="disk", allowVolumeExpansion=True)
    grown = ({"spec": {"resources": {"requests": {"storage": size}}}} for size in ("2Gi", "3Gi"))
    events = (at(5, "patch", kind="PersistentVolumeClaim", name="data", patch=patch) for patch in grown)
    sim = settled([storage, quota(requests_storage="2Gi"), claim(storageClassName="disk")], *events)
    assert sim.event().status == "applied"
    assert "requested: requests.storage=1Gi, used: requests.storage=2Gi" in sim.event("e2").reason


@pytest.mark.parametrize(
    ("around", "workload", "cpu"),
    [
        (MESH, deployment(), 200),
        ({"istio.io/rev": "stable"}, deployment(), 200),
        ({}, deployment(), 100),
        ({}, marked(deployment(), {"sidecar.istio.io/inject": "true"}), 200),
        ({}, marked(deployment(), {"istio.io/rev": "stable"}), 200),
        ({}, marked(deployment(), annotations={"sidecar.istio.io/inject": "true"}), 100),
        ({"istio-injection": "disabled"}, marked(deployment(), {"sidecar.istio.io/inject": "true"}), 100),
        (MESH, marked(deployment(), {"sidecar.istio.io/inject": "false"}), 100),
        (MESH, marked(deployment(), annotations={"sidecar.istio.io/inject": "false"}), 100),
        (MESH, deployment(hostNetwork=True), 100),
        (MESH, marked(deployment(), annotations={"sidecar.istio.io/proxyCPU": "350m"}), 450),
        (MESH, marked(deployment(), annotations={"sidecar.istio.io/proxyMemory": "1Gi"}), 100),
    ],
)
def test_istio_adds_its_proxy_to_the_pods_that_ask_for_it(around, workload, cpu):
    assert {each.template.requests["cpu"] for each in settled([namespace(around), workload]).cluster.pods.values()} == {
        cpu
    }


@pytest.mark.parametrize(("version", "cpu"), [("1.32", 1000), ("1.33", 1100)])
def test_a_native_proxy_runs_beside_init_containers(version, cpu):
    setup = {"name": "setup", "image": "app:1", "resources": {"requests": {"cpu": "1"}}}
    sim = settled([namespace(MESH), deployment(initContainers=[setup])], settings={"kubernetes": version})
    assert {each.template.requests["cpu"] for each in sim.cluster.pods.values()} == {cpu}


@pytest.mark.parametrize(("label", "cpu"), [("enabled", 130), ("disabled", 100)])
def test_a_proxy_that_a_dump_shows_is_not_added_twice(label, cpu):
    shown = dumped_pod("web-a")
    shown["spec"]["containers"].append({"name": "istio-proxy", "image": "p", "resources": {"requests": {"cpu": "30m"}}})
    sim = settled([namespace({"istio-injection": label}), dumped(replicaset("web", 1)), shown], DELETE_WEB)
    assert [each.template.requests["cpu"] for each in sim.cluster.pods.values()] == [cpu]


def test_quotas_and_pod_security_see_the_injected_pod():
    assert len(settled([namespace(MESH), quota(requests_cpu="300m"), deployment()]).cluster.pods) == 1
    assert (
        'container "istio-init" must not include "NET_ADMIN"'
        in settled([namespace(MESH | BASELINE), deployment()]).warnings()
    )
    plugin = daemonset("istio-cni-node")
    plugin["metadata"]["namespace"] = "kube-system"
    assert len(settled([namespace(MESH | BASELINE), plugin, deployment()]).pods("deployment/web")) == 2


def test_another_mesh_gets_a_warning():
    meshed = marked(deployment(), annotations={"linkerd.io/inject": "enabled"})
    assert "only Istio's are injected" in " ".join(parse_scenario(scenario([meshed])).warnings)


def test_a_relabelled_pod_keeps_repelling_the_pods_that_it_was_made_to():
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {}, "matchLabelKeys": ["team"]}
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    pinned = {"nodeSelector": {"kubernetes.io/hostname": "node-0"}}
    sim = settled(
        [pod("first", {"team": "a"}, affinity=affinity, **pinned)],
        at(5, "patch", kind="Pod", name="first", patch={"metadata": {"labels": {"team": "b"}}}),
        at(6, "apply", objects=[pod(team, {"team": team}, **pinned) for team in "ab"]),
    )
    assert (sim.placed("pod/a"), sim.placed("pod/b")) == ({None: 1}, {"node-0": 1})
