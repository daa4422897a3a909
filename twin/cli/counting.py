"""twin distribution and twin history"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import click

from twin.cli import options
from twin.cli.connecting import named_scenario, with_client
from twin.cli.terminal import Styled, note, print_csv, print_json, say, table, warn
from twin.cli.words import MOST_DOMAINS, Clock, out_of, spread, unless_zero
from twin.client import Client, Point
from twin.kube.selectors import HOSTNAME, ZONE

Answer = TypeVar("Answer", Point, list[Point])

LONGEST_BAR = 40
MOST_EMPTY_ROWS = 20


def _subject_options(command: options.Command) -> options.Command:
    for decorate in (
        click.option("--key", metavar="LABEL", help="The node label to count by.  [default: the zone, else the node]"),
        click.option("-n", "--namespace", default="default", metavar="NAME", help="[default: default]"),
        click.option("-l", "--selector", metavar="LABELS", help="Pods with these labels, in place of a workload."),
        click.argument("workload", required=False),
        named_scenario,
    ):
        command = decorate(command)
    return command


@click.command()
@_subject_options
@options.at
@options.output()
@with_client()
def distribution(client: Client, name: str, key: str | None, at: str | None, output: str, **subject: Any) -> None:
    """Count a workload's pods in each zone, or by any other node label.

    \b
    Examples:
      twin distribution drill deploy/web
      twin distribution drill deploy/web --key kubernetes.io/hostname --at 5m
      twin distribution drill -n shop -l tier=front
    """
    scenario = client.scenario(name)
    key, point = _by_key(key, lambda key: scenario.distribution(**subject, key=key, at=at))
    if output == "json":
        print_json(point)
        return
    counts = point.domains | ({"(no label)": point.unlabelled} if point.unlabelled else {})
    empty = sum(not count for count in counts.values())
    scale = min(1, LONGEST_BAR / max(1, *counts.values(), 1))
    rows = (
        [domain, count, Styled("#" * max(round(count * scale), bool(count)), "faint")]
        for domain, count in counts.items()
        if count or empty <= MOST_EMPTY_ROWS
    )
    table([key, "PODS", ""], rows)
    if empty > MOST_EMPTY_ROWS:
        say(Styled(f"... and {empty} more with none", "faint"))
    say()
    states = f"{point.ready} Ready, {point.pending} Pending, {point.terminating} Terminating"
    when = Clock(scenario.info().start).phrase(point.at)
    say(f"At {when}: {point.serving} of {point.desired} serving; {states}; skew {point.skew}.")


@click.command()
@_subject_options
@options.window
@click.option("--step", metavar="TIME", help="A row at each step.  [default: at each change]")
@options.output("csv")
@with_client()
def history(client: Client, name: str, key: str | None, output: str, **query: Any) -> None:
    """Show a workload's distribution over time.

    \b
    Examples:
      twin history drill deploy/web
      twin history drill deploy/web --from 1m --to 10m --step 30s -o csv > web.csv
    """
    scenario = client.scenario(name)
    key, points = _by_key(key, lambda key: scenario.history(**query, key=key))
    clock = Clock(scenario.info().start)
    domains = sorted({domain for point in points for domain in point.domains})
    if output == "json":
        print_json({"items": points})
    elif output == "csv":
        _print_as_csv(points, key, domains, clock)
    elif points:
        _print_as_table(points, domains, clock)
    else:
        note("The scenario has not reached that time.")


def _by_key(key: str | None, ask: Callable[[str], Answer]) -> tuple[str, Answer]:
    for candidate in (ZONE, HOSTNAME) if key is None else (key,):
        answer = ask(candidate)
        points = [answer] if isinstance(answer, Point) else answer
        if not points or any(point.domains for point in points):
            break
    else:
        warn(f'no node has the label "{candidate}"')
    return candidate, answer


def _print_as_table(points: list[Point], domains: list[str], clock: Clock) -> None:
    few = len(domains) <= MOST_DOMAINS
    unlabelled = any(point.unlabelled for point in points)
    header = [*clock.header, "SERVING", "READY", "PENDING", "TERMINATING", "SKEW", *["NO LABEL"] * unlabelled]
    rows = (
        [
            *clock.cells(point.at),
            out_of(point.serving, point.desired),
            point.ready,
            unless_zero(point.pending),
            point.terminating,
            point.skew,
            *[point.unlabelled] * unlabelled,
            *([point.domains.get(domain, "-") for domain in domains] if few else [spread(point.domains)]),
        ]
        for point in points
    )
    table([*header, *(domains if few else ["SPREAD"])], rows)


def _print_as_csv(points: list[Point], key: str, domains: list[str], clock: Clock) -> None:
    counts = ("desired", "ready", "serving", "pending", "terminating", "skew", "unlabelled")
    # With the key before it, a domain named `ready` or `007` is neither another column nor a number.
    header = ["at", *["time"] * bool(clock.start), *counts, *(f"{key}={domain}" for domain in domains)]
    rows = (
        [
            point.at,
            *[clock.timestamp(point.at)] * bool(clock.start),
            *(getattr(point, count) for count in counts),
            *map(point.domains.get, domains),
        ]
        for point in points
    )
    print_csv(header, rows)
