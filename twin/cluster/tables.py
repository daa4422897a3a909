"""Records by kind and key. Every write is journalled, and told to whoever watches that kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from operator import attrgetter
from typing import Any, TypeVar

from twin.cluster.journal import Journal
from twin.cluster.listeners import About, ListenersByKind, SiblingWatcher, Watcher
from twin.cluster.objects import Pod
from twin.cluster.record import R, Record, Version

Scanned = TypeVar("Scanned")


class Tables:
    def __init__(self, versions: Iterable[Version[Record]], now_ms: int, head: int) -> None:
        """Starts from the versions that held at some moment, whatever became of them later."""
        self.now_ms = now_ms
        self.cause: str | None = None  # the id of the timeline event that led to what is being done
        self.journal = Journal(head)
        self._records: defaultdict[type[Record], dict[str, Record]] = defaultdict(dict)
        self._versions: defaultdict[type[Record], dict[str, Version[Record]]] = defaultdict(dict)
        self._listeners = ListenersByKind()
        self._scans: dict[str, Any] = {}
        self._scanned_head = head
        self._scanned_moment: Hashable = None
        by_kind = defaultdict[type[Record], list[Version[Record]]](list)
        for v in versions:
            by_kind[type(v.record)].append(Version(v.record, v.since, v.since_ms, v.cause))
        for kind, held in by_kind.items():
            if "ordinal" in kind.__struct_fields__:
                held.sort(key=attrgetter("record.ordinal"))
            self._versions[kind] = {version.record.key: version for version in held}
            self._records[kind] = {key: version.record for key, version in self._versions[kind].items()}

    def table(self, kind: type[R]) -> Mapping[str, R]:
        """A live view. A kind with an `ordinal` comes in that order; sort any other before you act on its order."""
        return self._records[kind]  # type: ignore[return-value]

    def version(self, record: R) -> Version[R]:
        return self._versions[type(record)][record.key]  # type: ignore[return-value]

    def find_version(self, record: Record) -> Version[Record] | None:
        """That of whatever has this record's key, if anything does."""
        return self._versions[type(record)].get(record.key)

    def versions(self) -> list[Version[Record]]:
        """The whole state: a checkpoint."""
        return [version for table in self._versions.values() for version in table.values()]

    def watch(
        self, kind: type[R], watcher: Watcher[R], about: int = About.ANYTHING, siblings: SiblingWatcher | None = None
    ) -> None:
        """For what acts on a change, such as a controller. It hears of the writes that begin after this, until a move.

        With `about`, a watcher of pods or workloads is spared the writes that are about none of those things.
        With `siblings`, that is called once for a batch of `put_siblings`, and the watcher is not.
        """
        self._listeners[kind].add_watcher((about, watcher, siblings))

    def mute(self, kind: type[R], watcher: Watcher[R], is_muted: bool) -> None:
        """Spares a watcher the writes that begin after this, for as long as it has nothing to look after."""
        self._listeners[kind].mute(watcher, is_muted)

    def follow(
        self, kind: type[R], follower: Watcher[R], about: int = About.ANYTHING, siblings: SiblingWatcher | None = None
    ) -> None:
        """For an index that depends on the records alone. It hears of a write before any watcher, and of moves too."""
        self._listeners[kind].add_follower((about, follower, siblings))

    def watching_from_here(self) -> Callable[[], None]:
        """Returns a function that drops every watcher that has been added since this call."""
        counts = {kind: len(listeners.watchers) for kind, listeners in self._listeners.items()}
        return lambda: self._keep_watchers(counts)

    def _keep_watchers(self, counts: Mapping[type[Record], int]) -> None:
        for kind, listeners in self._listeners.items():
            listeners.keep_watchers(counts.get(kind, 0))

    def scanned(self, name: str, scan: Callable[[], Scanned]) -> Scanned:
        """A shallow copy of what `scan` finds in the records. Trials that start from one state scan it only once."""
        if self.journal.head != self._scanned_head:
            return scan()
        if name not in self._scans:
            self._scans[name] = scan()
        found: Scanned = copy(self._scans[name])
        return found

    def next_ordinal(self) -> int:
        """The ordinal for an object that is put before the next call."""
        return self.journal.head + 1

    def put(self, record: R) -> R:
        kind, key = type(record), record.key
        records, versions = self._records[kind], self._versions[kind]
        before = versions.get(key)
        old = None if before is None else before.record
        if old is not None and old == record:
            return record
        records[key] = record
        versions[key] = self.journal.write(before, record, self.now_ms, self.cause)  # type: ignore[assignment]
        self._listeners[kind].tell(old, record)
        return record

    def put_siblings(self, pods: list[Pod]) -> None:
        """Puts new pods that differ from the one just put only in name, ordinal and `pinned_node`, and have no node.

        Each is a change of its own, but all are in the table before a listener hears of any.
        """
        siblings = {pod.key: pod for pod in pods}
        self._records[Pod].update(siblings)
        self._versions[Pod].update(zip(siblings, self.journal.begin_all(pods, self.now_ms, self.cause), strict=True))
        self._listeners[Pod].tell_of_siblings(siblings)

    def remove(self, record: Record) -> None:
        """Removes whatever has this record's key, if anything does."""
        kind, key = type(record), record.key
        old = self._records[kind].pop(key, None)
        if old is None:
            return
        self.journal.write(self._versions[kind].pop(key), None, self.now_ms, self.cause)
        self._listeners[kind].tell(old, None)

    def move(
        self, gone: Iterable[Version[Record]], come: Iterable[Version[Record]], now_ms: int, head: int, moment: Hashable
    ) -> None:
        """Goes to another moment of a history, earlier or later, given the versions by which the two differ.

        Followers see it as writes. Watchers are dropped, and the journal starts anew. `moment` names the state,
        so that what was `scanned` there is kept for a move back to it.
        """
        if moment != self._scanned_moment:
            self._scans = {}
        self._scanned_moment, self._scanned_head = moment, head
        for kind in self._exchange(gone, come, now_ms, head):
            ordered = sorted(self._records[kind].items(), key=lambda item: getattr(item[1], "ordinal", 0))
            self._records[kind].clear()  # in place, since `table` has given it out
            self._records[kind].update(ordered)

    def rewind(self, origin: Tables, written: Iterable[Record]) -> None:
        """Moves a copy of `origin` back to it, given a record for each key that has been written since."""
        keys = dict.fromkeys((type(record), record.key) for record in written)
        gone = [version for kind, key in keys if (version := self._versions[kind].get(key))]
        come = [copy(version) for kind, key in keys if (version := origin._versions[kind].get(key))]
        for kind in self._exchange(gone, come, origin.now_ms, origin.journal.head):
            self._records[kind].clear()
            self._records[kind].update(origin._records[kind])

    def _exchange(
        self, gone: Iterable[Version[Record]], come: Iterable[Version[Record]], now_ms: int, head: int
    ) -> set[type[Record]]:
        """Returns the kinds that are no longer in order of creation."""
        self.now_ms, self.cause, self.journal = now_ms, None, Journal(head)
        self._keep_watchers({})
        coming = {(type(version.record), version.record.key): version for version in sorted(come, key=_ordinal)}
        for version in gone:
            kind, key = type(version.record), version.record.key
            successor = coming.get((kind, key))
            if successor is None or _ordinal(successor) != _ordinal(version):
                old = self._records[kind].pop(key)
                del self._versions[kind][key]
                self._listeners[kind].tell(old, None)
        out_of_order = set()
        for (kind, key), version in coming.items():
            records = self._records[kind]
            before = records.get(key)
            if before is None and getattr(next(reversed(records.values()), None), "ordinal", 0) > _ordinal(version):
                out_of_order.add(kind)
            records[key], self._versions[kind][key] = version.record, version
            self._listeners[kind].tell(before, version.record)
        return out_of_order


def _ordinal(version: Version[Record]) -> int:
    return getattr(version.record, "ordinal", 0)
