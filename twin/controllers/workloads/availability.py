"""When a Ready pod counts as available, and when its controller notices."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Workload
from twin.cluster.record import Record


class Poll(Record, frozen=True, kw_only=True):
    """The beat at which a controller looks at a workload again. Looks that would find nothing are skipped."""

    stored_as: ClassVar[str] = "poll"
    bookkeeping: ClassVar[bool] = True

    owner: str
    due_ms: int = 0
    repeats: bool = False

    @property
    def key(self) -> str:
        return self.owner


def min_ready_ms(workload: Workload) -> int:
    return workload.spec.min_ready_seconds * 1000


def is_available(pod: Pod, wait_ms: int, now_ms: int) -> bool:
    return pod.ready and pod.deleted_ms is None and pod.ready_ms + wait_ms <= now_ms


def count_available(cluster: Cluster, owner: Workload, wait_ms: int) -> int:
    pods = cluster.active_pods_of(owner.namespace, owner.reference)
    return sum(is_available(pod, wait_ms, cluster.now_ms) for pod in pods)


def next_available_ms(pods: Iterable[Pod], wait_ms: int, now_ms: int) -> int | None:
    """When the first of those that are Ready, but not yet for long enough, will be."""
    times = (pod.ready_ms + wait_ms for pod in pods if pod.ready and pod.deleted_ms is None)
    return min((at_ms for at_ms in times if at_ms > now_ms), default=None) if wait_ms else None


def noticed_ms(cluster: Cluster, workload: Workload, available_ms: int | None, *, polling: bool) -> int | None:
    """When a StatefulSet or DaemonSet with `minReadySeconds` acts on a pod that is available at `available_ms`.

    While `polling`, their controllers look again after that many seconds, and a look that is already planned stands.
    So a step can take up to twice `minReadySeconds`.
    """
    period_ms, now_ms = min_ready_ms(workload), cluster.now_ms
    poll = cluster.table(Poll).get(workload.key, Poll(owner=workload.key))
    due_ms = _on_the_beat(poll.due_ms, period_ms, now_ms) if poll.repeats else poll.due_ms
    if due_ms <= now_ms and not polling:
        cluster.remove(poll)
        return available_ms
    due_ms = due_ms if due_ms > now_ms else now_ms + period_ms
    cluster.put(Poll(owner=workload.key, due_ms=due_ms, repeats=polling))
    return None if available_ms is None else _on_the_beat(due_ms, period_ms, available_ms)


def _on_the_beat(first_ms: int, period_ms: int, earliest_ms: int) -> int:
    return first_ms if earliest_ms <= first_ms else earliest_ms + (first_ms - earliest_ms) % period_ms
