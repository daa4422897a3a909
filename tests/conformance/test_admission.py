"""Pod Security, LimitRanges and quotas, against a real API server's verdicts (reference/record_admission.py)."""

import gzip
import json
import re

import pytest

from tests.support.paths import CASES
from twin.apiserver.errors import Refused
from twin.apiserver.updates import create_object
from twin.engine.engine import Engine
from twin.kube.faults import InvalidInput
from twin.kube.manifests.clean import check_manifest
from twin.scenario.parsing.scenario import parse_scenario

RECORDED = [json.loads(line) for line in gzip.decompress((CASES / "admission.jsonl.gz").read_bytes()).splitlines()]


def within(namespace, manifest):
    return manifest | {"metadata": manifest["metadata"] | {"namespace": namespace}}


def reasons(message):
    """What follows the object's name. A LimitRange's reasons come in the order of a Go map, so they are sorted."""
    if message is None:
        return None
    text = re.split(r" (?:is forbidden|is invalid|was refused): ", message, maxsplit=1)[1]
    return sorted(re.split(r", (?=m..imum |\w+ max limit |spec\.)", text[1:-1])) if text.startswith("[") else text


def verdict(cluster, manifest):
    try:
        create_object(cluster, check_manifest(manifest))
    except Refused as refusal:
        return str(refusal)
    return None


@pytest.mark.parametrize("case", RECORDED, ids=lambda case: case["name"])
def test_an_object_is_admitted_or_refused_in_the_servers_words(case):
    scenario = {"cluster": {"objects": [within(case["name"], policy) for policy in case["policies"]]}}
    if case["error"]:
        with pytest.raises(InvalidInput):
            parse_scenario(scenario)
        return
    cluster = Engine.create(parse_scenario(scenario).scenario).cluster
    for trial in case["trials"]:
        assert reasons(verdict(cluster, within(case["name"], trial["object"]))) == reasons(trial["error"]), trial
