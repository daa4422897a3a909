"""Every node's kubelet: pods are admitted, start, run to completion and stop."""

from __future__ import annotations

from typing import Any, ClassVar

from msgspec.structs import replace

from twin.apiserver.deletion import delete_pod
from twin.apiserver.finished_pods import keep_finished
from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.controller import Controller
from twin.cluster.indexes import Groups
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.record import Record
from twin.controllers.nodes.kubelet_admission import RECHECKED_FILTERS, admission_of, names_os
from twin.controllers.nodes.pod_timing import LearnedStartup, Shutdown, Startup, annotated_ms, shutdown_of, startup_of
from twin.controllers.nodes.rejections import note_rejected
from twin.kube.workloads import RUN_TIME, STARTUP
from twin.scenario.times import format_duration

_ARRIVALS, _NODE = "arrivals", "node/"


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


class Kubelet(Controller):
    """Admits, starts, completes and stops the pods of every node.

    A subject is a time at which pods are due, so that they share one timer; a node that came or went; or `arrivals`.
    """

    name = "kubelet"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._settings = cluster.settings
        self._outages = cluster.table(Outage)
        self._silent_since: dict[str, int] = {}  # nodes that came back in this instant
        self._learned = cluster.table(LearnedStartup)
        self._noted: set[Startup | Shutdown] = set()  # a cache: those whose assumptions are on record
        self._arrivals: set[str] = set()  # pods that have reached a node in this instant, and need checking
        profiles = self._settings.schedulers.profiles().values() if self._settings.scheduler else ()
        self._trusts_scheduler = all(RECHECKED_FILTERS.issubset(profile.filters) for profile in profiles)
        self._due_of = cluster.scanned("pods due", self._scan)
        self._due = Groups[int, str]()
        for key, due_ms in self._due_of.items():
            self._due.add(due_ms, key)
        cluster.watch(Pod, self._pod_changed, About.BOUND_POD)
        cluster.watch(Node, self._node_changed)

    def resync(self) -> None:
        for subject in (*map(str, self._due), *(t.subject for t in self._timers.values() if t.controller == self.name)):
            self.enqueue(subject)

    def order(self, subject: str) -> Any:
        return (0, 0, subject) if subject.startswith((_ARRIVALS, _NODE)) else (1, int(subject), "")

    def waiting_on(self, subject: str) -> list[Pod | Workload]:
        return [self.cluster.pods[key] for key in self._due[int(subject)]] if subject.isdecimal() else []

    def reconcile(self, subject: str) -> None:
        cluster = self.cluster
        if subject == _ARRIVALS:
            self._admit()
            return
        if subject.startswith(_NODE):
            self._reconnect(subject.removeprefix(_NODE))
            return
        due_ms = int(subject)
        if due_ms > cluster.now_ms:
            self.wake_at(subject, due_ms if self._due[due_ms] else None)
            return
        for pod in sorted(map(cluster.pods.__getitem__, self._due[due_ms]), key=by_ordinal):
            cluster.cause = cluster.version(pod).cause
            self._act(pod, cluster.nodes[pod.node or ""])
        self.wake_at(subject, None)

    def _act(self, pod: Pod, node: Node) -> None:
        cluster, now_ms = self.cluster, self.cluster.now_ms
        if pod.deleted_ms is not None:
            if (shutdown := self._shutdown(pod)) not in self._noted:
                self._note(shutdown)
            if remove(cluster, pod) and pod.is_static:
                store(
                    cluster,
                    replace(pod, ordinal=cluster.next_ordinal(), deleted_ms=None, deletion_reason="", ending=""),
                )
        elif pod.broken:
            store(cluster, replace(pod, ready=False) if pod.ready else replace(pod, broken=False, ready_due_ms=None))
        elif pod.ready:
            # It was not deleted, so its finalizers have nothing to hold up.
            finished = store(cluster, replace(pod, finalizers=()))
            keep_finished(cluster, finished)
            delete_pod(cluster, finished, "removed because it had run to completion", "Completed", force=True)
        elif pod.running or (ready_ms := self._start(pod, node)) <= now_ms:
            store(cluster, replace(pod, running=True, ready=True, ready_ms=now_ms, ready_due_ms=None))
        else:
            store(cluster, replace(pod, running=True, ready_due_ms=ready_ms))

    def _start(self, pod: Pod, node: Node) -> int:
        """Notes what a pod's start rests on, and returns when it is Ready."""
        startup = self._startup(pod)
        if startup not in self._noted:
            self._note(startup)
        if startup.is_learned:
            self.cluster.assume(
                f"A new pod of {pod.workload} in {pod.namespace} is Ready {format_duration(startup.ready_ms)} after it"
                f" is bound, as its pods in the dump were ({STARTUP})."
            )
        return self._began_ms(pod, node) + startup.ready_ms

    def _note(self, timing: Startup | Shutdown) -> None:
        self._noted.add(timing)
        for assumption in timing.assumed:
            self.cluster.assume(assumption)

    def _admit(self) -> None:
        """Checks the pods that have just reached a kubelet, oldest first."""
        cluster, rejected = self.cluster, []
        for pod in sorted(filter(None, map(cluster.pods.get, self._arrivals)), key=by_ordinal):
            self._arrivals.discard(pod.key)
            node = cluster.nodes.get(pod.node or "")
            if node is None or node.failed_ms is not None or pod.terminating:
                continue
            cluster.cause = cluster.version(pod).cause
            others = [each for each in cluster.pods_on(node.name) if each is not pod and each.key not in self._arrivals]
            refusal, victims = admission_of(pod.template, node, others)
            for victim in victims:
                reason = f"preempted by the kubelet of {node.name} in order to admit the critical pod {pod.key}"
                delete_pod(cluster, victim, reason, "TerminationByKubelet", force=True)
            if refusal:
                delete_pod(cluster, pod, f"rejected by the kubelet of {node.name} ({refusal})", force=True)
                cluster.warn(
                    f"The kubelet of {node.name} rejects a pod of {pod.workload} in {pod.namespace}: {refusal}."
                )
                rejected.append(pod)
        self._arrivals.clear()
        note_rejected(cluster, rejected)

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
                self._act(pod, cluster.nodes[name])
            else:
                self._file(pod.key, due_ms)

    def _scan(self) -> dict[str, int]:
        # Most pods are Ready and run for ever, and need no closer look.
        pods = self.cluster.pods.values()
        busy = [
            p for p in pods if not p.ready or p.broken or p.deleted_ms is not None or RUN_TIME in p.template.annotations
        ]
        return {pod.key: at for pod in busy if (at := self._due_ms(pod)) is not None}

    def _due_ms(self, pod: Pod) -> int | None:
        """When its kubelet next does something about the pod."""
        node = None if pod.node is None else self.cluster.nodes.get(pod.node)
        if node is None or node.failed_ms is not None:
            return None
        if pod.deleted_ms is not None:
            return self._heard_ms(node, pod.deleted_ms) + self._shutdown(pod).stopped_ms
        if pod.broken:
            return 0 if pod.ready else pod.ready_due_ms
        if pod.volumes_ready_ms is None or node.condition != "Ready":
            return None
        if not pod.ready:
            return pod.ready_due_ms or 0 if pod.running else self._began_ms(pod, node) + self._startup(pod).running_ms
        if RUN_TIME not in pod.template.annotations or (pod.owner and not pod.owner.startswith("job/")):
            return None
        if (run_ms := annotated_ms(pod.template, RUN_TIME)) is None:
            return None
        return self._began_ms(pod, node) + self._startup(pod).ready_ms + run_ms

    def _startup(self, pod: Pod) -> Startup:
        learned = self._learned.get(pod.scope) if self._learned else None
        return startup_of(pod.template, self._settings.pod_startup_ms, learned.startup_ms if learned else None)

    def _shutdown(self, pod: Pod) -> Shutdown:
        # Hooks run only in containers that have been started, as they may have been some time before it is Running.
        has_containers = pod.running or (pod.deleted_ms or 0) - pod.bound_ms > self._settings.pod_startup_ms
        hooks = has_containers and pod.volumes_ready_ms is not None
        return shutdown_of(pod.template, self._settings.pod_shutdown_ms, hooks=hooks)

    def _began_ms(self, pod: Pod, node: Node) -> int:
        """When its kubelet could begin to start the pod."""
        attached_ms = pod.volumes_ready_ms or 0
        return self._heard_ms(node, pod.bound_ms if pod.bound_ms > attached_ms else attached_ms)

    def _heard_ms(self, node: Node, asked_ms: int) -> int:
        if self._outages and (outage := self._outages.get(node.name)) and outage.from_ms < asked_ms < outage.to_ms:
            return outage.to_ms
        return asked_ms if asked_ms >= 0 and asked_ms >= node.created_ms else max(node.created_ms, 0)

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

    def _arrive(self, pod: Pod) -> None:
        if not pod.running:
            self._arrivals.add(pod.key)
            self.enqueue(_ARRIVALS)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if new is not None:
            if new.node is not None or (old is not None and old.node is not None):
                self._file(new.key, self._due_ms(new))
                if old is None or (old.node is None and (not self._trusts_scheduler or names_os(new.template))):
                    self._arrive(new)
        elif old is not None:
            self._file(old.key, None)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        node = new or old
        if node is None or (old and new and (old.failed_ms, old.condition) == (new.failed_ms, new.condition)):
            return
        if new is None or new.failed_ms is not None or not new.ready:
            for pod in self.cluster.pods_on(node.name) if self._due_of else ():
                self._file(pod.key, None)
        elif old is None or old.failed_ms is not None:
            silent_since_ms = old.failed_ms if old else None
            if silent_since_ms is not None:
                self._silent_since[node.name] = silent_since_ms
            for pod in self.cluster.pods_on(node.name):
                if silent_since_ms is None or pod.bound_ms >= silent_since_ms:
                    self._arrive(pod)
        self.enqueue(_NODE + node.name)
