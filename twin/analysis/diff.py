"""Compares two scenarios, workload by workload."""

from __future__ import annotations

from twin.analysis.distribution import placement
from twin.analysis.scan import END, Scan
from twin.analysis.summary import summarize
from twin.analysis.tally import Subject
from twin.cluster.history import History
from twin.kube.selectors import HOSTNAME
from twin.results.drills import Diff, WorkloadDiff
from twin.scenario.times import seconds


def compare(history: History, other: History) -> Diff:
    """Two summaries side by side, and when the scenarios first differ.

    Points are compared by hostname, so a node that only one side has makes every point differ, if only by a zero.
    """
    until_ms = min(history.now_ms, other.now_ms)
    by_workload, nodes_differ_ms = _first_differences(history, other, until_ms)
    ours, theirs = ({Subject(row.namespace, row.workload): row for row in summarize(side)} for side in (history, other))
    times_ms = [*by_workload.values(), *([] if nodes_differ_ms is None else [nodes_differ_ms])]
    return Diff(
        first_difference_at=seconds(min(times_ms)) if times_ms else None,
        compared_until=seconds(until_ms),
        workloads=[
            WorkloadDiff(
                namespace=subject.namespace,
                workload=subject.workload or "",
                first_difference_at=seconds(by_workload[subject]) if subject in by_workload else None,
                this=ours.get(subject),
                other=theirs.get(subject),
            )
            for subject in sorted({*ours, *theirs, *by_workload})
        ],
    )


def _first_differences(history: History, other: History, until_ms: int) -> tuple[dict[Subject, int], int | None]:
    """When each workload's own pods first differ, and when the nodes do."""
    scans = [Scan(side, None, start=(0, END), to_ms=until_ms) for side in (history, other)]
    subjects = {subject for scan in scans for subject in scan.workloads()}
    if not subjects:
        return {}, None
    tallies = {subject: [scan.tally(subject, HOSTNAME) for scan in scans] for subject in subjects}
    ours, theirs = (scan.topologies[HOSTNAME] for scan in scans)
    rests = {rest for scan in scans for rest in scan.stops()}
    found: dict[Subject, int] = {}
    nodes_differ_ms, editions = None, None
    for ((at_ms, _), here), (_, there) in zip(*(scan.run(rests) for scan in scans), strict=True):
        for subject in {tally.subject for tally in (*here, *there)}.difference(found):
            if placement(tallies[subject][0], ours) != placement(tallies[subject][1], theirs):
                found[subject] = at_ms
        if nodes_differ_ms is None and editions != (ours.edition, theirs.edition):
            editions = ours.edition, theirs.edition
            nodes_differ_ms = None if ours.domains.keys() == theirs.domains.keys() else at_ms
    return found, nodes_differ_ms
