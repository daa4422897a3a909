"""Every write to an object goes through twin.apiserver, and every object is kept."""

import sys

import pytest

from tests.support.manifests import deployment, node, resource
from tests.support.paths import CASES
from tests.support.scenarios import at, recorded, scenario_of
from tests.support.sim import Sim, restored, simulate
from twin.apiserver.registry import find_object, manifest_of
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.cluster.tables import Tables
from twin.scenario.parsing.scenario import parse_scenario

ROLLOUT = resource("Rollout", "pay", apiVersion="argoproj.io/v1alpha1", spec={"replicas": 2})


def read(sim, kind, name, namespace="default"):
    cluster = restored(sim.cluster)
    return manifest_of(cluster, find_object(cluster, kind, namespace, name))


def test_only_the_api_server_writes_objects(monkeypatch):
    writers = set()

    def watched(write):
        def spy(tables, record):
            if isinstance(record, Node | Pod | Workload | Resource):
                writers.add(sys._getframe(1).f_globals["__name__"])
            return write(tables, record)

        return spy

    for name in ("put", "remove"):
        monkeypatch.setattr(Tables, name, watched(getattr(Tables, name)))
    for file in sorted((CASES / "timelines").glob("*.yaml")):
        Sim(recorded(file.stem)).to(900)
    assert writers == {"twin.apiserver.writes"}


def test_objects_that_nothing_acts_on_are_kept_whole():
    metric = {
        "type": "Resource",
        "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 60}},
    }
    target = {"kind": "Deployment", "name": "web"}
    objects = [
        resource("Role", apiVersion="rbac.authorization.k8s.io/v1", rules=[{"verbs": ["get"], "resources": ["pods"]}]),
        resource("HorizontalPodAutoscaler", spec={"scaleTargetRef": target, "maxReplicas": 3, "metrics": [metric]}),
        ROLLOUT,
    ]
    sim = simulate(1, objects).to(1)
    assert read(sim, "Role", "a")["rules"] == objects[0]["rules"]
    assert read(sim, "HorizontalPodAutoscaler", "a")["spec"]["metrics"] == [metric]
    assert read(sim, "Rollout.argoproj.io", "pay")["spec"] == {"replicas": 2}


def test_a_dumps_pods_and_nodes_keep_their_identity_and_share_their_spec():
    def live_pod(name):
        mounts = [{"name": f"kube-api-access-{name}", "mountPath": "/var/run/secrets"}]
        container = {"name": "main", "image": "a", "securityContext": {"runAsUser": 7}, "volumeMounts": mounts}
        spec = {"nodeName": "n", "containers": [container], "volumes": [{"name": mounts[0]["name"], "projected": {}}]}
        return resource("Pod", metadata={"name": name, "uid": f"uid-{name}", "annotations": {"ip": name}}, spec=spec)

    machine = node("n", providerID="aws:///a/i-1")
    machine["metadata"]["uid"], machine["status"]["nodeInfo"] = "uid-n", {"kubeletVersion": "v1.34.1"}
    sim = simulate([], [machine, live_pod("a"), live_pod("b")], [at(1, "cordon", node="n")]).to(2)
    held, pod = read(sim, "Node", "n"), read(sim, "Pod", "b")
    assert (held["spec"]["providerID"], held["status"]["nodeInfo"]) == ("aws:///a/i-1", {"kubeletVersion": "v1.34.1"})
    assert (held["metadata"]["uid"], pod["metadata"]["uid"], pod["metadata"]["annotations"]) == (
        "uid-n",
        "uid-b",
        {"ip": "b"},
    )
    assert pod["spec"]["containers"][0]["securityContext"] == {"runAsUser": 7}
    assert len({each.manifest for each in sim.cluster.pods.values()}) == 1


@pytest.mark.parametrize("kind", ["Node", "Pod", "Service", "StatefulSet", "Job", "PersistentVolumeClaim"])
def test_a_custom_kind_with_a_built_in_name_is_another_kind(kind):
    twin = resource(kind, "worker-0", apiVersion="example.com/v1", spec={"replicas": 10**7, "template": "text"})
    patch = at(1, "patch", kind=f"{kind}.example.com", name="worker-0", type="merge", patch={"spec": {"size": 2}})
    sim = simulate(1, [twin], [patch, at(2, "apply", objects=[twin])]).to(5)
    assert (list(sim.cluster.nodes), sim.cluster.workloads, sim.cluster.pods) == (["worker-0"], {}, {})
    assert read(sim, f"{kind}.example.com", "worker-0")["spec"]["size"] == 2


@pytest.mark.parametrize("spelling", ["Rollout", "rollouts", "rollout.argoproj.io", "rollouts.v1alpha1.argoproj.io"])
def test_a_custom_resource_is_found_by_any_of_kubectls_spellings(spelling):
    sim = simulate(1, [ROLLOUT], [at(1, "delete", kind=spelling, name="pay")]).to(2)
    assert (sim.event().status, sim.cluster.resource_kinds()) == ("applied", [])


def test_an_object_that_no_server_would_hold_is_left_out_with_a_warning():
    nameless, numbered = resource("ConfigMap", ""), resource("ConfigMap", metadata={"name": "b", "labels": {"a": 1}})
    scenario, warnings = parse_scenario(scenario_of(1, [nameless, numbered, deployment()]))
    assert [each["kind"] for each in scenario.cluster.objects] == ["Deployment"]
    assert sum("an object is left out" in line for line in warnings) == 2


def test_a_custom_resource_whose_kind_ends_in_list_is_no_list():
    allowed = resource("AllowList", apiVersion="example.com/v1", items=[80, 443])
    typed = {"apiVersion": "example.com/v1", "kind": "AllowListList", "metadata": {}, "items": [allowed]}
    assert read(simulate(1, [typed]).to(1), "AllowList.example.com", "a")["items"] == [80, 443]
