"""Forks that live in memory, and cost what they change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from typing import Any, cast

from twin.analysis.tally import Subject
from twin.cluster.cluster import Cluster
from twin.cluster.history import History, MemoryHistory
from twin.cluster.journal import Changes
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.record import R, Record, Version
from twin.cluster.state import Decision


class ForkPoint:
    """A moment to fork from, many times over. What its forks read of their common past is read once."""

    def __init__(self, history: History, at_ms: int, cluster: Cluster | None = None) -> None:
        """Takes the `cluster` of that moment if it is at hand, and never changes it."""
        self.history, self.at_ms = history, at_ms
        self.cluster = cluster or history.cluster_at(at_ms)
        self.spare: list[Branch] = []  # closed ones, whose clusters can be used again
        self._ended: dict[tuple[object, ...], list[Version[Any]]] = {}

    @cached_property
    def held(self) -> MemoryHistory:
        """The versions that hold at this moment."""
        return MemoryHistory(self.cluster)

    def own_cluster(self) -> Cluster:
        """A cluster like `cluster`, for the caller to change. Rewinding a used one keeps its indexes and caches."""
        try:
            used = self.spare.pop()  # with no test first, since threads may share a ForkPoint
        except IndexError:
            return self.cluster.copy()
        used.add(used.cluster.journal.take(), used.cluster.now_ms)
        used.cluster.rewind(self.cluster, chain.from_iterable(used._changed.values()))
        return used.cluster

    def ended(self, kind: type[R], scope: str | None, namespace: str | None, from_ms: int) -> list[Version[R]]:
        """The versions that had ended by this moment."""
        query = kind, scope, namespace, from_ms
        if query not in self._ended:
            found = self.history.versions(kind, scope=scope, namespace=namespace, from_ms=from_ms, to_ms=self.at_ms)
            self._ended[query] = [version for version in found if not version.holds_at(self.at_ms)]
        return self._ended[query]


class Branch(MemoryHistory):
    """A fork in memory: its cluster, and its history, which is its parent's past and then its own.

    After a `with` block the cluster goes to the next fork from the same point, and only the history may be read.
    """

    def __init__(self, origin: ForkPoint) -> None:
        super().__init__(limits=origin.cluster.limits)
        self.origin, self.cluster = origin, origin.own_cluster()
        self.now_ms, self._head = origin.at_ms, origin.cluster.journal.head
        self._changed = defaultdict[type[Record], list[Record]](list)
        self._closed: dict[int, Version[Any]] = {}  # those of the origin's versions that have ended, by `since`

    def __enter__(self) -> Branch:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        # An error may have come in the middle of a write.
        if error is None:
            self.origin.spare.append(self)

    def add(self, changes: Changes, now_ms: int) -> None:
        super().add(changes, now_ms)
        self._closed.update((version.since, version) for version in changes.closed)
        for version in chain(changes.closed, changes.opened):
            self._changed[type(version.record)].append(version.record)

    def changed(self, kind: type[R]) -> list[R]:
        """The records that this fork has written, replaced or removed."""
        return cast("list[R]", self._changed.get(kind, []))

    def written(self, kind: type[R]) -> list[Version[R]]:
        """The versions that began in this fork."""
        return super().versions(kind)

    def touched_workloads(self) -> set[Subject]:
        """The workloads that may stand otherwise than at the fork: they, their pods or those pods' nodes changed."""
        nodes = {node.name for node in self.changed(Node)}
        hosted = (pod for name in nodes for pod in self.origin.cluster.pods_on(name))
        scopes = {each.scope for each in chain[Pod | Workload](hosted, self.changed(Pod), self.changed(Workload))}
        return {Subject(namespace, workload) for namespace, _, workload in (scope.partition("/") for scope in scopes)}

    def versions(
        self,
        kind: type[R],
        *,
        scope: str | None = None,
        namespace: str | None = None,
        from_ms: int = 0,
        to_ms: int | None = None,
    ) -> list[Version[R]]:
        own = super().versions(kind, scope=scope, namespace=namespace, from_ms=from_ms, to_ms=to_ms)
        held = self.origin.held.versions(kind, scope=scope, namespace=namespace, to_ms=to_ms)
        inherited = self.with_their_ends(held, from_ms) + own
        if from_ms > self.origin.at_ms:
            return inherited
        past = [v for v in self.origin.ended(kind, scope, namespace, from_ms) if to_ms is None or v.since_ms <= to_ms]
        return sorted((*past, *inherited), key=lambda version: version.since) if past else inherited

    def with_their_ends(self, held: Iterable[Version[R]], from_ms: int = 0) -> list[Version[R]]:
        """The origin's versions as this fork has them, but for those that ended before `from_ms`."""
        closed = self._closed
        versions = [closed.get(version.since, version) for version in held]
        return (
            versions
            if from_ms <= self.origin.at_ms
            else [v for v in versions if v.until_ms is None or v.until_ms >= from_ms]
        )

    def decisions(self, *, namespace: str | None = None, pod: str | None = None) -> list[Decision]:
        past = self.origin.history.decisions(namespace=namespace, pod=pod)
        own = super().decisions(namespace=namespace, pod=pod)
        return [decision for decision in past if decision.at_ms <= self.origin.at_ms] + own

    def cluster_at(self, at_ms: int) -> Cluster:
        return self.origin.history.cluster_at(at_ms) if at_ms < self.origin.at_ms else super().cluster_at(at_ms)

    def cluster_before(self, decision: Decision) -> Cluster:
        is_own = decision in self._decisions
        return super().cluster_before(decision) if is_own else self.origin.history.cluster_before(decision)

    def _every_version(self) -> Iterable[Version[Record]]:
        return chain(self.with_their_ends(self.origin.cluster.versions()), super()._every_version())
