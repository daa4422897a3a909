"""Records what the API server fills in on creation, and what `kubectl patch` and `kubectl apply` do afterwards.

python reference/record_updates.py [defaults] [updates]

The cases are in writes/, and the answers go to tests/cases/defaults.jsonl and updates.jsonl. A case is written as
changes to one of writes/bases.yaml; in such changes, `pod` stands for the pod's spec and `container` for its container.

No controller runs, so an object that is given with a `status` gets it through the status subresource. What the server
picks by chance is masked: a uid becomes zeros, and a cluster IP or node port becomes "allocated".
"""

from __future__ import annotations

import functools
import json
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import yaml
from controlplane import ControlPlane

WRITES = Path(__file__).parent / "writes"
CASES = Path(__file__).parent.parent / "tests/cases"
BASES = yaml.safe_load((WRITES / "bases.yaml").read_text())

SERVER_METADATA = ("uid", "resourceVersion", "creationTimestamp", "generation", "managedFields")
MERGE_PATCH = {"Content-Type": "application/merge-patch+json"}
NAMED_FIELD = re.compile(
    r"(?:is invalid: \[?|^\* |, )(\S+): (?:Invalid value|Forbidden|Required value|Unsupported value|Duplicate value"
    r"|Not found|Too long|Too many)",
    re.MULTILINE,
)
# The server allocates from the upper part of each range, so the cases name only 10.96.0.x and ports 30000 to 30009.
MASKS = (
    (r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}", "00000000-0000-0000-0000-000000000000"),
    (r"10\.96\.[1-9]\d*\.\d+", "allocated"),
    (r'(?<=odePort": )(?!3000\d)\d{5}', '"allocated"'),
)
# Admission reads classes and limit ranges from a cache, which trails each write.
CACHE_DELAY = 0.5

Manifest = dict[str, Any]


def overlaid(base: Any, changes: Any) -> Any:
    """A deep merge of maps that keeps nulls, since the cases must be able to send them."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: overlaid(base.get(key), value) for key, value in changes.items()}


def spelled_out(kind: str, changes: Manifest, container: Manifest) -> Manifest:
    """The changes, with `pod` and `container` moved to where this kind keeps them."""
    rest = dict(changes)
    pod = rest.pop("pod", {})
    if "container" in rest:
        pod = pod | {"containers": [container | rest.pop("container")]}
    if not pod:
        return rest
    return overlaid(rest, {"spec": pod if kind == "Pod" else {"template": {"spec": pod}}})


def manifest_of(base: str, changes: Manifest) -> Manifest:
    container = BASES["pod"]["spec"]["containers"][0]
    return overlaid(BASES[base], spelled_out(BASES[base]["kind"], changes, container))


def event_of(base: str, target: Manifest, step: Manifest) -> Manifest:
    ((verb, body),) = step.items()
    if verb == "apply":
        return {"action": "apply", "objects": [manifest_of(base, body)]}
    kind, name = target["kind"], target["metadata"]["name"]
    patch = spelled_out(kind, body, {"name": "app"}) if isinstance(body, dict) else body
    return {"action": "patch", "kind": kind, "name": name, "type": verb, "patch": patch}


def trimmed(manifest: Manifest) -> Manifest:
    metadata = {key: value for key, value in manifest["metadata"].items() if key not in SERVER_METADATA}
    return {key: value for key, value in manifest.items() if key != "status"} | {"metadata": metadata}


def masked(line: str) -> str:
    for pattern, mask in MASKS:
        line = re.sub(pattern, mask, line)
    return line


@functools.cache
def collection_path(plane: ControlPlane, api_version: str, kind: str) -> str:
    prefix = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
    resources = plane.api.get(prefix).raise_for_status().json()["resources"]
    resource = next(each for each in resources if each["kind"] == kind and "/" not in each["name"])
    return f"{prefix}{'/namespaces/default' if resource['namespaced'] else ''}/{resource['name']}"


def object_path(plane: ControlPlane, manifest: Manifest) -> str:
    return f"{collection_path(plane, manifest['apiVersion'], manifest['kind'])}/{manifest['metadata']['name']}"


def read(plane: ControlPlane, manifest: Manifest) -> Manifest:
    return trimmed(plane.api.get(object_path(plane, manifest)).raise_for_status().json())


def remove(plane: ControlPlane, manifest: Manifest) -> None:
    """Delete an object, and do the controllers' part by dropping its finalizers."""
    path = object_path(plane, manifest)
    plane.api.delete(path, params={"gracePeriodSeconds": 0, "propagationPolicy": "Background"}).raise_for_status()
    if manifest["kind"] == "Namespace":
        plane.api.put(f"{path}/finalize", json=plane.api.get(path).json() | {"spec": {}}).raise_for_status()
    elif manifest["kind"] != "CustomResourceDefinition":
        plane.api.patch(path, json={"metadata": {"finalizers": None}}, headers=MERGE_PATCH)
    for _ in range(100):
        if plane.api.get(path).status_code == 404:
            return
        time.sleep(0.1)
    raise RuntimeError(f"{path} was not deleted")


