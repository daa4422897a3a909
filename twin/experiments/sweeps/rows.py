"""A sweep's rows of workloads. A run sums up only what its failure changed, and shares the other rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from twin.analysis.summary import LeftOut, summarize
from twin.analysis.tally import Subject
from twin.cluster.history import MemoryHistory
from twin.cluster.journal import Changes
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.record import Version
from twin.cluster.state import EventState
from twin.experiments.branch import Branch, ForkPoint
from twin.results.drills import SummaryRow

Rows = dict[Subject, SummaryRow]


def rows_at(origin: ForkPoint) -> list[SummaryRow]:
    """The rows of a run in which nothing happens."""
    versions = (version for version in origin.cluster.versions() if isinstance(version.record, Node | Pod | Workload))
    return summarize(_history_of(versions, origin.at_ms))


def changed_rows(branch: Branch, before: Rows, from_event: str) -> list[SummaryRow]:
    """The rows of the workloads that the fork has touched. A DaemonSet's costs only as much as its lost pods."""
    start, end, at_ms = branch.origin.cluster, branch.cluster, branch.origin.at_ms
    nodes = {node.name for node in branch.changed(Node)}
    pods = {pod.key: pod for name in nodes for pod in start.pods_on(name)}
    pods |= {pod.key: start.pods[pod.key] for pod in branch.changed(Pod) if pod.key in start.pods}
    affected = defaultdict(list)
    for pod in pods.values():
        affected[pod.scope].append(pod)
    versions: list[Version[Any]] = [*branch.versions(EventState), *branch.written(Node)]
    left_out, lasting = {}, set()
    for subject in branch.touched_workloads():
        scope = f"{subject.namespace}/{subject.workload}"
        versions += branch.versions(Workload, scope=scope, from_ms=at_ms)
        first, last = start.workloads.get(scope), end.workloads.get(scope)
        if first and last and first.ordinal == last.ordinal and not first.owner:
            serving = sum(pod.is_serving(start.nodes.get(pod.node or "")) for pod in affected[scope])
            pending = sum(pod.node is None and not pod.terminating for pod in affected[scope])
            left_out[subject] = LeftOut(before[subject].serving - serving, before[subject].pending - pending)
            lasting.add(scope)
        else:  # without its workload, every pod counts towards what is desired
            pods |= {held.record.key: held.record for held in branch.origin.held.versions(Pod, scope=scope)}
    of_pods = (*branch.written(Pod), *branch.with_their_ends(map(start.version, pods.values())))
    counted = [
        version for version in of_pods if _serves_or_waits(version.record) or version.record.scope not in lasting
    ]
    nodes |= {node for version in counted if (node := version.record.node)}
    versions += counted
    versions += branch.with_their_ends(start.version(start.nodes[name]) for name in nodes if name in start.nodes)
    return summarize(_history_of(versions, branch.now_ms), from_event=from_event, left_out=left_out)


def merged(before: Rows, changed: Rows) -> list[SummaryRow]:
    """All of a run's rows, sorted."""
    rows = before | changed
    return list(rows.values()) if len(rows) == len(before) else [rows[subject] for subject in sorted(rows)]


def is_whole(row: SummaryRow) -> bool:
    """Whether the workload had exactly its pods throughout."""
    return row.min_serving == row.serving == row.desired and row.recovered_after == 0


def _serves_or_waits(pod: Pod) -> bool:
    """No other pod changes the row of a workload that exists throughout."""
    return pod.deleted_ms is None and (pod.ready or pod.node is None)


def _history_of(versions: Iterable[Version[Any]], now_ms: int) -> MemoryHistory:
    history = MemoryHistory()
    history.add(Changes(sorted(versions, key=lambda version: version.since), [], [], 0), now_ms)
    return history
