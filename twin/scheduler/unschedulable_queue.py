"""The unschedulable queue: refused pods, and the cluster events that wake them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import ClassVar, TypeVar

from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.indexes import Groups, LabelIndex, SelectorIndex
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Resource
from twin.cluster.record import Record
from twin.cluster.volumes import Attachment
from twin.kube.selectors import Selector
from twin.kube.taints import NO_SCHEDULE, repels
from twin.scheduler.cache.node_sets import node_set
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.cycle import Cycle, pod_signature
from twin.scheduler.plugin import ClusterEvent

T = TypeVar("T")

_STORAGE_KINDS = ("PersistentVolume", "PersistentVolumeClaim", "StorageClass", "CSINode")


class UnschedulableGroup(Record, frozen=True, kw_only=True):
    """The refused pods that share a signature. They wait, and are woken, as one."""

    stored_as: ClassVar[str] = "waiting"
    bookkeeping: ClassVar[bool] = True

    group: str
    attempted_ms: int
    attempts: int
    # Upstream retries at once on what a plugin that refused the pod registers for; on the rest, at its periodic flush.
    retry_on: tuple[ClusterEvent, ...] = ()
    retry_late_on: tuple[ClusterEvent, ...] = ()
    counts: tuple[Selector, ...] = ()
    counts_late: tuple[Selector, ...] = ()

    @property
    def key(self) -> str:
        return self.group

    @property
    def triggers(self) -> tuple[object, ...]:
        return self.retry_on, self.retry_late_on, self.counts, self.counts_late


class UnschedulableQueue:
    """Watches the cluster, and wakes each group on the events that its refusing plugins name."""

    def __init__(self, cluster: Cluster, wake: Callable[[str, bool], None], room_freed: Callable[[str], None]) -> None:
        """`wake` gets a group, and whether its retry waits for the next flush. `room_freed` gets a node's name."""
        self._cluster, self._wake, self._room_freed = cluster, wake, room_freed
        self.records = cluster.table(UnschedulableGroup)
        self._members = Groups[str, str]()
        self._labels = LabelIndex[str]()
        self._by_event = Groups[ClusterEvent, tuple[str, bool]]()
        self._by_count = SelectorIndex[tuple[str, bool, Selector]]()
        for pod in cluster.pods_on(None):
            self._track(pod, joins=True)
        for record in self.records.values():
            self._record_changed(None, record)
        cluster.watch(UnschedulableGroup, self._record_changed)
        cluster.watch(Pod, self._pod_changed, About.MEMBERSHIP | About.PLACE | About.DELETION | About.UNBOUND_POD)
        cluster.watch(Node, self._node_changed)
        cluster.watch(Resource, self._resource_changed)
        cluster.watch(Attachment, self._attachment_changed)

    def members(self, group: str) -> list[Pod]:
        return sorted(map(self._cluster.pods.__getitem__, self._members[group]), key=by_ordinal)

    def has_members(self, group: str) -> bool:
        return bool(self._members[group])

    def any_member(self, group: str) -> Pod | None:
        for key in self._members[group]:
            return self._cluster.pods[key]
        return None

    def waiting_for(self, event: ClusterEvent) -> list[tuple[str, bool]]:
        return list(self._by_event[event])

    def _announce(self, event: ClusterEvent, node: Node | None = None, *, late: bool = False) -> None:
        for group, only_late in self._by_event[event]:
            self._wake(group, late or only_late or not self._hears_of(group, node))

    def _hears_of(self, group: str, node: Node | None) -> bool:
        """With no queueing hints, a change to a node is passed on only to the pods that the node would admit."""
        if node is None or self._cluster.release.has("SchedulerQueueingHints") or not (pod := self.any_member(group)):
            return True
        template, columns = pod.template, Cycle.of(self._cluster).cache.columns
        return (
            template.accepts_node(node.name, node.labels)
            and pod.pinned_node in (None, node.name)
            and not repels([taint for taint in node.taints if taint.effect == NO_SCHEDULE], template.spec.tolerations)
            and Outlook(columns).has_room(node_set([columns.slots[node.name]]), template.footprint)
        )

    def _track(self, pod: Pod, *, joins: bool) -> None:
        if not pod.refusal:
            return
        group = pod_signature(pod)
        if joins:
            if self._members.add(group, pod.key):
                self._labels.add(group, pod.labels)
        elif self._members.discard(group, pod.key):
            self._labels.remove(group)
            self._wake(group, True)  # so that its record and timer are cleared away

    def _record_changed(self, old: UnschedulableGroup | None, new: UnschedulableGroup | None) -> None:
        if old is not None and new is not None and old.triggers == new.triggers:
            return
        if old is not None:
            for event, late in _tagged(old.retry_on, old.retry_late_on):
                self._by_event.discard(event, (old.group, late))
            for selector, late in _tagged(old.counts, old.counts_late):
                self._by_count.discard((old.group, late, selector))
        if new is not None:
            for event, late in _tagged(new.retry_on, new.retry_late_on):
                self._by_event.add(event, (new.group, late))
            for selector, late in _tagged(new.counts, new.counts_late):
                self._by_count.add((new.group, late, selector), selector)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if new is not None and new.stopped_on is not None:
            new = None
        if new is not None and new.node is None:
            if (
                old is None
                or old.node
                or not old.refusal
                or not new.refusal
                or pod_signature(old) != pod_signature(new)
            ):
                self._track(new, joins=True)
                if old is not None and old.node is None:
                    self._track(old, joins=False)
        elif old is not None and old.node is None:
            self._track(old, joins=False)
        if self.records:
            self._wake_for_pod(old, new)

    def _wake_for_pod(self, old: Pod | None, new: Pod | None) -> None:
        if old is not None and new is not None and old.node and old.node == new.node and old.template is new.template:
            if old.deleted_ms != new.deleted_ms:
                self._recount(new, late=True)  # spreading stops counting it now, but upstream waits until it is gone
            return
        if new is not None and new.node is not None:
            self._recount(new, late=False)
        held = old and (old.node or old.nominated_node)
        if old and held and (old.node or new is None or held != (new.node or new.nominated_node)):
            self._left(old, held)

    def _recount(self, pod: Pod, *, late: bool) -> None:
        for group, only_late, _ in self._by_count.matching(pod.labels):
            self._wake(group, late or only_late)

    def _left(self, pod: Pod, node: str) -> None:
        self._recount(pod, late=False)
        self._announce(ClusterEvent.POD_GONE)
        if self._by_event[ClusterEvent.ROOM]:
            self._room_freed(node)
        if pod.template.host_ports:
            self._announce(ClusterEvent.PORT_FREED)
        if pod.template.claim_names(pod.name):
            self._announce(ClusterEvent.CLAIM_FREED)
        listening = self._by_event[ClusterEvent.ANTI_AFFINITY_LIFTED]
        for term in pod.template.affinity_terms if listening else ():
            for group in self._labels.select(term.selector) if term.anti and not term.weight else ():
                for late in (False, True):
                    if (group, late) in listening:
                        self._wake(group, late)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is None:
            for group in self.records:
                self._wake(group, not self._hears_of(group, new))
        elif new is None:
            self._announce(ClusterEvent.NODE_REMOVED)
        elif self.records:
            lifted = (old.unschedulable and not new.unschedulable) or not set(old.taints) <= set(new.taints)
            for event, happened in (
                (ClusterEvent.NODE_LABELS, old.labels != new.labels),
                (ClusterEvent.TAINTS, old.taints != new.taints),
                (ClusterEvent.TAINT_LIFTED, lifted),
            ):
                if happened:
                    self._announce(event, new)
            if old.allocatable != new.allocatable:
                grew = any(amount > old.allocatable.get(name, 0) for name, amount in new.allocatable.items())
                self._announce(ClusterEvent.ALLOCATABLE, new, late=not grew)

    def _attachment_changed(self, old: Attachment | None, new: Attachment | None) -> None:
        if new is None:
            self._announce(ClusterEvent.CLAIM_FREED)

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        kind = next(resource.kind for resource in (old, new) if resource is not None)
        if kind in _STORAGE_KINDS:
            self._announce(ClusterEvent.STORAGE)
        elif kind in ("Service", "Namespace"):
            self._announce(ClusterEvent.SELECTION)


def _tagged(prompt: Iterable[T], late: Iterable[T]) -> list[tuple[T, bool]]:
    return [(item, False) for item in prompt] + [(item, True) for item in late]
