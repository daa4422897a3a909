"""The `twin verdict` command."""

from __future__ import annotations

from pathlib import Path

import click

from twin.cli import FAILED, options
from twin.cli.connection import find, fork_command, only_scenario, with_client
from twin.cli.output.cells import Clock, duration
from twin.cli.output.terminal import Styled, heading, print_json, say, warn
from twin.cli.output.verdicts import print_fixes, print_outcome, print_verdict
from twin.client import Client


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
