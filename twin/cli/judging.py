"""twin verdict, twin summary, twin diff and twin report"""

from __future__ import annotations

from pathlib import Path

import click

from twin.cli import FAILED, options
from twin.cli.connecting import find, fork_command, named_scenario, only_scenario, with_client
from twin.cli.terminal import Styled, heading, note, print_json, say, table, warn
from twin.cli.words import (
    Clock,
    duration,
    print_fixes,
    print_more,
    print_outcome,
    print_summary,
    print_verdict,
    recovery,
)
from twin.client import Client, SummaryRow
from twin.results.drills import WorkloadDiff

MOST_DIFFERENCES = 40


@click.command()
@only_scenario
@click.option("--fixes", is_flag=True, help="Try small changes on forks for each expectation that failed.")
@options.junit
@options.output()
@with_client()
def verdict(client: Client, name: str | None, fixes: bool, junit: Path | None, output: str) -> None:
    """Judge a stored scenario as far as it has run. The exit status is 0 if it has passed, and 1 if not.

    \b
    Examples:
      twin verdict drill
      twin verdict drill --fixes --junit drill.xml
    """
    options.prepare_files(junit)
    scenario = find(client, name)
    view, result = scenario.info(), scenario.verdict()
    warn(*result.warnings)
    if junit:
        from twin.report.junit import verdict_xml

        junit.write_bytes(verdict_xml(scenario.name, result))
    tried = [(item, scenario.fixes(n)) for n, item in enumerate(result.items) if fixes and item.status == "failed"]
    if output == "json":
        found = [{"for": item.title, "fixes": each.fixes, "notes": each.notes} for item, each in tried]
        print_json(result, **({"fixes": found} if fixes else {}))
    else:
        say(Styled(view.name, "strong"), f" at {Clock(view.start).phrase(view.now)}")
        print_verdict(result, whole=True)
        for item, remedies in tried:
            heading(f"Fixes tried for {item.title}")
            print_fixes(remedies.fixes, remedies.notes, fork_command(view, name, duration(remedies.at)))
        print_outcome(result.passed, result.message)
    if not result.passed:
        raise click.exceptions.Exit(FAILED)


@click.command()
@only_scenario
@click.option("-n", "--namespace", metavar="NAME", help="Only this namespace.")
@options.output()
@with_client()
def summary(client: Client, name: str | None, namespace: str | None, output: str) -> None:
    """Show how each workload fared from the first event on, the worst first.

    LOWEST is the fewest pods that served, and SHORT FOR the longest stretch with fewer than desired.

    \b
    Examples:
      twin summary drill
    """
    rows = [row for row in find(client, name).summary() if namespace in (None, row.namespace)]
    if output == "json":
        print_json({"items": rows})
    elif rows:
        print_summary(rows, whole=True)
    else:
        note("No workloads found.")


@click.command()
@named_scenario
@click.argument("other")
@click.option("--all", "whole", is_flag=True, help="Show every workload, also those that fared alike.")
@options.output()
@with_client()
def diff(client: Client, name: str, other: str, whole: bool, output: str) -> None:
    """Compare two scenarios, such as a drill and its fork, workload by workload.

    \b
    Examples:
      twin diff drill drill-fork
    """
    ours, theirs = client.scenario(name), client.scenario(other)
    result, views = ours.diff(theirs), (ours.info(), theirs.info())
    if views[0].now != views[1].now:
        behind = min(views, key=lambda view: view.now)
        warn(f"{behind.name} is only at {duration(behind.now)}, the other at {duration(max(v.now for v in views))}")
    if output == "json":
        print_json(result)
        return
    clock = Clock(views[0].start)
    if result.first_difference_at is None:
        say(f"{name} and {other} are the same up to {clock.phrase(result.compared_until)}.")
    else:
        say(f"{name} -> {other}: they first differ at {clock.phrase(result.first_difference_at)}.")
    differing = [
        row for row in result.workloads if whole or row.first_difference_at is not None or row.this != row.other
    ]
    differing.sort(key=lambda row: row.this == row.other)
    if shown := differing if whole else differing[:MOST_DIFFERENCES]:
        say()
        first = 0 if any(row.namespace != "default" for row in shown) else 1
        header = ["NAMESPACE", "WORKLOAD", "DIFFERS FROM", "SERVING", "PENDING", "LOWEST", "SHORT FOR"]
        table(header[first:], (_side_by_side(row)[first:] for row in shown))
    if len(shown) < len(differing):
        print_more(f"{len(differing) - len(shown)} more")


@click.command()
@only_scenario
@click.option("-o", "--output", type=options.FILE, default="report.html", metavar="FILE", help="[default: report.html]")
@with_client()
def report(client: Client, name: str | None, output: Path) -> None:
    """Write a stored scenario's report: one HTML file that opens offline, to attach to a postmortem.

    \b
    Examples:
      twin report drill -o drill.html
    """
    options.prepare_files(output)
    output.write_text(find(client, name).report(), "utf-8")
    say(f"Wrote {output}.")


def _side_by_side(row: WorkloadDiff) -> list[object]:
    pairs = zip(_figures(row.this), _figures(row.other), strict=True)
    cells = (ours if ours == theirs else Styled(f"{ours} -> {theirs}", "strong") for ours, theirs in pairs)
    return [
        row.namespace,
        row.workload,
        "-" if row.first_difference_at is None else duration(row.first_difference_at),
        *cells,
    ]


def _figures(row: SummaryRow | None) -> list[object]:
    if row is None:
        return ["absent"] * 4
    short_for = "0s" if row.recovered_after == 0 else recovery(row.recovered_after).text
    return [f"{row.serving}/{row.desired}", row.pending, row.min_serving, short_for]
