"""What is done once for the pods of a workload, or for a run of items, must give what doing it for each would."""

import json
from copy import deepcopy

import pytest

from twin.engine.engine import Engine
from twin.engine.loading import load
from twin.importers import sources
from twin.importers.formats import dumps, json_stream
from twin.importers.reader import Upload, read_inputs
from twin.importers.snapshot import import_scenario, parse_imported
from twin.kube.faults import InvalidInput
from twin.kube.manifests import collection
from twin.kube.manifests.siblings import are_siblings, common_part
from twin.kube.releases.defaults import with_defaults
from twin.scenario.parsing.scenario import parse_scenario


def pod(number, owner="ReplicaSet"):
    stamp = f"2026-01-01T00:00:{number:02}Z"
    reference = {"apiVersion": "apps/v1", "kind": owner, "name": "web", "uid": "web", "controller": True}
    metadata = {"name": f"web-{number}", "uid": f"uid-{number}", "creationTimestamp": stamp, "resourceVersion": "7"}
    container = {"name": "main", "image": "web:1", "env": [{"name": "PASSWORD", "value": "hunter2"}]}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": metadata | {"labels": {"app": "web"}, "ownerReferences": [reference] if owner else []},
        "spec": {"nodeName": f"node-{number}", "containers": [container]},
        "status": {"phase": "Running", "startTime": stamp, "conditions": [{"type": "Ready", "status": "True"}]},
    }


def outcome(pods):
    try:
        scenario, warnings = parse_scenario({"cluster": {"objects": pods}})
    except InvalidInput as refused:
        return refused.faults
    return json.dumps(scenario.cluster.objects), warnings, list(Engine.create(scenario).cluster.pods.values())


def outcome_of_file(pods):
    return outcome(read_inputs([Upload("dump.json", json.dumps(pods).encode())]).objects)


def assert_same_as_one_by_one(pods, monkeypatch):
    together = outcome(pods)
    from_a_file = outcome_of_file(pods)
    for module in (collection, dumps):
        monkeypatch.setattr(module, "common_part", lambda pod: None)
    monkeypatch.setattr(load, "are_siblings", lambda first, pod: False)
    assert from_a_file == outcome_of_file(pods)
    assert together == outcome(pods)
    assert "hunter2" not in str(together)


@pytest.mark.parametrize("owner", ["ReplicaSet", "DaemonSet", "StatefulSet", None])
def test_siblings_are_checked_and_loaded_as_each_would_be(owner, monkeypatch):
    pods = [pod(number, owner) for number in range(3)]
    assert common_part(pods[0]) == common_part(pods[2]) is not None
    assert are_siblings(pods[0], pods[2])
    assert_same_as_one_by_one(pods, monkeypatch)


@pytest.mark.parametrize("changed", [[0], [1], [0, 1, 2]])
@pytest.mark.parametrize(
    ("section", "field", "value"),
    [
        ("metadata", "name", "a/b"),
        ("metadata", "uid", "https://me:hunter2@host"),
        ("metadata", "resourceVersion", 7),
        ("metadata", "creationTimestamp", "yesterday"),
        ("metadata", "creationTimestamp", None),
        ("metadata", "creationTimestamp", "2026-01-01T01:00:00+01:00"),
        ("metadata", "deletionTimestamp", "2026-01-01T00:00:00Z"),
        ("spec", "nodeName", ""),
        ("spec", "nodeName", 3),
        ("spec", "nodeName", "a b"),
        ("spec", "newerField", 1),
        ("spec", "priority", 7),
        ("spec", "readinessGates", [{"conditionType": "example.com/ready"}]),
        ("status", "startTime", 5),
        ("status", "phase", "Succeeded"),
        ("status", "conditions", [{"type": "Ready", "status": "False"}]),
    ],
)
def test_a_sibling_keeps_its_own_values_faults_and_warnings(section, field, value, changed, monkeypatch):
    pods = [pod(number) for number in range(3)]
    for number in changed:
        pods[number][section][field] = value
    assert_same_as_one_by_one(pods, monkeypatch)


@pytest.mark.parametrize("waiting", [0, 1])
def test_a_daemon_pod_without_a_node_is_no_sibling_of_one_with_a_node(waiting, monkeypatch):
    pods = [pod(number, "DaemonSet") for number in range(3)]
    pods[waiting]["spec"]["nodeName"] = ""
    assert_same_as_one_by_one(pods, monkeypatch)


def test_what_an_import_checked_is_parsed_as_if_it_were_checked_again():
    pods = [pod(number) for number in range(3)]
    pods[1]["spec"]["readinessGates"] = [{"conditionType": "example.com/ready"}]
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "data": {"key": "aHVudGVyMg=="}}
    scenario = import_scenario(read_inputs([Upload("dump.json", json.dumps([*pods, secret]).encode())]))
    del scenario["warnings"]
    assert parse_imported(scenario) == parse_scenario(scenario)
    assert len(parse_imported(scenario).warnings) == 2


@pytest.fixture
def small_buffers(monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", 3000)
    monkeypatch.setattr(json_stream, "_RUN", 2000)
    monkeypatch.setattr(sources, "BLOCK_BYTES", 300)


def imported(text):
    return import_scenario(read_inputs([Upload("dump.json", text.encode())]))["cluster"]["objects"]


@pytest.mark.usefixtures("small_buffers")
def test_a_nested_item_that_looks_like_the_next_object_does_not_end_a_run():
    pods = [pod(number) for number in range(60)]
    for each in pods:
        each["metadata"]["ownerReferences"] += [{"apiVersion": "v1", "kind": "Node", "name": "a", "uid": "a"}]
    listed = imported(json.dumps({"apiVersion": "v1", "kind": "List", "items": pods}))
    assert listed == imported("\n".join(map(json.dumps, pods)))


@pytest.mark.usefixtures("small_buffers")
@pytest.mark.parametrize("damage", ["web-41", "NaN", '"\\ud800"'])
def test_damage_within_a_run_is_named_by_its_line(damage):
    items = ",\n".join(json.dumps(pod(number)) for number in range(60)).replace('"web-41"', damage)
    with pytest.raises(InvalidInput, match="line 43: not valid JSON"):
        imported(f'{{"apiVersion": "v1", "kind": "List", "items": [\n{items}]}}')


@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        ("Pod", {"hostNetwork": True, "containers": [{"resources": {"limits": {"cpu": "1"}}, "ports": [{}]}]}),
        ("StatefulSet", {"volumeClaimTemplates": [{"spec": {}}], "updateStrategy": {}}),
        ("Job", {"template": {"metadata": {"labels": {"app": "web"}}, "spec": {"volumes": [{"name": "a"}]}}}),
        ("Service", {"sessionAffinity": "ClientIP", "sessionAffinityConfig": {}, "ports": [{"port": 80}]}),
        ("Namespace", {}),
    ],
)
def test_defaults_leave_the_parts_that_manifests_share_alone(kind, spec):
    manifest = {"metadata": {"name": "web"}, "spec": spec}
    before = deepcopy(manifest)
    assert with_defaults(manifest, kind) != before
    assert manifest == before
