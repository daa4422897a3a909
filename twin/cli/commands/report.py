"""The `twin report` command."""

from __future__ import annotations

from pathlib import Path

import click

from twin.cli import options
from twin.cli.connection import scenario_command
from twin.cli.output.terminal import say
from twin.client import Scenario


@scenario_command(required=False)
@click.option("-o", "--output", type=options.FILE, default="report.html", metavar="FILE", help="[default: report.html]")
def report(scenario: Scenario, output: Path) -> None:
    """Write a stored scenario's report: one HTML file that opens offline, to attach to a postmortem.

    \b
    Examples:
      twin report drill -o drill.html
    """
    options.prepare_files(output)
    output.write_text(scenario.report(), "utf-8")
    say(f"Wrote {output}.")
