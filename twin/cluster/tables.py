"""Records by kind and key. Every write is journalled, and told to whoever watches that kind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

from twin.cluster.journal import Journal
from twin.cluster.record import R, Record, Version

# Called with (None, new) on creation, (old, new) on a change and (old, None) on removal. A watcher never writes.
Watcher = Callable[[R | None, R | None], None]


class Tables:
    def __init__(self, versions: Iterable[Version[Record]], now_ms: int, head: int) -> None:
        """Starts from the versions that held at some moment, whatever became of them later."""
        self.now_ms = now_ms
        self.cause: str | None = None  # the id of the timeline event that led to what is being done
        self.journal = Journal(head)
        self._records: defaultdict[type[Record], dict[str, Record]] = defaultdict(dict)
        self._versions: defaultdict[type[Record], dict[str, Version[Record]]] = defaultdict(dict)
        self._watchers: defaultdict[type[Record], list[Watcher[Any]]] = defaultdict(list)
        for version in sorted(versions, key=lambda version: getattr(version.record, "ordinal", 0)):
            record = version.record
            kind, key = type(record), record.key
            self._records[kind][key] = record
            self._versions[kind][key] = Version(record, version.since, version.since_ms, version.cause)

    def table(self, kind: type[R]) -> Mapping[str, R]:
        """A live view. A kind with an `ordinal` comes in that order; sort any other before you act on its order."""
        return cast("Mapping[str, R]", self._records[kind])

    def version(self, record: R) -> Version[R]:
        return cast("Version[R]", self._versions[type(record)][record.key])

    def versions(self) -> list[Version[Record]]:
        """The whole state: a checkpoint."""
        return [version for table in self._versions.values() for version in table.values()]

    def watch(self, kind: type[R], watcher: Watcher[R]) -> None:
        self._watchers[kind].append(watcher)

    def next_ordinal(self) -> int:
        """The ordinal for an object that is put before the next call."""
        return self.journal.head + 1

    def put(self, record: R) -> R:
        kind, key = type(record), record.key
        records, versions = self._records[kind], self._versions[kind]
        old = records.get(key)
        if old is not None and old == record:
            return record
        records[key] = record
        versions[key] = self.journal.write(versions.get(key), record, self.now_ms, self.cause)  # type: ignore[assignment]
        for watcher in self._watchers[kind]:
            watcher(old, record)
        return record

    def remove(self, record: Record) -> None:
        """Removes whatever has this record's key, if anything does."""
        kind, key = type(record), record.key
        old = self._records[kind].pop(key, None)
        if old is None:
            return
        self.journal.write(self._versions[kind].pop(key), None, self.now_ms, self.cause)
        for watcher in self._watchers[kind]:
            watcher(old, None)
