"""Whether a history has come to an end, by the rule that the engine stops by."""

from __future__ import annotations

from twin.cluster.history import History
from twin.cluster.state import CronActivity, Timer


def has_work_left(history: History) -> bool:
    """Whether a timer is left that neither recurs for ever nor is the CronJobs' doing."""
    now_ms = history.now_ms
    if any(v.holds_at(now_ms) and v.record.is_all_that_is_left for v in history.versions(CronActivity, from_ms=now_ms)):
        return False
    return any(v.holds_at(now_ms) and not v.record.background for v in history.versions(Timer, from_ms=now_ms))
