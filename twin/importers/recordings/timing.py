"""Times for changes of which only the order is known, from the stamps that some of them left."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from twin.importers.recordings.writes import deletion_ms, dig, moment_ms
from twin.kube.shared import Json

_STAMPED_LISTS = {
    ("metadata", "managedFields"): ("time",),
    ("spec", "taints"): ("timeAdded",),
    ("status", "conditions"): ("lastTransitionTime", "lastHeartbeatTime", "lastUpdateTime"),
}


class Clue(NamedTuple):
    version: int
    at_ms: int | None
    stands_alone: bool  # it may have come at any time, and not in answer to the change before
    answered_within: int  # a change so few versions later is taken for a controller's answer to it


def newest_stamp_ms(raw: Json) -> int | None:
    return max(filter(None, (deletion_ms(raw), *map(moment_ms, _stamps(raw)))), default=None)


def _stamps(raw: Json) -> Iterator[Any]:
    yield dig(raw, "metadata", "creationTimestamp")
    yield dig(raw, "status", "startTime")
    for path, fields in _STAMPED_LISTS.items():
        if isinstance(items := dig(raw, *path), list):
            yield from (dig(item, field) for item in items for field in fields)


def estimate_times(clues: list[Clue]) -> list[int] | None:
    """A time for each clue, never decreasing, or None if none has one. Leases tick versions evenly enough to go by."""
    anchors = _consistent([(place, clue.at_ms) for place, clue in enumerate(clues) if clue.at_ms is not None])
    if not anchors:
        return None if clues else []
    places, times = [place for place, _ in anchors], []
    for place, clue in enumerate(clues):
        following = bisect_right(places, place)
        (before, before_ms), (after, after_ms) = (
            anchors[max(0, following - 1)],
            anchors[min(following, len(anchors) - 1)],
        )
        first, last = clues[before].version, clues[after].version
        if place == before or not clue.stands_alone or first == last:
            times.append(before_ms)
        elif last - clue.version <= clue.answered_within:
            times.append(after_ms)
        else:
            times.append(before_ms + (after_ms - before_ms) * (clue.version - first) // (last - first))
    return list(accumulate(times, max))


def _consistent(stamps: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of stamps that never goes back, so that one machine's wrong clock moves nothing else."""
    ends_ms, ends, links = list[int](), list[int](), list[int]()
    for index, (_, at_ms) in enumerate(stamps):
        length = bisect_right(ends_ms, at_ms)
        links.append(ends[length - 1] if length else -1)
        ends_ms[length : length + 1], ends[length : length + 1] = [at_ms], [index]
    kept, index = [], ends[-1] if ends else -1
    while index >= 0:
        kept.append(stamps[index])
        index = links[index]
    return kept[::-1]
