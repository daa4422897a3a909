"""Stored versions of records, read back as a history or as a cluster."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter, call
from typing import Any, cast

from sqlalchemy import Connection

import twin.cluster.node_decisions
import twin.engine.engine  # noqa: F401  (its parts define kinds of record)
from twin.cluster.cluster import Cluster
from twin.cluster.journal import Write
from twin.cluster.record import Decoders, R, Record, Version
from twin.cluster.state import Decision
from twin.scenario.limits import Limits, weigh
from twin.store import decisions, journal, versions
from twin.store.errors import decoding
from twin.store.lineage import Lineage, lineage_of, up_to
from twin.store.scenarios import ScenarioRow
from twin.store.shared_values import SharedValues
from twin.store.versions import BATCH

_SMALL_ROW = 500  # bytes; pods and their like are bounded by their number


class StoredHistory:
    """A `History` read from the database. It is good for as long as the transaction of its connection.

    It ends where the scenario's row stands, so with an earlier row it is the history as it was then.
    """

    def __init__(self, connection: Connection, scenario: ScenarioRow, limits: Limits) -> None:
        self.now_ms, self.limits = scenario.now_ms, limits
        self._connection = connection
        self._scenario = scenario
        self._shared = SharedValues(connection)
        self._decoders = Decoders(self._shared.fetch)

    @cached_property
    def lineage(self) -> Lineage:
        return lineage_of(self._connection, self._scenario)

    def versions(
        self,
        kind: type[R],
        *,
        scope: str | None = None,
        namespace: str | None = None,
        from_ms: int = 0,
        to_ms: int | None = None,
    ) -> list[Version[R]]:
        if not f"{scope}{namespace}".isprintable():
            return []
        rows = versions.of_kind(self._connection, self.lineage, kind.stored_as, scope, namespace, from_ms, to_ms)
        return cast("list[Version[R]]", sorted(self._decoded(rows), key=attrgetter("since")))

    def decisions(self, *, namespace: str | None = None, pod: str | None = None) -> list[Decision]:
        return [made for _, made in decisions.find(self._connection, self.lineage, namespace=namespace, pod=pod)]

    def change_at(self, at_ms: int) -> int:
        """The number of a change after which the cluster was as it was at that time."""
        if at_ms >= self.now_ms:
            return self._scenario.head
        return versions.last_change_by(self._connection, self.lineage, at_ms)

    def decisions_by(self, at_ms: int) -> int:
        """How many decisions had been made by that time."""
        if at_ms >= self.now_ms:
            return self._scenario.decisions
        return decisions.count_until(self._connection, self.lineage, at_ms)

    def cluster_at(self, at_ms: int) -> Cluster:
        return self.cluster_after(self.change_at(at_ms), at_ms)

    def cluster_before(self, decision: Decision) -> Cluster:
        """The cluster as the scheduler saw it for that decision."""
        return self.cluster_after(decision.change, decision.at_ms)

    def cluster_after(self, change: int, at_ms: int) -> Cluster:
        """The cluster just after that change, which was made at that time."""
        held = self._decoded(versions.held_at_end(self._connection, up_to(self.lineage, change)))
        return Cluster(held, at_ms, self._scenario.head, self.limits)

    def difference(
        self, cluster: Cluster, origin: Lineage, change: int, most: int
    ) -> tuple[list[Version[Record]], list[Version[Record]]] | None:
        """The versions that go and come between a cluster at the end of `origin` and that change, unless too many."""
        if (found := versions.difference(self._connection, origin, up_to(self.lineage, change), most)) is None:
            return None
        numbers, come = found[0], self._decoded(found[1])
        # Most that go have a successor, by whose key the cluster finds them. The others are read for their keys.
        gone = [held for version in come if (held := cluster.find_version(version.record)) is not None]
        numbers.difference_update([version.since for version in gone])
        return gone + self._decoded(versions.by_number(self._connection, origin, numbers), origin), come

    def writes(self, after: int, last: int, kinds: Iterable[type[Record]] | None = None) -> list[Write]:
        """The changes after one number and up to another, to records of those kinds or of any."""
        names = None if kinds is None else [kind.stored_as for kind in kinds]
        rows, ends = journal.written(self._connection, self.lineage, after, last, names)
        found = self._decoded(rows)
        for version in found:
            version.until, version.until_ms = ends.get(version.since, (None, None))
        return [write for write in Write.of(found) if write.change > after]

    def _decoded(self, rows: Iterable[Sequence[Any]], source: Lineage = ()) -> list[Version[Record]]:
        self._shared.source = source or self.lineage
        found: list[Version[Record]] = []
        weight, unread = 0, iter(rows)
        while batch := list(islice(unread, BATCH)):
            kinds, encoded, *spans = zip(*batch, strict=True)
            weight += sum([weigh(data) for data in encoded if len(data) > _SMALL_ROW])
            self.limits.check_memory(weight, "Reading this much of the history")
            self._shared.data_in_hand = encoded
            with decoding():
                found += map(Version, map(call, map(self._decoders.__getitem__, kinds), encoded), *spans)
        self._shared.data_in_hand = ()
        return found
