"""The `twin summary` command."""

from __future__ import annotations

import click

from twin.cli import options
from twin.cli.connection import find, only_scenario, with_client
from twin.cli.output.terminal import note, print_json
from twin.cli.output.workloads import print_summary
from twin.client import Client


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
