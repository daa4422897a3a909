"""Removes the pods that no kubelet will ever confirm: those of a deleted node, and of one that is out of service."""

from __future__ import annotations

from typing import ClassVar

from twin.apiserver.deletion import delete_pod
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod
from twin.cluster.record import Record
from twin.kube.taints import OUT_OF_SERVICE

# Upstream looks every 20 s, and holds a missing node in quarantine for 40 s. These are the typical waits.
ORPHAN_DELAY_MS = 52_000
OUT_OF_SERVICE_DELAY_MS = 10_000

# A subject is one of these and a node's name. `check` sets the timers of the other two.
_CHECK, _ORPHANS, _STUCK = "check", "orphans", "stuck"


class UnlistedNode(Record, frozen=True, kw_only=True):
    """A node that a dump lacks although it has Ready pods. It was not deleted, so they are no orphans."""

    stored_as: ClassVar[str] = "unlisted-node"
    bookkeeping: ClassVar[bool] = True

    node: str

    @property
    def key(self) -> str:
        return self.node


class PodGarbageCollector(Controller):
    name = "pod-gc"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._nodes, self._unlisted = cluster.nodes, cluster.table(UnlistedNode)
        self._out_of_service = cluster.scanned(
            "out of service", lambda: {node.name for node in cluster.nodes.values() if is_out_of_service(node)}
        )
        cluster.watch(Node, self._node_changed)
        cluster.watch(Pod, self._pod_changed, About.REMOVAL | About.IDENTITY | About.PLACE | About.DELETION)

    def resync(self) -> None:
        missing = {pod.node for pod in self.cluster.pods.values()} - {None, *self._nodes}
        for name in (*missing, *self._out_of_service):
            self.enqueue(f"{_CHECK} {name}")

    def order(self, subject: str) -> tuple[bool, str]:
        return subject.startswith(_CHECK), subject

    def reconcile(self, subject: str) -> None:
        step, _, name = subject.partition(" ")
        if step == _CHECK:
            if name in self._nodes and name in self._unlisted:
                self.cluster.remove(self._unlisted[name])
            self._arm(_ORPHANS, name, ORPHAN_DELAY_MS)
            self._arm(_STUCK, name, OUT_OF_SERVICE_DELAY_MS)
            return
        state = "had been deleted" if step == _ORPHANS else "was out of service"
        for pod in self._garbage(step, name):
            delete_pod(
                self.cluster, pod, f"garbage-collected because its node {name} {state}", "DeletionByPodGC", force=True
            )

    def _arm(self, step: str, name: str, delay_ms: int) -> None:
        subject = f"{step} {name}"
        if not self._garbage(step, name):
            self.wake_at(subject, None)
        elif f"{self.name}:{subject}" not in self._timers:
            self.wake_at(subject, self.cluster.now_ms + delay_ms)

    def _garbage(self, step: str, name: str) -> list[Pod]:
        if step == _ORPHANS:
            pods = [] if name in self._nodes else self.cluster.pods_on(name)
            return [pod for pod in pods if pod.terminating] if name in self._unlisted else pods
        return [pod for pod in self.cluster.pods_on(name) if pod.terminating] if name in self._out_of_service else []

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        node = new or old
        if node is None:
            return
        flipped = (new is not None and is_out_of_service(new)) != (node.name in self._out_of_service)
        if flipped:
            self._out_of_service ^= {node.name}
        if flipped or old is None or new is None:
            self.enqueue(f"{_CHECK} {node.name}")

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        name = new.node if new is not None else old.node if old is not None else None
        if name is not None and (name not in self._nodes or name in self._out_of_service):
            self.enqueue(f"{_CHECK} {name}")


def is_out_of_service(node: Node) -> bool:
    return not node.ready and any(taint.key == OUT_OF_SERVICE for taint in node.taints)
