"""Times, counts and results as they are shown to people."""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from typing import NamedTuple

from twin.analysis.wording import counted
from twin.cli.terminal import ShowProgress, Style, Styled, heading, paragraph, say, table
from twin.results.drills import Fix, Seconds, SummaryRow, Verdict
from twin.scenario.times import format_duration, wall_clock

MOST_DOMAINS = 8
MOST_WORKLOADS = 25
MOST_FINDINGS = 20

_MARKS: dict[str, Styled] = {
    "passed": Styled("  ok     ", "good"),
    "failed": Styled("  FAILED ", "bad"),
    "waiting": Styled("  OPEN   ", "caution"),
    "running": Styled("  STUCK  ", "bad"),
}
_MARGIN = " " * 9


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


def severity(row: SummaryRow) -> tuple[float, ...]:
    """Sorts the worst first."""
    wanted = max(row.desired, 1)
    hurt = row.recovered_after != 0
    return (
        row.recovered_after is not None,
        min(row.serving / wanted, 1) if row.desired else 1,
        row.min_serving / wanted if hurt else 1,
        -(row.recovered_after or 0),
    )


def print_more(what: str) -> None:
    say(Styled(f"  ... and {what}; --all shows them", "faint"))


def print_summary(rows: list[SummaryRow], *, whole: bool, indent: str = "") -> None:
    shown = sorted(rows, key=severity)[: None if whole else MOST_WORKLOADS]
    first = 0 if any(row.namespace != "default" for row in shown) else 1
    cells = (
        [
            r.namespace,
            r.workload,
            out_of(r.serving, r.desired),
            unless_zero(r.pending),
            r.min_serving,
            recovery(r.recovered_after),
        ]
        for r in shown
    )
    if shown:
        header = ["NAMESPACE", "WORKLOAD", "SERVING", "PENDING", "LOWEST", "SHORT FOR"]
        table(header[first:], (row[first:] for row in cells), indent=indent)
    if len(shown) < len(rows):
        print_more(f"{len(rows) - len(shown)} more")


def print_verdict(verdict: Verdict, *, whole: bool) -> None:
    """In the order written or, if there are many, only the first that did not pass."""
    items, problems = verdict.items, verdict.events
    if not whole:
        unmet = [item for item in items if item.status != "passed"]
        items, problems = items if len(items) <= MOST_FINDINGS else unmet[:MOST_FINDINGS], problems[:MOST_FINDINGS]
    if verdict.items or problems:
        heading("Expectations" if verdict.items else "Events")
    for problem in problems:
        paragraph(problem.message, _MARKS[problem.status])
    if more := len(verdict.events) - len(problems):
        print_more(counted(more, "more event"))
    for item in items:
        paragraph(item.title, _MARKS[item.status])
        if item.status != "passed":
            paragraph(item.message, _MARGIN)
    if more := len(verdict.items) - len(items):
        print_more(f"{more} more, of which {sum(item.status == 'passed' for item in verdict.items)} held")
    if verdict.items:
        print_assumptions(verdict.assumptions)


def print_assumptions(assumptions: list[str]) -> None:
    heading("Assumed")
    for text in assumptions:
        paragraph(text, "  - ", "faint")


def print_outcome(passed: bool, message: str) -> None:
    say()
    paragraph(message, Styled("PASSED  ", "good") if passed else Styled("FAILED  ", "bad"))


def print_fixes(fixes: list[Fix], notes: list[str], fork: str | None = None) -> None:
    """Each with its events: as lines for a timeline, or after the `fork` command that would try them."""
    for number, fix in enumerate(fixes, 1):
        paragraph(fix.what, f"  {number}. ")
        if fix.pending:
            paragraph(f"This leaves {fix.pending} Pending.", "     ", "caution")
        for title in fix.breaks:
            paragraph(f"This breaks: {title}", "     ", "caution")
        events = [json.dumps(event) for event in fix.events]
        flags = " ".join(f"--event {shlex.quote(event)}" for event in events)
        for line in [f"{fork} {flags}"] if fork else [f"- {event}" for event in events]:
            say(Styled(f"     {line}", "faint"))
    for text in notes:
        paragraph(text, "  ", "faint")
