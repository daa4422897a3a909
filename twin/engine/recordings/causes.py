"""Events from a recording.

While a cluster replays one, `observe` events hold every fact, so the causes beside them do nothing. Once it simulates,
the causes act and the observations do nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from twin.apiserver.deletion import delete_pod
from twin.apiserver.errors import Refused
from twin.apiserver.eviction import evict
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod
from twin.engine.outcome import EventFailed
from twin.engine.recordings.autoscaling import as_autoscaled_here, is_autoscaler
from twin.engine.recordings.user_edits import noting_edits, warn_of_undone_edits
from twin.scenario.events import Delete, Event, Fail, Observe, Recover, Scale

NOT_SIMULATING = (
    "this scenario replays a recording, whose facts are fixed; fork it with `simulate: true` to change what happens"
)


def carry_out(cluster: Cluster, event: Event, action: Callable[[Cluster, Any], bool | None]) -> bool | None:
    """Stands in for the event's action in a timeline that came from a recording."""
    if isinstance(event, Observe):
        return action(cluster, event)
    if cluster.config.recording:
        _replay(cluster, event)
    elif not event.recorded:
        with noting_edits(cluster, event):
            return action(cluster, event)
    elif isinstance(event, Delete) and event.kind == "Pod" and event.name:
        _remove_pod(cluster, event)
    elif isinstance(event, Scale) and is_autoscaler(event.actor):
        return _repeat(cluster, as_autoscaled_here(cluster, event), action)
    else:
        return _repeat(cluster, event, action)
    return None


def _repeat(cluster: Cluster, event: Event, action: Callable[[Cluster, Any], bool | None]) -> bool | None:
    try:
        goes_on = action(cluster, event)
    except Refused as failure:
        cluster.warn(
            f"The recorded event {event.id} ({event.action} by {event.actor}) failed when simulated: {failure}."
        )
        raise
    warn_of_undone_edits(cluster, event)
    return goes_on


def _replay(cluster: Cluster, event: Event) -> None:
    """Does what a cause does while its recording is replayed.

    When a node really fell silent is the one fact that Kubernetes never saw.
    """
    if not event.recorded:
        raise EventFailed(NOT_SIMULATING)
    if isinstance(event, Fail | Recover) and (node := cluster.nodes.get(event.node or "")):
        if isinstance(event, Recover):
            store(cluster, replace(node, failed_ms=None, condition="Ready"))
        elif node.failed_ms is None:
            store(cluster, replace(node, failed_ms=cluster.now_ms))


def _remove_pod(cluster: Cluster, event: Delete) -> None:
    pod = _counterpart(cluster, event)
    if not event.evict:
        delete_pod(cluster, pod, f"deleted by {event.actor}", force=event.force)
    elif refusal := evict(cluster, pod, f"evicted by {event.actor}"):
        raise EventFailed(refusal.message)


def _counterpart(cluster: Cluster, event: Delete) -> Pod:
    """The pod that a recorded deletion means in a fork.

    The twin's pods have other names than the real ones, and may be on other nodes.
    """
    named = cluster.pods.get(f"{event.namespace}/{event.name}")
    kin = cluster.workload_pods(event.namespace, event.workload) if event.workload else [named] if named else []
    # Force is mostly for a pod that is stuck Terminating; any other deletion of one would change nothing.
    alike = [pod for pod in kin if pod.node == event.node and (event.force or not pod.terminating)]
    if alike:
        return min(alike, key=lambda pod: (pod is not named, not pod.terminating))
    if named is not None and not event.evict and not (event.force and named.owner):
        return named
    where = f"on {event.node}" if event.node else "without a node"
    raise EventFailed(f"here {event.workload or event.name} in {event.namespace} has no pod {where}")
