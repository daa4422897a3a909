"""Brings a manifest of an older API version up to date."""

from __future__ import annotations

from typing import Any

from twin.kube.faults import shown
from twin.kube.kinds import MODELLED
from twin.kube.shared import Json
from twin.kube.validation.report import Report

# In autoscaling/v2beta1 each kind of metric named its target in a way of its own.
_OLD_TARGETS = {
    "targetAverageUtilization": ("Utilization", "averageUtilization"),
    "targetAverageValue": ("AverageValue", "averageValue"),
    "averageValue": ("AverageValue", "averageValue"),
    "targetValue": ("Value", "value"),
}


def upgrade_version(manifest: Json, report: Report) -> None:
    """Brings an older API version up to date, keeping what its defaults meant."""
    kind, version, spec = MODELLED[report.kind], manifest.get("apiVersion"), manifest.get("spec")
    manifest["apiVersion"] = kind.api_version
    if version == kind.api_version:
        return
    if version not in kind.older_versions:
        seen = f", not {shown(version)}" if version else ""
        report.refuse(((), "apiVersion"), f'must be "{kind.api_version}" for a {report.kind}{seen}')
    elif report.kind == "HorizontalPodAutoscaler":
        _upgrade_autoscaler(manifest, str(version))
    elif isinstance(spec, dict):
        manifest["spec"] = _upgraded_spec(manifest["spec"], report.kind, str(version))


def _upgraded_spec(spec: Json, kind: str, version: str) -> Json:
    spec = {field: value for field, value in spec.items() if field not in ("rollbackTo", "templateGeneration")}
    if kind == "PodDisruptionBudget" and isinstance(spec.get("selector"), dict) and not any(spec["selector"].values()):
        del spec["selector"]  # an empty selector used to match no pods, and now matches all
    if version in ("extensions/v1beta1", "apps/v1beta1"):
        template = spec.get("template")
        if not spec.get("selector") and isinstance(template, dict) and isinstance(template.get("metadata"), dict):
            spec["selector"] = {"matchLabels": template["metadata"].get("labels")}
        if kind in ("DaemonSet", "StatefulSet"):
            spec.setdefault("updateStrategy", {"type": "OnDelete"})
        if kind == "Deployment" and version == "extensions/v1beta1":
            spec.setdefault("strategy", {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}})
    return spec


def _upgrade_autoscaler(manifest: Json, version: str) -> None:
    spec, status = manifest.get("spec"), manifest.get("status")
    if not isinstance(spec, dict) or version == "autoscaling/v2beta2":
        return
    manifest["spec"] = spec = dict(spec)
    if (target := spec.pop("targetCPUUtilizationPercentage", None)) is not None:
        spec["metrics"] = [_cpu_metric("target", {"type": "Utilization", "averageUtilization": target})]
    elif isinstance(spec.get("metrics"), list):
        spec["metrics"] = list(map(_upgraded_metric, spec["metrics"]))
    if isinstance(status, dict):
        manifest["status"] = status = {key: value for key, value in status.items() if key != "currentMetrics"}
        if (current := status.pop("currentCPUUtilizationPercentage", None)) is not None:
            status["currentMetrics"] = [_cpu_metric("current", {"averageUtilization": current})]


def _cpu_metric(field: str, value: Json) -> Json:
    return {"type": "Resource", "resource": {"name": "cpu", field: value}}


def _upgraded_metric(metric: Any) -> Any:
    if not isinstance(metric, dict):
        return metric
    return {key: _upgraded_source(source) if isinstance(source, dict) else source for key, source in metric.items()}


def _upgraded_source(old: Json) -> Json:
    given = next((field for field in _OLD_TARGETS if field in old), None)
    if given is None:
        return old
    kind, field = _OLD_TARGETS[given]
    source: Json = {key: old[key] for key in ("name", "container") if key in old}
    if "metricName" in old:
        source["metric"] = {"name": old["metricName"], "selector": old.get("selector") or old.get("metricSelector")}
    return (
        source
        | {"target": {"type": kind, field: old[given]}}
        | ({"describedObject": old["target"]} if "target" in old else {})
    )
