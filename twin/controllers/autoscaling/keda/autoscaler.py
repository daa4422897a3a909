"""The HorizontalPodAutoscaler that KEDA keeps for a ScaledObject."""

from __future__ import annotations

import msgspec

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource
from twin.controllers.autoscaling.keda.scaled_objects import ScalerState
from twin.kube.autoscalers import HPA, HorizontalPodAutoscaler, Metric
from twin.kube.keda import SCALED_OBJECT, ScaledObject, Trigger
from twin.kube.shared import Json

COMPOSITE = "composite-metric"


def autoscaler_of(cluster: Cluster, scaled: ScaledObject) -> Resource | None:
    return cluster.resource(HPA, scaled.metadata.namespace, scaled.autoscaler_name)


def external_metrics(cluster: Cluster, scaled: ScaledObject) -> dict[int, Metric]:
    """The autoscaler's metric for each trigger that has an external one, by the trigger's position."""
    autoscaler = autoscaler_of(cluster, scaled)
    state = cluster.table(ScalerState).get(f"{SCALED_OBJECT}/{scaled.metadata.namespace}/{scaled.metadata.name}")
    manifest = autoscaler.manifest if autoscaler else state.paused_autoscaler if state else None
    metrics = manifest.view(HorizontalPodAutoscaler).spec.metrics if manifest else ()
    by_prefix = {metric.series.name.partition("-")[0]: metric for metric in metrics if metric.external}
    return {index: by_prefix[f"s{index}"] for index in range(len(scaled.spec.triggers)) if f"s{index}" in by_prefix}


def metric_name(trigger: Trigger, index: int) -> str:
    """The name of a new metric. KEDA's own names go on with a topic or a queue, which the twin may not see."""
    return f"s{index}-{trigger.type}"


def autoscaler_manifest(cluster: Cluster, scaled: ScaledObject) -> Json:
    """The manifest, not yet checked. Raises ValueError for a trigger that KEDA would refuse."""
    spec, metadata, known = scaled.spec, scaled.metadata, external_metrics(cluster, scaled)
    metrics = [
        _resource_metric(trigger) if trigger.is_resource else _external_metric(trigger, index, known.get(index))
        for index, trigger in enumerate(spec.triggers)
        if trigger.is_resource or not scaled.has_formula
    ]
    if scaled.has_formula:
        metrics.append(_external({"name": COMPOSITE}, "", 1))
    behavior = dict(scaled.autoscaler_config.behavior or {})
    for switch, direction in (("paused-scale-in", "scaleDown"), ("paused-scale-out", "scaleUp")):
        if scaled.has(switch):
            rules = behavior.get(direction)
            behavior[direction] = (rules if isinstance(rules, dict) else {}) | {"selectPolicy": "Disabled"}
    owner = {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "name": metadata.name, "uid": metadata.name}
    return {
        "apiVersion": "autoscaling/v2",
        "kind": HPA,
        "metadata": {
            "name": scaled.autoscaler_name,
            "namespace": metadata.namespace,
            "ownerReferences": [owner | {"controller": True}],
        },
        "spec": {
            "scaleTargetRef": msgspec.to_builtins(scaled.target),
            "minReplicas": spec.min_replica_count or 1,
            "maxReplicas": 100 if spec.max_replica_count is None else spec.max_replica_count,
            "metrics": metrics,
            "behavior": behavior or None,
        },
    }


def _resource_metric(trigger: Trigger) -> Json:
    value, container = trigger.text("value"), trigger.text("containerName")
    if (trigger.metric_type or trigger.text("type")) == "AverageValue":
        target: Json = {"type": "AverageValue", "averageValue": value}
    elif value.isdecimal():
        target = {"type": "Utilization", "averageUtilization": int(value)}
    else:
        raise ValueError(f"its {trigger.type} trigger needs a whole percentage as its value")
    source = {"name": trigger.type, "target": target}
    if container:
        return {"type": "ContainerResource", "containerResource": source | {"container": container}}
    return {"type": "Resource", "resource": source}


def _external_metric(trigger: Trigger, index: int, known: Metric | None) -> Json:
    """A metric that the autoscaler has already keeps its name, since the load is known by that."""
    if known is None:
        return _external({"name": metric_name(trigger, index)}, trigger.metric_type, trigger.threshold or 1)
    threshold = trigger.threshold or known.source.target.average_value or known.source.target.value
    return _external(msgspec.json.decode(msgspec.json.encode(known.source.metric)), trigger.metric_type, threshold)


def _external(identifier: Json, metric_type: str, threshold: object) -> Json:
    target_type, field = ("Value", "value") if metric_type == "Value" else ("AverageValue", "averageValue")
    return {"type": "External", "external": {"metric": identifier, "target": {"type": target_type, field: threshold}}}
