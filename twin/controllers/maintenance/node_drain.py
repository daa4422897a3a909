"""Empties one node, as kubectl does, for whoever asks: a drain, an upgrade or the autoscaler."""

from __future__ import annotations

from typing import ClassVar, Literal

from msgspec.structs import replace

from twin.apiserver.eviction import belongs_to_node, evict, identity
from twin.apiserver.finalizers import what_holds
from twin.cluster.budgets import BUDGET
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.failed_creates import FailedCreate
from twin.cluster.indexes import Groups
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.cluster.record import Record
from twin.controllers.periodic import next_tick_ms
from twin.kube.wording import shortened
from twin.scenario.times import format_duration

RETRY_MS = 5000
POLL_MS = 1000  # how often kubectl looks whether the evicted pods are gone
_MAX_NAMED = 5


class NodeDrain(Record, frozen=True, kw_only=True):
    """The emptying of one node. Whoever starts one watches it, and removes it when it is no longer running."""

    stored_as: ClassVar[str] = "node-drain"
    bookkeeping: ClassVar[bool] = True

    client: str
    node: str
    reason: str
    cause: str | None
    started_ms: int
    timeout_ms: int | None
    pods: tuple[str, ...]  # those that were there at the start, and have neither gone nor been given up on
    retry_ms: int | None  # None while nothing has changed that could end a refusal
    held: tuple[tuple[str, str], ...] = ()  # a pod, and its budget's refusal
    done_ms: int | None = None
    errors: tuple[str, ...] = ()
    blocked_by: tuple[str, ...] = ()
    status: Literal["running", "emptied", "failed"] = "running"

    @property
    def key(self) -> str:
        return drain_key(self.client, self.node)


def drain_key(client: str, node: str) -> str:
    return f"{client} {node}"


def start_drain(
    cluster: Cluster, client: str, node: str, reason: str, timeout_ms: int | None, only: list[Pod] | None = None
) -> None:
    """Begins to evict a node's pods, or `only` some. Cordoning is left to the client. A timeout of 0 is none."""
    pods = only or [pod for pod in cluster.pods_listed_on(node) if not belongs_to_node(pod)]
    cluster.put(
        NodeDrain(
            client=client,
            node=node,
            reason=reason,
            cause=cluster.cause,
            started_ms=cluster.now_ms,
            timeout_ms=timeout_ms or None,
            pods=tuple(map(identity, pods)),
            retry_ms=cluster.now_ms,
        )
    )


