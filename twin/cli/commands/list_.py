"""The `twin list` command."""

from __future__ import annotations

import time

import click

from twin.cli import options
from twin.cli.connection import with_client
from twin.cli.output.cells import duration
from twin.cli.output.listings import Columns, print_listing
from twin.cli.output.terminal import table
from twin.client import Client, ScenarioView
from twin.scenario.times import format_duration, parse_timestamp


@click.command("list")
@options.output("wide", "id")
@with_client(if_missing="empty")
def list_(client: Client, output: str) -> None:
    """List stored scenarios, newest first.

    \b
    Examples:
      twin list
      twin list --server http://127.0.0.1:8000 -o json
    """
    views = client.scenarios()
    names = {view.id: view.name for view in views}
    if output == "id":
        table((), ([view.id] for view in views))
        return
    columns: Columns = {
        "ID": lambda view: view.id,
        "NAME": lambda view: view.name,
        "NOW": lambda view: duration(view.now) + (" (advancing)" if view.progress else ""),
        "EVENTS": lambda view: view.events,
        "DECISIONS": lambda view: view.decisions,
        "AGE": _age,
        "+SEED": lambda view: view.seed,
        "+START": lambda view: view.start or "-",
        "+RECORDING": lambda view: "yes" if view.recording else "no",
        "FORK OF": lambda v: f"{names.get(v.parent, v.parent)} at {duration(v.forked_at)}" if v.parent else "-",
    }
    print_listing(views, columns, output, "No scenarios found.")


def _age(view: ScenarioView) -> str:
    age_ms = max(0, round(time.time() * 1000) - parse_timestamp(view.created_at))
    unit_ms = next((unit for unit in (86_400_000, 3_600_000, 60_000) if age_ms >= unit), 1000)
    return format_duration(age_ms - age_ms % unit_ms)
