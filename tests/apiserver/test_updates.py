"""`apply` and `patch` as events. tests/conformance/test_writes.py holds them to a real server, field by field."""

import copy

import pytest
import yaml

from tests.support.manifests import budget, claim, deployment, job, node, pod, resource, spread
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import restored, simulate
from twin.scenario.parsing.scenario import parse_scenario

TAINTED = [{"name": "n", "count": 1, "taints": ["team=x:NoSchedule"], "labels": {"pool": "a"}}]


def labelled_node(**labels):
    return resource("Node", metadata={"name": "n-0", "labels": labels})


def pod_patch(**spec):
    return at(5, "patch", kind="Deployment", name="web", patch={"spec": {"template": {"spec": spec}}})


def without_replicas(manifest):
    return manifest | {"spec": {field: value for field, value in manifest["spec"].items() if field != "replicas"}}


def from_server(manifest):
    return manifest | {"metadata": manifest["metadata"] | {"uid": "1"}}


@pytest.mark.parametrize("written", [False, True])
def test_applying_labels_to_a_node_keeps_all_that_was_not_applied(written):
    objects = [node("n-0", {"pool": "a"}, taints=[{"key": "team", "value": "x", "effect": "NoSchedule"}])]
    applies = [at(t, "apply", objects=[labelled_node(**{key: "yes"})]) for t, key in ((2, "first"), (3, "second"))]
    sim = simulate([] if written else TAINTED, objects * written, [at(1, "cordon", node="n-0"), *applies]).to(5)
    held = sim.cluster.nodes["n-0"]
    assert {"pool", "second"} == held.labels.keys() & {"pool", "first", "second"}
    assert (held.taints[0].key, held.unschedulable, held.allocatable["pods"], sim.notices()) == ("team", True, 110, [])


def test_a_rule_that_a_chart_leaves_out_goes_from_a_dump_and_what_others_wrote_stays():
    live = from_server(deployment(topologySpreadConstraints=[spread("web")], spec={"paused": True}))
    restarted = {"kubectl.kubernetes.io/restartedAt": "2026-01-01T00:00:00Z"}
    live["spec"]["template"]["metadata"]["annotations"] = restarted
    workload = simulate(2, [live], [at(1, "apply", objects=[deployment()])]).to(2).cluster.workloads[f"default/{WEB}"]
    assert (workload.template.spec.topology_spread_constraints, workload.spec.paused) == ((), True)
    assert workload.manifest.json()["spec"]["template"]["metadata"]["annotations"] == restarted


def test_a_chart_applies_over_a_live_job_and_a_bound_claim():
    live = from_server(job("work", {"selector": {"matchLabels": {"controller-uid": "1"}}}))
    live["spec"]["template"]["metadata"]["labels"]["controller-uid"] = "1"
    bound = from_server(claim(volumeName="disk", storageClassName="fast"))
    sim = simulate(1, [live, bound], [at(1, "apply", objects=[job("work"), claim()])]).to(2)
    assert (sim.event().status, sim.event().reason) == ("applied", None)


@pytest.mark.parametrize(
    ("loaded", "fields", "replicas", "warned"),
    [
        (deployment(replicas=4), {}, 3, True),
        (deployment(replicas=4), {"keepReplicas": False}, 1, False),
        (without_replicas(deployment()), {"keepReplicas": False}, 3, False),
        (without_replicas(deployment()), {}, 3, False),
    ],
)
def test_a_count_that_is_left_out(loaded, fields, replicas, warned):
    timeline = [at(1, "scale", workload=WEB, replicas=3), at(2, "apply", objects=[without_replicas(loaded)], **fields)]
    sim = simulate(2, [loaded], timeline).to(9)
    assert (len(sim.pods(WEB)), "leaves out replicas" in sim.warnings()) == (replicas, warned)


def test_manifests_may_be_text():
    text = yaml.dump_all([deployment("a"), None, {"kind": "List", "items": [deployment("b")]}])
    sim = simulate(1, [], [at(1, "apply", manifests=text, namespace="shop")]).to(5)
    assert {each.scope for each in sim.cluster.pods.values()} == {"shop/deployment/a", "shop/deployment/b"}


def test_a_fault_in_text_names_its_place(faults_of):
    def faults(text):
        return list(faults_of(parse_scenario, scenario_of(1, [], [at(1, "apply", manifests=text)])))

    assert faults(yaml.dump(deployment(replicas=-1))) == ["timeline[0].manifests[0]: spec.replicas"]
    assert faults([deployment()]) == ["timeline[0].manifests"]


@pytest.mark.parametrize(("prune", "left"), [(True, {"web"}), ("chart=shop", {"web", "other"})])
def test_prune_deletes_what_was_left_out_and_no_data(prune, left):
    old, guard, elsewhere = deployment("old"), budget("old", minAvailable=1), deployment("far")
    old["metadata"]["labels"] = guard["metadata"]["labels"] = {"chart": "shop"}
    elsewhere["metadata"]["namespace"] = "far"
    objects = [deployment(), old, guard, deployment("other"), elsewhere, claim()]
    sim = simulate(3, objects, [at(5, "apply", objects=[deployment()], prune=prune)]).to(20)
    assert {each.labels["app"] for each in sim.cluster.pods.values()} == left | {"far"}
    assert sim.cluster.resource_kinds() == ["PersistentVolumeClaim"]


