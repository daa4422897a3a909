"""The unit of state, its life span, and its stored form.

Stored records must open in every later release: give a new field a default, put it last, and never rename a kind.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import ClassVar, Generic, TypeVar

import msgspec

from twin.kube.shared import Shared, interned

KINDS: dict[str, type[Record]] = {}


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The unit of state. It is immutable, as are the dicts that it holds: to change one, put a copy."""

    stored_as: ClassVar[str]
    # Only the last value of an instant is kept of a record that no query reads.
    bookkeeping: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "stored_as" in vars(cls) and KINDS.setdefault(cls.stored_as, cls) is not cls:
            raise TypeError(f"{KINDS[cls.stored_as].__name__} is already stored as {cls.stored_as!r}")

    @property
    def key(self) -> str:
        """What identifies the record within its kind."""
        raise NotImplementedError

    @property
    def scope(self) -> str:
        """What history is looked up by: `namespace/workload` for pods and workloads."""
        return ""


R = TypeVar("R", bound=Record)
R_co = TypeVar("R_co", bound=Record, covariant=True)


class Version(msgspec.Struct, Generic[R_co], gc=False):
    """A record, and the changes from `since` up to but not including `until` in which it held."""

    record: R_co
    since: int
    since_ms: int
    cause: str | None = None  # the id of the timeline event that led to it
    until: int | None = None
    until_ms: int | None = None

    def holds_at(self, at_ms: int) -> bool:
        """Whether it held after all that happened at that time."""
        return self.since_ms <= at_ms and (self.until_ms is None or at_ms < self.until_ms)


class UnknownKind(LookupError):
    """A stored record of a kind that this release does not define."""


class Digests(dict[Shared, str]):
    """The shared values that were looked up, in that order. A record is stored with their digests in their place."""

    def __missing__(self, value: Shared) -> str:
        self[value] = value.digest
        return value.digest


class Decoders(dict[str, Callable[[bytes | str], Record]]):
    """What reads a stored record's JSON, by kind. `fetch_shared` gives the bytes of a shared value by its digest."""

    def __init__(self, fetch_shared: Callable[[str], bytes]) -> None:
        self._from_digest = cache(lambda shape, digest: interned(digest) or shape.decode(fetch_shared(digest)))

    def __missing__(self, kind: str) -> Callable[[bytes | str], Record]:
        if kind not in KINDS:
            raise UnknownKind(f"a record of kind {kind!r}")
        self[kind] = msgspec.json.Decoder(KINDS[kind], dec_hook=self._from_digest).decode
        return self[kind]
