"""The `twin create` command."""

from __future__ import annotations

from pathlib import Path

import click

from twin.cli import options
from twin.cli.connection import client_command
from twin.cli.output.scenarios import print_created
from twin.client import Client


@client_command(if_missing="create")
@click.argument("file", type=options.INPUT)
@click.option("--name", help="In place of the file's name.")
@options.output("id")
def create(client: Client, file: Path, name: str | None, output: str) -> None:
    """Store a scenario file. Nothing runs before the first `twin advance`.

    \b
    Examples:
      twin create drill.yaml
      id=$(twin create drill.yaml --server http://127.0.0.1:8000 -o id)
    """
    from twin.client.inputs import input_limits
    from twin.importers.files import resolve_scenario

    scenario = client.create(file if name is None else resolve_scenario(file, input_limits()) | {"name": name})
    print_created(scenario, output)
