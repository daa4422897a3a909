"""Reading the past, whether it is in a database or in memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import Protocol, cast

from twin.cluster.cluster import Cluster
from twin.cluster.journal import Changes
from twin.cluster.record import R, Record, Version
from twin.cluster.state import Decision
from twin.scenario.limits import DEFAULT_LIMITS, Limits


class History(Protocol):
    @property
    def now_ms(self) -> int: ...

    @property
    def limits(self) -> Limits:
        """Those of the run, which hold for whatever is worked out from it, and for its forks."""

    def versions(
        self,
        kind: type[R],
        *,
        scope: str | None = None,
        namespace: str | None = None,
        from_ms: int = 0,
        to_ms: int | None = None,
    ) -> list[Version[R]]:
        """The versions that began by `to_ms` and had not ended before `from_ms`, oldest first.

        `namespace` keeps those whose scope begins with it. For one moment, filter the result with `holds_at`.
        """

    def decisions(self, *, namespace: str | None = None, pod: str | None = None) -> list[Decision]:
        """The scheduler's decisions, oldest first."""

    def cluster_at(self, at_ms: int) -> Cluster:
        """A new cluster, the caller's own, as it was after all that happened at that time."""

    def cluster_before(self, decision: Decision) -> Cluster:
        """A new cluster, as the scheduler saw it when it made this decision."""


class MemoryHistory:
    """The history of an engine that has no store. Feed it what the journal hands over."""

    def __init__(self, start: Cluster | None = None, limits: Limits = DEFAULT_LIMITS) -> None:
        """With `start`, which must have nothing left in its journal, the history begins at that state."""
        self.now_ms, self.limits = 0, limits if start is None else start.limits
        self._head = 0
        self._by_kind: defaultdict[type[Record], list[Version[Record]]] = defaultdict(list)
        self._by_scope: dict[type[Record], defaultdict[str, list[Version[Record]]]] = {}  # once a scope is asked for
        self._decisions: list[Decision] = []
        if start is not None:
            opened = sorted(start.versions(), key=lambda version: version.since)
            self.add(Changes(opened, [], [], start.journal.head), start.now_ms)

    def add(self, changes: Changes, now_ms: int) -> None:
        # `closed` needs nothing: those are the very objects that were added before.
        for version in changes.opened:
            kind = type(version.record)
            self._by_kind[kind].append(version)
            if kind in self._by_scope:
                self._by_scope[kind][version.record.scope].append(version)
        self._decisions += changes.decisions
        self.now_ms, self._head = now_ms, changes.head

    def versions(
        self,
        kind: type[R],
        *,
        scope: str | None = None,
        namespace: str | None = None,
        from_ms: int = 0,
        to_ms: int | None = None,
    ) -> list[Version[R]]:
        found = [
            version
            for version in (self._by_kind[kind] if scope is None else self._of_scope(kind, scope))
            if (to_ms is None or version.since_ms <= to_ms)
            and (version.until_ms is None or version.until_ms >= from_ms)
            and (namespace is None or version.record.scope.startswith(f"{namespace}/"))
        ]
        return cast("list[Version[R]]", found)

    def decisions(self, *, namespace: str | None = None, pod: str | None = None) -> list[Decision]:
        return [row for row in self._decisions if namespace in (None, row.namespace) and pod in (None, row.pod)]

    def cluster_at(self, at_ms: int) -> Cluster:
        held = (version for version in self._every_version() if version.holds_at(at_ms))
        return Cluster(held, at_ms, self._head, self.limits)

    def cluster_before(self, decision: Decision) -> Cluster:
        change, every = decision.change, self._every_version()
        held = (each for each in every if each.since <= change and (each.until is None or each.until > change))
        return Cluster(held, decision.at_ms, change, self.limits)

    def _of_scope(self, kind: type[Record], scope: str) -> list[Version[Record]]:
        if (scopes := self._by_scope.get(kind)) is None:
            scopes = defaultdict(list)
            for version in self._by_kind[kind]:
                scopes[version.record.scope].append(version)
            self._by_scope[kind] = scopes  # only when whole, since threads may share a history
        return scopes.get(scope, [])

    def _every_version(self) -> Iterable[Version[Record]]:
        return chain(*self._by_kind.values())
