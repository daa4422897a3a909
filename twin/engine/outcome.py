"""How an event ends."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.state import EventState


class EventFailed(Exception):
    """Raised by an action, with the reason for the user, before it has written anything."""


def finish_event(cluster: Cluster, event_id: str, failure: str | None = None) -> None:
    ended = replace(cluster.table(EventState)[event_id], reason=failure, blocked_by=(), finished_ms=cluster.now_ms)
    cluster.put(replace(ended, status="applied" if failure is None else "failed"))
