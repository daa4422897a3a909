"""Removes the nodes that have been unneeded for a while: little used, and with pods that could all go elsewhere."""

from __future__ import annotations

from collections import Counter
from typing import ClassVar

from msgspec.structs import replace

from twin.apiserver.deletion import remove_machine
from twin.apiserver.eviction import belongs_to_node, eviction_refusal
from twin.apiserver.writes import store
from twin.cluster.budgets import budgets_of
from twin.cluster.objects import Node, Pod
from twin.cluster.record import Record
from twin.controllers.autoscaling.cluster_autoscaler.groups import Fleet, Group
from twin.controllers.autoscaling.cluster_autoscaler.scale_up import EXPENDABLE_BELOW
from twin.controllers.cloud.machines import TO_BE_DELETED, requested_on
from twin.controllers.maintenance.node_drain import NodeDrain, start_drain
from twin.kube.quantity import CPU, MEMORY
from twin.kube.taints import NO_SCHEDULE, Taint

CLIENT = "(autoscaler)"
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
SAFE_VOLUMES = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
SCALE_DOWN_DISABLED = "cluster-autoscaler.kubernetes.io/scale-down-disabled"

_MINUTE_MS = 60_000
_UNNEEDED_MS = 10 * _MINUTE_MS
_UNNEEDED_UNREADY_MS = 20 * _MINUTE_MS
_RECHECK_MS = 5 * _MINUTE_MS
_DRAIN_TIMEOUT_MS = 12 * _MINUTE_MS  # 2 minutes to evict, and 10 to shut down
_UTILIZATION_THRESHOLD = 0.5
_MAX_AT_ONCE = 10
_MAX_BUSY_CANDIDATES = 30
_LEAVING = Taint(key=TO_BE_DELETED, effect=NO_SCHEDULE)


class Candidate(Record, frozen=True, kw_only=True):
    """A little-used node, which has been unneeded `since_ms` or else was found to be needed then."""

    stored_as: ClassVar[str] = "scale-down-candidate"
    bookkeeping: ClassVar[bool] = True

    node: str
    unneeded: bool
    since_ms: int

    @property
    def key(self) -> str:
        return self.node


