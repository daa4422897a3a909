"""Says what an input holds that the twin does not model, in a few lines however large the input is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from twin.kube.kinds import BYSTANDERS, UNMODELLED, is_custom_group
from twin.kube.shared import Json
from twin.kube.wording import listed, shortened

_EXCLUSIVE_DISKS = frozenset({"awsElasticBlockStore", "gcePersistentDisk", "iscsi", "rbd"})
# A custom resource with one of these in its spec makes pods or nodes, or changes them.
_SIGNS_OF_PLACEMENT = frozenset(
    {
        *("affinity", "containers", "instances", "nodeClassRef", "nodeSelector", "podTemplate", "replicas"),
        *("scaleTargetRef", "template", "tolerations", "topologySpreadConstraints", "updatePolicy", "chart", "mutate"),
        *("minMember", "resourceGroups", "image"),
    }
)


def pod_spec_of(manifest: Json) -> Json:
    """The spec of a clean Pod or of a workload's template; empty for other kinds."""
    spec: Json = manifest.get("spec", {})
    if manifest["kind"] != "Pod":
        spec = spec.get("template", {}).get("spec", {})
    return spec


class Omissions:
    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}
        self._skipped: Counter[str] = Counter()

    def add(self, message: str, subject: str) -> None:
        self._subjects.setdefault(message, {})[subject] = None

    def skip(self, raw: Json, subject: str) -> None:
        """Notes an object of a kind that is not modelled."""
        kind, version = raw["kind"][:100], str(raw.get("apiVersion"))
        if kind in UNMODELLED and not is_custom_group(version):
            self.add(f"{kind} is not modelled, so {UNMODELLED[kind]}", subject)
        elif kind not in BYSTANDERS and _bears_on_placement(raw.get("spec"), depth=3):
            self.add(
                f"the custom resource {kind} is not modelled, nor any pods or nodes that its operator adds", subject
            )
        else:
            self.count(kind)

    def count(self, what: str) -> None:
        self._skipped[what] += 1

    def review(self, manifest: Json, subject: str) -> None:
        """Notes the fields of a clean manifest that the twin does not act on."""
        for message in _ignored_in(manifest):
            self.add(message, subject)

    def warnings(self) -> list[str]:
        lines = [f"{message} ({listed(subjects)})" for message, subjects in self._subjects.items()]
        lines = shortened(lines, 100, "warning")
        if self._skipped:
            counts = ", ".join(f"{count} {kind}" for kind, count in sorted(self._skipped.items())[:100])
            lines.append(f"skipped objects with no bearing on placement: {counts}")
        return [line.replace("\0", "") for line in lines]


def _bears_on_placement(value: Any, depth: int) -> bool:
    if isinstance(value, list):
        return any(_bears_on_placement(item, depth) for item in value if isinstance(item, dict))
    if not isinstance(value, dict) or not depth:
        return False
    return not _SIGNS_OF_PLACEMENT.isdisjoint(value) or any(_bears_on_placement(v, depth - 1) for v in value.values())


def _ignored_in(manifest: Json) -> Iterator[str]:
    kind, metadata, spec = manifest["kind"], manifest["metadata"], manifest.get("spec", {})
    if pod := pod_spec_of(manifest):
        if pod.get("resourceClaims"):
            yield "resourceClaims are not modelled, so devices do not limit where pods go"
        if pod.get("readinessGates"):
            yield "readinessGates are not modelled, so pods turn Ready without waiting for them"
        if any(not _EXCLUSIVE_DISKS.isdisjoint(volume) for volume in pod.get("volumes", ())):
            yield "disks named directly in a pod's volumes are not modelled, so they neither pin a pod nor conflict"
    elif kind == "HorizontalPodAutoscaler":
        yield "HorizontalPodAutoscaler does not scale here: its minReplicas only stands in for a missing replicas"
    elif kind == "LimitRange":
        if any(limit.get("type") != "Container" or "maxLimitRequestRatio" in limit for limit in spec.get("limits", ())):
            yield "of a LimitRange, only the defaults, min and max for containers are modelled"
    elif kind == "Namespace":
        if metadata.get("labels", {}).get("istio-injection") == "enabled" or "linkerd.io/inject" in metadata.get(
            "annotations", ()
        ):
            yield "a service mesh's sidecars are not injected, so new pods are smaller than the real ones"
        for key in ("scheduler.alpha.kubernetes.io/node-selector", "openshift.io/node-selector"):
            if metadata.get("annotations", {}).get(key):
                yield f"the annotation {key} is not modelled, so new pods do not get that node selector"
    elif kind == "Node" and "pods" not in manifest.get("status", {}).get("allocatable", ()):
        yield "a Node without pods in status.allocatable takes no pod"
