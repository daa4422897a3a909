"""The `twin run` command."""

from __future__ import annotations

from pathlib import Path

import click

from twin.cli import FAILED, options
from twin.cli.output.terminal import note, warn


@click.command()
@click.argument("file", type=options.INPUT)
@click.option("--until", metavar="TIME", help="Stop at this time.  [default: settled, and past the last expectation]")
@options.seed("Decides ties and random picks, in place of the file's seed.")
@click.option("--db", metavar="URL", help="Keep the run in this database, to ask about it later.")
@options.output()
@options.junit
@options.report
@click.option("--fixes", is_flag=True, help="Try small changes on forks, and list those that would help.")
@click.option("--key", metavar="LABEL", help="The node label to count pods by.  [default: the zone]")
@click.option("--all", "show_all", is_flag=True, help="Leave nothing out of a long timeline or table.")
def run(
    file: Path,
    until: str | None,
    seed: int | None,
    db: str | None,
    output: str,
    junit: Path | None,
    report: Path | None,
    fixes: bool,
    key: str | None,
    show_all: bool,
) -> None:
    """Play a scenario file (YAML or JSON; - is standard input) and give its verdict. It needs no server.

    The exit status is 0 if the drill passed, 1 if it did not, and 2 for bad input.

    \b
    Examples:
      twin run drill.yaml
      twin run drill.yaml --fixes                      also find changes that would help
      twin run drill.yaml --until 5m --seed 7
      twin run drill.yaml --junit drill.xml --report drill.html
      twin run drill.yaml --db sqlite:///twin.db       then: twin get pods drill --at 5m
    """
    from twin.cli.output.run import print_as_json, print_for_people, write_files
    from twin.cli.play import play, reseeded
    from twin.client.inputs import load_scenario

    options.prepare_files(junit, report, inputs=[file])
    parsed = reseeded(load_scenario(file), seed)
    until_ms = options.time_ms("--until", until, parsed.scenario.start)
    with play(parsed, until_ms, db) as played:
        warn(*played.verdict.warnings)
        write_files(played, junit, report)
        if output == "json":
            print_as_json(played, fixes=fixes)
        else:
            print_for_people(played, key, fixes=fixes, show_all=show_all)
    if played.stored_as:
        note(f"Stored as {played.stored_as}.")
    if not played.verdict.passed:
        raise click.exceptions.Exit(FAILED)
