"""Learns each workload's load from the status of its autoscaler, so that a dump stands still."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource, Workload
from twin.cluster.stamps import controller_of
from twin.controllers.autoscaling.horizontal.behavior import Pace
from twin.controllers.autoscaling.horizontal.metrics import ReplicaCalculator
from twin.controllers.autoscaling.keda.scaled_objects import scaled_objects
from twin.controllers.autoscaling.load import Amounts, WorkloadLoad
from twin.controllers.autoscaling.scale_target import spec_of, target_key
from twin.kube.autoscalers import HPA, HorizontalPodAutoscaler, Metric, MetricValue
from twin.kube.demand import measured_request
from twin.kube.keda import SCALED_OBJECT
from twin.kube.quantity import thousandths
from twin.kube.template import PodTemplate
from twin.kube.wording import listed

_ON_TARGET = (
    "An autoscaler that a dump shows on its way to another count has its load taken to be on target at the present one,"
    " until a `load` event changes it."
)


class _Reading(NamedTuple):
    """One metric's total as the status shows it, the total that would be on target, and what the first proposes."""

    total: Fraction
    on_target: Fraction
    proposal: int


def learn_loads(cluster: Cluster) -> None:
    """In a recording it only notes which workloads have autoscalers, since a status tells of one moment alone."""
    targets = [(target_key(each.namespace, spec_of(each).scale_target_ref), each) for each in cluster.resources(HPA)]
    if cluster.config.recording:
        for key, _ in (*targets, *scaled_objects(cluster)):
            cluster.put(WorkloadLoad(workload=key, source="recording"))
        return
    for key, autoscaler in targets:
        target = cluster.workloads.get(key)
        if target and (amounts := _learn(cluster, autoscaler.manifest.view(HorizontalPodAutoscaler), target)):
            cluster.put(WorkloadLoad(workload=key, source="dump", amounts=amounts))
    if strays := [f"{each.namespace}/{each.name}" for _, each in targets if _lacks_scaled_object(cluster, each)]:
        cluster.warn(
            "Autoscalers belong to ScaledObjects that the dump lacks, so they follow no schedule and do not scale to or"
            f" from zero. Add `kubectl get scaledobjects -A -o json` for {listed(strays, 5)}."
        )


def _lacks_scaled_object(cluster: Cluster, autoscaler: Resource) -> bool:
    owner = controller_of(autoscaler.manifest.json())
    is_kedas = owner.get("kind") == "ScaledObject"
    return is_kedas and not cluster.resource(SCALED_OBJECT, autoscaler.namespace, owner.get("name", ""))


def _learn(cluster: Cluster, autoscaler: HorizontalPodAutoscaler, target: Workload) -> Amounts:
    spec, replicas = autoscaler.spec, target.replicas
    current = {(each.type, each.series): each.source.current for each in autoscaler.status.current_metrics}
    readings = {
        str(metric.series): reading
        for metric in spec.effective_metrics
        if replicas and (value := current.get((metric.type, metric.series)))
        if (reading := _read(cluster, autoscaler, target, metric, value))
    }
    totals = {key: reading.total for key, reading in readings.items()}
    highest = max(readings, key=lambda key: readings[key].proposal, default=None)
    if highest is not None and not Pace(spec).has_arrived(spec.bounded(replicas), readings[highest].proposal):
        cluster.assume(_ON_TARGET)
        totals |= {key: each.on_target for key, each in readings.items() if key == highest or each.proposal > replicas}
    return {key: math.ceil(total) for key, total in totals.items()}


def _read(
    cluster: Cluster, autoscaler: HorizontalPodAutoscaler, target: Workload, metric: Metric, value: MetricValue
) -> _Reading | None:
    pods, goal = cluster.workload_pods(target.namespace, target.reference), metric.source.target
    live = [pod for pod in pods if not pod.terminating]
    sharing = [pod for pod in live if not metric.is_per_pod or pod.is_serving(cluster.nodes.get(pod.node or ""))]
    count, is_average = len(sharing) or target.replicas, metric.is_per_pod or goal.average_value is not None
    if not is_average:
        seen, wanted = _amount(value.value), _amount(goal.value)
    elif goal.average_value is not None:
        seen, wanted = _amount(value.average_value), _amount(goal.average_value)
    else:
        percent = _percent_of_request([pod.template for pod in sharing] or [target.template], metric)
        seen = None if value.average_utilization is None else value.average_utilization * percent
        wanted = (goal.average_utilization or 0) * percent
    if seen is None or not wanted:
        return None
    ratio = float(seen / wanted)
    is_content = ReplicaCalculator(cluster, autoscaler.spec, target, []).tolerates(ratio)
    proposal = target.replicas if is_content else math.ceil(ratio * count)
    return (
        _Reading(seen * count, wanted * target.replicas, proposal) if is_average else _Reading(seen, wanted, proposal)
    )


def _amount(quantity: str | float | None) -> Fraction | None:
    return None if quantity is None else Fraction(max(0, thousandths(quantity)))


def _percent_of_request(templates: list[PodTemplate], metric: Metric) -> Fraction:
    """A hundredth of what the average pod requests; 0 if one requests nothing."""
    with suppress(LookupError):
        requests = [measured_request(each.spec, metric.source.name, metric.source.container) for each in templates]
        return Fraction(sum(requests), 100 * len(requests))
    return Fraction(0)
