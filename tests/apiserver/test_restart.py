"""A restart skips the checks of a patch, and must store the same."""

import json

import pytest

from tests.support.manifests import deployment, pod, spread
from tests.support.paths import CASES
from tests.support.scenarios import WEB, at
from tests.support.sim import simulate
from twin.apiserver.updates import patch_object, restart_workload
from twin.kube.manifests.revisions import RESTARTED_AT

KINDS = ("Deployment", "StatefulSet", "DaemonSet")


def assert_as_a_patch(cluster, time="9s"):
    patch = {"spec": {"template": {"metadata": {"annotations": {RESTARTED_AT: time}}}}}
    (workload,) = (found for found in cluster.workloads.values() if found.kind in KINDS)
    patched, restarted = cluster.copy(), cluster.copy()
    patch_object(patched, workload, patch)
    restart_workload(restarted, workload, time)
    assert restarted.versions() == patched.versions()


def test_with_each_default_that_a_server_fills_in():
    objects = [json.loads(line)["object"] for line in (CASES / "defaults.jsonl").read_text().splitlines()]
    workloads = [each for each in objects if each["kind"] in KINDS]
    assert len(workloads) > 10
    for workload in workloads:
        assert_as_a_patch(simulate(1, [workload]).cluster)


@pytest.mark.parametrize("stores_secrets", [False, True])
@pytest.mark.parametrize("time", ["1s", "2s", "3s"])
def test_with_secrets_and_a_time_that_it_has_had_before(stores_secrets, time):
    web = deployment()
    web["spec"]["template"]["spec"]["containers"][0]["env"] = [{"name": "PASSWORD", "value": "hunter2"}]
    restarts = [at(second, "restart", workload=WEB) for second in (1, 2)]
    assert_as_a_patch(simulate(2, [web], restarts, settings={"storeSecrets": stores_secrets}).to(60).cluster, time)


def test_with_an_owner_that_was_made_up_from_its_pod():
    orphan = pod("web-5d4f8-x2x2x", {"app": "web", "pod-template-hash": "5d4f8"}, nodeName="worker-0")
    owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-5d4f8", "uid": "1", "controller": True}
    orphan["metadata"] |= {"uid": "2", "ownerReferences": [owner]}
    assert_as_a_patch(simulate(1, [orphan]).to(1).cluster)


def test_with_defaults_that_are_spelt_out():
    rule = spread("web", nodeAffinityPolicy="Honor", nodeTaintsPolicy="Ignore")
    web = deployment(topologySpreadConstraints=[rule], preemptionPolicy="PreemptLowerPriority")
    web["spec"]["template"]["spec"]["containers"][0]["ports"] = [{"containerPort": 80, "protocol": "TCP"}]
    assert_as_a_patch(simulate(1, [web]).cluster)
