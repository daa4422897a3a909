"""A run's timeline in a screenful: each event, and what came of it, however large the cluster."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from twin.cli.terminal import Style, Styled, heading, table
from twin.cli.words import Clock, duration
from twin.cluster.history import History
from twin.cluster.objects import Node, Pod
from twin.cluster.record import Version
from twin.cluster.state import Decision, EventState
from twin.drills.wording import counted, describe_event, listed
from twin.scenario.events import Event, Observe
from twin.scenario.times import format_duration, seconds

MOST_LINES = 60


class _Line(NamedTuple):
    at_ms: int
    change: int
    text: Styled


@dataclass
class _Effect:
    """All of one kind that happened between two events, such as the pods that were evicted."""

    at_ms: int
    change: int
    last_ms: int = 0
    count: int = 0
    names: dict[str, None] = field(default_factory=dict)
    details: dict[str, None] = field(default_factory=dict)


class _Kind(NamedTuple):
    noun: str
    happened: str
    style: Style | None = None


_JOINED = _Kind("node", "joined")
_REMOVED = _Kind("node", "removed")
_READINESS = {True: _Kind("node", "Ready again"), False: _Kind("node", "marked NotReady", "caution")}
_STARTED = _Kind("pod", "became Ready")
_OUTCOMES = {
    "scheduled": _Kind("pod", "scheduled"),
    "unschedulable": _Kind("pod", "went Pending", "bad"),
    "preempting": _Kind("pod", "preempted others", "caution"),
}


def print_story(
    history: History, events: Sequence[Event], decisions: list[Decision], clock: Clock, *, whole: bool
) -> None:
    told = list(_event_lines(history, events))
    effects = _Effects([line.change for line in told if line.text.style == "strong"])
    effects.read_nodes(history.versions(Node))
    effects.read_pods(history.versions(Pod))
    effects.read_decisions(decisions)
    lines = sorted([*told, *effects.lines()], key=lambda line: line[:2])
    rows: list[list[object]] = []
    for number, line in enumerate(lines):
        repeated = number and lines[number - 1].at_ms == line.at_ms
        rows.append([*([""] * len(clock.header) if repeated else clock.cells(seconds(line.at_ms))), line.text])
    if len(rows) > MOST_LINES and not whole:
        half = MOST_LINES // 2
        gap = Styled(f"... {len(rows) - 2 * half} more lines; --all shows them", "faint")
        rows[-half][:-1] = clock.cells(seconds(lines[-half].at_ms))
        rows[half:-half] = [[*[""] * len(clock.header), gap]]
    if rows:
        heading("Timeline")
        table((), rows, indent="  ", wrap=True)


def _event_lines(history: History, events: Sequence[Event]) -> Iterator[_Line]:
    by_id = {event.id: event for event in events if not isinstance(event, Observe)}
    begun: set[str] = set()
    for version in history.versions(EventState):
        state, where = version.record, (version.since_ms, version.since)
        if (event := by_id.get(state.id)) is None:
            continue
        what = describe_event(event)
        if state.id not in begun:
            begun.add(state.id)
            yield _Line(*where, Styled(f"> {what}" + (f"  # {event.note}" if event.note else ""), "strong"))
        if state.status == "failed":
            yield _Line(*where, Styled(f"  {what} failed: {state.reason}", "faint" if event.optional else "bad"))
        elif state.status == "applied" and version.since_ms > event.at_ms:
            yield _Line(*where, Styled(f"  {what} finished, after {duration(seconds(where[0] - event.at_ms))}", None))
        elif state.blocked_by and version.until is None:
            yield _Line(*where, Styled(f"  {what} is blocked: {listed(state.blocked_by)}", "bad"))


class _Effects:
    def __init__(self, event_changes: list[int]) -> None:
        self._event_changes = event_changes
        self._found: dict[tuple[_Kind, int], _Effect] = {}

    def add(self, kind: _Kind, at_ms: int, change: int, name: str, detail: str = "") -> None:
        key = kind, bisect_right(self._event_changes, change)
        if (effect := self._found.get(key)) is None:
            effect = self._found[key] = _Effect(at_ms, change)
        effect.last_ms = max(effect.last_ms, at_ms)
        effect.count += 1
        effect.names[name] = effect.details[detail] = None

    def read_nodes(self, versions: list[Version[Node]]) -> None:
        latest: dict[str, Version[Node]] = {}
        for version in versions:
            node, before = version.record, latest.get(version.record.name)
            latest[node.name] = version
            if before is None or before.until != version.since:
                if version.since_ms or version.cause:
                    self._add_version(_JOINED, version, node.name)
            elif before.record.ready != node.ready:
                self._add_version(_READINESS[node.ready], version, node.name)
        gone = [version for version in latest.values() if version.until is not None]
        for version in sorted(gone, key=lambda version: version.until or 0):
            self.add(_REMOVED, version.until_ms or 0, version.until or 0, version.record.name)

    def read_pods(self, versions: list[Version[Pod]]) -> None:
        latest: dict[int, Pod] = {}
        for version in versions:
            pod, before = version.record, latest.get(version.record.ordinal)
            latest[pod.ordinal] = pod
            if before is None:
                continue
            if pod.terminating and not before.terminating:
                kind = _Kind("pod", pod.deletion_reason.partition(" ")[0] or "deleted", "caution")
                self._add_version(kind, version, pod.workload, _in_general(pod))
            elif pod.ready and not before.ready and not pod.terminating:
                self._add_version(_STARTED, version, pod.workload)

    def read_decisions(self, decisions: list[Decision]) -> None:
        refused: set[tuple[str, str]] = set()
        for made in decisions:
            pod = made.namespace, made.pod
            # A Pending pod is logged again whenever its refusal reads differently.
            if made.outcome != "unschedulable" or pod not in refused:
                self.add(_OUTCOMES[made.outcome], made.at_ms, made.change, made.workload)
            (refused.discard if made.outcome == "scheduled" else refused.add)(pod)

    def lines(self) -> Iterator[_Line]:
        for ((noun, happened, style), _), effect in self._found.items():
            if len(effect.details) == 1:
                happened = next(iter(effect.details)) or happened
            if effect.count > 1:
                happened = happened.replace("its node", "their node")
            until = f", the last at {format_duration(effect.last_ms)}" if effect.last_ms > effect.at_ms else ""
            text = f"  {counted(effect.count, noun)} {happened}{until}: {listed(effect.names, 2)}"
            yield _Line(effect.at_ms, effect.change, Styled(text, style))

    def _add_version(self, kind: _Kind, version: Version[Any], name: str, detail: str = "") -> None:
        self.add(kind, version.since_ms, version.since, name, detail)


def _in_general(pod: Pod) -> str:
    """Why it was deleted, in words that also fit the pods on other nodes."""
    words = pod.deletion_reason.replace(f"node {pod.node}", str(pod.node)).replace(f"its {pod.node}", str(pod.node))
    return " ".join("its node" if word == pod.node else word for word in words.split(" "))
