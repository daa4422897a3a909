"""The twin against what the real API server, kubectl and kube-scheduler answered."""

import json
import re

import pytest

from tests.support.paths import CASES
from twin.kube.config.scheduler import resolve_profiles
from twin.kube.faults import InvalidInput
from twin.kube.manifests.clean import check_manifest
from twin.kube.manifests.patch import apply_patch
from twin.kube.manifests.yaml import dump_yaml, load_document
from twin.kube.releases.defaults import with_defaults
from twin.kube.validation.updates import update_faults
from twin.scenario.parsing.scenario import parse_events, parse_scenario


def recorded(*names, named_by="name"):
    cases = [json.loads(line) for name in names for line in (CASES / name).read_text().splitlines()]
    return pytest.mark.parametrize("case", cases, ids=[str(case[named_by]) for case in cases])


@recorded("validation.jsonl", "validation-more.jsonl")
def test_a_manifest_gets_the_api_servers_verdict(case):
    scenario = {"cluster": {"objects": [case["object"]]}}
    if case["accepted"]:
        (clean,) = parse_scenario(scenario).scenario.cluster.objects
        assert check_manifest(clean) == clean
        return
    with pytest.raises(InvalidInput) as refused:
        parse_scenario(scenario)
    # The server blames some paths that do not exist, so only the end of its path must be named.
    words = [word for word in re.findall(r"[A-Za-z]+", re.sub(r"\[.*?]", "", case["field"] or "")) if word != "spec"]
    assert not words or any(word in str(refused.value) for word in words[-2:])


@recorded("yaml-values.jsonl", named_by="yaml")
def test_yaml_reads_as_in_kubectl_and_is_written_back_the_same(case):
    value = load_document(f"value: {case['yaml']}\n")["value"]
    assert value == case["value"]
    assert isinstance(value, bool) == isinstance(case["value"], bool)
    assert load_document(dump_yaml({case["yaml"]: [value, case["yaml"]]})) == {case["yaml"]: [value, case["yaml"]]}


@recorded("patches.jsonl")
def test_a_redacted_patch_on_a_redacted_object_gives_what_the_server_gives(case):
    before = check_manifest(case["before"])
    written = {"action": "patch", "kind": "deploy", "name": "web", "patch": case["patch"], "type": case["type"]}
    (event,) = parse_events([written])

    def patched():
        after = check_manifest(apply_patch(before, event.patch, event.type))
        if faults := update_faults(*(with_defaults(each, "Deployment") for each in (before, after))):
            raise InvalidInput(faults)
        return after

    if case["after"] is None:
        with pytest.raises(InvalidInput):
            patched()
    else:
        assert patched() == check_manifest(case["after"])
    assert before == check_manifest(case["before"])


@recorded("scheduler-configs.jsonl", named_by="config")
def test_a_scheduler_configuration_is_refused_when_kube_scheduler_refuses_it(case):
    if case["accepted"]:
        assert resolve_profiles(case["config"])
    else:
        with pytest.raises(InvalidInput):
            resolve_profiles(case["config"])
