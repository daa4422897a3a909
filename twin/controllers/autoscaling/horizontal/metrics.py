"""The count that an autoscaler's metrics propose.

Ratios are floats, and percentages and averages are whole, as upstream: the edges of the tolerance depend on that.
"""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Workload, is_up
from twin.controllers.autoscaling.load import WorkloadLoad, amount_in, metrics_of
from twin.kube.autoscalers import AutoscalerSpec, Behavior, Metric, MetricSource
from twin.kube.demand import measured_request
from twin.kube.quantity import CPU, parse_quantity, thousandths
from twin.kube.workloads import CONTROLLER_KINDS

_CPU_INITIALIZATION_MS = 300_000
_TOLERANCE = 0.1


class Proposal(NamedTuple):
    """A count, and the metric behind it in upstream's words."""

    replicas: int
    metric: str


class MissingRequest(Exception):
    """A container lacks the request that a utilization is a share of."""


def measured_pods(cluster: Cluster, target: Workload) -> list[Pod]:
    """All that the target's selector matches, even those of another workload."""
    if target.kind in CONTROLLER_KINDS:
        return cluster.select_pods(target.namespace, target.selector)
    return cluster.workload_pods(target.namespace, target.reference)


def regrouping_times(pods: list[Pod]) -> list[int]:
    """When each pod that has been Ready, and is not, is old enough to count as idle."""
    return [
        pod.bound_ms + _CPU_INITIALIZATION_MS for pod in pods if pod.ready_ms and not (pod.ready or pod.terminating)
    ]


class ReplicaCalculator:
    """One look at a target's pods and metrics."""

    def __init__(self, cluster: Cluster, spec: AutoscalerSpec, target: Workload, pods: list[Pod]) -> None:
        self._cluster, self._spec, self._target, self._pods = cluster, spec, target, pods
        self._serving = {pod.key for pod in pods if pod.is_serving(cluster.nodes.get(pod.node or ""))}
        self._sharing = Counter(pod.scope for pod in pods if pod.key in self._serving)
        self._amounts = {key: metrics_of(cluster, key) for key in {target.key, *(pod.scope for pod in pods)}}
        behavior = (cluster.release.has("HPAConfigurableTolerance") and spec.behavior) or Behavior()
        self._below, self._above = (
            _TOLERANCE if rules.tolerance is None else float(parse_quantity(rules.tolerance))
            for rules in (behavior.scale_down, behavior.scale_up)
        )
        self.missing_requests: list[str] = []

    def propose(self) -> Proposal | None:
        """The largest proposal. None if every metric fails, or if one does and the others would scale down."""
        counts = [(self._count_for(metric), metric) for metric in self._spec.effective_metrics]
        known = [Proposal(count, _describe(metric)) for count, metric in counts if count is not None]
        best = max(known, key=lambda proposal: proposal.replicas, default=None)
        return None if best and len(known) < len(counts) and best.replicas < self._target.replicas else best

    def tolerates(self, ratio: float) -> bool:
        return 1 - self._below <= ratio <= 1 + self._above

    def _count_for(self, metric: Metric) -> int | None:
        try:
            return self._by_pods(metric) if metric.is_per_pod else self._by_total(metric)
        except MissingRequest as missing:
            self.missing_requests.append(str(missing))
            return None

    def _by_total(self, metric: Metric) -> int | None:
        total, target = amount_in(self._amounts[self._target.key], metric.series), metric.source.target
        if total is None:
            return None
        if goal := thousandths(target.average_value or 0):
            own = self._cluster.workload_pods(self._target.namespace, self._target.reference)
            present = sum(not pod.terminating for pod in own)
            return present if present and self.tolerates(total / (goal * present)) else math.ceil(total / goal)
        if not (goal := thousandths(target.value or 0)):
            return None
        if not self._target.replicas:
            return math.ceil(total / goal)
        if self.tolerates(total / goal):
            return self._target.replicas
        return math.ceil(total / goal * sum(pod.ready for pod in self._pods)) if self._pods else None

    def _by_pods(self, metric: Metric) -> int | None:
        source, current = metric.source, self._target.replicas
        is_share = source.target.average_value is None
        goal = (source.target.average_utilization or 0) if is_share else thousandths(source.target.average_value or 0)
        # Each pod adds its weight to the divisor: a hundredth of its request for a utilization, and 1 for an average.
        weights = {pod.key: _percent_of_request(pod, source) if is_share else Fraction(1) for pod in self._pods}
        used, missing, unready = self._group(metric)
        if not goal or not sum(weights[key] for key in used):
            return None

        def ratio_of(samples: dict[str, Fraction]) -> float:
            return sum(samples.values()) // sum(weights[key] for key in samples) / goal

        ratio = ratio_of(used)
        if not missing and not (unready and ratio > 1):
            return current if self.tolerates(ratio) else math.ceil(ratio * len(used))
        # Pods without a usable sample are taken to speak against the change.
        if ratio > 1:
            used |= dict.fromkeys((*missing, *unready), Fraction(0))
        elif ratio < 1:
            used |= {key: weights[key] * (max(goal, 100) if is_share else goal) for key in missing}
        second = ratio_of(used)
        count = math.ceil(second * len(used))
        is_reversed = (ratio - 1) * (second - 1) < 0 or (second - 1) * (count - current) < 0
        return current if self.tolerates(second) or is_reversed else count

    def _group(self, metric: Metric) -> tuple[dict[str, Fraction], list[str], list[str]]:
        """The samples that count, the pods that have none, and those that are not ready to be measured."""
        used, missing, unready = {}, [], []
        totals = {key: amount_in(amounts, metric.series) for key, amounts in self._amounts.items()}
        for pod in self._pods:
            total = totals[pod.scope]
            if pod.terminating:
                continue
            if not pod.running:
                unready.append(pod.key)
            elif total is None or not is_up(self._cluster.nodes.get(pod.node or "")):
                missing.append(pod.key)
            elif pod.key in self._serving:
                used[pod.key] = self._sample(pod, total)
            elif metric.source.name == CPU and self._is_warming_up(pod):
                unready.append(pod.key)
            else:
                used[pod.key] = Fraction(0)
        return used, missing, unready

    def _sample(self, pod: Pod, total: int) -> Fraction:
        """A pod's share, in whole thousandths as metrics come. A dump shows an average of such samples already."""
        share, load = Fraction(total, self._sharing[pod.scope]), self._cluster.table(WorkloadLoad).get(pod.scope)
        return share if load and load.source == "dump" else Fraction(round(share))

    def _is_warming_up(self, pod: Pod) -> bool:
        """Whether a running pod that is not Ready is young, or has never been Ready."""
        return self._cluster.now_ms < pod.bound_ms + _CPU_INITIALIZATION_MS or not pod.ready_ms


def _percent_of_request(pod: Pod, source: MetricSource) -> Fraction:
    try:
        return Fraction(measured_request(pod.template.spec, source.name, source.container), 100)
    except LookupError as container:
        raise MissingRequest(f"missing request for {source.name} in container {container} of {pod.workload}") from None


def _describe(metric: Metric) -> str:
    source = metric.source
    if source.name:
        noun = "container resource" if source.container else "resource"
        share = " utilization (percentage of request)" if source.target.average_value is None else ""
        return f"{source.name} {noun}{share}"
    return f"{source.described_object.kind or metric.type.lower()} metric {source.metric.name}"
