"""Times and counts as they are shown to people."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from twin.cli.output.terminal import ShowProgress, Style, Styled, say
from twin.results.drills import Seconds
from twin.scenario.times import format_duration, wall_clock

MOST_DOMAINS = 8


class Clock(NamedTuple):
    """The columns that tell a time: since t=0 and, for a scenario with a `start`, also by the wall clock."""

    start: str | None

    @property
    def header(self) -> list[str]:
        return ["TIME", "UTC"] if self.start else ["TIME"]

    def cells(self, at: Seconds) -> list[str]:
        return [duration(at), self.wall(at)] if self.start else [duration(at)]

    def phrase(self, at: Seconds) -> str:
        return f"{duration(at)} ({self.timestamp(at)})" if self.start else duration(at)

    def timestamp(self, at: Seconds) -> str:
        return wall_clock(round(at * 1000), self.start) if self.start else ""

    def wall(self, at: Seconds) -> str:
        """The date is left out on the first day."""
        day, _, time = self.timestamp(at).partition("T")
        return time[:8] if self.timestamp(0).startswith(day) else f"{day} {time[:8]}"


def duration(seconds: Seconds) -> str:
    return format_duration(round(seconds * 1000))


def show_advance(show: ShowProgress, at: Seconds, end: Seconds | None, decisions: int) -> None:
    # Neither the first placement nor what follows the last event has a known length.
    show(at, end if 0 < at < (end or 0) else None, f"at {duration(at)}, {decisions:,} decisions")


def out_of(count: int, wanted: int) -> Styled:
    return Styled(f"{count}/{wanted}", "bad" if count < wanted else None)


def unless_zero(count: int, style: Style = "bad") -> Styled:
    return Styled(count, style if count else None)


def recovery(after: Seconds | None) -> Styled:
    """The longest time that a workload was short of pods."""
    if after is None:
        return Styled("still short", "bad")
    return Styled(duration(after), "caution") if after else Styled("-", None)


def spread(domains: Mapping[str, int], most: int = MOST_DOMAINS) -> str:
    """`a=2 b=2 c=0`; with many domains, `12 on 9 of 300, at most 2 each`."""
    if len(domains) <= most:
        return " ".join(f"{name}={count}" for name, count in domains.items()) or "-"
    used = {name: count for name, count in domains.items() if count}
    if len(used) <= most // 2:
        return spread(used)
    return f"on {len(used)} of {len(domains)}, at most {max(used.values())} each"


def print_more(what: str) -> None:
    say(Styled(f"  ... and {what}; --all shows them", "faint"))