@pytest.mark.parametrize(
    "spec",
    [
        {"priorityClassName": "system-node-critical"},
        {"containers": [{"name": "main", "env": [{"name": "A", "value": "b"}]}]},
        {"serviceAccountName": "other"},
        {"tolerations": [{"operator": "Exists"}]},
    ],
    ids=str,
)
def test_a_forbidden_patch_of_a_controllers_pod_fails(spec):
    name = simulate(1, [deployment(replicas=1)]).to(4).pods(WEB)[0].name
    patches = [
        at(5, "patch", kind="Pod", name=name, patch=patch)
        for patch in ({"spec": spec}, {"metadata": {"labels": {"a": "b"}}})
    ]
    sim = simulate(1, [deployment(replicas=1)], patches).to(6)
    assert (sim.event("e1").status, sim.event("e2").status) == ("failed", "applied")
    assert next(iter(spec)) in sim.event("e1").reason


def test_a_patch_of_a_dumps_object_is_checked_as_a_new_write():
    sim = simulate(1, [from_server(deployment())], [pod_patch(restartPolicy="Never")]).to(6)
    assert "must be Always" in sim.event().reason


@pytest.mark.parametrize("name", ["default", "kube-system", "shop"])
def test_a_namespace_need_not_be_declared_to_be_patched(name):
    resident = pod("a") | {"metadata": {"name": "a", "namespace": "shop"}}
    timeline = [
        at(1, "patch", kind="ns", name=each, patch={"metadata": {"labels": {"a": "b"}}}) for each in (name, "shpo")
    ]
    sim = simulate(1, [resident], timeline).to(2)
    assert sim.cluster.namespace_labels(name)["a"] == "b"
    assert 'did you mean "shop"' in sim.event("e2").reason


@pytest.mark.parametrize(
    "spec",
    [{"resourceClaims": [{"name": "gpu", "resourceClaimName": "a"}]}, {"schedulerName": "other"}, {"novelty": True}],
    ids=str,
)
def test_a_patch_gives_the_warnings_of_a_load(spec):
    loaded = parse_scenario(scenario_of(1, [deployment(**copy.deepcopy(spec))])).warnings
    assert len(loaded) == 1
    assert loaded[0] in simulate(1, [deployment()], [pod_patch(**spec)]).to(6).notices()


def test_a_json_patch_cannot_slip_in_a_bad_time():
    operation = {"op": "add", "path": "/metadata/annotations", "value": {"cluster-twin/startup": "soon"}}
    sim = simulate(1, [deployment()], [at(1, "patch", kind="deploy", name="web", type="json", patch=[operation])]).to(2)
    assert "cluster-twin/startup" in sim.event().reason


def test_an_update_is_refused_only_for_its_own_faults():
    odd = deployment(containers=[{"name": "main", "image": "a", "readinessProbe": {"initialDelaySeconds": 5}}])
    patches = [at(1, "patch", kind="deploy", name="web", patch={"spec": {"replicas": count}}) for count in (3, -1)]
    sim = simulate(1, [from_server(odd)], patches).to(2)
    assert (sim.event("e1").status, sim.event("e2").reason.partition(":")[0]) == ("applied", "spec.replicas")


SNAPSHOT = {"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "monday"}
BALANCER = {"type": "LoadBalancer", "ports": [{"port": 80}]}
ROLE = {"kind": "Role", "name": "reader"}


def binding(**role):
    return resource("RoleBinding", apiVersion="rbac.authorization.k8s.io/v1", roleRef=ROLE | role)


@pytest.mark.parametrize(
    ("live", "written", "status"),
    [
        (claim(dataSource=SNAPSHOT, dataSourceRef=SNAPSHOT), claim(dataSource=SNAPSHOT), "applied"),
        (claim(dataSource=SNAPSHOT, dataSourceRef=SNAPSHOT), claim(dataSourceRef=SNAPSHOT), "applied"),
        (claim(dataSource=SNAPSHOT, dataSourceRef=SNAPSHOT), claim(), "failed"),
        (
            resource("Service", spec=BALANCER | {"loadBalancerClass": "service.k8s.aws/nlb"}),
            resource("Service", spec=BALANCER),
            "applied",
        ),
        (binding(apiGroup="rbac.authorization.k8s.io"), binding(), "applied"),
        (binding(apiGroup="rbac.authorization.k8s.io"), binding(name="writer"), "failed"),
    ],
)
def test_a_chart_need_not_repeat_a_fixed_field_that_the_server_filled_in(live, written, status):
    assert simulate(1, [from_server(live)], [at(1, "apply", objects=[written])]).to(2).event().status == status


@pytest.mark.parametrize(
    "manifest",
    [
        *(each | {"metadata": each["metadata"] | {"uid": None}} for each in (deployment(), pod("a"), node("a"))),
        resource("ConfigMap", apiVersion=None),
        resource("Widget", apiVersion=None),
    ],
)
def test_a_null_does_not_take_away_an_objects_identity(manifest):
    sim = simulate(1, [], [at(t, "apply", objects=[manifest]) for t in (1, 2)]).to(3)
    assert (sim.event("e1").status, sim.event("e2").status) == ("applied", "applied")
    assert restored(sim.cluster).pods == sim.cluster.pods


def test_a_custom_resource_holds_no_patch_directives():
    spec = {"schema": {"$ref": "a", "$patch": "b"}}
    old, new = (resource("Widget", apiVersion="example.com/v1", spec=each) for each in ({}, spec))
    sim = simulate(1, [old], [at(1, "apply", objects=[new])]).to(2)
    assert sim.cluster.resource("Widget.example.com", "default", "a").manifest.json()["spec"] == spec
