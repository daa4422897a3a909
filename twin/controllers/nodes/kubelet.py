"""Every node's kubelet: pods start, run to completion and stop after the times that the scenario assumes."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from msgspec.structs import replace

from twin.apiserver.deletion import delete_pod
from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.controller import Controller
from twin.cluster.indexes import Groups
from twin.cluster.objects import Node, Pod
from twin.cluster.record import Record
from twin.kube.template import PodTemplate
from twin.kube.workloads import RUN_TIME, STARTUP
from twin.scenario.times import parse_duration

_NODE = "node/"


class Outage(Record, frozen=True, kw_only=True):
    """The last stretch in which a node heard nothing. What was asked of it meanwhile counts from the end."""

    stored_as: ClassVar[str] = "outage"
    bookkeeping: ClassVar[bool] = True

    node: str
    from_ms: int
    to_ms: int

    @property
    def key(self) -> str:
        return self.node


class Timing(NamedTuple):
    startup_ms: int | None
    run_ms: int | None


@lru_cache(maxsize=8192)
def timing_of(template: PodTemplate) -> Timing:
    """The start-up and run times that a pod states for itself."""
    spec = template.spec
    lasting = (*spec.containers, *(container for container in spec.init_containers if container.is_sidecar))
    delay = max((c.readiness_probe.initial_delay_seconds for c in lasting if c.readiness_probe), default=0)
    startup_ms = _duration(template, STARTUP)
    return Timing(delay * 1000 or None if startup_ms is None else startup_ms, _duration(template, RUN_TIME))


def _duration(template: PodTemplate, annotation: str) -> int | None:
    if annotation in template.annotations:
        with suppress(ValueError):
            return parse_duration(template.annotations[annotation])
    return None


class Kubelet(Controller):
    """Starts, completes and stops the pods of every node.

    A subject is a time at which pods are due, so that they share one timer, or a node that came or went.
    """

    name = "kubelet"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._settings = cluster.settings
        self._outages = cluster.table(Outage)
        self._silent_since: dict[str, int] = {}  # nodes that came back in this instant
        self._due_of: dict[str, int] = {}
        self._due = Groups[int, str]()
        for key, pod in cluster.pods.items():
            if (due_ms := self._due_ms(pod)) is not None:
                self._due_of[key] = due_ms
                self._due.add(due_ms, key)
        cluster.watch(Pod, self._pod_changed)
        cluster.watch(Node, self._node_changed)

    def resync(self) -> None:
        for subject in (*map(str, self._due), *(t.subject for t in self._timers.values() if t.controller == self.name)):
            self.enqueue(subject)

    def order(self, subject: str) -> Any:
        return (0, 0, subject) if subject.startswith(_NODE) else (1, int(subject), "")

    def reconcile(self, subject: str) -> None:
        cluster = self.cluster
        if subject.startswith(_NODE):
            self._reconnect(subject.removeprefix(_NODE))
            return
        due_ms = int(subject)
        if due_ms > cluster.now_ms:
            self.wake_at(subject, due_ms if self._due[due_ms] else None)
            return
        for pod in sorted(map(cluster.pods.__getitem__, self._due[due_ms]), key=by_ordinal):
            cluster.cause = cluster.version(pod).cause
            self._act(pod)
        self.wake_at(subject, None)

    def _act(self, pod: Pod) -> None:
        cluster = self.cluster
        if pod.deleted_ms is not None:
            remove(cluster, pod)
            if pod.is_static:
                store(
                    cluster,
                    replace(pod, ordinal=cluster.next_ordinal(), deleted_ms=None, deletion_reason="", ending=""),
                )
        elif pod.ready:
            delete_pod(cluster, pod, "removed because it had run to completion", "Completed", force=True)
        else:
            store(cluster, replace(pod, running=True, ready=True, ready_ms=cluster.now_ms))

    def _reconnect(self, name: str) -> None:
        cluster, pods = self.cluster, self.cluster.pods_on(name)
        since_ms = self._silent_since.pop(name, None)
        if since_ms is not None and pods:
            cluster.put(Outage(node=name, from_ms=since_ms, to_ms=cluster.now_ms))
        elif name not in cluster.nodes and name in self._outages:
            cluster.remove(self._outages[name])
        for pod in pods:
            due_ms = self._due_ms(pod)
            if due_ms is not None and due_ms <= cluster.now_ms:
                self._act(pod)
            else:
                self._file(pod.key, due_ms)

    def _due_ms(self, pod: Pod) -> int | None:
        """When its kubelet next does something about the pod."""
        node = None if pod.node is None else self.cluster.nodes.get(pod.node)
        if node is None or node.failed_ms is not None:
            return None
        if pod.deleted_ms is not None:
            grace_ms = max(0, pod.template.spec.termination_grace_period_seconds) * 1000
            return self._heard_ms(node, pod.deleted_ms) + min(self._settings.pod_shutdown_ms, grace_ms)
        if pod.broken or pod.volumes_ready_ms is None or node.condition != "Ready":
            return None
        if pod.running and not pod.ready:
            return 0
        startup_ms, run_ms = timing_of(pod.template)
        if not pod.ready:
            run_ms = 0
        elif run_ms is None or (pod.owner and not pod.owner.startswith("job/")):
            return None
        startup_ms = self._settings.pod_startup_ms if startup_ms is None else startup_ms
        return self._heard_ms(node, max(pod.bound_ms, pod.volumes_ready_ms)) + startup_ms + run_ms

    def _heard_ms(self, node: Node, asked_ms: int) -> int:
        outage = self._outages.get(node.name)
        if outage is not None and outage.from_ms < asked_ms < outage.to_ms:
            return outage.to_ms
        return max(asked_ms, node.created_ms, 0)

    def _file(self, key: str, due_ms: int | None) -> None:
        before_ms = self._due_of.get(key)
        if before_ms is not None:
            if before_ms == due_ms:
                # An overdue pod may have taken one step and be due for the next.
                if before_ms <= self.cluster.now_ms:
                    self.enqueue(str(before_ms))
                return
            del self._due_of[key]
            if self._due.discard(before_ms, key) and before_ms > self.cluster.now_ms:
                self.enqueue(str(before_ms))
        if due_ms is not None:
            self._due_of[key] = due_ms
            if self._due.add(due_ms, key) or due_ms <= self.cluster.now_ms:
                self.enqueue(str(due_ms))

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if new is not None:
            if new.node is not None or (old is not None and old.node is not None):
                self._file(new.key, self._due_ms(new))
        elif old is not None:
            self._file(old.key, None)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        node = new or old
        if node is None or (old and new and (old.failed_ms, old.condition) == (new.failed_ms, new.condition)):
            return
        if new is None or new.failed_ms is not None or not new.ready:
            for pod in self.cluster.pods_on(node.name):
                self._file(pod.key, None)
        elif old is not None and old.failed_ms is not None:
            self._silent_since[node.name] = old.failed_ms
        self.enqueue(_NODE + node.name)
