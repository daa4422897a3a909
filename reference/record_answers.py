"""Asks real Kubernetes again about the cases in three files of tests/cases/, and rewrites their answers.

python reference/record_answers.py

To add a case, add a line with its input alone.
"""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from controlplane import ControlPlane, path_of

CASES = Path(__file__).parent.parent / "tests/cases"
CONTENT_TYPES = {"strategic": "strategic-merge-patch", "merge": "merge-patch", "json": "json-patch"}

Case = dict[str, Any]


def read_yaml(plane: ControlPlane, case: Case) -> Case:
    """What kubectl makes of a YAML value."""
    document = f"apiVersion: example.com/v1\nkind: Probe\nmetadata: {{name: a}}\nvalue: {case['yaml']}\n"
    command = plane.kubectl("patch", "--local", "-f", "-", "--type=merge", "-p", "{}", "-o", "json")
    printed = subprocess.run(command, input=document, capture_output=True, text=True, check=True).stdout
    return {"value": json.loads(printed).get("value")}


def patch(plane: ControlPlane, case: Case) -> Case:
    """The object as the server held it before, and after the patch; `after` is null if the patch is refused."""
    kind, name = case["object"]["kind"], case["object"]["metadata"]["name"]
    before = plane.api.post(path_of(kind, "default"), json=case["object"]).raise_for_status().json()
    headers = {"Content-Type": f"application/{CONTENT_TYPES[case['type']]}+json"}
    reply = plane.api.patch(path_of(kind, "default", name), content=json.dumps(case["patch"]), headers=headers)
    plane.api.delete(path_of(kind, "default", name)).raise_for_status()
    return {"before": _own_fields(before), "after": _own_fields(reply.json()) if reply.is_success else None}


def _own_fields(manifest: Case) -> Case:
    metadata = {key: manifest["metadata"][key] for key in ("name", "labels") if key in manifest["metadata"]}
    return {key: value for key, value in manifest.items() if key != "status"} | {"metadata": metadata}


def start_scheduler(plane: ControlPlane, case: Case) -> Case:
    """Whether kube-scheduler builds its profiles from this configuration."""
    header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
    file = plane.dir / "probe.json"
    file.write_text(json.dumps(header | {"clientConnection": {"kubeconfig": str(plane.kubeconfig)}} | case["config"]))
    flags = (f"--config={file}", "--secure-port=0", f"--write-config-to={plane.dir}/written.yaml")
    finished = subprocess.run([plane.bin / "kube-scheduler", *flags], capture_output=True, timeout=60, check=False)
    return {"accepted": finished.returncode == 0}


QUESTIONS: dict[str, Callable[[ControlPlane, Case], Case]] = {
    "yaml-values.jsonl": read_yaml,
    "patches.jsonl": patch,
    "scheduler-configs.jsonl": start_scheduler,
}


def main() -> None:
    with ControlPlane() as plane:
        for name, ask in QUESTIONS.items():
            cases = [json.loads(line) for line in (CASES / name).read_text().splitlines()]
            (CASES / name).write_text("".join(json.dumps(case | ask(plane, case)) + "\n" for case in cases))


if __name__ == "__main__":
    main()
