"""twin decisions, twin decision and twin why"""

from __future__ import annotations

from collections import defaultdict
from typing import Any, get_args

import click
import msgspec

from twin.analysis.wording import counted, listed
from twin.cli import options
from twin.cli.connecting import find, fork_command, named_scenario, only_scenario, with_client
from twin.cli.terminal import Styled, heading, note, paragraph, print_csv, print_json, say, table, warn
from twin.cli.words import Clock, print_fixes, print_more
from twin.client import Client, DecisionDetail, DecisionView, NotFound, Scenario
from twin.results.views import Outcome

MOST_NODES = 15


@click.command()
@only_scenario
@click.option("-n", "--namespace", metavar="NAME", help="Only in this namespace.")
@click.option("--workload", metavar="KIND/NAME", help="Only for this workload's pods.")
@click.option("--pod", metavar="NAME", help="Only for this pod.")
@click.option("--node", metavar="NAME", help="Only bindings to this node.")
@click.option("--outcome", type=click.Choice(get_args(Outcome)), help="Only with this outcome.")
@options.window
@options.output("csv")
@with_client()
def decisions(client: Client, name: str | None, output: str, **filters: Any) -> None:
    """Show the scheduler's log, oldest first: every binding, preemption and change of refusal.

    \b
    Examples:
      twin decisions drill --outcome unschedulable
      twin decisions drill --workload deploy/web --from 5m
      twin decision drill 7              one of them, node by node
    """
    scenario = find(client, name)
    found, clock = scenario.decisions(**filters), Clock(scenario.info().start)
    if output == "json":
        print_json({"items": found})
    elif output == "csv":
        rows = ([" ".join(v) if isinstance(v, list) else v for v in msgspec.structs.astuple(each)] for each in found)
        print_csv(DecisionView.__struct_encode_fields__, rows)
    elif found:
        rows = ([each.seq, *clock.cells(each.at), _pod(each), _outcome(each), _result(each)] for each in found)
        table(["SEQ", *clock.header, "POD", "OUTCOME", "RESULT"], rows, wrap=True)
    else:
        note("No decisions found.")


@click.command()
@named_scenario
@click.argument("seq", type=click.IntRange(0, 2**62))
@click.option("--all", "whole", is_flag=True, help="Show every node, not only the best.")
@options.output()
@with_client()
def decision(client: Client, name: str, seq: int, whole: bool, output: str) -> None:
    """Show one decision: each node's weighted score from each plugin, or why it was refused.

    \b
    Examples:
      twin decision drill 7              SEQ is from `twin decisions`
    """
    scenario = client.scenario(name)
    detail = scenario.decision(seq)
    if not detail.matches_log:
        warn("the table was worked out again, and does not agree with what was logged at the time")
    if output == "json":
        print_json(detail)
        return
    say(Styled(_pod(detail), "strong"), f" at {Clock(scenario.info().start).phrase(detail.at)}: ", _outcome(detail))
    paragraph(_result(detail), "  ")
    _print_scores(detail, whole)
    refused: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for node in detail.nodes:
        if not node.feasible:
            refused[node.plugin or "-", "; ".join(node.reasons or ())].append(node.name)
    if refused:
        heading("Refused")
    for (plugin, reason), names in sorted(refused.items(), key=lambda group: -len(group[1])):
        paragraph(f"{plugin}: {reason}", "  ")
        paragraph(listed(names, len(names) if whole else MOST_NODES), "    ", "faint")


@click.command()
@named_scenario
@click.argument("pod", metavar="POD|WORKLOAD")
@click.option("-n", "--namespace", default="default", metavar="NAME", help="[default: default]")
@options.at
@click.option("--no-fixes", is_flag=True, help="Only the causes; trying fixes simulates a fork for each.")
@options.output()
@with_client()
def why(client: Client, name: str, pod: str, namespace: str, at: str | None, no_fixes: bool, output: str) -> None:
    """Tell how a pod came to be as it is and, if it is Pending, which changes would help.

    Only changes that worked on a fork are offered. For a workload, it picks the pod that is worst off.

    \b
    Examples:
      twin why drill deploy/web
      twin why drill web-5d4f9c7b6-x2x9q --at 7m
    """
    scenario = client.scenario(name)
    pod = pod.removeprefix("pod/")
    if "/" in pod:
        pod = _worst_off(scenario, pod, namespace, at)
    answer = scenario.why(pod, namespace=namespace, at=at, fixes=not no_fixes)
    if output == "json":
        print_json(answer)
        return
    view = scenario.info()
    clock = Clock(view.start)
    say(Styled(pod, "strong"))
    causes = ([*clock.cells(c.at), Styled(c.what, "strong" if c.event else None)] for c in answer.causes)
    table((), causes, indent="  ", wrap=True)
    if answer.fixes or answer.notes:
        heading("Fixes that worked on a fork" if answer.fixes else "Fixes")
        print_fixes(answer.fixes, answer.notes, fork_command(view, name, at))


def _worst_off(scenario: Scenario, workload: str, namespace: str, at: str | None) -> str:
    if not (pods := scenario.pods(workload, namespace=namespace, at=at)):
        scenario.distribution(workload, namespace=namespace, at=at)  # names the near match, if it never existed
        raise NotFound(f"{workload} has no pods at that time.")
    return min(pods, key=lambda pod: (pod.node is not None, pod.serving, pod.terminating, -pod.created_at)).name


def _pod(decision: DecisionView) -> str:
    return decision.pod if decision.namespace == "default" else f"{decision.namespace}/{decision.pod}"


def _outcome(decision: DecisionView) -> Styled:
    if decision.outcome == "scheduled":
        return Styled(decision.outcome, None)
    return Styled(decision.outcome, "bad" if decision.outcome == "unschedulable" else "caution")


def _result(decision: DecisionView) -> str:
    if decision.outcome == "preempting":
        return f"evicts {listed(decision.victims)} from {decision.nominated_node}"
    if decision.node is None:
        return decision.message or ""
    return f"on {decision.node}" + ("; the twin would have chosen another" if decision.agrees is False else "")


def _print_scores(detail: DecisionDetail, whole: bool) -> None:
    ranked = sorted((n for n in detail.nodes if n.feasible), key=lambda n: (n.name != detail.node, -(n.total or 0)))
    if not ranked:
        return
    shown = ranked if whole else ranked[:MOST_NODES]
    plugins = list(dict.fromkeys(plugin for node in shown for plugin in node.scores or ()))
    rows = (
        [
            Styled(node.name, "good" if node.name == detail.node else None),
            "-" if node.total is None else node.total,
            *((node.scores or {}).get(plugin, "-") for plugin in plugins),
        ]
        for node in shown
    )
    heading(f"Scores of {counted(len(ranked), 'feasible node')}")
    table(["NODE", "TOTAL", *(plugin.removeprefix("NodeResources") for plugin in plugins)], rows, indent="  ")
    if len(shown) < len(ranked):
        print_more(f"{len(ranked) - len(shown)} more")
