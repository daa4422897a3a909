"""What a recorded autoscaler's writes mean in a fork, where the twin's own autoscaler may have taken over.

They are the only evidence of the load, so they stay causes until the fork gives a load of its own.
"""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.controllers.autoscaling.load import WorkloadLoad, stands_by
from twin.controllers.autoscaling.scale_target import autoscalers_of, spec_of
from twin.scenario.events import Scale

# Users in an audit log, and field managers in a watch.
_AUTOSCALERS = ("horizontal-pod-autoscaler", "kube-controller-manager", "keda-operator", "keda")


def is_autoscaler(actor: str | None) -> bool:
    return (actor or "").rpartition(":")[2] in _AUTOSCALERS


def as_autoscaled_here(cluster: Cluster, event: Scale) -> Scale:
    """The event within the bounds that the fork has set. It changes nothing once the fork has given a load."""
    target = cluster.workloads.get(f"{event.namespace}/{event.workload}")
    if target is None:
        return event
    for autoscaler in autoscalers_of(cluster, target):
        if not stands_by(cluster, autoscaler, target):
            load = cluster.table(WorkloadLoad).get(target.key)
            if load is not None and load.source == "event":
                return replace(event, replicas=target.replicas)
            return replace(event, replicas=event.replicas and spec_of(autoscaler).bounded(event.replicas))
    return event
