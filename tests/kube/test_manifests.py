import json

import pytest

from tests.support.manifests import cronjob, deployment, resource
from twin.kube.manifests.clean import check_manifest
from twin.kube.manifests.patch import apply_patch
from twin.scenario.parsing.scenario import parse_scenario
from twin.scenario.wire import to_wire

SECRET = "hunter2"
POD_SPEC = "cluster.objects[0].spec.template.spec"


def parse(*objects, **rest):
    return parse_scenario({"cluster": {"objects": list(objects)}, **rest})


def from_server(written):
    return written | {"metadata": written["metadata"] | {"uid": "u1", "resourceVersion": "5"}}


def with_env(value):
    return deployment(containers=[{"name": "main", "image": "a", "env": [{"name": "PASSWORD", "value": value}]}])


def test_an_unknown_field_outside_placement_is_dropped_with_one_warning():
    scenario, warnings = parse(*(deployment(f"web-{i}", sparkle=True) for i in range(5)))
    assert "sparkle" not in json.dumps(scenario.cluster.objects)
    assert len(warnings) == 1
    assert "spec.template.spec.sparkle" in warnings[0]
    assert "and 2 more" in warnings[0]


def test_what_a_server_held_is_accepted_but_a_typo_added_to_it_is_not(faults_of):
    merged = {"matchLabels": {"a": "b"}, "matchExpressions": [{"key": "a", "operator": "In", "values": ["no label"]}]}
    spread = {"maxSkew": 1, "topologyKey": "z", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": merged}
    odd = deployment(topologySpreadConstraints=[spread | {"matchLabelKeys": ["a"], "futureKnob": 1}])
    assert len(faults_of(parse, odd)) == 3
    assert "futureKnob" in parse(from_server(odd)).warnings[0]
    assert list(faults_of(parse, from_server(deployment(toleration=[])))) == [f"{POD_SPEC}.toleration"]
    assert faults_of(parse, from_server(deployment(topologySpreadConstraints=[spread | {"maxSkew": 0}])))


def test_a_newer_clusters_numeric_toleration_is_dropped_and_does_not_turn_into_another():
    tolerations = [{"key": "sla", "operator": "Gt", "value": "9"}, {"key": "a", "operator": "Exists"}]
    scenario, warnings = parse(from_server(deployment(tolerations=tolerations)))
    assert scenario.cluster.objects[0]["spec"]["template"]["spec"]["tolerations"] == tolerations[1:]
    assert "tolerations" in warnings[0]


def test_old_versions_keep_their_meaning():
    old = deployment() | {"apiVersion": "extensions/v1beta1"}
    del old["spec"]["selector"]
    budget = resource("PodDisruptionBudget", apiVersion="policy/v1beta1", spec={"minAvailable": 1, "selector": {}})
    scenario, warnings = parse(old, budget)
    written, budget = scenario.cluster.objects
    assert (written["apiVersion"], written["spec"]["selector"]) == ("apps/v1", {"matchLabels": {"app": "web"}})
    assert budget["spec"] == {"minAvailable": 1}
    assert "extensions/v1beta1" in warnings[0]


def test_an_old_servers_node_gains_the_current_zone_label_and_a_written_one_does_not():
    node = resource("Node", metadata={"name": "n", "labels": {"failure-domain.beta.kubernetes.io/zone": "a"}})
    assert check_manifest(from_server(node))["metadata"]["labels"]["topology.kubernetes.io/zone"] == "a"
    assert check_manifest(node) == node


@pytest.mark.parametrize("change", [{"kind": "deployment"}, {"kind": "Deploymnet"}, {"apiVersion": "v1"}])
def test_a_misspelt_kind_or_version_is_not_skipped(faults_of, change):
    assert list(faults_of(parse, deployment() | change)) == [f"cluster.objects[0].{next(iter(change))}"]


def test_kinds_that_are_not_modelled_are_named_when_they_bear_on_placement_and_counted_when_not():
    scenario, warnings = parse(
        resource("ConfigMap"),
        resource("Node", apiVersion="longhorn.io/v1beta1", spec={"disks": {}}),
        resource("ResourceClaimTemplate"),
        resource("CloneSet", apiVersion="apps.kruise.io/v1alpha1", spec={"replicas": 3}),
        deployment(resourceClaims=[{"name": "gpu", "resourceClaimName": "a"}], schedulerName="volcano"),
        deployment("test") | {"metadata": {"name": "test", "annotations": {"helm.sh/hook": "test"}}},
    )
    assert [each["metadata"]["name"] for each in scenario.cluster.objects] == ["a", "a", "a", "a", "web"]
    subjects = [
        "ResourceClaimTemplate",
        "CloneSet",
        "resourceClaims",
        "Helm test hooks",
        "volcano",
        "1 ConfigMap, 1 Node",
    ]
    assert [subject in warning for subject, warning in zip(subjects, warnings, strict=True)] == [True] * 6


@pytest.mark.parametrize("annotation", [{"cluster-twin/startup": "1 minute"}, {"cluster-twin/start-up": "1m"}])
def test_a_mistyped_timing_annotation_is_refused(faults_of, annotation):
    written = deployment()
    written["spec"]["template"]["metadata"]["annotations"] = annotation
    assert list(faults_of(parse, written)) == [
        f"cluster.objects[0].spec.template.metadata.annotations[{min(annotation)}]"
    ]


def test_lists_are_flattened_and_equal_duplicates_merge():
    bare = {key: value for key, value in deployment().items() if key in ("metadata", "spec")}
    typed = {"kind": "DeploymentList", "apiVersion": "apps/v1", "items": [bare]}
    assert parse({"kind": "List", "items": [typed, deployment()]}).scenario.cluster.objects == [
        check_manifest(deployment())
    ]


def test_different_duplicates_name_both_places(faults_of):
    assert "also in cluster.objects[0]" in faults_of(parse, deployment(), deployment(replicas=3))["cluster.objects[1]"]


def test_of_two_copies_of_one_live_object_the_later_counts():
    later = from_server(deployment(replicas=3))
    later["metadata"]["resourceVersion"] = "10"
    assert [each["spec"]["replicas"] for each in parse(later, from_server(deployment())).scenario.cluster.objects] == [
        3
    ]


def test_no_secret_is_left_in_a_parsed_scenario():
    written = with_env(SECRET)
    written["metadata"]["annotations"] = {
        "kubectl.kubernetes.io/last-applied-configuration": json.dumps(with_env(SECRET)),
        "sidecar.example.com/config": json.dumps({"env": SECRET}),
    }
    env = "/spec/template/spec/containers/0/env"
    patches = [
        ("Deployment", "strategic", written),
        ("Deployment", "merge", written),
        ("Deployment", "json", [{"op": "replace", "path": f"{env}/0/value", "value": SECRET}]),
        ("Deployment", "json", [{"op": "add", "path": f"{env}/-", "value": {"name": "A", "value": SECRET}}]),
        ("Deployment", "json", [{"op": "add", "path": env, "value": {"A": SECRET}}]),
        ("Deployment", "json", [{"op": "replace", "path": "", "value": written}]),
        ("Secret", "merge", {"stringData": {"a": SECRET}}),
        ("CronJob", "merge", {"spec": {"jobTemplate": written}}),
    ]
    timeline = [{"at": 1, "action": "patch", "kind": k, "name": "web", "type": t, "patch": p} for k, t, p in patches]
    others = [
        resource("Secret", stringData={"a": SECRET}),
        cronjob("a", containers=written["spec"]["template"]["spec"]["containers"]),
    ]
    timeline.append({"at": 2, "action": "apply", "objects": [written, *others]})
    scheduler = {"extenders": [{"tlsConfig": {"keyData": SECRET}}]}
    scenario, warnings = parse(written, *others, timeline=timeline, settings={"scheduler": scheduler})
    assert SECRET not in json.dumps([to_wire(scenario), warnings])
    assert parse_scenario(to_wire(scenario)).scenario == scenario


def test_a_changed_environment_value_still_changes_the_template():
    assert check_manifest(with_env("a")) != check_manifest(with_env("b"))


def test_a_patch_can_add_a_hard_and_a_soft_constraint_on_one_key():
    spread = [{"maxSkew": 1, "topologyKey": "z", "whenUnsatisfiable": m} for m in ("DoNotSchedule", "ScheduleAnyway")]
    patched = apply_patch(deployment(), {"spec": {"template": {"spec": {"topologySpreadConstraints": spread}}}})
    assert patched == deployment(topologySpreadConstraints=spread)


def test_a_json_patch_cannot_double_an_object_without_end(faults_of):
    copies = [{"op": "copy", "from": "/spec", "path": f"/spec/copy{i}"} for i in range(60)]
    assert "larger or deeper" in min(faults_of(apply_patch, deployment(), copies, "json").values())
