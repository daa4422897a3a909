"""The `twin history` command."""

from __future__ import annotations

from typing import Any

import click

from twin.cli import options
from twin.cli.connection import with_client
from twin.cli.output.cells import MOST_DOMAINS, Clock, out_of, spread, unless_zero
from twin.cli.output.terminal import note, print_csv, print_json, table
from twin.cli.topology import by_key, subject_options
from twin.client import Client, Point


@click.command()
@subject_options
@options.window
@click.option("--step", metavar="TIME", help="A row at each step.  [default: at each change]")
@options.output("csv")
@with_client()
def history(client: Client, name: str, key: str | None, output: str, **query: Any) -> None:
    """Show a workload's distribution over time.

    \b
    Examples:
      twin history drill deploy/web
      twin history drill deploy/web --from 1m --to 10m --step 30s -o csv > web.csv
    """
    scenario = client.scenario(name)
    key, points = by_key(key, lambda key: scenario.history(**query, key=key))
    clock = Clock(scenario.info().start)
    domains = sorted({domain for point in points for domain in point.domains})
    if output == "json":
        print_json({"items": points})
    elif output == "csv":
        _print_as_csv(points, key, domains, clock)
    elif points:
        _print_as_table(points, domains, clock)
    else:
        note("The scenario has not reached that time.")


def _print_as_table(points: list[Point], domains: list[str], clock: Clock) -> None:
    few = len(domains) <= MOST_DOMAINS
    unlabelled = any(point.unlabelled for point in points)
    header = [*clock.header, "SERVING", "READY", "PENDING", "TERMINATING", "SKEW", *["NO LABEL"] * unlabelled]
    rows = (
        [
            *clock.cells(point.at),
            out_of(point.serving, point.desired),
            point.ready,
            unless_zero(point.pending),
            point.terminating,
            point.skew,
            *[point.unlabelled] * unlabelled,
            *([point.domains.get(domain, "-") for domain in domains] if few else [spread(point.domains)]),
        ]
        for point in points
    )
    table([*header, *(domains if few else ["SPREAD"])], rows)


def _print_as_csv(points: list[Point], key: str, domains: list[str], clock: Clock) -> None:
    counts = ("desired", "ready", "serving", "pending", "terminating", "skew", "unlabelled")
    # With the key before it, a domain named `ready` or `007` is neither another column nor a number.
    header = ["at", *["time"] * bool(clock.start), *counts, *(f"{key}={domain}" for domain in domains)]
    rows = (
        [
            point.at,
            *[clock.timestamp(point.at)] * bool(clock.start),
            *(getattr(point, count) for count in counts),
            *map(point.domains.get, domains),
        ]
        for point in points
    )
    print_csv(header, rows)
