"""The scheduler against decisions recorded from kube-scheduler 1.30 to 1.34 (see reference/)."""

import gzip
import json

import pytest

from tests.support.paths import CASES
from tests.support.sim import Sim
from twin.scheduler.explain import explain_decision

BATCHES = 4


def read_cases(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def first_attempt(case):
    """In the form of the case's `expected`, with the winner."""
    sim = Sim(
        {
            "settings": {"scheduler": case.get("schedulerConfig", {}), "kubernetes": case.get("kubernetes")},
            "cluster": {"objects": case["objects"]},
            "timeline": [{"at": 1, "action": "apply", "objects": [case["pod"]]}],
        }
    ).to(1)
    decision = sim.history.decisions(pod=case["pod"]["metadata"]["name"])[0]
    table = explain_decision(sim.cluster_before(decision), decision)
    assert table.matches_log
    feasible = [row for row in table.rows if row.feasible]
    assert decision.node is None or decision.node in [row.name for row in feasible if row.total == feasible[0].total]
    return {
        "outcome": decision.outcome,
        "feasible": sorted(row.name for row in feasible),
        "scores": {row.name: row.scores for row in feasible},
        "message": decision.message,
        "nominatedNode": decision.nominated_node,
        "victims": list(decision.victims),
    }


def differences(cases):
    found = {}
    for case in cases:
        got = first_attempt(case)
        expected = case["expected"]
        if expected["outcome"] == "error":  # the twin logs a refusal, and words the rest of the message itself
            got["message"] = got["message"].partition(":")[0]
            expected = {"outcome": "unschedulable", "message": expected["message"].partition(":")[0]}
        for field, wanted in expected.items():
            if got[field] != wanted:
                found[case["name"], field] = {"twin": got[field], "kubernetes": wanted}
    return found


@pytest.mark.parametrize("batch", range(BATCHES))
@pytest.mark.parametrize("path", sorted(CASES.glob("decisions*.jsonl.gz")), ids=lambda path: path.name)
def test_feasible_nodes_scores_messages_and_victims_are_kube_schedulers(path, batch):
    cases = read_cases(path)[batch::BATCHES]
    assert cases
    assert differences(cases) == {}
