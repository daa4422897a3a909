"""The `twin decisions` command."""

from __future__ import annotations

from typing import Any, get_args

import click
import msgspec

from twin.cli import options
from twin.cli.connection import find, only_scenario, with_client
from twin.cli.output.cells import Clock
from twin.cli.output.decisions import outcome_cell, pod_name, result_cell
from twin.cli.output.terminal import note, print_csv, print_json, table
from twin.client import Client, DecisionView
from twin.results.views import Outcome


@click.command()
@only_scenario
@click.option("-n", "--namespace", metavar="NAME", help="Only in this namespace.")
@click.option("--workload", metavar="KIND/NAME", help="Only for this workload's pods.")
@click.option("--pod", metavar="NAME", help="Only for this pod.")
@click.option("--node", metavar="NAME", help="Only bindings to this node.")
@click.option("--outcome", type=click.Choice(get_args(Outcome)), help="Only with this outcome.")
@options.window
@options.output("csv")
@with_client()
def decisions(client: Client, name: str | None, output: str, **filters: Any) -> None:
    """Show the scheduler's log, oldest first: every binding, preemption and change of refusal.

    \b
    Examples:
      twin decisions drill --outcome unschedulable
      twin decisions drill --workload deploy/web --from 5m
      twin decision drill 7              one of them, node by node
    """
    scenario = find(client, name)
    found, clock = scenario.decisions(**filters), Clock(scenario.info().start)
    if output == "json":
        print_json({"items": found})
    elif output == "csv":
        rows = ([" ".join(v) if isinstance(v, list) else v for v in msgspec.structs.astuple(each)] for each in found)
        print_csv(DecisionView.__struct_encode_fields__, rows)
    elif found:
        rows = (
            [each.seq, *clock.cells(each.at), pod_name(each), outcome_cell(each), result_cell(each)] for each in found
        )
        table(["SEQ", *clock.header, "POD", "OUTCOME", "RESULT"], rows, wrap=True)
    else:
        note("No decisions found.")
