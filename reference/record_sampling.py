"""Record which nodes the real kube-scheduler scores for each of a row of pods, in clusters above 100 nodes.

    KUBE_BIN=... python record_sampling.py ../tests/cases/sampling.json.gz

With `parallelism: 1` the search is in order. At the default of 16 its end is a race, which moves it by a few nodes.
"""

from __future__ import annotations

import gzip
import json
import random
import re
import sys
from pathlib import Path

from case_parts import HOST, REQUIRED, ZONE, Json, manifest
from controlplane import ControlPlane
from record_decisions import API_FLAGS, Recorder

SIZES = [(99, 0), (101, 0), (130, 0), (260, 0), (420, 70), (420, 100), (900, 0)]  # nodes, percentageOfNodesToScore
PODS = 10


def make_case(size: int, percentage: int) -> Json:
    rng, room = random.Random(size + percentage), {"cpu": "4", "memory": "16Gi", "pods": "110"}
    nodes, pods = [], []
    for name in (f"node-{index:04}" for index in range(size)):
        labels = {HOST: name, "disk": rng.choice(["ssd", "ssd", "hdd"])}
        labels |= {ZONE: zone} if (zone := rng.choice(["b", "a", "a", "a", "c", "c", ""])) else {}
        nodes.append(manifest("v1", "Node", name, labels=labels, status={"capacity": room, "allocatable": room}))
    for index in range(PODS):
        named = [
            {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [f"node-000{n}"]}]} for n in "123"
        ]
        rules = rng.choice(
            [
                {},
                {"nodeSelector": {"disk": "ssd"}},
                {"nodeSelector": {"disk": "hdd"}},
                {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": named}}}},
            ]
        )
        spec = {"containers": [{"name": "main", "image": "pause"}], **rules}
        pods.append(manifest("v1", "Pod", f"pod-{index}", "default", spec=spec))
    return {"percentageOfNodesToScore": percentage, "nodes": nodes, "pods": pods}


def record(case: Json) -> list[Json]:
    with ControlPlane(API_FLAGS) as plane:
        recorder, seen = Recorder(plane), []
        for node in case["nodes"]:
            recorder.create(node)
        plane.start_scheduler(10, parallelism=1, percentageOfNodesToScore=case["percentageOfNodesToScore"])
        recorder.read_until('"Handlers synced"')
        for pod in case["pods"]:
            recorder.create(pod)
            log = recorder.read_until('"Successfully bound pod to node"')
            scored = sorted(set(re.findall(r'"Plugin scored node.* node="(\S+)"', log)))
            seen.append({"examined": int(re.findall(r"evaluatedNodes=(\d+)", log)[0]), "scored": scored})
        return seen


if __name__ == "__main__":
    cases = [case | {"expected": record(case)} for case in (make_case(*size) for size in SIZES)]
    Path(sys.argv[1]).write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
