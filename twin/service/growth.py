from __future__ import annotations

from collections.abc import Callable, Sized

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod
from twin.scenario.limits import Limits
from twin.scenario.times import format_duration
from twin.service.errors import LimitExceeded
from twin.service.limits import variable


def bound_growth(cluster: Cluster, limits: Limits) -> None:
    """Input that is within the limits piece by piece can still add up, or multiply as DaemonSets and nodes do."""

    def guard(what: str, table: Sized, most: int) -> Callable[[object, object], None]:
        def watch(old: object, _: object) -> None:
            if old is None and len(table) > most:
                event = f"event {cluster.cause}" if cluster.cause else "its workloads"
                raise LimitExceeded(
                    f"At {format_duration(cluster.now_ms)}, {event} would take the cluster past the limit of "
                    f"{most:,} {what} ({variable(what)}). A fork can drop an event."
                )

        return watch

    cluster.watch(Pod, guard("pods", cluster.pods, limits.pods))
    cluster.watch(Node, guard("nodes", cluster.nodes, limits.nodes))
