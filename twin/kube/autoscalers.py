"""The typed view of a HorizontalPodAutoscaler, for `Document.view`."""

from __future__ import annotations

from typing import NamedTuple

from twin.kube.objects import Object
from twin.kube.quantity import CPU, Quantity
from twin.kube.selectors import LabelSelector, compile_selector
from twin.kube.shared import Api

HPA = "HorizontalPodAutoscaler"
# Each type of metric, and the field that holds it.
METRIC_FIELDS = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}


class ObjectReference(Api, frozen=True):
    api_version: str = ""
    kind: str = ""
    name: str = ""


class MetricValue(Api, frozen=True):
    """A metric's target or its current value. The controller goes by the field that is set, whatever `type` says."""

    value: Quantity | None = None
    average_value: Quantity | None = None
    average_utilization: int | None = None


class MetricIdentifier(Api, frozen=True):
    name: str = ""
    selector: LabelSelector | None = None


class MetricSource(Api, frozen=True):
    """The fields of every type of metric together, in a spec or in a status."""

    name: str = ""
    container: str = ""
    metric: MetricIdentifier = MetricIdentifier()
    described_object: ObjectReference = ObjectReference()
    target: MetricValue = MetricValue()
    current: MetricValue = MetricValue()


class Series(NamedTuple):
    """What a metric measures. `part` tells apart those of one name: a container, an object or a selector."""

    name: str
    part: str = ""

    def __str__(self) -> str:
        return f"{self.name}#{self.part}"


class Metric(Api, frozen=True):
    type: str = ""
    resource: MetricSource | None = None
    container_resource: MetricSource | None = None
    pods: MetricSource | None = None
    object: MetricSource | None = None
    external: MetricSource | None = None

    @property
    def source(self) -> MetricSource:
        return self.resource or self.container_resource or self.pods or self.object or self.external or MetricSource()

    @property
    def is_per_pod(self) -> bool:
        return self.type not in ("Object", "External")

    @property
    def series(self) -> Series:
        source = self.source
        selector = "" if source.metric.selector is None else compile_selector(source.metric.selector)
        return Series(source.name or source.metric.name, f"{source.container}{source.described_object.name}{selector}")


class ScalingPolicy(Api, frozen=True):
    type: str = ""
    value: int = 0
    period_seconds: int = 0


class ScalingRules(Api, frozen=True):
    stabilization_window_seconds: int | None = None
    select_policy: str = "Max"
    policies: tuple[ScalingPolicy, ...] = ()
    tolerance: Quantity | None = None


class Behavior(Api, frozen=True):
    scale_up: ScalingRules = ScalingRules()
    scale_down: ScalingRules = ScalingRules()


_DEFAULT_METRIC = Metric(type="Resource", resource=MetricSource(name=CPU, target=MetricValue(average_utilization=80)))


class AutoscalerSpec(Api, frozen=True):
    scale_target_ref: ObjectReference = ObjectReference()
    min_replicas: int = 1
    max_replicas: int = 2**31 - 1  # release 0.1.0 may have stored none
    metrics: tuple[Metric, ...] = ()
    behavior: Behavior | None = None

    @property
    def effective_metrics(self) -> tuple[Metric, ...]:
        return self.metrics or (_DEFAULT_METRIC,)

    def bounded(self, replicas: int) -> int:
        return min(max(replicas, self.min_replicas), self.max_replicas)


class AutoscalerStatus(Api, frozen=True):
    current_metrics: tuple[Metric, ...] = ()


class HorizontalPodAutoscaler(Object, frozen=True):
    spec: AutoscalerSpec = AutoscalerSpec()
    status: AutoscalerStatus = AutoscalerStatus()
