"""Where stored scenarios are: in a database that this process opens, or on a server."""

from __future__ import annotations

import functools
import os
import re
import shlex
from collections.abc import Callable
from typing import Any, Literal

import click

from twin.cli.output.terminal import note
from twin.client import Client, NotFound, Scenario, ScenarioView

Callback = Callable[..., None]
IfMissing = Literal["refuse", "create", "empty"]  # what to do when there is no SQLite file

only_scenario = click.argument("name", metavar="[SCENARIO]", required=False)
named_scenario = click.argument("name", metavar="SCENARIO")


def with_client(*, if_missing: IfMissing = "refuse") -> Callable[[Callback], Callback]:
    """Adds --server and --db to a command, and hands it a client as its first argument."""

    def decorate(command: Callback) -> Callback:
        @click.option("--server", metavar="URL", help="A twin server; also TWIN_SERVER. Its token is TWIN_API_TOKEN.")
        @click.option("--db", metavar="URL", help="A database; also TWIN_DATABASE_URL.  [default: sqlite:///twin.db]")
        @functools.wraps(command)
        def connected(server: str | None, db: str | None, **arguments: Any) -> None:
            with _connect(server, db, if_missing) as client:
                command(client, **arguments)

        return connected

    return decorate


def find(client: Client, name: str | None) -> Scenario:
    """With no name, the only scenario that there is."""
    if name is not None:
        return client.scenario(name)
    stored = client.scenarios()
    if not stored:
        raise NotFound("No scenario is stored; `twin create FILE` stores one.")
    if len(stored) > 1:
        raise click.UsageError(f"{len(stored)} scenarios are stored, so name one; `twin list` shows them.")
    return client.scenario(stored[0].id)


def fork_command(view: ScenarioView, name: str | None, at: str | None) -> str:
    """The start of a `twin fork` that looks where this command did."""
    given = click.get_current_context().params
    words = ["twin", "fork", name or view.id, *(("--at", at) if at else ()), *["--simulate"] * view.recording]
    for flag in ("server", "db"):
        if given[flag] is not None:
            words += f"--{flag}", re.sub(r"(://[^:/@]*:).*@|(password=)[^&]*", _masked, given[flag])
    return shlex.join(words)


def _masked(match: re.Match[str]) -> str:
    return f"{match[1]}PASSWORD@" if match[1] else f"{match[2]}PASSWORD"


def _connect(server: str | None, db: str | None, if_missing: IfMissing) -> Client:
    if server is not None and db is not None:
        raise click.UsageError("give --server or --db, not both")
    if db is None and server is None:
        server = os.environ.get("TWIN_SERVER") or None
    if server is not None:
        return Client(server)

    from twin.store.database import Database, default_url

    url = db or default_url()
    database = Database(url)
    database.close()
    if if_missing == "create" or not database.path or database.is_temporary or database.path.exists():
        return Client(database=url)
    # A mistyped path, or a look in the wrong folder, must not leave an empty database behind.
    message = f"There is no database at {database.path}; `twin create FILE` makes one, or give --db or --server."
    if if_missing == "refuse":
        raise NotFound(message)
    note(message)
    return Client()
