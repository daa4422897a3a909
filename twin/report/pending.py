"""Which workloads had pods that waited for a node, for how long, and what the scheduler said."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from twin.analysis.why.explanation import explain_pod
from twin.cluster.history import History
from twin.cluster.objects import Pod
from twin.cluster.record import Version
from twin.cluster.state import Decision
from twin.results.drills import Why
from twin.scenario.events import Event

_MAX_WORKLOADS = 20
_MAX_MESSAGES = 3
# Each chain of causes loads the whole cluster, so they are given for about this many pod versions in all.
_CHAIN_BUDGET = 200_000
# In a recording, every pod waits a moment for the real scheduler.
_SHORTEST_WAIT_MS = 1000


class _Wait(NamedTuple):
    pod: Pod
    from_ms: int
    until_ms: int | None


class PendingWorkload(NamedTuple):
    """A workload whose pods waited for a node. `still` of its `pods` are waiting now."""

    namespace: str
    workload: str
    pods: int
    still: int
    from_ms: int
    longest_ms: int
    refusals: list[Decision]  # the first with each message
    example: str  # the pod that `why` is about
    why: Why | None


def pending_workloads(
    history: History, events: Sequence[Event], versions: Sequence[Version[Pod]], decisions: Sequence[Decision]
) -> tuple[list[PendingWorkload], int]:
    """The workloads whose pods waited longest, and how many more there are."""
    now_ms = history.now_ms

    def badness(wait: _Wait) -> tuple[bool, int]:
        return wait.until_ms is None, (now_ms if wait.until_ms is None else wait.until_ms) - wait.from_ms

    by_scope: defaultdict[str, list[_Wait]] = defaultdict(list)
    for wait in _waits(versions):
        by_scope[wait.pod.scope].append(wait)
    ranked = sorted(by_scope.values(), key=lambda waits: (max(map(badness, waits)), len(waits)), reverse=True)
    refusals = _refusals(decisions)
    chains = max(1, _CHAIN_BUDGET // max(1, len(versions)))
    found = []
    for rank, waits in enumerate(ranked[:_MAX_WORKLOADS]):
        worst = max(waits, key=badness)
        pod, at_ms = worst.pod, now_ms if worst.until_ms is None else worst.from_ms
        found.append(
            PendingWorkload(
                namespace=pod.namespace,
                workload=pod.workload,
                pods=len(waits),
                still=sum(wait.until_ms is None for wait in waits),
                from_ms=min(wait.from_ms for wait in waits),
                longest_ms=max(badness(wait)[1] for wait in waits),
                refusals=list(refusals.get(pod.scope, {}).values())[:_MAX_MESSAGES],
                example=pod.name,
                why=explain_pod(history, events, pod.namespace, pod.name, at_ms).why if rank < chains else None,
            )
        )
    return found, len(ranked) - len(found)


def _waits(versions: Sequence[Version[Pod]]) -> list[_Wait]:
    waits: dict[int, _Wait] = {}
    for version in versions:
        pod = version.record
        if pod.node is None and not pod.terminating:
            earlier = waits.get(pod.ordinal)
            waits[pod.ordinal] = _Wait(pod, earlier.from_ms if earlier else version.since_ms, version.until_ms)
    return [
        wait for wait in waits.values() if wait.until_ms is None or wait.until_ms - wait.from_ms >= _SHORTEST_WAIT_MS
    ]


def _refusals(decisions: Sequence[Decision]) -> dict[str, dict[str, Decision]]:
    found: defaultdict[str, dict[str, Decision]] = defaultdict(dict)
    for decision in decisions:
        if decision.outcome != "scheduled" and decision.message:
            found[f"{decision.namespace}/{decision.workload}"].setdefault(decision.message, decision)
    return found
