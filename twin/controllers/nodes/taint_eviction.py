"""Deletes the pods that do not tolerate their node's NoExecute taints, or no longer do. Budgets have no say."""

from __future__ import annotations

from functools import lru_cache
from typing import ClassVar, NamedTuple

from twin.apiserver.deletion import delete_pod
from twin.apiserver.eviction import identity
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod
from twin.cluster.record import Record
from twin.kube.taints import NO_EXECUTE, Taint, Toleration
from twin.scenario.times import MAX_TIME_MS, format_duration


class Deadline(NamedTuple):
    due_ms: int
    reason: str
    cause: str | None


class Countdowns(Record, frozen=True, kw_only=True):
    """The pods of one node whose tolerations are running out."""

    stored_as: ClassVar[str] = "countdowns"
    bookkeeping: ClassVar[bool] = True

    node: str
    groups: tuple[tuple[Deadline, tuple[str, ...]], ...] = ()

    @property
    def key(self) -> str:
        return self.node


class _Patience(NamedTuple):
    lasts_ms: int | None  # None if a taint is not tolerated at all
    why: str  # follows "evicted from NODE"


class TaintEviction(Controller):
    name = "taint-eviction"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._countdowns = cluster.table(Countdowns)
        self._taints = cluster.scanned(
            "NoExecute taints",
            lambda: {node.name: taints for node in cluster.nodes.values() if (taints := _no_execute(node))},
        )
        cluster.watch(Node, self._node_changed)
        cluster.watch(Pod, self._pod_changed, About.REMOVAL | About.IDENTITY | About.PLACE | About.DELETION)
        cluster.mute(Pod, self._pod_changed, not (self._taints or self._countdowns))

    def resync(self) -> None:
        for name in (*self._taints, *self._countdowns):
            self.enqueue(name)

    def reconcile(self, subject: str) -> None:
        cluster = self.cluster
        old = self._countdowns.get(subject) or Countdowns(node=subject)
        running = {pod: deadline for deadline, pods in old.groups for pod in pods}
        groups: dict[Deadline, list[str]] = {}
        cause = cluster.cause
        for pod in cluster.pods_on(subject):
            if pod.deleted_ms is not None:
                continue
            if (deadline := self._deadline(pod, subject, running.get(uid := identity(pod)))) is None:
                continue
            if deadline.due_ms > cluster.now_ms:
                groups.setdefault(deadline, []).append(uid)
            else:
                cluster.cause = deadline.cause
                delete_pod(cluster, pod, deadline.reason, "DeletionByTaintManager")
                cluster.cause = cause
        if groups:
            cluster.put(Countdowns(node=subject, groups=tuple((key, tuple(pods)) for key, pods in groups.items())))
        else:
            cluster.remove(old)
        self.wake_at(subject, min((deadline.due_ms for deadline in groups), default=None))

    def _deadline(self, pod: Pod, name: str, running: Deadline | None) -> Deadline | None:
        """When a pod is to be evicted, and why.

        A countdown that has begun is kept or called off, but never moved; not even deleting the node stops it.
        """
        cluster = self.cluster
        node = cluster.nodes.get(name)
        if node is None:
            return running
        patience = _patience(self._taints.get(name, ()), pod.template.spec.tolerations)
        if patience is None:
            return None
        if patience.lasts_ms is None:
            return Deadline(cluster.now_ms, f"evicted from {name}{patience.why}", cluster.cause)
        if running is not None:
            return running
        # This is now, unless the taint came during a recording that has just been left.
        began_ms = max(cluster.version(node).since_ms, cluster.version(pod).since_ms, cluster.controllers_started_ms)
        return Deadline(began_ms + patience.lasts_ms, f"evicted from {name}{patience.why}", cluster.cause)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        node = new or old
        taints = _no_execute(new) if new else ()
        if node is None or (taints == self._taints.get(node.name, ()) and node.name not in self._countdowns):
            return
        if taints:
            self._taints[node.name] = taints
            self.cluster.mute(Pod, self._pod_changed, False)
        else:
            self._taints.pop(node.name, None)
        self.enqueue(node.name)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if new is None or new.deleted_ms is not None:
            if old is not None and old.deleted_ms is None and old.node and old.node in self._countdowns:
                self.enqueue(old.node)
        elif new.node in self._taints and (old is None or old.node != new.node or old.template is not new.template):
            self.enqueue(new.node)


def _no_execute(node: Node) -> tuple[Taint, ...]:
    return tuple(taint for taint in node.taints if taint.effect == NO_EXECUTE)


@lru_cache(maxsize=1024)
def _patience(taints: tuple[Taint, ...], tolerations: tuple[Toleration, ...]) -> _Patience | None:
    """How long a pod may stay; None for ever. Only the first toleration that matches a taint counts."""
    shortest, shortest_ms = None, MAX_TIME_MS
    for taint in taints:
        toleration = next((toleration for toleration in tolerations if toleration.tolerates(taint)), None)
        if toleration is None:
            return _Patience(None, f", whose taint {taint} it does not tolerate")
        if toleration.toleration_seconds is not None and toleration.toleration_seconds * 1000 < shortest_ms:
            shortest, shortest_ms = taint, max(0, toleration.toleration_seconds * 1000)
    if shortest is None:
        return None
    return _Patience(shortest_ms, f" after tolerating {shortest} for {format_duration(shortest_ms)}")
