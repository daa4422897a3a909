"""`crash`."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import is_up
from twin.engine.actions.delete import matching_pods, pick
from twin.engine.outcome import EventFailed
from twin.scenario.events import Crash


def crash(cluster: Cluster, event: Crash) -> None:
    placed = [pod for pod in matching_pods(cluster, event) if pod.node is not None and not pod.terminating]
    if not placed:
        raise EventFailed("none of the pods that match can crash: they are Pending or Terminating")
    # A count is of pods that the event would change.
    fresh = [pod for pod in placed if event.count is None or not pod.broken] or placed
    for pod in pick(cluster, event, {pod.key: pod for pod in fresh}):
        is_lasting = event.for_ms is None or (pod.broken and pod.ready_due_ms is None)
        due_ms = None if is_lasting else max(cluster.now_ms + (event.for_ms or 0), pod.ready_due_ms or 0)
        # A node that is cut off cannot report it.
        ready = pod.ready and not is_up(cluster.nodes.get(pod.node or ""))
        store(cluster, replace(pod, broken=True, ready=ready, ready_due_ms=due_ms, restarts=pod.restarts + 1))
        if pod.owner.startswith("job/"):
            cluster.assume("A Job's pod that crashes keeps its place, and does not count against its backoffLimit.")
