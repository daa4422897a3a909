"""Numbers every change, and holds what has not yet been handed to a store."""

from __future__ import annotations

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

    def take(self) -> Changes:
        opened = [v for v in self._opened if v.until_ms != v.since_ms or not v.record.bookkeeping]
        changes = Changes(opened, self._closed, self.decisions, self.head)
        self._opened, self._closed, self.decisions, self._taken = [], [], [], self.head
        return changes
