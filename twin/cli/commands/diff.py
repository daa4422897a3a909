"""The `twin diff` command."""

from __future__ import annotations

import click

from twin.cli import options
from twin.cli.connection import named_scenario, with_client
from twin.cli.output.cells import Clock, duration, print_more, recovery
from twin.cli.output.terminal import Styled, print_json, say, table, warn
from twin.client import Client, SummaryRow
from twin.results.drills import WorkloadDiff

MOST_DIFFERENCES = 40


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