class ScaleDown:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._cluster = fleet, fleet.cluster
        self._candidates = self._cluster.table(Candidate)
        self._little_used: dict[
            str, tuple[float, bool]
        ] = {}  # node -> its utilization, and whether it has pods to move
        self._stale: set[str | None] = {*fleet.group_of, *self._candidates}
        if fleet.groups:
            self._cluster.watch(Node, self._node_changed)
            self._cluster.watch(Pod, self._pod_changed)

    def run(self, changed_ms: int, held_until_ms: int) -> int | None:
        """Does one pass.

        Returns when to look again. A node that was needed is looked at again only if something has changed.
        """
        now_ms = self._cluster.now_ms
        self._measure()
        spare = Counter({group: len(group.members) - group.bounds.min for group in self._fleet.groups})
        draining = [drain.node for drain in self._cluster.table(NodeDrain).values() if drain.client == CLIENT]
        spare.subtract(self._fleet.group_of[name] for name in draining if name in self._fleet.group_of)
        names = [name for name in self._little_used if name not in draining]
        names.sort(key=lambda name: (self._little_used[name], name))
        due = [self._review([name for name in names if spare[self._fleet.group_of[name]] > 0], changed_ms)]
        removed, is_draining = 0, bool(draining)
        for name in names:
            candidate, group, node = self._candidates.get(name), self._fleet.group_of[name], self._cluster.nodes[name]
            if candidate is None or not candidate.unneeded or spare[group] <= 0:
                continue
            ripe_ms = max(held_until_ms, candidate.since_ms + (_UNNEEDED_MS if node.ready else _UNNEEDED_UNREADY_MS))
            is_busy = self._little_used[name][1]
            if ripe_ms > now_ms:
                due.append(ripe_ms)
            elif removed < _MAX_AT_ONCE and not (is_busy and is_draining) and self._retire(node, group):
                spare[group] -= 1
                removed, is_draining = removed + 1, is_draining or is_busy
        return min((at_ms for at_ms in due if at_ms is not None), default=None)

    def finish(self, drain: NodeDrain) -> None:
        cluster = self._cluster
        cluster.remove(drain)
        node = cluster.nodes.get(drain.node)
        if node is not None and drain.status == "emptied":
            remove_machine(cluster, node)
        elif node is not None:
            store(cluster, replace(node, taints=tuple(taint for taint in node.taints if taint != _LEAVING)))
            cluster.put(Candidate(node=node.name, unneeded=False, since_ms=cluster.now_ms))

    def _measure(self) -> None:
        cluster = self._cluster
        for name in sorted(name for name in self._stale if name is not None):
            self._little_used.pop(name, None)
            if name in self._fleet.group_of:
                node, pods = cluster.nodes[name], [pod for pod in cluster.pods_on(name) if not pod.terminating]
                used = requested_on(pods)
                utilization = max(used[each] / max(1, node.allocatable.get(each, 0)) for each in (CPU, MEMORY))
                if utilization < _UTILIZATION_THRESHOLD and node.annotations.get(SCALE_DOWN_DISABLED) != "true":
                    self._little_used[name] = utilization, not all(map(belongs_to_node, pods))
            if name in self._candidates and name not in self._little_used:
                cluster.remove(self._candidates[name])
        self._stale.clear()

    def _review(self, names: list[str], changed_ms: int) -> int | None:
        """Finds out which of these are unneeded. Nodes with pods take a simulation each, so they are rationed."""
        now_ms, due = self._cluster.now_ms, []
        known = (self._candidates.get(name) for name in names if self._little_used[name][1])
        ration = _MAX_BUSY_CANDIDATES - sum(candidate is not None and candidate.unneeded for candidate in known)
        is_full = ration <= 0
        for name in names:
            candidate, is_busy = self._candidates.get(name), self._little_used[name][1]
            if candidate is not None and (candidate.unneeded or candidate.since_ms > changed_ms):
                continue
            if is_busy and candidate is not None and now_ms < candidate.since_ms + _RECHECK_MS:
                due.append(candidate.since_ms + _RECHECK_MS)
            elif not is_busy or ration > 0:
                ration -= is_busy
                unneeded = self._could_go(self._cluster.nodes[name])
                self._cluster.put(Candidate(node=name, unneeded=unneeded, since_ms=now_ms))
            elif not is_full:
                due.append(now_ms)
        return min(due, default=None)

    def _retire(self, node: Node, group: Group) -> bool:
        cluster = self._cluster
        if not self._could_go(node):
            cluster.put(Candidate(node=node.name, unneeded=False, since_ms=cluster.now_ms))
            return False
        if not self._little_used[node.name][1]:
            remove_machine(cluster, node)
            return True
        store(cluster, replace(node, taints=(*node.taints, _LEAVING)))
        reason = f"evicted so that the autoscaler could remove {node.name} from the group {group.spec.name}"
        start_drain(cluster, CLIENT, node.name, reason, _DRAIN_TIMEOUT_MS)
        return True

    def _could_go(self, node: Node) -> bool:
        pods = self._cluster.pods_on(node.name)
        movers = [pod for pod in pods if not pod.terminating and not belongs_to_node(pod)]
        movers = [pod for pod in movers if pod.template.priority >= EXPENDABLE_BELOW]
        if not movers:
            return True
        if not node.ready or any(map(self._must_stay, movers)):
            return False
        sandbox = self._fleet.sandbox
        with sandbox.trial():
            for record in (*pods, node):
                sandbox.remove(record)
            return all(sandbox.place(replace(pod, node=None)) for pod in movers)

    def _must_stay(self, pod: Pod) -> bool:
        annotations = pod.template.annotations
        if eviction_refusal(self._cluster, pod):
            return True
        if annotations.get(SAFE_TO_EVICT) in ("true", "false"):
            return annotations[SAFE_TO_EVICT] == "false"
        safe = annotations.get(SAFE_VOLUMES, "").split(",")
        return (
            not pod.owner
            or (pod.namespace == "kube-system" and not budgets_of(self._cluster, pod))
            or any(
                volume.is_local and volume.name not in safe and (volume.empty_dir or {}).get("medium") != "Memory"
                for volume in pod.template.spec.volumes
            )
        )

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if node := new or old:
            self._stale.add(node.name)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if pod := new or old:
            self._stale.add(pod.node)
