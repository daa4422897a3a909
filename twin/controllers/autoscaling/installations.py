"""Follows the pods of Cluster Autoscaler and Karpenter, which can be lost like any other."""

from __future__ import annotations

from typing import ClassVar, cast

from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.record import Record
from twin.kube.node_autoscalers import Program, program_of

NO_POD_RUNS = "none of its own pods is running"


class Installation(Record, frozen=True, kw_only=True):
    """An autoscaler that has had a serving pod. Any other is taken to run outside the cluster, and never fails."""

    stored_as: ClassVar[str] = "autoscaler-installation"
    bookkeeping: ClassVar[bool] = True

    program: Program
    is_up: bool

    @property
    def key(self) -> str:
        return self.program


def is_down(cluster: Cluster, program: Program) -> bool:
    installation = cluster.table(Installation).get(program)
    return installation is not None and not installation.is_up


class Installations(Controller):
    """Keeps the Installation records true. It watches no pod or node until a Deployment runs an autoscaler."""

    name = "autoscaler-installations"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._is_watching = False
        self._programs = cluster.scanned(self.name, lambda: _programs_in(*cluster.workloads.values()))
        cluster.watch(Workload, self._workload_changed, About.DEPLOYMENT)
        self._watch_if_needed()

    def resync(self) -> None:
        for program in (*self._programs.values(), *self.cluster.table(Installation)):
            self.enqueue(program)

    def reconcile(self, subject: str) -> None:
        cluster, program = self.cluster, cast("Program", subject)
        owners = (cluster.workloads[key] for key, runs in self._programs.items() if runs == program)
        pods = (pod for owner in owners for pod in cluster.workload_pods(owner.namespace, owner.reference))
        is_up = any(pod.is_serving(cluster.nodes.get(pod.node or "")) for pod in pods)
        if is_up or program in cluster.table(Installation):
            cluster.put(Installation(program=program, is_up=is_up))

    def _watch_if_needed(self) -> None:
        if self._programs and not self._is_watching:
            self._is_watching = True
            self.cluster.watch(Pod, self._pod_changed)
            self.cluster.watch(Node, self._node_changed)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if old is not None and new is not None and old.template is new.template:
            return
        if old is not None and (program := self._programs.pop(old.key, None)):
            self.enqueue(program)
        if new is not None and (found := _programs_in(new)):
            self._programs |= found
            self._watch_if_needed()
            self.resync()

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if (pod := new or old) and (program := self._programs.get(pod.scope)):
            self.enqueue(program)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is None or new is None or (old.failed_ms, old.ready) != (new.failed_ms, new.ready):
            self.resync()


def _programs_in(*workloads: Workload) -> dict[str, Program]:
    """A Deployment's key -> the autoscaler that it runs."""
    images = ((w.key, each.image) for w in workloads if w.kind == "Deployment" for each in w.template.spec.containers)
    return {key: program for key, image in images if (program := program_of(image))}
