"""The `twin decision` command."""

from __future__ import annotations

from collections import defaultdict

import click

from twin.analysis.wording import counted, listed
from twin.cli import options
from twin.cli.connection import named_scenario, with_client
from twin.cli.output.cells import Clock, print_more
from twin.cli.output.decisions import outcome_cell, pod_name, result_cell
from twin.cli.output.terminal import Styled, heading, paragraph, print_json, say, table, warn
from twin.client import Client, DecisionDetail

MOST_NODES = 15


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
    say(
        Styled(pod_name(detail), "strong"),
        f" at {Clock(scenario.info().start).phrase(detail.at)}: ",
        outcome_cell(detail),
    )
    paragraph(result_cell(detail), "  ")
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
