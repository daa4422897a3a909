"""The timeline of a report: the events, and between them what the cluster did."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from twin.cluster.objects import Node, Pod
from twin.cluster.record import Version
from twin.drills.wording import listed
from twin.kube.taints import NO_EXECUTE
from twin.report.outline import EventLine

# Changes of one kind that follow each other within this time share a line.
_SAME_WAVE_MS = 60_000


class _Change(NamedTuple):
    at_ms: int
    noun: str
    verb: str
    subject: str
    remark: str = ""


@dataclass
class Wave:
    """`3 pods`, `deleted`, and the nodes or workloads concerned."""

    at_ms: int
    until_ms: int
    noun: str
    verb: str
    remark: str
    count: int
    subjects: dict[str, None]

    @property
    def names(self) -> str:
        return listed(self.subjects)


def story_of(
    events: Sequence[EventLine], nodes: Sequence[Version[Node]], pods: Sequence[Version[Pod]]
) -> list[EventLine | Wave]:
    """In order of time. What came before the first event is the cluster starting up, and is left out."""
    starts_ms = [round(event.at * 1000) for event in events]
    first_ms = starts_ms[0] if starts_ms else 1
    waves: list[Wave] = []
    latest: dict[tuple[str, str, int], Wave] = {}
    for change in sorted((*_node_changes(nodes), *_pod_changes(pods)), key=lambda change: change.at_ms):
        if change.at_ms < first_ms:
            continue
        kind = change.noun, change.verb, bisect_right(starts_ms, change.at_ms)
        wave = latest.get(kind)
        if wave is None or change.at_ms - wave.until_ms > _SAME_WAVE_MS:
            wave = latest[kind] = Wave(change.at_ms, 0, change.noun, change.verb, change.remark, 0, {})
            waves.append(wave)
        wave.until_ms, wave.count = change.at_ms, wave.count + 1
        wave.subjects[change.subject] = None
    timed: list[tuple[int, EventLine | Wave]] = [*zip(starts_ms, events, strict=True), *((w.at_ms, w) for w in waves)]
    return [line for _, line in sorted(timed, key=lambda pair: pair[0])]


def _evicts(node: Node) -> bool:
    return any(taint.effect == NO_EXECUTE for taint in node.taints)


def _node_changes(versions: Sequence[Version[Node]]) -> Iterator[_Change]:
    last: dict[int, Version[Node]] = {}
    for version in versions:
        node, earlier = version.record, last.get(version.record.ordinal)
        last[node.ordinal] = version
        if earlier is None:
            if version.since_ms:
                yield _Change(version.since_ms, "node", "joined", node.name)
            continue
        if node.ready != earlier.record.ready:
            yield _Change(version.since_ms, "node", "Ready again" if node.ready else "marked NotReady", node.name)
        if _evicts(node) and not _evicts(earlier.record):
            yield _Change(version.since_ms, "node", "tainted NoExecute", node.name)
    for version in last.values():
        if version.until_ms is not None:
            yield _Change(version.until_ms, "node", "deleted", version.record.name)


def _pod_changes(versions: Sequence[Version[Pod]]) -> Iterator[_Change]:
    last: dict[int, Pod] = {}
    for version in versions:
        pod, at_ms, earlier = version.record, version.since_ms, last.get(version.record.ordinal)
        last[pod.ordinal] = pod
        if earlier is None:
            if pod.node is None and version.until_ms != at_ms:
                yield _Change(at_ms, "pod", "left Pending", pod.workload)
        elif pod.terminating and not earlier.terminating:
            remark = f"The first, {pod.name}, was {pod.deletion_reason}." if pod.deletion_reason else ""
            yield _Change(at_ms, "pod", "deleted or evicted", pod.workload, remark)
        elif pod.node is not None and earlier.node is None:
            yield _Change(at_ms, "pod", "scheduled", pod.workload)
        elif pod.ready != earlier.ready and not pod.terminating:
            yield _Change(at_ms, "pod", "became Ready" if pod.ready else "no longer Ready", pod.workload)
        elif pod.node is None and pod.refusal and not earlier.refusal and pod.created_ms == at_ms:
            yield _Change(at_ms, "pod", "left Pending", pod.workload)
