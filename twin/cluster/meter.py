"""Estimates the memory that a cluster holds and the work that is done on it.

Small things multiply: labels by nodes, templates by replicas, terms by pods. So whatever writes or builds something
large calls `spend`, and the meter weighs the whole cluster each time that enough has been spent.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING

import msgspec

from twin.cluster.objects import Pod
from twin.cluster.record import KINDS, Record
from twin.kube.shared import Document, Shared
from twin.scenario.limits import LimitExceeded, weigh
from twin.scenario.times import format_duration

if TYPE_CHECKING:
    from twin.cluster.cluster import Cluster

CHANGE_BYTES = 1000  # what an ordinary change costs, with its version and its entries in indexes
STEP_BYTES = 100  # one turn of a loop that may leave an entry in a dict
_ORDINARY_STEPS = 16
_ORDINARY_RECORD = 2000
_SHORT_RECORD = 500  # encoded, and so not worth weighing
_BYTES_PER_SHARED = 1500  # the instance, and its first view
_BYTES_PER_VOLUME = 300  # a pod's entries in the indexes of claims
_FINEST_SHARE = 64  # of the limit on memory, by which a cluster can pass it unnoticed

_shared_in_pod = attrgetter("template", "manifest", "last_applied", "managed")


class Meter:
    """A cluster's account of memory and work. Only a refusal depends on it, never a result."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.caches: list[Callable[[], int]] = []  # each gives the bytes that it holds
        self.last_work: int | None = None  # the work that the instant in hand may reach
        self._spent = 0
        self._weighed_at = self.work
        # As of the last weighing. What a restored cluster holds is not known until the first.
        self._held: int | None = None if cluster.journal.head else 0
        self._seen: set[str] = set()  # the digests of the shared values that it held then, or has met since
        self._encode = msgspec.json.Encoder(enc_hook=self._note_shared).encode

    @property
    def work(self) -> int:
        """A count that only rises: one for each change, and one for each kilobyte spent."""
        return self._cluster.journal.head + self._spent // CHANGE_BYTES

    def spend(self, weight: int) -> None:
        """Notes that this many bytes are being built. Raises LimitExceeded if that is too much memory or work."""
        self._spent += weight
        work, limits = self._cluster.journal.head + self._spent // CHANGE_BYTES, self._cluster.limits
        if self.last_work is not None and work > self.last_work:
            raise LimitExceeded(
                f"At {format_duration(self._cluster.now_ms)}, one instant would pass "
                f"{limits.named('advance_changes')}. Spread its events over time, or drop some in a fork."
            )
        # Weighing is slow, so it waits until half of the room may be gone.
        grown, most = (work - self._weighed_at) * CHANGE_BYTES, limits.memory_bytes
        if grown * _FINEST_SHARE > most and (self._held is None or 2 * grown > most - self._held):
            self._weighed_at, self._held = work, self._weigh()
            if weight > most - self._held:
                raise self.outgrown("memory_bytes")

    def renumber(self, head: int) -> None:
        """Call this before the journal's numbers jump to `head`, which is no work."""
        self._weighed_at += head - self._cluster.journal.head

    def step(self, count: int) -> None:
        """Notes a loop whose length the input decides. A short one is part of an ordinary change."""
        if count > _ORDINARY_STEPS:
            self.spend(count * STEP_BYTES)

    def note(self, record: Record) -> None:
        """Spends what a record that was written weighs beyond an ordinary change."""
        encoded = self._encode(record)
        self.spend(max(0, weigh(encoded) - _ORDINARY_RECORD) if len(encoded) > _SHORT_RECORD else 0)

    def note_pod(self, pod: Pod, times: int = 1) -> None:
        """Does for a pod, or for that many like it, what `note` does, without the cost of encoding it."""
        self._note_shared(pod.template)
        self.spend(times * _volumes_weight(pod) if pod.template.spec.volumes else 0)

    def _note_shared(self, value: Shared) -> None:
        """Adds what a shared value weighs to the next `spend`, the first time that it is met."""
        if value.digest not in self._seen:
            self._seen.add(value.digest)
            self._spent += _weight_of(value)

    def _weigh(self) -> int:
        """The estimated bytes of the live records and the caches."""
        shared: set[Shared] = set()
        encode = msgspec.json.Encoder(enc_hook=shared.add).encode
        pods = self._cluster.pods.values()
        shared.update(filter(None, chain.from_iterable(map(_shared_in_pod, pods))))
        total = CHANGE_BYTES * len(pods) + sum(map(_volumes_weight, pods))
        for kind in KINDS.values():
            if kind is not Pod and (records := self._cluster.table(kind)):
                total += sum(map(weigh, map(encode, records.values())))
        self._seen = {value.digest for value in shared}
        return total + sum(map(_weight_of, shared)) + sum(cache() for cache in self.caches)

    def outgrown(self, limit: str) -> LimitExceeded:
        """The error for a cluster that has grown past one of its limits."""
        cluster = self._cluster
        culprit, advice = (
            (f"event {cluster.cause}", " A fork can drop an event.") if cluster.cause else ("its objects", "")
        )
        return LimitExceeded(
            f"At {format_duration(cluster.now_ms)}, {culprit} would take the cluster past "
            f"{cluster.limits.named(limit)}.{advice}"
        )


def _weight_of(value: Shared) -> int:
    # A document stays encoded, and its views hold only the few fields that are read.
    return _BYTES_PER_SHARED + (len(value.encoded) if isinstance(value, Document) else weigh(value.encoded))


def _volumes_weight(pod: Pod) -> int:
    return _BYTES_PER_VOLUME * len(pod.template.spec.volumes)
