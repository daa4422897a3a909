"""A copy of the cluster in which to try things out. It is made once, and brought up to date before each use."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress

import numpy as np
from msgspec.structs import replace

from twin.apiserver.admission import mutate
from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.cluster.record import Record
from twin.cluster.state import Config
from twin.cluster.volumes import Attachment
from twin.controllers.cloud.machines import renamed
from twin.controllers.workloads.daemonset import runs_on
from twin.kube.selectors import HOSTNAME
from twin.scheduler.cache.columns import Slots
from twin.scheduler.cycle import Cycle
from twin.scheduler.plugins.pod_topology_spread import SpreadFilter

_KINDS = (Config, Node, Workload, Resource, Pod, Attachment)


class Sandbox:
    def __init__(self, cluster: Cluster) -> None:
        self._real, self._copy = cluster, cluster.copy()
        self._stale: dict[tuple[type[Record], str], None] = {}
        self._undo: list[tuple[Record | None, Record]] = []
        self._daemon_sets: list[Workload] | None = None
        for kind in _KINDS:
            cluster.follow(kind, self._changed)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """A block in which to try things out. All that is done within is undone afterwards. Trials can be nested."""
        if not self._undo:
            self._catch_up()
        mark = self.mark()
        yield
        self.go_back(mark)

    def mark(self) -> int:
        """A point within a trial to go back to."""
        return len(self._undo)

    def go_back(self, mark: int) -> None:
        while len(self._undo) > mark:
            self._take_back()

    def pods_on(self, node: str) -> list[Pod]:
        return self._copy.pods_on(node)

    def beyond_help(self, shapes: Iterable[Node], pods: Iterable[Pod]) -> list[Pod]:
        """Those of the pods that surely fit no node, old or new. One try of each answers for all the shapes."""
        with self.trial():
            names = [self.add_node(shape) for shape in shapes]
            new = np.array([Cycle.of(self._copy).cache.columns.slots[name] for name in names], dtype=np.intp)
            return [pod for pod in pods if not self._feasible(pod) and not self._open_a_domain(new, pod)]

    def would_take(self, shape: Node, pods: Iterable[Pod]) -> list[Pod]:
        """Those of the pods that a new node would take, each on its own."""
        with self.trial():
            name = self.add_node(shape)
            return [pod for pod in pods if self._feasible(pod, [name])]

    def place(self, pod: Pod, only_on: str | None = None, avoiding: Container[str] = ()) -> bool:
        """Binds the pod to the first node on which the scheduler's filters pass."""
        names = self._feasible(pod, None if only_on is None else [only_on])
        return self._bind(pod, [name for name in names if name not in avoiding])

    def place_among(self, pod: Pod, nodes: list[str]) -> bool:
        return self._bind(pod, self._feasible(pod, nodes))

    def place_on_new_node(self, pod: Pod, shape: Node) -> str | None:
        """Adds a node, binds the pod to it and returns its name. The node stays only if the pod fits on it."""
        mark, name = self.mark(), self.add_node(shape)
        if self.place(pod, name):
            return name
        self.go_back(mark)
        return None

    def add_node(self, shape: Node) -> str:
        """Adds a node, with the daemon pods that it would get."""
        # No real node has such a name, and it sorts after theirs, so that they are filled first.
        name = f"~{len(self._undo):09}"
        node = replace(renamed(shape, name), ordinal=self._new_ordinal())
        self._put(node)
        if self._daemon_sets is None:
            self._daemon_sets = [each for each in self._real.workloads.values() if each.kind == "DaemonSet"]
        for daemon_set in self._daemon_sets:
            if runs_on(daemon_set.template, node):
                with suppress(Refused):
                    self._put(mutate(self._real, self._daemon_pod(daemon_set, name)))
        return name

    def remove(self, record: Record) -> None:
        self._undo.append((record, record))
        self._copy.remove(record)

    def _bind(self, pod: Pod, nodes: list[str]) -> bool:
        if nodes:
            self._put(replace(pod, node=min(nodes), nominated_node=None))
        return bool(nodes)

    def _feasible(self, pod: Pod, among: list[str] | None = None) -> list[str]:
        cycle = Cycle.of(self._copy)
        plan, columns = cycle.plan(pod), cycle.cache.columns
        if plan.rejected is not None:
            return []
        slots = np.flatnonzero(columns.live) if among is None else np.array([columns.slots[n] for n in among], np.intp)
        return [columns.node(slot).name for slot in plan.feasible(pod, slots).tolist()]

    def _open_a_domain(self, new: Slots, pod: Pod) -> bool:
        """Whether a new node is alone in a zone, say, that the pod spreads over. That can bar it from the others."""
        for _, prepared in Cycle.of(self._copy).plan(pod).filters:
            for hard in prepared.hard if isinstance(prepared, SpreadFilter) else ():
                ids = hard.spread.counts.ids
                others = np.bincount(np.delete(ids, new), minlength=ids.max(initial=0) + 1)
                if hard.spread.constraint.topology_key != HOSTNAME and ids[new][others[ids[new]] == 0].any():
                    return True
        return False

    def _daemon_pod(self, daemon_set: Workload, node: str) -> Pod:
        return Pod(
            namespace=daemon_set.namespace,
            name=f"{daemon_set.name}-{node}",
            ordinal=self._new_ordinal(),
            template=daemon_set.template,
            workload=daemon_set.reference,
            owner=daemon_set.reference,
            node=node,
        )

    def _new_ordinal(self) -> int:
        return self._real.next_ordinal() + len(self._undo)

    def _put(self, record: Node | Pod) -> None:
        self._undo.append((self._copy.table(type(record)).get(record.key), record))
        self._copy.put(record)

    def _take_back(self) -> None:
        old, new = self._undo.pop()
        if old is None:
            self._copy.remove(new)
        else:
            self._copy.put(old)

    def _catch_up(self) -> None:
        real, copy = self._real, self._copy
        copy.now_ms = real.now_ms
        for kind, key in self._stale:
            if record := real.table(kind).get(key):
                copy.put(record)
            elif record := copy.table(kind).get(key):
                copy.remove(record)
        self._stale.clear()
        copy.journal.take()

    def _changed(self, old: Record | None, new: Record | None) -> None:
        if record := new or old:
            self._stale[type(record), record.key] = None
            if isinstance(record, Workload) and record.kind == "DaemonSet":
                self._daemon_sets = None
