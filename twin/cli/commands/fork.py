"""The `twin fork` command."""

from __future__ import annotations

import itertools
from pathlib import Path

import click

from twin.cli import options
from twin.cli.connection import client_command
from twin.cli.output.scenarios import print_created
from twin.client import Client


@client_command()
@click.argument("name", metavar="SCENARIO")
@click.option("--at", metavar="TIME", help="The moment to start from.  [default: now]")
@click.option("--name", "new_name", help="The fork's name.  [default: its parent's, with -fork]")
@click.option("--event", "events", multiple=True, metavar="EVENT", help="An event to add, as in twin add. Repeatable.")
@options.events_file
@click.option("--drop", multiple=True, metavar="ID|ACTOR", help="Leave out these events to come. Repeatable.")
@click.option("--scheduler", type=options.INPUT, metavar="FILE", help="Go on with this KubeSchedulerConfiguration.")
@click.option("--set", "settings", multiple=True, metavar="SETTING=VALUE", help="Change a setting. Repeatable.")
@options.seed("Go on with another seed.")
@click.option("--simulate", is_flag=True, help="Leave a recording: only its causes go on, and the twin does the rest.")
@options.output("id")
def fork(
    client: Client,
    name: str,
    at: str | None,
    new_name: str | None,
    events: tuple[str, ...],
    file: Path | None,
    drop: tuple[str, ...],
    scheduler: Path | None,
    settings: tuple[str, ...],
    seed: int | None,
    simulate: bool,
    output: str,
) -> None:
    """Start a new scenario with the same past, to ask "what if?". Advance it, then `twin diff` the two.

    \b
    Examples:
      twin fork drill --at 30s --name bigger --event 'scale workload=deploy/web replicas=9'
      twin fork drill --at 0 --scheduler most-allocated.yaml
      twin fork drill --at 30s --set defaultUnreachableTolerationSeconds=30
      twin fork incident --at 2m --simulate --drop alice@example.com
    """
    from twin.cli.fields import read_events_file, read_fields, read_file, read_quoted_event

    added = [*(read_events_file(file) if file else ()), *map(read_quoted_event, events)]
    changed = read_fields(settings) | ({"scheduler": read_file(scheduler)} if scheduler else {})
    parent = client.scenario(name)
    new_name = _free_name(client, parent.name) if new_name is None else new_name
    child = parent.fork(
        at=at, name=new_name, seed=seed, settings=changed or None, events=added, drop=drop, simulate=simulate
    )
    print_created(child, output, known=parent.info().warnings)


def _free_name(client: Client, parent: str) -> str:
    taken, stem = {view.name for view in client.scenarios()}, f"{parent[:240]}-fork"
    return next(name for n in itertools.count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