class Drainer(Controller):
    """Evicts the pods of each node that is being drained.

    A refused eviction is not repeated until something changes, and then at the time when kubectl would have.
    """

    name = "drain"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._drains = cluster.table(NodeDrain)
        self._by_node = Groups[str | None, str]()
        self._asleep = Groups[str, str]()  # by the namespaces of the pods that are held
        self._roused: set[str] = set()  # empty at rest
        for drain in self._drains.values():
            self._index(drain, present=True)
        cluster.watch(NodeDrain, self._drain_changed)
        cluster.watch(Pod, self._pod_changed)
        cluster.watch(Node, self._node_changed)
        cluster.watch(Workload, self._workload_changed)
        cluster.watch(Resource, self._resource_changed)
        cluster.watch(FailedCreate, lambda old, new: self._rouse(new.namespace) if new and not old else None)
        self._mute_if_idle()

    def resync(self) -> None:
        for key in self._drains:
            self.enqueue(key)

    def reconcile(self, subject: str) -> None:
        cluster, drain = self.cluster, self._drains.get(subject)
        roused = subject in self._roused
        self._roused.discard(subject)
        if drain is None or drain.status != "running":
            self.wake_at(subject, None)
            return
        cluster.cause = drain.cause
        deadline_ms = None if drain.timeout_ms is None else drain.started_ms + drain.timeout_ms
        expired = deadline_ms is not None and deadline_ms <= cluster.now_ms
        if drain.retry_ms is not None and drain.retry_ms <= cluster.now_ms and not expired:
            drain = self._evict(drain)
        elif roused and drain.retry_ms is None:
            drain = replace(drain, retry_ms=next_tick_ms(drain.started_ms, RETRY_MS, cluster.now_ms))
        drain = self._take_stock(drain)
        if (drain.done_ms is not None and drain.done_ms <= cluster.now_ms) or expired:
            cluster.put(_ended(drain))
            self.wake_at(subject, None)
            return
        cluster.put(drain)
        due = (at_ms for at_ms in (drain.retry_ms, drain.done_ms, deadline_ms) if at_ms is not None)
        self.wake_at(subject, min(due, default=None))

    def _remaining(self, drain: NodeDrain) -> dict[str, Pod]:
        present = {identity(pod): pod for pod in self.cluster.pods_listed_on(drain.node)}
        return {key: present[key] for key in drain.pods if key in present}

    def _evict(self, drain: NodeDrain) -> NodeDrain:
        cluster, pods = self.cluster, self._remaining(drain)
        held, errors = [], []
        # kubectl sends them all at once, so any of them may get a budget's last disruption.
        for key in sorted(pods, key=lambda key: cluster.draw("eviction-order", pods[key].key)):
            if refusal := evict(cluster, pods[key], drain.reason):
                if refusal.final:
                    errors.append(refusal.message)
                    del pods[key]
                else:
                    held.append((key, refusal.message))
        return replace(
            drain, pods=tuple(pods), held=tuple(sorted(held)), errors=(*drain.errors, *errors), retry_ms=None
        )

    def _take_stock(self, drain: NodeDrain) -> NodeDrain:
        now_ms, pods = self.cluster.now_ms, self._remaining(drain)
        held = tuple((key, message) for key, message in drain.held if key in pods and not pods[key].terminating)
        blocked_by = [message for _, message in held]
        node = self.cluster.nodes.get(drain.node)
        if node is not None and node.failed_ms is not None:
            stuck = (pod.key for pod in pods.values() if pod.terminating and not pod.is_stopped)
            blocked_by += [f"pod {key} stays Terminating on {node.name}, which has failed" for key in stuck]
        blocked_by += [
            f"pod {pod.key} stays Terminating, held by {what_holds(pod)}" for pod in pods.values() if pod.is_stopped
        ]
        done_ms = drain.done_ms
        if not pods and done_ms is None:
            done_ms = now_ms if now_ms == drain.started_ms else next_tick_ms(drain.started_ms, POLL_MS, now_ms)
        retry_ms = drain.retry_ms if held else None
        return replace(
            drain, pods=tuple(pods), held=held, blocked_by=tuple(blocked_by), done_ms=done_ms, retry_ms=retry_ms
        )

    def _mute_if_idle(self) -> None:
        self.cluster.mute(Pod, self._pod_changed, not self._drains)
        self.cluster.mute(Workload, self._workload_changed, not self._drains)

    def _drain_changed(self, old: NodeDrain | None, new: NodeDrain | None) -> None:
        self._mute_if_idle()
        if old is not None:
            self._index(old, present=False)
        if new is not None:
            self._index(new, present=True)
        if (drain := new or old) and (old is None or new is None or new.started_ms != old.started_ms):
            self.enqueue(drain.key)

    def _index(self, drain: NodeDrain, *, present: bool) -> None:
        (self._by_node.add if present else self._by_node.discard)(drain.node, drain.key)
        if drain.retry_ms is None:
            for pod, _ in drain.held:
                (self._asleep.add if present else self._asleep.discard)(pod.partition("/")[0], drain.key)

    def _rouse(self, namespace: str) -> None:
        for key in self._asleep[namespace]:
            self._roused.add(key)
            self.enqueue(key)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if pod := new or old:
            self._rouse(pod.namespace)
            if new is None or new.terminating:
                for key in self._by_node[pod.node or pod.stopped_on]:
                    self.enqueue(key)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is not None:
            for key in self._by_node[old.name]:
                self.enqueue(key)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if workload := new or old:
            self._rouse(workload.namespace)

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        if (resource := new or old) and resource.kind == BUDGET:
            self._rouse(resource.namespace)


def _ended(drain: NodeDrain) -> NodeDrain:
    errors = drain.errors
    if drain.pods:
        why = "; ".join(shortened(drain.blocked_by, _MAX_NAMED, "pod")) or "its pods were still shutting down"
        errors = (*errors, f"the drain of {drain.node} timed out after {format_duration(drain.timeout_ms or 0)}: {why}")
    return replace(drain, status="failed" if errors else "emptied", errors=errors, held=(), blocked_by=())
