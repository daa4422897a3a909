"""Walks through a history once, and keeps tallies of pods up to date from rest to rest.

A change costs work only for the tallies that it touches: a failed node, for those with a pod on it.
"""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from twin.analysis.tally import Subject, Tally
from twin.analysis.topology import Topology
from twin.cluster.history import History
from twin.cluster.objects import Node, Pod, Workload, is_up
from twin.cluster.record import R, Version
from twin.cluster.state import EventState
from twin.controllers.cloud.machines import lasting_taints
from twin.kube.jobs import CRON_JOB, is_hook
from twin.kube.objects import Object
from twin.kube.template import PodTemplate

# A time, and how many of that instant's events have run; END once they all have.
Rest = tuple[int, int]
END = sys.maxsize

# Beyond this many workloads, one query for the namespace is cheaper than one for each.
_MAX_SCOPED_READS = 20


class Rests:
    """Maps each change to the rest that follows it. Without events, only the end of an instant is a rest."""

    def __init__(self, events: Iterable[Version[EventState]] = ()) -> None:
        self._starts: dict[int, list[int]] = {}
        self._ids: dict[int, list[str]] = {}
        self.after_event: dict[str, Rest] = {}  # in the order in which they began
        first_versions = {version.record.id: version for version in sorted(events, key=lambda v: -v.since)}
        begun = sorted(first_versions.values(), key=lambda version: version.since)
        for version in begun:
            self._starts.setdefault(version.since_ms, []).append(version.since)
            self._ids.setdefault(version.since_ms, []).append(version.record.id)
        for version in begun:
            self.after_event[version.record.id] = self.after(version.since, version.since_ms)
        # Where a drill starts to count: a recording may open with effects of what came before it.
        opening = next((version for version in begun if not version.record.is_effect), begun[0] if begun else None)
        self.after_first_cause = self.after_event[opening.record.id] if opening else None

    def after(self, change: int, at_ms: int) -> Rest:
        """The first rest after this change."""
        starts = self._starts.get(at_ms)
        if starts is None or change >= starts[-1]:
            return at_ms, END
        return at_ms, bisect_right(starts, change)

    def event_before(self, rest: Rest) -> str | None:
        """The event that ran just before this rest, if one did."""
        ids = self._ids.get(rest[0], [])[: rest[1]]
        return ids[-1] if ids else None


class _Delta:
    """What changed between two rests."""

    __slots__ = ("began", "deleted", "ended", "nodes")

    def __init__(self) -> None:
        self.nodes: dict[str, Version[Node] | None] = {}
        self.ended: list[Version[Any]] = []
        self.began: list[Version[Any]] = []
        self.deleted: list[Version[Pod]] = []  # deleted and gone with no rest between


