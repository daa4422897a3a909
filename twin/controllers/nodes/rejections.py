"""Stands in for the endless replacement of pods that a kubelet rejects.

A real controller makes one failing pod after another. Here the owner makes no more until one could be admitted.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.record import Record
from twin.controllers.nodes.kubelet_admission import admission_of
from twin.kube.template import PodTemplate

# The scheduler may break a tie another way, so it gets this many tries in a row that admit no pod.
_SCHEDULER_TRIES = 8
_FIRST_DAEMON_BACKOFF_MS, _LONGEST_DAEMON_BACKOFF_MS = 1000, 900_000


class Rejection(Record, frozen=True, kw_only=True):
    """A workload's pods that a kubelet keeps rejecting."""

    stored_as: ClassVar[str] = "rejection"
    bookkeeping: ClassVar[bool] = True

    owner: str  # the workload's key
    node: str  # the one that its pods must go to; empty if the scheduler chooses
    revision: str
    template: PodTemplate
    since_ms: int
    pods: int  # how many were rejected at the last try
    tries: int = 1

    @property
    def key(self) -> str:
        return rejection_key(self.owner, self.node)

    def holds_back(self, revision: str) -> bool:
        """Whether the owner is to make no pod of this revision."""
        return revision == self.revision and (bool(self.node) or self.tries >= _SCHEDULER_TRIES)


def rejection_key(owner: str, node: str | None) -> str:
    return f"{owner} {node or ''}"


def note_rejected(cluster: Cluster, rejected: Sequence[Pod]) -> None:
    """Notes the pods that were rejected in one turn. A Job needs no help, since it backs off and gives up."""
    groups: dict[tuple[str, str], list[Pod]] = {}
    for pod in rejected:
        owner = cluster.workloads.get(f"{pod.namespace}/{pod.owner}")
        if owner is not None and owner.kind != "Job":
            groups.setdefault((owner.key, owner.template.spec.node_name or pod.pinned_node or ""), []).append(pod)
    for (key, node), pods in groups.items():
        last = cluster.table(Rejection).get(rejection_key(key, node))
        in_vain = last is not None and last.since_ms == cluster.now_ms and len(pods) >= last.pods
        cluster.put(
            Rejection(
                owner=key,
                node=node,
                revision=pods[-1].revision,
                template=pods[-1].template,
                since_ms=cluster.now_ms,
                pods=len(pods),
                tries=last.tries + 1 if last and in_vain else 1,
            )
        )


class Rejections(Controller):
    """Ends each rejection when a new pod could fare better. Its subjects are their keys."""

    name = "rejections"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._rejections = cluster.table(Rejection)
        self._is_watching = False
        for rejection in self._rejections.values():
            self._rejection_changed(None, rejection)
        cluster.watch(Rejection, self._rejection_changed)

    def resync(self) -> None:
        for key in self._rejections:
            self.enqueue(key)

    def reconcile(self, subject: str) -> None:
        rejection = self._rejections.get(subject)
        due_ms = None if rejection is None else self._retry_ms(rejection)
        if rejection is not None and due_ms == self.cluster.now_ms:
            self.cluster.remove(rejection)
            due_ms = None
        self.wake_at(subject, due_ms)

    def _retry_ms(self, rejection: Rejection) -> int | None:
        cluster = self.cluster
        owner, node = cluster.workloads.get(rejection.owner), cluster.nodes.get(rejection.node)
        if owner is None or owner.revision != rejection.revision or node is None or node.failed_ms is not None:
            return cluster.now_ms
        if admission_of(rejection.template, node, cluster.pods_on(node.name)).refusal:
            return None
        return _daemon_retry_ms(rejection.since_ms, cluster.now_ms) if owner.kind == "DaemonSet" else cluster.now_ms

    def _rejection_changed(self, old: Rejection | None, new: Rejection | None) -> None:
        if not self._is_watching:
            self._is_watching = True
            self.cluster.watch(Pod, self._pod_changed)
            self.cluster.watch(Node, self._node_changed)
            self.cluster.watch(Workload, self._workload_changed)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is not None and old.node and (new is None or new.node is None):
            # A pod that never ran may be one of the rejected, and is no reason to try the scheduler again.
            self._look_at((old.node, "") if old.running else (old.node,))

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if node := new or old:
            self._look_at((node.name, ""))

    def _look_at(self, nodes: tuple[str, ...]) -> None:
        for key, rejection in self._rejections.items():
            if rejection.node in nodes:
                self.enqueue(key)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        for key, rejection in self._rejections.items():
            if old is not None and rejection.owner == old.key:
                self.enqueue(key)


def _daemon_retry_ms(since_ms: int, now_ms: int) -> int:
    """When a DaemonSet that has been backing off next tries: now, or later."""
    try_ms, wait_ms = since_ms, _FIRST_DAEMON_BACKOFF_MS
    while try_ms < now_ms and wait_ms < _LONGEST_DAEMON_BACKOFF_MS:
        try_ms, wait_ms = try_ms + wait_ms, wait_ms * 2
    return try_ms if try_ms >= now_ms else now_ms + (try_ms - now_ms) % _LONGEST_DAEMON_BACKOFF_MS
