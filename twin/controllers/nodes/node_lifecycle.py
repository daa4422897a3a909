"""Notices silent nodes, marks their pods not Ready, and keeps each node's taints in step with its condition.

The NoExecute taints are added by `zone_limiter`, at each zone's pace.
"""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Node
from twin.kube.taints import (
    CORDON,
    NO_EXECUTE,
    NO_SCHEDULE,
    NOT_READY,
    UNREACHABLE,
    Taint,
    is_eviction_taint,
    is_managed,
)

CONDITION_KEYS = {"NotReady": NOT_READY, "Unknown": UNREACHABLE}


class NodeLifecycle(Controller):
    name = "node-lifecycle"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        cluster.watch(Node, self._node_changed)

    def resync(self) -> None:
        for name, node in self.cluster.nodes.items():
            if node.taints or node.unschedulable or node.failed_ms is not None or node.condition != "Ready":
                self.enqueue(name)

    def reconcile(self, subject: str) -> None:
        cluster = self.cluster
        node = cluster.nodes.get(subject)
        noticed_ms = None
        if node is not None and node.failed_ms is not None and node.ready:
            silent_ms = max(node.failed_ms, cluster.controllers_started_ms)
            noticed_ms = silent_ms + cluster.settings.node_silence_ms
            if noticed_ms <= cluster.now_ms:
                node, noticed_ms = replace(node, condition="Unknown"), None
        self.wake_at(subject, noticed_ms)
        if node is None:
            return
        store(cluster, replace(node, taints=_due_taints(node)))
        if not node.ready:
            for pod in cluster.pods_on(subject):
                if pod.ready:
                    store(cluster, replace(pod, ready=False))

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if node := new or old:
            self.enqueue(node.name)


def _due_taints(node: Node) -> tuple[Taint, ...]:
    due = [CORDON] if node.unschedulable else []
    if key := CONDITION_KEYS.get(node.condition):
        due.append(Taint(key=key, effect=NO_SCHEDULE))
        # Going from not-ready to unreachable, or back, does not wait for the zone's limiter again.
        if any(map(is_eviction_taint, node.taints)):
            due.append(Taint(key=key, effect=NO_EXECUTE))
    kept = [taint for taint in node.taints if taint in due or not is_managed(taint)]
    return (*kept, *(taint for taint in due if taint not in kept))
