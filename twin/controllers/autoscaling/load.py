"""What a workload's pods use in all, which stands in for the metrics APIs. Amounts are in thousandths."""

from __future__ import annotations

from typing import ClassVar, Literal

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource, Workload
from twin.cluster.record import Record
from twin.kube.autoscalers import Series

# The key is a metric's name, or one `Series` of it, which goes first. None is a metric whose source fails.
Amounts = dict[str, int | None]


class WorkloadLoad(Record, frozen=True, kw_only=True):
    """A workload's total use. In a recording it has no amounts: the recorded scale events stand for them."""

    stored_as: ClassVar[str] = "load"

    workload: str  # its key
    source: Literal["event", "dump", "recording"]
    amounts: Amounts = {}

    @property
    def key(self) -> str:
        return self.workload


class ServedMetrics(Record, frozen=True, kw_only=True):
    """The values that KEDA gives a workload's autoscaler in place of its load: schedules and fallbacks."""

    stored_as: ClassVar[str] = "served-metrics"

    workload: str
    amounts: Amounts

    @property
    def key(self) -> str:
        return self.workload


def amount_in(amounts: Amounts, series: Series) -> int | None:
    return amounts.get(str(series), amounts.get(series.name))


def has_failed(amounts: Amounts, series: Series) -> bool:
    return series.name in amounts and amount_in(amounts, series) is None


def metrics_of(cluster: Cluster, workload: str) -> Amounts:
    """What the metrics APIs know of the workload with this key."""
    load, served = cluster.table(WorkloadLoad).get(workload), cluster.table(ServedMetrics).get(workload)
    return (load.amounts if load else {}) | (served.amounts if served else {})


def stands_by(cluster: Cluster, autoscaler: Resource, target: Workload) -> bool:
    """Whether a recording still speaks for an autoscaler. A `load` or a change to the autoscaler ends that.

    Its object is from one moment only, so its bounds may contradict what it was recorded to do at another.
    """
    load = cluster.table(WorkloadLoad).get(target.key)
    return load is not None and load.source == "recording" and autoscaler.last_applied is None
