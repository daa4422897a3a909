"""The base of everything that reacts to the cluster."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Final

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Workload
from twin.cluster.state import Timer


class Controller(ABC):
    """Something that reacts to the cluster, as Kubernetes' controllers do.

    Watchers enqueue subjects; `reconcile` then brings each to where it should be.

    A controller is built anew on a restored cluster, at rest, and must go on exactly as the old one would have. So all
    that it remembers between instants is either a record or an index that its constructor rebuilds from records.
    """

    name: ClassVar[str]  # stored with its timers
    needs_control_plane: ClassVar[bool] = True  # False for what stands for the world outside Kubernetes

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.queue: Final[dict[str, str | None]] = {}  # subject -> the event that led to it
        self._timers = cluster.table(Timer)

    @abstractmethod
    def resync(self) -> None:
        """Enqueues every subject: at the first advance, and after a fork has changed the settings."""

    @abstractmethod
    def reconcile(self, subject: str) -> None: ...

    def order(self, subject: str) -> Any:
        """The sort key of subjects within a turn."""
        return subject

    def waiting_on(self, subject: str) -> list[Pod | Workload]:
        """The pods or workloads that the subject's timer is for. Empty if it is for anything else."""
        found = self.cluster.pods.get(subject) or self.cluster.workloads.get(subject)
        return [found] if found else []

    def enqueue(self, subject: str) -> None:
        if self.queue.get(subject) is None:
            self.queue[subject] = self.cluster.cause

    def wake_at(self, subject: str, due_ms: int | None, *, background: bool = False) -> None:
        """Sets, moves or (with None) cancels the subject's one timer. Not for watchers, since it writes.

        A `background` timer fires like any other, but a run with only such timers left has settled.
        """
        if due_ms is not None and due_ms > self.cluster.now_ms:
            self.cluster.put(Timer(controller=self.name, subject=subject, due_ms=due_ms, background=background))
            return
        if timer := self._timers.get(f"{self.name}:{subject}"):
            self.cluster.remove(timer)
        if due_ms is not None:
            self.enqueue(subject)

    def take_queue(self) -> dict[str, str | None]:
        batch = self.queue.copy()
        self.queue.clear()
        return batch

    def take_turn(self) -> None:
        batch = self.take_queue()
        for subject in sorted(batch, key=self.order) if len(batch) > 1 else batch:
            self.cluster.cause = batch[subject]
            self.reconcile(subject)
