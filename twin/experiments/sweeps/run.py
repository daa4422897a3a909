"""One run of a sweep. Its input and output are bytes, so it gives the same wherever it runs."""

from __future__ import annotations

import re
import threading
import zlib
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from twin.analysis.distribution import workload_rows
from twin.analysis.summary import summarize
from twin.analysis.tally import Subject
from twin.analysis.verdict.judge import judge
from twin.cluster.cluster import Cluster
from twin.cluster.history import MemoryHistory
from twin.engine.engine import Engine, Goal
from twin.experiments.branch import Branch, ForkPoint
from twin.experiments.running import advance, fork_engine, horizon_warnings, run_to_end
from twin.experiments.sweeps.failures import Failure
from twin.kube.shared import Json
from twin.results.drills import SummaryRow, SweepRun
from twin.scenario.model import Scenario
from twin.scenario.times import seconds
from twin.scheduler.explain import pending_message

QUIET_MS = 60_000


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """Without `at_ms` the failure comes a minute after the cluster has settled; without `for_ms` it lasts."""

    fail: str = "each-zone"
    at_ms: int | None = None
    for_ms: int | None = None
    delete_after_ms: int | None = None
    seeds: int = 1
    only: tuple[str, ...] = ()


class Report(msgspec.Struct, frozen=True):
    run: SweepRun
    short_before: list[str]
    assumptions: list[str]
    warnings: list[str]


def pack(scenario: Scenario, plan: Plan) -> bytes:
    return zlib.compress(msgspec.json.encode((scenario, plan)), 1)


def must_survive(workload: str) -> bool:
    return workload.startswith(("deployment/", "statefulset/"))


def label_of(row: SummaryRow) -> str:
    return str(Subject(row.namespace, row.workload))


class Base:
    """One seed's cluster just before the failure."""

    def __init__(self, packed: bytes, seed: int) -> None:
        scenario, self.plan = msgspec.json.decode(zlib.decompress(packed), type=tuple[Scenario, Plan])
        self.seed, self.expectations = seed, scenario.expect
        engine, history = Engine.create(replace(scenario, seed=seed)), MemoryHistory()
        at_ms = self.plan.at_ms
        if at_ms is None:
            advance(engine, history, Goal())
            at_ms = engine.now_ms + QUIET_MS
        advance(engine, history, Goal(to_ms=at_ms))
        self.timeline, self.origin = engine.events, ForkPoint(history, at_ms, engine.cluster)
        self.workloads = workload_rows(history, at_ms)
        self._short = [str(Subject(row.namespace, row.workload)) for row in self.workloads if row.serving < row.desired]

    def run(self, failure: Failure) -> Report:
        cluster, added = self.origin.cluster.copy(), list(self._events(failure))
        history = Branch(self.origin, cluster)
        engine, events = fork_engine(cluster, self.timeline, added)
        stop = run_to_end(engine, history, self.expectations)
        verdict = judge(history, engine.events, self.expectations, warnings=horizon_warnings(stop), ended=True)
        rows = summarize(history, from_event=events[0].id)
        reasons = [problem.message for problem in verdict.events]
        reasons += [item.message for item in verdict.items if item.status != "passed"]
        if not self.expectations:
            reasons += [
                self._shortfall(cluster, row)
                for row in rows
                if must_survive(row.workload) and row.serving < row.desired
            ]
        run = SweepRun(
            failure=failure.name, seed=self.seed, passed=not reasons, workloads=rows, events=added, reasons=reasons
        )
        return Report(run, self._short, verdict.assumptions, verdict.warnings)

    def _events(self, failure: Failure) -> Iterator[Json]:
        plan, at_ms, nodes = self.plan, self.origin.at_ms, {failure.field: failure.value}
        deletion = {} if plan.delete_after_ms is None else {"deleteAfter": seconds(plan.delete_after_ms)}
        yield {"at": seconds(at_ms), "action": "fail", **nodes, **deletion}
        if plan.for_ms is not None:
            # Optional, since nodes that were deleted in the meantime cannot come back.
            yield {"at": seconds(at_ms + plan.for_ms), "action": "recover", **nodes, "optional": True}

    def _shortfall(self, cluster: Cluster, row: SummaryRow) -> str:
        text = f"{label_of(row)} is left with {row.serving} of {row.desired} serving"
        before = " It was short before the failure too." if label_of(row) in self._short else ""
        return f"{text}{_what_holds_back(cluster, row)}.{before}"


def _what_holds_back(cluster: Cluster, row: SummaryRow) -> str:
    pods = cluster.workload_pods(row.namespace, row.workload)
    for pod in pods:
        if pod.node is None:
            gist = re.split(r"\.? (?:no new claims|preemption:)", pending_message(cluster, pod) or "")[0]
            return f" and {row.pending} Pending ({gist.removesuffix('.')})"
    for pod in pods:
        node = cluster.nodes.get(pod.node or "")
        if node is None or node.failed_ms is None:
            continue
        if not pod.terminating:
            return f": pod {pod.name} is never evicted from {node.name}"
        if row.workload.startswith("statefulset/"):
            return f": pod {pod.name} stays Terminating, and is not replaced until the Node {node.name} is deleted"
    return ""


_settling = threading.Lock()
_last_base = lru_cache(maxsize=1)(Base)


def run_failure(packed: bytes, seed: int, failure: Failure) -> bytes:
    """For a worker, which keeps the last seed that it settled."""
    with _settling:
        base = _last_base(packed, seed)
    return msgspec.json.encode(base.run(failure))
