"""Asks the real API server (dry run, strict) about each near miss, and writes its verdicts.

python reference/record_validation.py [tests/cases/near-misses.yaml [tests/cases/validation-more.jsonl]]
"""

from __future__ import annotations

import copy
import json
import re
import sys
from pathlib import Path
from typing import Any

import httpx
import yaml
from controlplane import ControlPlane

from twin.kube.kinds import MODELLED

CASES = Path(__file__).parent.parent / "tests/cases"
LABELS = {"app": "web"}
POD = {"containers": [{"name": "main", "image": "app:1"}]}
TEMPLATE = {"metadata": {"labels": LABELS}, "spec": POD}
WORKLOAD = {"selector": {"matchLabels": LABELS}, "template": TEMPLATE}
VALID: dict[str, dict[str, Any]] = {
    "Pod": {"spec": POD},
    "Deployment": {"spec": WORKLOAD},
    "ReplicaSet": {"spec": WORKLOAD},
    "DaemonSet": {"spec": WORKLOAD},
    "StatefulSet": {"spec": {**WORKLOAD, "serviceName": "web"}},
    "ReplicationController": {"spec": {"selector": LABELS, "template": TEMPLATE}},
    "Job": {"spec": {"template": {**TEMPLATE, "spec": {**POD, "restartPolicy": "Never"}}}},
    "Node": {"status": {"allocatable": {"cpu": "4", "memory": "16Gi", "pods": "110"}}},
    "Namespace": {},
    "Service": {"spec": {"selector": LABELS, "ports": [{"port": 80}]}},
    "PodDisruptionBudget": {"spec": {"selector": {"matchLabels": LABELS}, "minAvailable": 1}},
    "PriorityClass": {"value": 1000},
    "RuntimeClass": {"handler": "runc"},
    "LimitRange": {"spec": {"limits": [{"type": "Container", "default": {"cpu": "1"}}]}},
    "StorageClass": {"provisioner": "disk.example.com"},
    "PersistentVolume": {
        "spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/data"}}
    },
    "PersistentVolumeClaim": {
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    },
    "HorizontalPodAutoscaler": {
        "spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 5}
    },
}


def build(kind: str, changes: dict[str, Any]) -> dict[str, Any]:
    header = {"apiVersion": MODELLED[kind].api_version, "kind": kind, "metadata": {"name": "web", "labels": LABELS}}
    manifest = json.loads(json.dumps(header | VALID[kind]))
    pod = "spec" if kind == "Pod" else "spec.template.spec"
    for path, value in changes.items():
        path = re.sub(r"^pod\.", f"{pod}.", re.sub(r"^main\.", "pod.containers.0.", path))
        path = re.sub(r"(?<=Affinity\.)(required|preferred)\b", r"\1DuringSchedulingIgnoredDuringExecution", path)
        *parents, last = path.split(".")
        holder = manifest
        for key in parents:
            holder = holder[int(key)] if key.isdigit() else holder.setdefault(key, {})
        if value is None:
            del holder[last]
        else:
            holder[last] = copy.deepcopy(value)
    return manifest


def collection_path(kind: str) -> str:
    version, plural, _, namespaced, _ = MODELLED[kind]
    return f"/{'apis' if '/' in version else 'api'}/{version}{'/namespaces/default' * namespaced}/{plural}"


def blamed_field(reply: httpx.Response) -> str | None:
    status = reply.json()
    if causes := status.get("details", {}).get("causes"):
        return causes[0].get("field")
    found = re.search(r'unknown field "([^"]+)"|Go struct field \w*\.(\S+)', status["message"])
    return found and (found[1] or found[2])


def main(inputs: Path = CASES / "near-misses.yaml", output: Path = CASES / "validation-more.jsonl") -> None:
    with ControlPlane() as plane, output.open("w") as lines:
        for kind, cases in yaml.safe_load(inputs.read_text()).items():
            for name, changes in cases.items():
                manifest = build(kind, changes)
                options = {"dryRun": "All", "fieldValidation": "Strict"}
                reply = plane.api.post(collection_path(kind), params=options, json=manifest)
                if reply.status_code not in (201, 400, 422):
                    raise RuntimeError(f"{kind} {name} was not judged on its own merits: {reply.text}")
                verdict = {"accepted": reply.is_success, "field": None if reply.is_success else blamed_field(reply)}
                print(json.dumps({"name": f"{kind}-{name}", "object": manifest, **verdict}), file=lines)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
