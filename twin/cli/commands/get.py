"""The `twin get` command."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from twin.cli import options
from twin.cli.connection import find, only_scenario, with_client
from twin.cli.output.cells import Clock, duration, out_of, unless_zero
from twin.cli.output.events import as_written, print_events
from twin.cli.output.listings import Columns, print_listing
from twin.cli.output.terminal import Styled, note, print_json
from twin.client import Client, NodeView, PodView, TimelineEvent, WorkloadRow
from twin.client.calls import given
from twin.kube.faults import refusal
from twin.kube.selectors import ZONE, parse_selector

_SHORT_NAMES = {
    "pods": "po",
    "nodes": "no",
    "workloads": "wl",
    "events": "ev",
    "deployments": "deploy",
    "statefulsets": "sts",
    "daemonsets": "ds",
    "jobs": "job",
}
_FILTERS: dict[str, set[str]] = {
    "pods": {"at", "namespace", "selector", "workload", "node"},
    "nodes": {"at", "selector"},
    "workloads": {"at", "namespace"},
    "events": set(),
}


class _Kind(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        spellings = {each: kind for kind, short in _SHORT_NAMES.items() for each in (short, kind.removesuffix("s"))}
        return super().convert(spellings.get(str(value).lower(), value), param, ctx)


@click.command()
@click.argument("kind", type=_Kind(list(_SHORT_NAMES)), metavar="pods|nodes|workloads|events")
@only_scenario
@options.at
@click.option("-n", "--namespace", metavar="NAME", help="[default: default]")
@click.option("-A", "--all-namespaces", "everywhere", is_flag=True, help="Look in every namespace.")
@click.option("-l", "--selector", metavar="LABELS", help="Only pods or nodes with these labels, such as app=web.")
@click.option("--workload", metavar="KIND/NAME", help="Only this workload's pods.")
@click.option("--node", metavar="NAME", help="Only the pods on this node.")
@options.output("wide")
@with_client()
def get(client: Client, kind: str, name: str | None, everywhere: bool, output: str, **filters: str | None) -> None:
    """List a scenario's pods, nodes, workloads or events, now or at any past time.

    READY is what Kubernetes believes. SERVING is the truth: it leaves out pods on a node that has failed.

    \b
    Examples:
      twin get pods drill -o wide --at 5m
      twin get pods drill -A --node general-0
      twin get nodes drill -l topology.kubernetes.io/zone=a
      twin get deploy drill -n shop -o json
      twin get events drill
    """
    if stray := sorted(given(**filters).keys() - _FILTERS.get(kind, _FILTERS["workloads"])):
        raise click.UsageError(f"--{stray[0]} does not apply to {kind}")
    scenario = find(client, name)
    view, at = scenario.info(), filters["at"]
    if kind == "events":
        _print_events(scenario.events(), Clock(view.start), output)
        return
    namespace = None if everywhere or kind == "nodes" else filters["namespace"] or "default"
    selected = _label_filter(filters["selector"])
    nothing = f'No {kind} found in namespace "{namespace}"; -A looks in all.' if namespace else f"No {kind} found."
    columns: Columns = {"NAMESPACE": lambda item: item.namespace} if everywhere else {}
    if kind == "nodes":
        print_listing(selected(scenario.nodes(at=at)), _NODE_COLUMNS, output, nothing)
    elif kind == "pods":
        pods = selected(scenario.pods(filters["workload"], at=at, namespace=namespace, node=filters["node"]))
        zones = {node.name: _zone(node) for node in scenario.nodes(at=at)} if output == "wide" else {}
        at_ms = options.time_ms("--at", at, view.start)
        print_listing(pods, columns | _pod_columns(view.now if at_ms is None else at_ms / 1000, zones), output, nothing)
    else:
        prefix = "" if kind == "workloads" else f"{kind.removesuffix('s')}/"
        rows = [row for row in scenario.workloads(at=at, namespace=namespace) if row.workload.startswith(prefix)]
        print_listing(rows, columns | _WORKLOAD_COLUMNS, output, nothing)
    if not view.now and not view.decisions:
        note("Nothing has run yet; `twin advance` places the pods.")


def _print_events(events: list[TimelineEvent], clock: Clock, output: str) -> None:
    if output == "json":
        print_json({"items": list(map(as_written, events))})
        return
    if shown := [event for event in events if output == "wide" or event.action != "observe"]:
        print_events(shown, clock, wide=output == "wide")
    if len(shown) < len(events):
        note(f"{len(events) - len(shown)} recorded changes are left out; -o wide shows them.")
    elif not events:
        note("The timeline is empty; `twin add` adds events.")


def _label_filter(text: str | None) -> Callable[[list[Any]], list[Any]]:
    try:
        selector = None if text is None else parse_selector(text)
    except ValueError as error:
        raise refusal("--selector", str(error)) from None
    return lambda items: [item for item in items if selector is None or selector.matches(item.labels)]


def _pod_columns(now: float, zones: dict[str, str]) -> Columns:
    return {
        "NAME": lambda pod: pod.name,
        "STATUS": _pod_status,
        "NODE": lambda pod: pod.node or (f"(nominated: {pod.nominated_node})" if pod.nominated_node else "-"),
        "+ZONE": lambda pod: zones.get(pod.node, "-"),
        "AGE": lambda pod: duration(int(now - pod.created_at)),
        "+WORKLOAD": lambda pod: pod.workload,
        "+MESSAGE": lambda pod: pod.message or "-",
    }


def _pod_status(pod: PodView) -> Styled:
    if pod.terminating:
        return Styled("Terminating", "faint")
    if pod.node is None:
        return Styled("Pending", "bad")
    if not pod.ready:
        return Styled("NotReady", "caution")
    return Styled("Ready", None) if pod.serving else Styled("Ready,NodeDown", "bad")


def _node_status(node: NodeView) -> Styled:
    words = ["Ready" if node.ready else "NotReady", "Down" * node.failed, "SchedulingDisabled" * node.unschedulable]
    text = ",".join(filter(None, words))
    return Styled(text, None if text == "Ready" else "bad" if node.failed or not node.ready else "caution")


def _zone(node: NodeView) -> str:
    return node.labels.get(ZONE, "-")


def _use(resource: str) -> Callable[[NodeView], str]:
    return lambda node: f"{node.requested.get(resource, 0)}/{node.allocatable.get(resource, 0)}"


def _taints(node: NodeView) -> str:
    return ",".join(f"{t.key}{'=' * bool(t.value)}{t.value}:{t.effect}" for t in node.taints) or "-"


def _rolled_out(row: WorkloadRow) -> str:
    return "yes" if row.rolled_out else "no"


_NODE_COLUMNS: Columns = {
    "NAME": lambda node: node.name,
    "STATUS": _node_status,
    "ZONE": _zone,
    "PODS": _use("pods"),
    "CPU": _use("cpu"),
    "MEMORY": _use("memory"),
    "+TAINTS": _taints,
}

_WORKLOAD_COLUMNS: Columns = {
    "WORKLOAD": lambda row: row.workload,
    "READY": lambda row: out_of(row.ready, row.desired),
    "SERVING": lambda row: out_of(row.serving, row.desired),
    "UP-TO-DATE": lambda row: row.updated,
    "PENDING": lambda row: unless_zero(row.pending),
    "+ROLLED OUT": _rolled_out,
}
