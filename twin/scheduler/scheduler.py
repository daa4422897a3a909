"""The scheduler as a controller: its queue, and the writes and log entries that follow from each attempt."""

from __future__ import annotations

import zlib
from bisect import bisect_left

from msgspec import Struct
from msgspec.structs import replace

from twin.apiserver.binding import bind_pod
from twin.apiserver.deletion import delete_pod
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.controller import Controller
from twin.cluster.listeners import About
from twin.cluster.objects import Pod
from twin.cluster.state import TIES, Counter, Decision, Outcome
from twin.scheduler.cache.node_sets import node_set
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.cycle import Cycle, Placement, Unschedulable, pod_signature
from twin.scheduler.plugin import ClusterEvent
from twin.scheduler.plugins.node_resources_fit import needs
from twin.scheduler.preemption import could_preempt
from twin.scheduler.retries import Triggers, triggers
from twin.scheduler.unschedulable_queue import UnschedulableGroup, UnschedulableQueue

_SAMPLING_START = "scheduler/sampling-start"
# Upstream looks every 30 s for pods that have waited more than five minutes.
_FLUSH_TICK_MS, _LONGEST_WAIT_MS = 30_000, 300_000
# The filters that wait for one of these are those that, with no queueing hints, retry when any pod is gone.
_ABOUT_PODS = frozenset(
    {ClusterEvent.ROOM, ClusterEvent.PORT_FREED, ClusterEvent.CLAIM_FREED, ClusterEvent.ANTI_AFFINITY_LIFTED}
)

# A subject is a pod's key, or one of these followed by a group or, for room, a node.
_RETRY, _LATE, _BACKED_OFF, _ROOM = "retry:", "late:", "backed-off:", "room:"


class _QueueEntry(Struct, order=True, gc=False):
    """Pods in the active queue, sorted as upstream's pops.

    With SchedulerPopFromBackoffQ, a pod in back-off is taken as soon as no other is waiting.
    """

    back_off_until_s: int
    negative_priority: int
    queued_ms: int
    ordinal: int
    is_retry: bool
    cause: str | None
    pods: list[Pod]  # last first; those after the first are tried only while the one before found a node


