"""How a timeline event that has begun says how it is doing."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.state import EventState


def finish_event(cluster: Cluster, event_id: str, failure: str | None = None) -> None:
    ended = replace(cluster.table(EventState)[event_id], reason=failure, blocked_by=(), finished_ms=cluster.now_ms)
    cluster.put(replace(ended, status="applied" if failure is None else "failed"))


def report_blocked(cluster: Cluster, event_id: str, lines: tuple[str, ...]) -> None:
    cluster.put(replace(cluster.table(EventState)[event_id], blocked_by=lines))
