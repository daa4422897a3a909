from __future__ import annotations

from collections.abc import Callable, Sized

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod
from twin.cluster.state import EventState
from twin.scenario.times import format_duration
from twin.service.errors import LimitExceeded
from twin.service.limits import ServiceLimits, variable


def bound_growth(cluster: Cluster, limits: ServiceLimits) -> None:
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

    cluster.watch(Pod, guard("pods", cluster.pods, limits.input.pods))
    cluster.watch(Node, guard("nodes", cluster.nodes, limits.input.nodes))
    _bound_instants(cluster, limits.advance_changes)


def _bound_instants(cluster: Cluster, most: int) -> None:
    """An advance can stop and save only between instants, and one instant can hold any number of events."""
    journal, instant_ms, first_change = cluster.journal, -1, 0

    def watch(old: object, _: object) -> None:
        nonlocal instant_ms, first_change
        if old is not None:
            return
        if cluster.now_ms != instant_ms:
            instant_ms, first_change = cluster.now_ms, journal.head
        elif journal.head - first_change > most and len(journal) > most:
            raise LimitExceeded(
                f"At {format_duration(instant_ms)}, one instant would pass the limit on work, {most:,} changes "
                f"({variable('advance_changes')}). Spread its events over time, or drop some in a fork."
            )

    cluster.watch(Pod, watch)
    cluster.watch(EventState, watch)
