"""API defaults, patches and applies, against what a real API server and kubectl did (reference/record_updates.py)."""

import json

import pytest

from tests.support.paths import CASES
from twin.apiserver.errors import Refused
from twin.apiserver.registry import find_object, manifest_of
from twin.engine.engine import Engine
from twin.engine.registry import ACTIONS
from twin.kube.faults import InvalidInput
from twin.kube.kinds import kind_of
from twin.kube.quantity import thousandths
from twin.kube.releases.schema import field_type, item_type
from twin.scenario.model import Settings
from twin.scenario.parsing.scenario import parse_events, parse_scenario


def each_of(name):
    cases = [json.loads(line) for line in (CASES / name).read_text().splitlines()]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


# What a server allocates or generates, and what its controllers and protection plugins add.
NOT_COMPARED = {
    *("status", "uid", "creationTimestamp", "kubectl.kubernetes.io/last-applied-configuration"),
    *("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "nodePort", "healthCheckNodePort"),
    *("controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name"),
    *("deprecated.daemonset.template.generation", "kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"),
}
# The cases in which the twin differs, by the reason. Each must go on differing, or be taken off this list.
DIFFERENCES = {
    "the twin is stricter: a misspelt placement field is refused": ["deployment-unknown-field"],
    "a node that was loaded counts as registered by its kubelet, not as applied": [
        "node-apply-label-drops-applied-taints"
    ],
    "it is worked out when a pod is placed, and not written into the pod": [
        *("pod-pod-level-limits", "pod-pod-level-hugepages", "pod-pod-level-limits-and-container-requests"),
        "pod-pod-level-limits-and-container-limits",
    ],
    "the stored form differs, with no effect on placement": [
        *("pod-pull-policies", "deployment-pull-policies", "pod-image-volume", "defaults: pod-apparmor-annotation"),
        *("deployment-negative-grace", "job-suspended-scheduling"),
        *("pod-apply-unchanged-with-runtime-class", "pod-apply-unchanged-with-limit-range", "secret-string-data"),
        *("secret-apply-string-data-left-out", "rolebinding-role-ref", "clusterrolebinding-role-ref"),
    ],
    "quantities keep their spelling, and an empty affinity is none": ["deployment-json-test-quantity", "pod-affinity"],
    "there are no resource versions, addresses or generated selectors": [
        *("deployment-generation-and-version", "service-ip-family", "job-selector"),
    ],
}


def essence(value, type_name):
    if isinstance(value, list):
        return [essence(item, item_type(type_name)) for item in value if str(item) not in NOT_COMPARED]
    if not isinstance(value, dict):
        return thousandths(value) if type_name == "quantity" else value
    fields = {key: essence(item, field_type(type_name, key)) for key, item in value.items() if key not in NOT_COMPARED}
    return {key: item for key, item in fields.items() if item not in ({}, [], None, "") and item is not False}


def load(objects):
    return Engine.create(
        parse_scenario({"settings": {"storeSecrets": True}, "cluster": {"objects": objects}})[0]
    ).cluster


def assert_holds(cluster, real):
    kind, metadata = kind_of(real), real["metadata"]
    held = manifest_of(cluster, find_object(cluster, kind, metadata.get("namespace", ""), metadata["name"]))
    assert essence(held, kind) == essence(real, kind)


def as_kubectl(event):
    return event | {"keepReplicas": False} if event["action"] == "apply" else event


def check(case, steps):
    if any(
        case["name"] in names or ("stored" in case and f"defaults: {case['name']}" in names)
        for names in DIFFERENCES.values()
    ):
        with pytest.raises(AssertionError):
            steps()
    else:
        steps()


@each_of("defaults.jsonl")
def test_an_object_gets_the_servers_defaults(case):
    check(case, lambda: assert_holds(load([case["object"]]), case.get("storedAsV2") or case["stored"]))


@each_of("updates.jsonl")
def test_a_write_is_refused_or_stored_as_on_a_server(case):
    def steps():
        cluster = load(case["objects"])
        for index, step in enumerate(case["steps"]):
            try:
                (event,) = parse_events([as_kubectl(step["event"])], settings=Settings(store_secrets=True))
                ACTIONS[type(event)](cluster, event)
                refusal = None
            except (Refused, InvalidInput) as error:
                refusal = str(error)
            assert (refusal is None) == step["accepted"], (index, refusal, step["error"])
            assert_holds(cluster, step["after"])

    check(case, steps)
