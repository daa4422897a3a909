"""Stored events, for people and for scripts."""

from __future__ import annotations

from typing import Any

import msgspec

from twin.cli.output.cells import Clock, duration
from twin.cli.output.terminal import Style, Styled, table
from twin.client import InvalidInput, TimelineEvent

_STYLES: dict[str, Style] = {"failed": "bad", "running": "caution", "waiting": "faint"}


def as_written(event: TimelineEvent) -> dict[str, Any]:
    """As the API gives it."""
    flat: dict[str, Any] = msgspec.to_builtins(event)
    own = flat.pop("fields")
    return {"id": event.id, "at": event.at, "action": event.action, **own, **flat}


def describe(event: TimelineEvent) -> str:
    from twin.analysis.wording import describe_event
    from twin.scenario.parsing.scenario import parse_events

    if event.action == "observe":
        return "a recorded change"
    try:
        return describe_event(parse_events([{"action": event.action, "actor": event.actor, **event.fields}])[0])
    except InvalidInput:
        return event.action  # from a newer server


def print_events(events: list[TimelineEvent], clock: Clock, *, wide: bool = False) -> None:
    rows = (
        [
            *clock.cells(event.at),
            event.id,
            Styled(event.status, _STYLES.get(event.status)),
            *([_took(event), event.note or "-"] if wide else []),
            ": ".join(filter(None, (describe(event), event.reason or "; ".join(event.blocked_by[:3])))),
        ]
        for event in events
    )
    table([*clock.header, "ID", "STATUS", *(["TOOK", "NOTE"] if wide else []), "EVENT"], rows, wrap=True)


def _took(event: TimelineEvent) -> str:
    return "-" if event.finished_at is None else duration(event.finished_at - event.at)
