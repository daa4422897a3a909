"""Running counts of one group of pods."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple, TypeVar

from twin.cluster.objects import Pod, Workload
from twin.kube.selectors import Selector
from twin.kube.template import PodTemplate

K = TypeVar("K", bound=Hashable)


class Subject(NamedTuple):
    """The pods that a question is about: a workload's, or those that a selector matches.

    With neither, it stands for each workload of the namespace.
    """

    namespace: str
    workload: str | None = None
    selector: Selector | None = None

    def __str__(self) -> str:
        name = self.workload or (f"pods with {self.selector}" if self.selector is not None else "each workload")
        return name if self.namespace == "default" else f"{name} in {self.namespace}"


def bump(counts: dict[K, int], key: K, step: int) -> None:
    """Adds `step` to a count, and removes the count if that makes it zero."""
    if total := counts.get(key, 0) + step:
        counts[key] = total
    else:
        counts.pop(key, None)


class Tally:
    """The counts of one subject's pods, which a `Scan` keeps up to date. With a `key` it also counts domains."""

    def __init__(self, subject: Subject, key: str | None = None) -> None:
        self.subject, self.key = subject, key
        self.ready = self.serving = self.pending = self.terminating = self.unlabelled = 0
        self.domains: dict[str, int] = {}  # only those that hold a pod
        self.cause: str | None = None  # the event behind the latest change
        self.seen = False
        self.last_replicas = 0  # outlives the workload
        self.workloads: dict[str, Workload] = {}
        self._live: dict[tuple[str, str], int] = {}  # (workload, revision) -> pods that are not terminating
        self._bare: set[str] = set()  # pods with no owner; one that was deleted stays, since nothing replaces it
        self._newest: dict[str, Pod] = {}  # by workload

    @property
    def exists(self) -> bool:
        return bool(self.workloads or self._live or self._bare)

    @property
    def has_members(self) -> bool:
        """Whether it has a workload or a live pod. Unlike `exists`, it is false for a deleted ownerless pod."""
        return bool(self.workloads or self._live)

    @property
    def desired(self) -> int:
        if len(self.workloads) == 1 and self.subject.workload:
            return len(self._bare) + self.last_replicas
        total = len(self._bare) + sum(workload.replicas for workload in self.workloads.values())
        return total + sum(
            pods for (name, _), pods in self._live.items() if name not in self.workloads and name not in self._bare
        )

    @property
    def updated(self) -> int:
        return sum(
            pods
            for (name, revision), pods in self._live.items()
            if name not in self.workloads or self.workloads[name].revision == revision
        )

    @property
    def rolled_out(self) -> bool:
        return self.exists and self.desired == self.updated == self.ready == sum(self._live.values())

    def templates(self) -> list[PodTemplate]:
        """The pod templates that decide where its pods could run."""
        found = {name: workload.template for name, workload in self.workloads.items()}
        for name, _ in self._live:
            # A RuntimeClass adds its node selector and tolerations only on admission.
            if name not in found or found[name].spec.runtime_class_name:
                found[name] = self._newest[name].template
        return list(found.values())

    def count_pod(self, pod: Pod, step: int) -> None:
        """Adds a pod, or with `step` -1 takes it away, in the counts that do not depend on its node."""
        self.seen = True
        if pod.deleted_ms is not None:
            self.terminating += step
            self.note_deletion(pod)
            return
        bump(self._live, (pod.workload, pod.revision), step)
        if pod.node is None:
            self.pending += step
        elif pod.ready:
            self.ready += step
        if step > 0 and (self.key is not None) and pod.ordinal >= self._newest.get(pod.workload, pod).ordinal:
            self._newest[pod.workload] = pod
        if not pod.owner and pod.workload.startswith("pod/"):
            (self._bare.add if step > 0 else self._bare.discard)(pod.workload)

    def note_deletion(self, pod: Pod) -> None:
        if not pod.owner and pod.workload.startswith("pod/") and pod.ending != "Completed":
            self._bare.add(pod.workload)

    def count_workload(self, workload: Workload, step: int) -> None:
        self.seen = True
        if step > 0:
            self.workloads[workload.reference] = workload
            self.last_replicas = workload.replicas
        else:
            del self.workloads[workload.reference]