class Scan:
    """One pass over a history. Ask for the tallies that you want, and then `run` it."""

    def __init__(
        self,
        history: History,
        subjects: Iterable[Subject] | None,
        *,
        start: Rest = (0, 0),
        to_ms: int | None = None,
        rests: Rests | None = None,
    ) -> None:
        """Reads what `subjects` need, or with None every workload. All before `start` makes up the first step."""
        self._history, self._start, self._rests = history, start, rests or Rests()
        self._to_ms = history.now_ms if to_ms is None else to_ms
        self._steps: defaultdict[Rest, _Delta] = defaultdict(_Delta)
        self._scopes: set[tuple[str, str]] = set()
        self._tallies: dict[tuple[Subject, str | None], Tally] = {}
        self._by_workload: dict[tuple[str, str], list[Tally]] = {}
        self._by_selector: dict[str, list[Tally]] = {}
        self._by_labels: dict[tuple[str, PodTemplate], list[Tally]] = {}
        self._hosted: defaultdict[str, dict[Tally, list[int]]] = defaultdict(dict)  # node -> tally -> [bound, ready]
        self._touched: dict[Tally, None] = {}
        self.short_lived: set[Subject] = set()  # CronJobs and hooks
        self.nodes: dict[str, Node] = {}
        self.topologies: dict[str, Topology] = {}
        self._read_nodes()
        for where in _reads(subjects):
            self._file(version for version in self._read(Workload, where) if not version.record.owner)
            self._file(self._read(Pod, where))

    def workloads(self, namespace: str | None = None) -> list[Subject]:
        """The workloads that were read and exist at some rest, sorted."""
        return [Subject(*scope) for scope in sorted(self._scopes) if namespace in (None, scope[0])]

    def tally(self, subject: Subject, key: str | None = None) -> Tally:
        """The subject's tally, counted by the node label `key` if one is given. Ask for it before `run`."""
        if (subject, key) not in self._tallies:
            tally = self._tallies[subject, key] = Tally(subject, key)
            if subject.workload is not None:
                self._by_workload.setdefault((subject.namespace, subject.workload), []).append(tally)
            else:
                self._by_selector.setdefault(subject.namespace, []).append(tally)
            if key is not None and key not in self.topologies:
                self.topologies[key] = Topology(key, self.nodes)
        return self._tallies[subject, key]

    def stops(self) -> list[Rest]:
        """The rests that follow a change."""
        return list(self._steps)

    def run(self, also_at: Iterable[Rest] = ()) -> Iterator[tuple[Rest, Iterable[Tally]]]:
        """Yields each rest, with the tallies that may have changed: the start, those after a change, and `also_at`."""
        self._touched = dict.fromkeys(self._tallies.values())
        extra = (rest for rest in also_at if rest >= self._start and rest[0] <= self._to_ms)
        for rest in sorted({self._start, *self._steps, *extra}):
            if step := self._steps.pop(rest, None):
                self._apply(step, self._rests.event_before(rest))
            touched, self._touched = self._touched, {}
            yield rest, touched

    def _read(self, kind: type[R], where: dict[str, str]) -> list[Version[R]]:
        return self._history.versions(kind, from_ms=self._start[0], to_ms=self._to_ms, **where)

    def _span(self, version: Version[Any]) -> tuple[Rest, Rest | None]:
        start, after = self._start, self._rests.after
        began = start if version.since_ms < start[0] else max(start, after(version.since, version.since_ms))
        if version.until is None or version.until_ms is None or version.until_ms > self._to_ms:
            return began, None
        return began, max(start, after(version.until, version.until_ms))

    def _read_nodes(self) -> None:
        for version in self._read(Node, {}):
            began, ended = self._span(version)
            if began == ended:
                continue
            name = version.record.name
            if began == self._start:
                self.nodes[name] = version.record
            else:
                self._steps[began].nodes[name] = version
            if ended is not None:
                self._steps[ended].nodes.setdefault(name, None)

    def _file(self, versions: Iterable[Version[Pod] | Version[Workload]]) -> None:
        steps = self._steps
        for version in versions:
            began, ended = self._span(version)
            record = version.record
            if began != ended:
                scope = record.namespace, record.workload if type(record) is Pod else record.reference  # type: ignore[union-attr]
                if scope not in self._scopes:
                    self._scopes.add(scope)
                    if _is_short_lived(record):
                        self.short_lived.add(Subject(*scope))
                steps[began].began.append(version)
                if ended is not None:
                    steps[ended].ended.append(version)
            elif type(record) is Pod and record.deleted_ms is not None and began != self._start:
                steps[began].deleted.append(version)  # type: ignore[arg-type]

    def _apply(self, step: _Delta, event: str | None) -> None:
        for version in step.ended:
            self._count(version.record, -1, None)
        for name, node in step.nodes.items():
            # A removal has no version to name its cause.
            self._change_node(name, node.record if node else None, node.cause if node else event)
        for version in step.deleted:
            pod = version.record
            for tally in self._tallies_of(pod.namespace, pod.workload, pod.template):
                tally.note_deletion(pod)
                self._touch(tally, version.cause)
        for version in step.began:
            self._count(version.record, 1, version.cause)

    def _touch(self, tally: Tally, cause: str | None) -> None:
        if cause is not None or tally not in self._touched:
            tally.cause = cause
        self._touched[tally] = None

    def _tallies_of(self, namespace: str, workload: str, template: PodTemplate) -> list[Tally]:
        named = self._by_workload.get((namespace, workload), [])
        if namespace not in self._by_selector:
            return named
        if (namespace, template) not in self._by_labels:
            self._by_labels[namespace, template] = [
                tally
                for tally in self._by_selector[namespace]
                if tally.subject.selector is not None and tally.subject.selector.matches(template.labels)
            ]
        return named + self._by_labels[namespace, template]

    def _count(self, record: Pod | Workload, step: int, cause: str | None) -> None:
        if isinstance(record, Workload):
            for tally in self._tallies_of(record.namespace, record.reference, record.template):
                tally.count_workload(record, step)
                self._touch(tally, cause)
            return
        for tally in self._tallies_of(record.namespace, record.workload, record.template):
            tally.count_pod(record, step)
            self._touch(tally, cause)
            if record.node is not None and record.deleted_ms is None:
                hosted, ready = self._hosted[record.node], step if record.ready else 0
                counts = hosted.setdefault(tally, [0, 0])
                counts[0] += step
                counts[1] += ready
                if not counts[0]:
                    del hosted[tally]
                self._place(tally, self.nodes.get(record.node), step, ready)

    def _place(self, tally: Tally, node: Node | None, bound: int, ready: int) -> None:
        # `Pod.is_serving`, for all of a node's Ready pods at once.
        if is_up(node):
            tally.serving += ready
        if tally.key is not None:
            self.topologies[tally.key].place(tally, node, bound)

    def _change_node(self, name: str, new: Node | None, cause: str | None) -> None:
        old = self.nodes.pop(name, None)
        if new is not None:
            self.nodes[name] = new
        alike = old and new and old.labels == new.labels and lasting_taints(old) == lasting_taints(new)
        if alike and is_up(old) == is_up(new):
            return
        for tally, (bound, ready) in self._hosted[name].items():
            self._place(tally, old, -bound, -ready)
            self._place(tally, new, bound, ready)
            self._touch(tally, cause)
        if not alike:
            for topology in self.topologies.values():
                for tally in topology.change_node(old, new):
                    self._touch(tally, cause)


def _is_short_lived(record: Pod | Workload) -> bool:
    if isinstance(record, Pod):
        return record.workload.startswith(CRON_JOB) or (not record.owner and is_hook(record.annotations or ()))
    is_job = record.kind == "Job"
    return record.kind == "CronJob" or (is_job and is_hook(record.manifest.view(Object).metadata.annotations))


def _reads(subjects: Iterable[Subject] | None) -> list[dict[str, str]]:
    """The fewest look-ups that cover the subjects, none overlapping another."""
    if subjects is None:
        return [{}]
    by_namespace: dict[str, set[str | None]] = {}
    for subject in subjects:
        by_namespace.setdefault(subject.namespace, set()).add(subject.workload)
    reads: list[dict[str, str]] = []
    for namespace, names in by_namespace.items():
        if None in names or len(names) > _MAX_SCOPED_READS:
            reads.append({"namespace": namespace})
        else:
            reads += [{"scope": f"{namespace}/{name}"} for name in sorted(filter(None, names))]
    return reads
