"""Shapes on which sharing between pods does not help, each at one size and at ten times that."""

from __future__ import annotations

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from workloads import HOST, REPLICAS, ZONE, deployment, scenario

from benchmarks.measuring import Figures, Json, peak_gb, peak_gb_of, place, serving, timed
from tests.support.server import TWIN


def _compare(unit: str, size: int, run: Callable[[int], tuple[float, float]]) -> Figures:
    small, _ = run(size // 10)
    yield f"{size // 10:,} {unit}", f"{small:.1f} s"
    large, gigabytes = run(size)
    yield f"{size:,} {unit}", f"{large:.1f} s, {large / small:.1f} times that; {gigabytes:.2f} GB"


def _served(body: Json, ready: int) -> tuple[float, float]:
    with serving() as server:
        return place(server, body, ready, to=60)[1], peak_gb(server)


def _pod(index: int, name: str, shape: str = "mixed") -> Json:
    template = deployment(shape, index)["spec"]["template"]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, **template["metadata"]},
        "spec": template["spec"],
    }


def distinct_pods() -> Figures:
    """pods that all differ in labels, requests and rules, on 5,000 nodes"""

    def run(count: int) -> tuple[float, float]:
        body = scenario("plain", 5000, 0)
        for index in range(count):
            pod = _pod(index, f"pod-{index}")
            pod["spec"]["containers"][0]["resources"]["requests"]["memory"] = f"{100_000 + index}Ki"
            body["cluster"]["objects"].append(pod)
        return _served(body, count)

    return _compare("pods", 10_000, run)


def preemptions() -> Figures:
    """one preemption for each node of a full cluster with 16 pods a node"""

    def sized(index: int, replicas: int, cpu: int, **spec: str) -> Json:
        workload = deployment("plain", index)
        workload["spec"]["replicas"] = replicas
        workload["spec"]["template"]["spec"].update(spec)
        workload["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"] = str(cpu)
        return workload

    def run(nodes: int) -> tuple[float, float]:
        high = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "high"}, "value": 9}
        body = scenario("plain", nodes, 0)
        body["cluster"]["objects"] = [high, *(sized(index, nodes, 1) for index in range(16))]
        body["timeline"] = [{"at": 10, "action": "apply", "objects": [sized(99, nodes, 2, priorityClassName="high")]}]
        return _served(body, 15 * nodes)

    return _compare("preemptions", 1000, run)


def _dump(pods: int) -> list[Json]:
    """Much as `kubectl get -o json` gives it, with 30 pods a node."""
    room, stamp, nodes = {"cpu": "16", "memory": "64Gi", "pods": "110"}, "2026-01-01T00:00:00Z", pods // 30
    ready = {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": stamp}]}

    def seen(item: Json, name: str, owner: Json | None = None) -> Json:
        metadata = item["metadata"] | {"name": name, "uid": f"uid-{name}", "creationTimestamp": stamp}
        if owner is not None:
            reference = {"apiVersion": "apps/v1", "kind": owner["kind"], "controller": True}
            metadata["ownerReferences"] = [reference | {key: owner["metadata"][key] for key in ("name", "uid")}]
        return item | {"metadata": metadata}

    items = []
    for index in range(nodes):
        metadata = {"labels": {HOST: f"node-{index}", ZONE: "abc"[index % 3]}}
        node = {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"allocatable": room, **ready}}
        items.append(seen(node, f"node-{index}"))
    for index in range(pods // REPLICAS):
        top = seen(deployment("mixed", index), f"app-{index}")
        items += [top, replica_set := seen(top | {"kind": "ReplicaSet"}, f"app-{index}-5d4f", top)]
        for number in range(index * REPLICAS, (index + 1) * REPLICAS):
            pod = _pod(index, "") | {"status": {"phase": "Running", "startTime": stamp, **ready}}
            pod["spec"]["nodeName"] = f"node-{number % nodes}"
            pod["spec"]["containers"][0]["env"] = [{"name": f"SETTING_{n}", "value": "a value"} for n in range(8)]
            items.append(seen(pod, f"app-{index}-5d4f-{number}", replica_set))
    return items


def import_dump() -> Figures:
    """twin import of one JSON file"""

    def run(pods: int) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "dump.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": _dump(pods)}))
            command = [*TWIN, "import", "dump.json", "-o", "scenario.json"]
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            peak = 0.0

            def watch() -> None:
                nonlocal peak
                # The child's own rusage would include this process's peak, which it inherits.
                while process.poll() is None:
                    peak = max(peak, peak_gb_of(process.pid))
                    time.sleep(0.02)

            took = timed(watch)
        if process.returncode:
            raise SystemExit("twin import failed")
        return took, peak

    return _compare("pods", 150_000, run)