class Scheduler(Controller):
    """Takes Pending pods in upstream's order, and binds each, preempts for it, or parks it as unschedulable."""

    name = "scheduler"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._cycle = Cycle.of(cluster)
        self._unschedulable = UnschedulableQueue(
            cluster,
            wake=lambda group, late: self.enqueue((_LATE if late else _RETRY) + group),
            room_freed=lambda node: self.enqueue(_ROOM + node),
        )
        self._entries: list[_QueueEntry] = []
        self._retried: set[str] = set()
        self._freed: dict[str, str | None] = {}
        counter = cluster.table(Counter).get(_SAMPLING_START)
        self._start = counter.value if counter else 0
        cluster.watch(Pod, self._pod_changed, About.UNBOUND_POD)

    def resync(self) -> None:
        for pod in self.cluster.pods_on(None):
            self.enqueue(pod.key)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if new is None or new.node is not None or new.stopped_on is not None:
            return
        if old is None or old.node or old.template is not new.template or old.owner != new.owner:
            self.enqueue(new.key)

    def take_turn(self) -> None:
        super().take_turn()
        self._retry_where_room_helps()
        entries, self._entries, self._retried = self._entries, [], set()
        entries.sort(reverse=True)  # quicker than a heap, since they come nearly in order
        while entries:
            entry = entries.pop()
            self.cluster.cause = entry.cause
            if self._schedule(entry.pods.pop()) and entry.pods:
                entry.ordinal = entry.pods[-1].ordinal
                entries.insert(bisect_left(entries, True, key=entry.__gt__), entry)
        self.cluster.put(Counter(name=_SAMPLING_START, value=self._start))

    def reconcile(self, subject: str) -> None:
        if (pod := self.cluster.pods.get(subject)) and pod.stopped_on is None:
            place = (0, -pod.template.priority, self.cluster.now_ms, pod.ordinal)
            self._entries.append(_QueueEntry(*place, False, self.cluster.cause, [pod]))
        elif subject.startswith(_ROOM):
            self._freed[subject.removeprefix(_ROOM)] = self.cluster.cause
        elif subject.startswith((_RETRY, _LATE, _BACKED_OFF)):
            self._wake(subject.partition(":")[2], late=subject.startswith(_LATE))

    def _wake(self, group: str, *, late: bool) -> None:
        waiting = self._unschedulable.records.get(group)
        if waiting is None:
            return
        if not self._unschedulable.has_members(group):
            self.cluster.remove(waiting)
            self.wake_at(_RETRY + group, None)
            self.wake_at(_BACKED_OFF + group, None)
        elif late:
            self._await_flush(waiting)
        elif group not in self._retried:
            self._retried.add(group)
            self.wake_at(_RETRY + group, None)
            pods = self._unschedulable.members(group)[::-1]
            until_ms = waiting.attempted_ms + self._back_off_ms(pods[-1], waiting.attempts)
            back_off = 1 + until_ms // 1000 if until_ms > self.cluster.now_ms else 0
            if back_off and not self.cluster.release.has("SchedulerPopFromBackoffQ"):
                self.wake_at(_BACKED_OFF + group, until_ms)
                return
            place = (back_off, -pods[-1].template.priority, waiting.attempted_ms, pods[-1].ordinal)
            self._entries.append(_QueueEntry(*place, True, self.cluster.cause, pods))

    def _back_off_ms(self, pod: Pod, attempts: int) -> int:
        profile = self._cycle.profile(pod)
        return min(profile.initial_backoff_ms << min(attempts - 1, 32), profile.max_backoff_ms) if profile else 0

    def _await_flush(self, waiting: UnschedulableGroup) -> None:
        due_ms = ((waiting.attempted_ms + _LONGEST_WAIT_MS) // _FLUSH_TICK_MS + 1) * _FLUSH_TICK_MS
        period_ms = _LONGEST_WAIT_MS + _FLUSH_TICK_MS
        self.wake_at(
            _RETRY + waiting.group, due_ms + max(0, (self.cluster.now_ms - due_ms) // period_ms + 1) * period_ms
        )
        # Upstream also retries on these, which are no help by themselves. From now on such a retry could succeed.
        incidental = [ClusterEvent.TAINTS]
        is_about_pods = waiting.counts or not _ABOUT_PODS.isdisjoint(waiting.retry_on)
        if is_about_pods and not self.cluster.release.has("SchedulerQueueingHints"):
            incidental.append(ClusterEvent.POD_GONE)
        if added := [event for event in incidental if event not in waiting.retry_on]:
            self.cluster.put(replace(waiting, retry_on=(*waiting.retry_on, *added)))

    def _retry_where_room_helps(self) -> None:
        freed, self._freed = self._freed, {}
        columns = self._cycle.cache.columns
        nodes = node_set(columns.slots[node] for node in freed if node in columns.slots)
        if not nodes and not (freed and self._cycle.cache.nominated):
            return
        self.cluster.cause, outlook = next(filter(None, freed.values()), None), Outlook(columns)
        for group, late in sorted(self._unschedulable.waiting_for(ClusterEvent.ROOM)):
            pod = self._unschedulable.any_member(group)
            if pod is not None and (profile := self._cycle.profile(pod)) is not None:
                may_preempt = pod.nominated_node or (nodes and could_preempt(self._cycle.cache, profile, pod))
                if may_preempt or outlook.has_room(nodes, needs(pod.template, profile)):
                    self._wake(group, late=late)

    def _schedule(self, queued: Pod) -> bool:
        """Makes one attempt. Returns whether the next pod with the same signature is worth trying."""
        pod = self.cluster.pods.get(queued.key)
        if pod is None or pod.node is not None:
            return True
        if (reason := self._cycle.held_back(pod)) is not None:
            if self._cycle.profile(pod) is None:
                self.cluster.warn(f"{pod.scope} stays Pending: {reason}.")
            return False
        result = self._cycle.attempt(pod, self._start)
        if isinstance(result, Placement):
            self._bind(pod, result)
            return True
        self._refuse(pod, result)
        return result.candidate is not None

    def _bind(self, pod: Pod, placement: Placement) -> None:
        cluster, node = self.cluster, self._cycle.cache.columns.node(placement.slot).name
        decision = new_decision(cluster, pod, "scheduled")
        decision.node, decision.sampling_start = node, self._start
        decision.feasible, decision.best_totals = len(placement.feasible), placement.best_totals
        decision.totals_checksum = placement.totals_checksum
        cluster.journal.decisions.append(decision)
        if placement.best_totals and placement.best_totals[0] == placement.best_totals[1]:
            cluster.assume(TIES)
        if (profile := self._cycle.profile(pod)) and profile.assumption:
            cluster.assume(profile.assumption)
        self._start = placement.next_start
        if pod.template.spec.volumes and pod.template.claim_names(pod.name):
            for _, prepared in self._cycle.plan(pod).filters:
                prepared.reserve(placement.slot)
        bind_pod(cluster, pod, node)

    def _refuse(self, pod: Pod, refusal: Unschedulable) -> None:
        cluster, candidate = self.cluster, refusal.candidate
        message = refusal.message
        digest = f"{zlib.crc32(message.encode()):x}"
        node = self._cycle.cache.columns.node(candidate.slot).name if candidate else None
        if candidate is not None or digest != pod.refusal:
            decision = new_decision(cluster, pod, "preempting" if candidate else "unschedulable")
            self.cluster.meter.spend(len(message))
            decision.message, decision.nominated_node, decision.sampling_start = message, node, self._start
            decision.victims = tuple(sorted(victim.key for victim in candidate.victims)) if candidate else ()
            cluster.journal.decisions.append(decision)
        nominated = pod.nominated_node if refusal.keeps_nomination else node
        is_news = digest != pod.refusal or nominated != pod.nominated_node
        refused = replace(pod, refusal=digest, nominated_node=nominated) if is_news else pod
        # Parked before the victims go, since some go at once, and that must wake it.
        self._park(refused, triggers(self._cycle.plan(pod), refused, refusal.plugins))
        if is_news:
            store(cluster, refused)
        if candidate is None:
            return
        for victim in candidate.victims:
            delete_pod(cluster, victim, f"preempted by {pod.key}", "PreemptionByScheduler")
        for other in sorted(self._cycle.cache.nominated.values(), key=by_ordinal):
            if other.nominated_node == node and other.template.priority < pod.template.priority:
                store(cluster, replace(other, nominated_node=None))
                self.enqueue(other.key)

    def _park(self, pod: Pod, awaited: Triggers) -> None:
        group, now_ms = pod_signature(pod), self.cluster.now_ms
        before = self._unschedulable.records.get(group)
        self.cluster.put(
            UnschedulableGroup(
                group=group,
                attempted_ms=now_ms,
                attempts=1 if before is None else before.attempts + (before.attempted_ms != now_ms),
                retry_on=awaited.retry_on,
                retry_late_on=awaited.retry_late_on,
                counts=awaited.counts,
                counts_late=awaited.counts_late,
            )
        )


def new_decision(cluster: Cluster, pod: Pod, outcome: Outcome) -> Decision:
    return Decision(
        at_ms=cluster.now_ms,
        change=cluster.journal.head,
        namespace=pod.namespace,
        pod=pod.name,
        workload=pod.workload,
        outcome=outcome,
        cause=cluster.cause,
    )
