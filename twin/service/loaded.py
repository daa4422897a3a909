"""Clusters and engines for a stored scenario. A cluster that is loaded already is moved to where it is wanted.

A scenario, its ancestors and their forks are one family, within which two moments differ by some stored versions.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection

from twin.cluster.cluster import Cluster
from twin.cluster.state import Config
from twin.engine.engine import Engine
from twin.service.cache import Cache, EntryKey
from twin.store import scenarios, timeline
from twin.store.errors import NotFound
from twin.store.history import StoredHistory
from twin.store.lineage import Lineage, distance, followed_by, up_to
from twin.store.scenarios import ScenarioRow

_ENGINE = "engine"
_ALWAYS_MOVED = 1000  # versions


class _Stamp(NamedTuple):
    """Where a cached cluster stands. Under one stamp a timeline only grows, so an engine lacks only new events."""

    position: Lineage
    now_ms: int = 0
    removed_events: int = 0


class Loader:
    """Takes from the cache, or from the database, for one scenario in one transaction."""

    def __init__(self, connection: Connection, row: ScenarioRow, history: StoredHistory, cache: Cache) -> None:
        self._connection, self._row, self._history, self._cache = connection, row, history, cache

    @property
    def has_engine(self) -> bool:
        return self._cache.stamps().get((self._row.id, _ENGINE)) == self._engine_stamp()

    def take_engine(self) -> Engine:
        """An engine at the present, which is the caller's own until it hands it to `keep_engine`."""
        connection, row = self._connection, self._row
        engine: Engine | None = self._cache.take((row.id, _ENGINE), self._engine_stamp())
        if engine is None:
            # A fork begins with at most one change of its own, to its seed or settings.
            own_changes = row.head - row.details.forked_head if row.details.forked_head else None
            change = row.details.forked_change if own_changes == 0 else row.head
            # Only a fork that has not yet run takes another's engine, or two that take turns would rob each other.
            cluster = self._take_cluster(change, row.now_ms, from_engines=own_changes in (0, 1))
            engine = Engine(cluster, timeline.read_events(connection, row.number))
        elif (unseen := row.events - len(engine.events)) > 0:
            engine.add_events(timeline.read_events(connection, row.number, row.next_position - unseen))
        return engine

    @contextmanager
    def cluster_after(self, change: int, at_ms: int) -> Iterator[Cluster]:
        """The cluster just after that change, on loan to read only."""
        row, key, stamp = self._row, (self._row.id, _ENGINE), self._engine_stamp()
        if (change, at_ms) == (row.head, row.now_ms) and (engine := self._cache.take(key, stamp)):
            yield engine.cluster
            keep_engine(self._cache, row, engine, self._history.lineage[:-1])
        else:
            cluster = self._take_cluster(change, at_ms, from_engines=False)
            yield cluster
            self._keep_cluster(row.id, change, cluster)

    @contextmanager
    def cluster_to_move(self, change: int, at_ms: int, goal: int) -> Iterator[Cluster]:
        """The cluster just after that change, on loan to be moved to just after the change `goal`."""
        cluster = self._take_cluster(change, at_ms, from_engines=False)
        yield cluster
        self._keep_cluster(self._row.id, goal, cluster)

    def hand_back(self) -> None:
        """Leave a fork's cluster to its parent, before a delete takes away the rows that lead there."""
        parent, change, stamp = self._row.details.parent, self._history.lineage[-1].after_change, self._engine_stamp()
        engine = self._cache.take((self._row.id, _ENGINE), stamp)
        if parent and change and engine and self._move(engine.cluster, stamp.position, change, engine.now_ms):
            self._keep_cluster(parent, change, engine.cluster)

    def _engine_stamp(self) -> _Stamp:
        return _engine_stamp(self._row, self._history.lineage[:-1])

    def _keep_cluster(self, scenario_id: str, change: int, cluster: Cluster) -> None:
        self._cache.put((scenario_id, change), _Stamp(up_to(self._history.lineage, change)), cluster, _size(cluster))

    def _take_cluster(self, change: int, at_ms: int, *, from_engines: bool) -> Cluster:
        for key, stamp in self._nearest(up_to(self._history.lineage, change), from_engines=from_engines):
            if not self._can_read(key[0], stamp.position) or (found := self._cache.take(key, stamp)) is None:
                continue
            cluster = found.cluster if isinstance(found, Engine) else found
            if self._move(cluster, stamp.position, change, at_ms):
                return cluster
            self._cache.put(key, stamp, found, _size(cluster))
            break
        return self._history.cluster_after(change, at_ms)

    def _nearest(self, wanted: Lineage, *, from_engines: bool) -> list[tuple[EntryKey, _Stamp]]:
        """The family's cached clusters that may be taken, best first. The parent's engine is the last to go."""
        own = self._row.id, _ENGINE
        parents = self._row.details.parent, _ENGINE
        found = [
            (key, stamp)
            for key, stamp in self._cache.stamps().items()
            if isinstance(stamp, _Stamp) and stamp.position[0].scenario == wanted[0].scenario
            if from_engines or key[1] != _ENGINE or (key == own and stamp != self._engine_stamp())
        ]
        return sorted(found, key=lambda entry: (entry[0] == parents, distance(entry[1].position, wanted)))

    def _can_read(self, scenario_id: str, position: Lineage) -> bool:
        """Whether this transaction sees the rows up to there. They may have been deleted, or be newer than it."""
        try:
            row = self._row if scenario_id == self._row.id else scenarios.find(self._connection, scenario_id)
        except NotFound:
            self._cache.forget(scenario_id)
            return False
        return position[-1].last_change <= row.head

    def _move(self, cluster: Cluster, origin: Lineage, change: int, at_ms: int) -> bool:
        """Move a cluster, or leave it as it is and return False if a load would serve better."""
        position, head = up_to(self._history.lineage, change), self._row.head
        most = max(_ALWAYS_MOVED, 2 * _size(cluster))
        if (difference := self._history.difference(cluster, origin, change, most)) is None:
            return False
        configs = (version.record for version in difference[1] if isinstance(version.record, Config))
        if any(config.settings.release is not cluster.release for config in configs):
            return False  # the scheduler's cache is for one version of Kubernetes
        cluster.meter.renumber(head)
        cluster.move(*difference, at_ms, head, moment=(position, at_ms))
        return True


def keep_engine(cache: Cache, row: ScenarioRow, engine: Engine, inherited: Lineage = ()) -> None:
    cache.put((row.id, _ENGINE), _engine_stamp(row, inherited), engine, _size(engine.cluster) + len(engine.events))


def _engine_stamp(row: ScenarioRow, inherited: Lineage) -> _Stamp:
    return _Stamp(up_to(followed_by(inherited, row), row.head), row.now_ms, row.details.removed_events)


def _size(cluster: Cluster) -> int:
    return len(cluster.pods) + len(cluster.nodes) + len(cluster.workloads)
