"""Writes tests/cases/gated-fields.json: which fields of some manifests each real API server drops.

python reference/record_gated_fields.py BIN_OF_1.30 BIN_OF_1.31 ...
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml
from case_parts import Json
from controlplane import ControlPlane, path_of

TARGET = Path(__file__).parent.parent / "tests/cases/gated-fields.json"
MANIFESTS = """
- apiVersion: batch/v1
  kind: Job
  metadata: {name: a, namespace: default}
  spec:
    managedBy: example.com/queue
    completionMode: Indexed
    completions: 2
    successPolicy: {rules: [{succeededCount: 1}]}
    template:
      metadata: {labels: {app: a, tier: b}}
      spec:
        restartPolicy: Never
        hostUsers: false
        hostnameOverride: other
        resources: {requests: {cpu: "1"}}
        resourceClaims: [{name: gpu, resourceClaimName: gpu}]
        securityContext: {seLinuxChangePolicy: Recursive, supplementalGroupsPolicy: Strict}
        volumes: [{name: v, emptyDir: {}}]
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: zone, labelSelector: {}, matchLabelKeys: [app], mismatchLabelKeys: [tier]}
        containers:
        - name: main
          image: app:1
          lifecycle: {preStop: {sleep: {seconds: 5}}}
          resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
          resources: {claims: [{name: gpu}], limits: {cpu: "1"}}
          securityContext: {procMount: Unmasked, privileged: false}
          volumeMounts: [{name: v, mountPath: /v, readOnly: true, recursiveReadOnly: Enabled}]
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: a, namespace: default}
  spec:
    scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
    maxReplicas: 3
    behavior: {scaleUp: {tolerance: 50m, selectPolicy: Max}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: a, namespace: default}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: fast}
- apiVersion: v1
  kind: Service
  metadata: {name: a, namespace: default}
  spec: {ports: [{port: 80}], trafficDistribution: PreferClose}
"""


def dropped(sent: object, stored: object, path: str = "") -> Iterator[str]:
    """The paths of the fields that the server left out, or put back to their default."""
    if isinstance(sent, list) and isinstance(stored, list):
        for index, (one, other) in enumerate(zip(sent, stored, strict=True)):
            yield from dropped(one, other, f"{path}[{index}]")
    elif isinstance(sent, dict) and isinstance(stored, dict):
        for key, value in sent.items():
            yield from dropped(value, stored.get(key), f"{path}.{key}".removeprefix("."))
    elif sent != stored:
        yield path


def answer(plane: ControlPlane, manifest: Json) -> list[str]:
    collection = path_of(manifest["kind"], manifest["metadata"].get("namespace"))
    response = plane.api.post(f"{collection}?dryRun=All&fieldValidation=Ignore", json=manifest)
    if not response.is_success:
        raise RuntimeError(response.text)
    return sorted(dropped(manifest, response.json()))


def main() -> None:
    manifests, answers = yaml.safe_load(MANIFESTS), {}
    for folder in sys.argv[1:]:
        os.environ["KUBE_BIN"] = folder
        with ControlPlane() as plane:
            version = plane.api.get("/version").json()["gitVersion"]
            answers[version] = [answer(plane, manifest) for manifest in manifests]
    TARGET.write_text(json.dumps({"manifests": manifests, "dropped": answers}, indent=1) + "\n")


if __name__ == "__main__":
    main()
