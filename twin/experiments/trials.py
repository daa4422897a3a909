"""Tries events on forks in memory, exactly as posting them to a fork would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from twin.analysis.verdict.judge import judge
from twin.cluster.cluster import Cluster
from twin.cluster.state import EventState
from twin.engine.engine import Goal
from twin.experiments.branch import Branch, ForkPoint
from twin.experiments.fixes.candidates import Target
from twin.experiments.running import fork_engine, run_to_end
from twin.kube.faults import refusal
from twin.kube.shared import Json, canonical_json
from twin.results.drills import Judgement
from twin.scenario.events import Event
from twin.scenario.expectations import Expectation

# Work is counted in records copied and written, not in seconds, so that the same question gets the same answer.
_WORK = 1_500_000
_MIN_TRIALS, _MAX_TRIALS = 6, 80
_MOST_CHANGES = 5_000_000  # of one trial, which keeps them all in memory


class Outcome(NamedTuple):
    """Of the target, once the fork has settled."""

    applied: bool  # every event that was tried was carried out
    settled: bool
    pending: int
    serving: int
    others_pending: int
    judgements: list[Judgement]


class Budget:
    def __init__(self) -> None:
        self.work = self.trials = 0

    @property
    def is_spent(self) -> bool:
        return self.trials >= _MAX_TRIALS or (self.trials >= _MIN_TRIALS and self.work >= _WORK)


class Trials:
    def __init__(self, origin: ForkPoint, timeline: Sequence[Event], target: Target, budget: Budget) -> None:
        self.origin, self.target, self.budget = origin, target, budget
        begun = origin.cluster.table(EventState)
        self._timeline, self._past = timeline, [event for event in timeline if event.id in begun]
        self.has_future = len(self._past) < len(timeline)
        self._outcomes: dict[tuple[bytes, bool, bool], Outcome] = {}

    def run(self, events: list[Json], *, future: bool, expectations: Sequence[Expectation] = ()) -> Outcome:
        """Without `future`, the timeline's events that are still to come are left out. Raises InvalidInput."""
        key = canonical_json(events), future and self.has_future, bool(expectations)
        if key not in self._outcomes:
            self._outcomes[key] = self._run(events, future, expectations)
        return self._outcomes[key]

    def _run(self, raw: list[Json], future: bool, expectations: Sequence[Expectation]) -> Outcome:
        cluster = self.origin.cluster.copy()
        first_change = cluster.journal.head
        history = Branch(self.origin, cluster) if expectations else None
        engine, tried = fork_engine(cluster, self._timeline if future else self._past, raw)

        def bound() -> bool:
            if cluster.journal.head - first_change > _MOST_CHANGES:
                reason = f"the rest of the run takes more than {_MOST_CHANGES:,} changes, the limit on trying a fix"
                raise refusal("fixes", reason)
            return False

        try:
            stop = run_to_end(engine, history, expectations, bound) if history else engine.advance(Goal(), bound)
        finally:
            self.budget.trials += 1
            self.budget.work += len(cluster.pods) + 4 * len(cluster.nodes) + 4 * (cluster.journal.head - first_change)
        states, counts = cluster.table(EventState), self._count(cluster)
        return Outcome(
            applied=all(event.optional or states[event.id].status == "applied" for event in tried),
            settled=stop is not None and stop.why == "settled",
            pending=counts["pending"],
            serving=counts["serving"],
            others_pending=sum(not pod.terminating for pod in cluster.pods_on(None)) - counts["pending"],
            judgements=judge(history, engine.events, expectations, ended=True).items if history else [],
        )

    def _count(self, cluster: Cluster) -> Counter[str]:
        counts = Counter[str]()
        for pod in cluster.workload_pods(self.target.namespace, self.target.name):
            if not pod.terminating:
                node = cluster.nodes.get(pod.node or "")
                counts["pending"] += pod.node is None
                counts["serving"] += pod.ready and node is not None and node.failed_ms is None
        return counts


def broken_by(trial: Outcome, baseline: Outcome) -> list[str]:
    pairs = zip(trial.judgements, baseline.judgements, strict=True)
    return [after.title for after, before in pairs if before.status == "passed" != after.status]
