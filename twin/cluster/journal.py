"""Numbers every change, and holds what has not yet been handed to a store."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from twin.cluster.record import Record, Version
from twin.cluster.state import Decision


class Changes(NamedTuple):
    opened: list[Version[Record]]  # new versions in order; some have ended already
    closed: list[Version[Record]]  # versions that were handed over earlier and have ended since
    decisions: list[Decision]
    head: int  # the number of the last change


class Journal:
    def __init__(self, head: int) -> None:
        self.head = self._taken = head
        self.decisions: list[Decision] = []
        self._opened: list[Version[Record]] = []
        self._closed: list[Version[Record]] = []

    def __len__(self) -> int:
        return self.head - self._taken

    def write(
        self, old: Version[Record] | None, new: Record | None, now_ms: int, cause: str | None
    ) -> Version[Record] | None:
        self.head = change = self.head + 1
        if old is not None:
            old.until, old.until_ms = change, now_ms
            if old.since <= self._taken:
                self._closed.append(old)
        if new is None:
            return None
        version = Version(new, change, now_ms, cause)
        self._opened.append(version)
        return version

    def begin_all(self, records: Sequence[Record], now_ms: int, cause: str | None) -> list[Version[Record]]:
        """Does what `write` does for each of some new records."""
        versions = [Version(record, change, now_ms, cause) for change, record in enumerate(records, self.head + 1)]
        self.head += len(versions)
        self._opened += versions
        return versions

    def take(self) -> Changes:
        opened = [v for v in self._opened if v.until_ms != v.since_ms or not v.record.bookkeeping]
        changes = Changes(opened, self._closed, self.decisions, self.head)
        self._opened, self._closed, self.decisions, self._taken = [], [], [], self.head
        return changes


class Write(NamedTuple):
    """One numbered change, as a history tells it: `old` ended, `new` began, or both."""

    change: int
    at_ms: int
    old: Version[Record] | None
    new: Version[Record] | None

    @staticmethod
    def of(versions: Iterable[Version[Record]]) -> list[Write]:
        """The writes that began and ended those versions, in order."""
        begun = {version.since: version for version in versions}
        ended = {version.until: version for version in begun.values() if version.until is not None}
        times = {change: version.until_ms or 0 for change, version in ended.items()}
        times |= {change: version.since_ms for change, version in begun.items()}
        return [Write(change, times[change], ended.get(change), begun.get(change)) for change in sorted(times)]

    @property
    def records(self) -> list[Record]:
        return [version.record for version in (self.old, self.new) if version is not None]
