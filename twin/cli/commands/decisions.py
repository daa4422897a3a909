"""The `twin decisions` command."""

from __future__ import annotations

from typing import Any, get_args

import click
import msgspec

from twin.cli import options
from twin.cli.connection import scenario_command
from twin.cli.output.cells import TimeFormat
from twin.cli.output.decisions import decision_cells
from twin.cli.output.terminal import print_csv, print_listing
from twin.client import DecisionView, Scenario
from twin.results.views import Outcome


@scenario_command(required=False)
@click.option("-n", "--namespace", metavar="NAME", help="Only in this namespace.")
@click.option("--workload", metavar="KIND/NAME", help="Only for this workload's pods.")
@click.option("--pod", metavar="NAME", help="Only for this pod.")
@click.option("--node", metavar="NAME", help="Only bindings to this node.")
@click.option("--outcome", type=click.Choice(get_args(Outcome)), help="Only with this outcome.")
@options.window
@options.output("csv")
def decisions(scenario: Scenario, output: str, **filters: Any) -> None:
    """Show the scheduler's log, oldest first: every binding, preemption and change of refusal.

    \b
    Examples:
      twin decisions drill --outcome unschedulable
      twin decisions drill --workload deploy/web --from 5m
      twin decision drill 7              one of them, node by node
    """
    found, times = scenario.decisions(**filters), TimeFormat(scenario.info().start)
    if output == "csv":
        values = ([" ".join(v) if isinstance(v, list) else v for v in msgspec.structs.astuple(each)] for each in found)
        print_csv(DecisionView.__struct_encode_fields__, values)
    else:
        rows = ({"SEQ": each.seq, **times.cells(each.at), **decision_cells(each)} for each in found)
        print_listing(found, rows, output, "No decisions found.", wrap=True)