def carry_out(plane: ControlPlane, event: Manifest) -> Manifest:
    """What kubectl says to an event."""
    if event["action"] == "apply":
        command, given = plane.kubectl("apply", "-f", "-"), json.dumps(event["objects"][0])
    else:
        flags = (f"--type={event['type']}", f"--patch={json.dumps(event['patch'])}")
        command, given = plane.kubectl("patch", event["kind"], event["name"], *flags), ""
    finished = subprocess.run(command, input=given, capture_output=True, text=True, timeout=60, check=False)
    lines = finished.stderr.splitlines()
    warnings = [line for line in lines if line.lower().startswith("warning: ")]
    error = "\n".join(line for line in lines if line not in warnings).strip()
    return {
        "accepted": finished.returncode == 0,
        "error": error or None,
        "fields": list(dict.fromkeys(NAMED_FIELD.findall(error))),
        "warnings": warnings,
        "output": finished.stdout.strip(),
    }


def create_by_apply(plane: ControlPlane, manifest: Manifest) -> None:
    without_status = {key: value for key, value in manifest.items() if key != "status"}
    answer = carry_out(plane, {"action": "apply", "objects": [without_status]})
    if not answer["accepted"]:
        raise RuntimeError(f"{json.dumps(manifest)} was refused: {answer['error']}")
    if "status" in manifest:
        path = f"{object_path(plane, manifest)}/status"
        plane.api.patch(path, json={"status": manifest["status"]}, headers=MERGE_PATCH).raise_for_status()


def record_defaults(plane: ControlPlane, base: str, changes: Manifest) -> Manifest:
    manifest = manifest_of(base, changes)
    path = collection_path(plane, manifest["apiVersion"], manifest["kind"])
    reply = plane.api.post(path, json=manifest, params={"fieldValidation": "Strict"})
    if not reply.is_success:
        raise RuntimeError(f"{json.dumps(manifest)} was refused: {reply.text}")
    answer = {"object": manifest, "stored": read(plane, manifest)}
    if manifest["apiVersion"] == "autoscaling/v1":
        answer["storedAsV2"] = read(plane, manifest | {"apiVersion": "autoscaling/v2"})
    remove(plane, manifest)
    return answer


def record_updates(plane: ControlPlane, base: str, entries: list[Manifest]) -> Manifest:
    needed = [manifest_of(*need) for entry in entries for need in entry.get("needs", {}).items()]
    target = manifest_of(base, next((entry["given"] for entry in entries if "given" in entry), {}))
    events = [event_of(base, target, entry) for entry in entries if entry.keys().isdisjoint(("needs", "given"))]
    for manifest in needed:
        create_by_apply(plane, manifest)
        time.sleep(CACHE_DELAY)
    create_by_apply(plane, target)
    created = read(plane, target)
    steps = [{"event": event, **carry_out(plane, event), "after": read(plane, target)} for event in events]
    remove(plane, target)
    for manifest in needed:
        remove(plane, manifest)
        time.sleep(CACHE_DELAY)
    return {"objects": [*needed, target], "created": created, "steps": steps}


RECORDERS = {"defaults": record_defaults, "updates": record_updates}


def main() -> None:
    with ControlPlane() as plane:
        for topic in sys.argv[1:] or RECORDERS:
            answers = [
                {"name": f"{base}-{name}", **RECORDERS[topic](plane, base, case)}
                for base, cases in yaml.safe_load((WRITES / f"{topic}.yaml").read_text()).items()
                for name, case in cases.items()
            ]
            (CASES / f"{topic}.jsonl").write_text("".join(masked(json.dumps(answer)) + "\n" for answer in answers))


if __name__ == "__main__":
    main()
