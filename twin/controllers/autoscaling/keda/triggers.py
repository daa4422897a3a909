"""What a ScaledObject's triggers say at one moment."""

from __future__ import annotations

from typing import NamedTuple

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.cluster.stamps import unix_ms_at_start
from twin.controllers.autoscaling.keda.autoscaler import external_metrics
from twin.controllers.autoscaling.load import Amounts, WorkloadLoad, amount_in, has_failed
from twin.kube.cron import parse_schedule
from twin.kube.keda import Fallback, ScaledObject, Trigger
from twin.kube.quantity import thousandths


class Readings(NamedTuple):
    """The triggers, taken together."""

    is_active: bool | None  # None while no trigger is active and one is unknown or fails
    has_failure: bool
    served: Amounts  # what the autoscaler is told, where that is not the load
    next_edge_ms: int | None  # when a schedule next starts or ends


def read_triggers(cluster: Cluster, scaled: ScaledObject, target: Workload, *, falls_back: bool) -> Readings:
    """With `falls_back`, a failing trigger has failed often enough. Raises ValueError for a bad schedule."""
    load, metrics = cluster.table(WorkloadLoad).get(target.key), external_metrics(cluster, scaled)
    amounts, served, edges, has_failure = load.amounts if load else {}, Amounts(), [], False
    activity: list[bool | None] = []
    for index, trigger in enumerate(scaled.spec.triggers):
        metric = metrics.get(index)
        if trigger.is_resource:
            continue
        if metric is None:
            activity.append(None)
        elif trigger.type == "cron":
            is_open, edge_ms = _window(cluster, trigger)
            served[str(metric.series)] = thousandths(trigger.text("desiredReplicas")) if is_open else 0
            activity.append(is_open)
            edges.append(edge_ms)
        elif (amount := amount_in(amounts, metric.series)) is not None:
            # A dump that shows pods and an idle trigger was taken in the cooldown, and is to stand still.
            activity.append(amount > trigger.activation or (None if load and load.source == "dump" else False))
        else:
            activity.append(None)
            if has_failed(amounts, metric.series):
                has_failure, each = True, metric.source.target.average_value
                if falls_back and scaled.spec.fallback and each is not None:
                    served[str(metric.series)] = thousandths(each) * _fallback(scaled.spec.fallback, target.replicas)
    # With only cpu and memory triggers it is always active, since no pods would mean no metrics.
    is_active = not activity or any(activity) or scaled.has("force-activation") or (None if None in activity else False)
    return Readings(is_active, has_failure, served, min(filter(None, edges), default=None))


def _window(cluster: Cluster, trigger: Trigger) -> tuple[bool, int | None]:
    """Whether a cron trigger is between a start and an end, and when it next passes either."""
    epoch_ms = unix_ms_at_start(cluster)
    cluster.assume("A run does not wait for a KEDA cron trigger; to judge one, give an expectation a later time.")
    start_ms, end_ms = (
        parse_schedule(trigger.text(field), trigger.text("timezone")).next_due(epoch_ms + cluster.now_ms)
        for field in ("start", "end")
    )
    if start_ms is None or end_ms is None:
        return False, None
    return end_ms <= start_ms, min(start_ms, end_ms) - epoch_ms


def _fallback(fallback: Fallback, current: int) -> int:
    return {
        "currentReplicas": current,
        "currentReplicasIfHigher": max(current, fallback.replicas),
        "currentReplicasIfLower": min(current, fallback.replicas),
    }.get(fallback.behavior, fallback.replicas)
