"""The commands that make, change and delete stored scenarios."""

from __future__ import annotations

import itertools
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from twin.cli import options
from twin.cli.connecting import find, named_scenario, only_scenario, with_client
from twin.cli.terminal import ShowProgress, note, print_json, progress, say, warn
from twin.cli.timelines import as_written, describe, print_events
from twin.cli.words import Clock, show_advance
from twin.client import Client, Scenario, ServiceError

_events_file = click.option("-f", "--file", type=options.INPUT, metavar="FILE", help="A YAML or JSON list of events.")


@click.command()
@click.argument("file", type=options.INPUT)
@click.option("--name", help="In place of the file's name.")
@options.output("id")
@with_client(if_missing="create")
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
    _announce(scenario, output)


@click.command()
@only_scenario
@click.option("--to", metavar="TIME", help="Up to this time, and all that is due then.")
@click.option("--by", metavar="TIME", help="For this long.")
@click.option("--events", type=click.IntRange(0), metavar="N", help="Through the next N events of the timeline.")
@click.option("--until", type=click.Choice(["settled"]), help="Until nothing is left to happen (the default).")
@options.output()
@with_client()
def advance(
    client: Client, name: str | None, to: str | None, by: str | None, events: int | None, until: str | None, output: str
) -> None:
    """Move a stored scenario's time forward.

    \b
    Examples:
      twin advance drill               until it has settled
      twin advance drill --by 10m
      twin advance drill --events 1
    """
    if sum(value is not None for value in (to, by, events, until)) > 1:
        raise click.UsageError("give only one of --to, --by, --events and --until")
    scenario = find(client, name)
    before = scenario.info()
    waiting = {event.id for event in scenario.events() if event.status in ("waiting", "running")}
    with progress(scenario.name, partial(_ask_progress, scenario)):
        reached = scenario.advance(to=to, by=by, events=events)
    after, clock = scenario.info(), Clock(before.start)
    warn(*(text for text in after.warnings if text not in before.warnings))
    for event in scenario.events() if waiting else ():
        if event.id in waiting and event.status == "failed" and not event.fields.get("optional"):
            warn(f"event {event.id} ({describe(event)}) failed: {event.reason}")
    if output == "json":
        print_json(reached)
        return
    how = {"target": "", "settled": ", and has settled", "horizon": f", and does not settle: {reached.loop}"}
    say(f"{scenario.name} is at {clock.phrase(reached.now)}{how[reached.stopped].removesuffix('.')}.")


@click.command()
@named_scenario
@click.argument("words", nargs=-1, metavar="[ACTION [FIELD=VALUE]...]")
@_events_file
@click.option("--at", metavar="TIME", help="For events that name no time.  [default: now]")
@options.output()
@with_client()
def add(client: Client, name: str, words: tuple[str, ...], file: Path | None, at: str | None, output: str) -> None:
    """Add events to a scenario's timeline; the next advance plays them.

    Actions and fields are those of a scenario file, and a value is YAML.

    \b
    Examples:
      twin add drill fail zone=a
      twin add drill scale workload=deploy/web replicas=12 --at 20m
      twin add drill taint node=general-0 add=gpu=true:NoSchedule
      twin add drill label zone=b 'labels={tier: web}'
      twin add drill apply files=rendered.yaml
      twin add drill -f events.yaml
    """
    from twin.cli.fields import read_event, read_events_file

    if bool(words) == (file is not None):
        raise click.UsageError("give either an action with its fields, or -f FILE")
    events = [read_event(words)] if file is None else read_events_file(file)
    scenario = client.scenario(name)
    before = scenario.info()
    added = scenario.add_events({"at": at} | event if at and isinstance(event, dict) else event for event in events)
    warn(*(text for text in scenario.info().warnings if text not in before.warnings))
    if output == "json":
        print_json({"items": list(map(as_written, added))})
    else:
        print_events(added, Clock(before.start))


@click.command()
@named_scenario
@click.argument("words", nargs=-1, required=True, metavar="FIELD=VALUE...")
@with_client()
def expect(client: Client, name: str, words: tuple[str, ...]) -> None:
    """Add an expectation to a scenario. The past is judged too.

    Fields are those of a scenario file, and a value is YAML.

    \b
    Examples:
      twin expect drill workload=deploy/web 'serving={min: 66%}'
      twin expect drill namespace=shop recoversWithin=10m
    """
    from twin.cli.fields import read_fields

    fields, scenario = read_fields(words), client.scenario(name)
    scenario.expect(**fields)
    item = scenario.verdict().items[-1]
    say(f"{item.title}: {item.status}. {item.message}")


@click.command()
@named_scenario
@click.option("--at", metavar="TIME", help="The moment to start from.  [default: now]")
@click.option("--name", "new_name", help="The fork's name.  [default: its parent's, with -fork]")
@click.option("--event", "events", multiple=True, metavar="EVENT", help="An event to add, as in twin add. Repeatable.")
@_events_file
@click.option("--drop", multiple=True, metavar="ID|ACTOR", help="Leave out these events to come. Repeatable.")
@click.option("--scheduler", type=options.INPUT, metavar="FILE", help="Go on with this KubeSchedulerConfiguration.")
@click.option("--set", "settings", multiple=True, metavar="SETTING=VALUE", help="Change a setting. Repeatable.")
@options.seed("Go on with another seed.")
@click.option("--simulate", is_flag=True, help="Leave a recording: only its causes go on, and the twin does the rest.")
@options.output("id")
@with_client()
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
    _announce(child, output, known=parent.info().warnings)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="SCENARIO...")
@with_client()
def delete(client: Client, names: tuple[str, ...]) -> None:
    """Delete scenarios. Their forks stay whole.

    \b
    Examples:
      twin delete drill drill-fork
    """
    # All are looked up first, so that a mistyped name deletes nothing.
    for scenario in {found.id: found for found in map(client.scenario, names)}.values():
        scenario.delete()
        say(f"Deleted {scenario.name} ({scenario.id}).")


def _announce(scenario: Scenario, output: str, known: list[str] | None = None) -> None:
    view = scenario.info()
    warn(*(text for text in view.warnings if text not in (known or ())))
    if output == "json":
        print_json(view)
    elif output == "id":
        say(view.id)
    else:
        say(f"Created {view.name} ({view.id}) at {Clock(view.start).phrase(view.now)}.")
    if view.recording and view.parent:
        note("It is still a recording, in which nothing is simulated; --simulate leaves it.")


def _free_name(client: Client, parent: str) -> str:
    taken, stem = {view.name for view in client.scenarios()}, f"{parent[:240]}-fork"
    return next(name for n in itertools.count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)


def _ask_progress(scenario: Scenario, show: ShowProgress) -> None:
    with suppress(ServiceError):
        if state := scenario.info().progress:
            show_advance(show, state.at, state.to, state.decisions)
