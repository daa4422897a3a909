"""How an event ends."""

from __future__ import annotations

from twin.cluster.cluster import Cluster
from twin.cluster.state import EventState


class EventFailed(Exception):
    """Raised by an action, with the reason for the user, before it has written anything."""


def finish_event(cluster: Cluster, event_id: str, failure: str | None = None) -> None:
    cluster.put(
        EventState(
            id=event_id, status="applied" if failure is None else "failed", reason=failure, finished_ms=cluster.now_ms
        )
    )
