"""Above 100 nodes, against what kube-scheduler 1.34.3 looked at (reference/record_sampling.py)."""

import gzip
import json

import pytest

from tests.support.paths import CASES
from tests.support.sim import Sim
from twin.scheduler.explain import explain_decision

SEARCHES = json.loads(gzip.decompress((CASES / "sampling.json.gz").read_bytes()))


@pytest.mark.parametrize("case", SEARCHES, ids=lambda case: f"{len(case['nodes'])}-{case['percentageOfNodesToScore']}%")
def test_each_pod_scores_the_same_stretch_of_nodes(case):
    settings = {"scheduler": {"percentageOfNodesToScore": case["percentageOfNodesToScore"]}}
    sim = Sim({"settings": settings, "cluster": {"objects": case["nodes"] + case["pods"]}}).to(0)
    seen = []
    for decision in sim.history.decisions():
        rows = explain_decision(sim.cluster_before(decision), decision).rows
        seen.append({"examined": len(rows), "scored": sorted(row.name for row in rows if row.feasible)})
    assert seen == case["expected"]
