"""How each workload fared, and why its pods are Pending."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from twin.analysis.distribution import workload_rows
from twin.analysis.scan import END, Replay
from twin.analysis.summary import summarize
from twin.analysis.tally import Subject
from twin.analysis.wording import counted, listed
from twin.cli.output.cells import (
    Clock,
    out_of,
    print_more,
    recovery,
    spread,
    unless_zero,
)
from twin.cli.output.terminal import heading, paragraph, table
from twin.cluster.cluster import Cluster
from twin.cluster.history import History
from twin.cluster.objects import Pod
from twin.kube.faults import refusal, suggestion
from twin.kube.selectors import HOSTNAME, ZONE
from twin.results.drills import SummaryRow
from twin.scenario.times import seconds
from twin.scheduler.explain import pending_message

MOST_WORKLOADS = 25

MOST_REFUSALS = 8
# Each message is a pass over all nodes.
MOST_EXPLAINED = 500


def severity(row: SummaryRow) -> tuple[float, ...]:
    """Sorts the worst first."""
    wanted = max(row.desired, 1)
    hurt = row.recovered_after != 0
    return (
        row.recovered_after is not None,
        min(row.serving / wanted, 1) if row.desired else 1,
        row.min_serving / wanted if hurt else 1,
        -(row.recovered_after or 0),
    )


def print_summary(rows: list[SummaryRow], *, whole: bool, indent: str = "") -> None:
    shown = sorted(rows, key=severity)[: None if whole else MOST_WORKLOADS]
    first = 0 if any(row.namespace != "default" for row in shown) else 1
    cells = (
        [
            r.namespace,
            r.workload,
            out_of(r.serving, r.desired),
            unless_zero(r.pending),
            r.min_serving,
            recovery(r.recovered_after),
        ]
        for r in shown
    )
    if shown:
        header = ["NAMESPACE", "WORKLOAD", "SERVING", "PENDING", "LOWEST", "SHORT FOR"]
        table(header[first:], (row[first:] for row in cells), indent=indent)
    if len(shown) < len(rows):
        print_more(f"{len(rows) - len(shown)} more")


def workloads_as_json(history: History, cluster: Cluster) -> list[dict[str, Any]]:
    nodes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for pod in cluster.pods.values():
        if pod.node is not None and not pod.terminating:
            nodes[pod.namespace, pod.workload][pod.node] += 1
    return [
        {
            "namespace": row.namespace,
            "workload": row.workload,
            "desired": row.desired,
            "ready": row.ready,
            "serving": row.serving,
            "pending": row.pending,
            "nodes": dict(sorted(nodes[row.namespace, row.workload].items())),
        }
        for row in workload_rows(history, history.now_ms)
    ]


def domain_key(cluster: Cluster, wanted: str | None) -> str:
    keys = {key for node in cluster.nodes.values() for key in node.labels}
    if wanted is not None and wanted not in keys:
        raise refusal("--key", f'no node has the label "{wanted}"{suggestion(wanted, keys)}')
    return wanted or (ZONE if ZONE in keys else HOSTNAME)


def print_standing(history: History, key: str, clock: Clock, *, eventful: bool, whole: bool) -> None:
    rows = sorted(summarize(history), key=severity)
    shown = rows if whole else rows[:MOST_WORKLOADS]
    if not rows:
        return
    subjects = [Subject(row.namespace, row.workload) for row in shown]
    replay = Replay(history, subjects, start=(history.now_ms, END))
    tallies = [replay.tally(subject, key) for subject in subjects]
    next(replay.run())
    topology = replay.topologies[key]
    empty = dict.fromkeys(sorted(topology.domains), 0)
    first = 0 if any(row.namespace != "default" for row in rows) else 1
    where = {ZONE: "ZONES", HOSTNAME: "NODES"}.get(key, key)
    course = ["LOWEST", "SHORT FOR"] if eventful else []
    cells = (
        [
            row.namespace,
            row.workload,
            out_of(row.serving, row.desired),
            unless_zero(row.pending),
            *([row.min_serving, recovery(row.recovered_after)] if eventful else []),
            topology.skew(tally),
            spread(empty | tally.domains) + (f" (no label)={tally.unlabelled}" if tally.unlabelled else ""),
        ][first:]
        for row, tally in zip(shown, tallies, strict=True)
    )
    heading(f"Workloads at {clock.phrase(seconds(history.now_ms))}")
    table(["NAMESPACE", "WORKLOAD", "SERVING", "PENDING", *course, "SKEW", where][first:], cells, indent="  ")
    if rest := rows[len(shown) :]:
        short = sum(row.recovered_after is None for row in rest)
        print_more(f"{len(rest)} more, {short or 'none'} of them still short")


def print_pending(cluster: Cluster, *, whole: bool) -> None:
    groups: defaultdict[Subject, list[Pod]] = defaultdict(list)
    for pod in cluster.pods_on(None):
        groups[Subject(pod.namespace, pod.workload)].append(pod)
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0][:2]))
    by_message: dict[str, dict[Subject, int]] = {}
    for subject, pods in ranked if whole else ranked[:MOST_EXPLAINED]:
        message = pending_message(cluster, pods[0]) or "It waits for the scheduler's next attempt."
        if whole or message in by_message or len(by_message) < MOST_REFUSALS:
            by_message.setdefault(message, {})[subject] = len(pods)
    if by_message:
        heading("Pending")
    for message, counts in by_message.items():
        paragraph(
            f"{counted(sum(counts.values()), 'pod')} of {listed(map(str, counts), len(counts) if whole else 3)}", "  "
        )
        paragraph(message, "    ")
    if more := len(ranked) - sum(map(len, by_message.values())):
        print_more(f"pods of {counted(more, 'more workload')}")
