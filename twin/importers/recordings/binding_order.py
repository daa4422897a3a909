"""The order of bindings, put back to that in which the scheduler decided.

The scheduler decides in the order of its queue, but sends bindings side by side, so they may overtake each other.
A binding is judged against those before it, so each is put back where it was decided.
"""

from __future__ import annotations

from typing import NamedTuple

from twin.cluster.stamps import condition_of
from twin.importers.recordings.tracker import Transition
from twin.importers.recordings.writes import Key, node_of
from twin.kube.shared import Json

_OVERTAKEN_WITHIN_MS = 250
_MOST_EVENTS_BACK = 200


class _Turn(NamedTuple):
    queue: object  # only pods of one scheduler and priority are taken in the order in which they came
    version: int  # of its creation
    creation: str  # its event's id


class BindingOrder:
    def __init__(self) -> None:
        self._waiting: dict[Key, _Turn] = {}
        self._bound: dict[str, _Turn] = {}  # by the id of the binding's event

    def note(self, change: Transition, events: list[Json]) -> None:
        """Takes in a change to a pod. The last of `events` is its observation, and may be moved."""
        (write, before, after), event = change, events[-1]
        turn = self._waiting.pop(write.key, None)
        if after is None:
            return
        if before is None and not node_of(after):
            queue = after["spec"].get("schedulerName"), after["spec"].get("priority")
            self._waiting[write.key] = _Turn(queue, write.version, event["id"])
        elif turn and before and node_of(after) and condition_of(before, "PodScheduled").get("status") != "False":
            self._bound[event["id"]] = turn
            if (place := self._first_overtaker(turn, events)) is not None:
                event["at"] = events[place]["at"]
                events.insert(place, events.pop())

    def _first_overtaker(self, turn: _Turn, events: list[Json]) -> int | None:
        found = None
        for place in reversed(range(max(0, len(events) - _MOST_EVENTS_BACK), len(events) - 1)):
            if events[place]["id"] == turn.creation or events[-1]["at"] - events[place]["at"] > _OVERTAKEN_WITHIN_MS:
                break
            other = self._bound.get(events[place]["id"])
            if other is not None and other.queue == turn.queue and other.version > turn.version > 0:
                found = place
        return found
