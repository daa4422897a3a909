"""Finds the small changes that place a workload's Pending pods, by trying each on a fork."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from twin.analysis.why.explanation import Explanation
from twin.analysis.why.obstacles import Obstacles
from twin.cluster.history import History
from twin.cluster.objects import Workload
from twin.experiments.branch import ForkPoint
from twin.experiments.fixes.candidates import Idea, Reach, Target, Variant, put
from twin.experiments.fixes.node_ideas import node_ideas
from twin.experiments.fixes.rule_ideas import rule_ideas
from twin.experiments.fixes.trials import TrialResult, Trials, WorkLimit, broken_by
from twin.kube.faults import InvalidInput
from twin.kube.wording import counted
from twin.results.drills import Fix, Why
from twin.scenario.events import Event
from twin.scenario.expectations import Expectation

RECORDING_NOTE = "These were tried on forks with `simulate: true`; post them to such a fork."
CUT_SHORT_NOTE = "Not every change was tried: on a cluster of this size that would take too long."


class _Success(NamedTuple):
    variant: Variant
    outcome: TrialResult


def pending_ideas(history: History, target: Target, obstacles: Obstacles) -> list[Idea]:
    """The candidate fixes for a workload's Pending pods, least invasive first."""
    pods = [pod for pod in target.cluster.workload_pods(target.namespace, target.name) if not pod.terminating]
    ideas = [*rule_ideas(target, obstacles), *node_ideas(obstacles, max(1, sum(pod.node is None for pod in pods)))]
    if target.workload and any(pod.revision != target.workload.revision for pod in pods):
        ideas.append(Idea(Reach.NUDGE, "", target.unblockers()[:1]))
        ideas.append(Idea(Reach.DROPS_RULE, "", _rollback(history, target)))
    return sorted(ideas, key=attrgetter("reach"))


def _rollback(history: History, target: Target) -> list[Variant]:
    versions = history.versions(Workload, scope=f"{target.namespace}/{target.name}", to_ms=target.cluster.now_ms)
    earlier = [v.record for v in versions if target.workload and v.record.revision != target.workload.revision]
    # In a dump, an old ReplicaSet is all that is left of the earlier template.
    model = next((each for each in reversed(earlier) if not each.owner), None) or max(
        earlier, key=attrgetter("replicas"), default=None
    )
    if model is None or not target.spec:
        return []
    template = model.manifest.json()["spec"]["template"]
    template.get("metadata", {}).get("labels", {}).pop("pod-template-hash", None)
    undo = Variant(
        f"Roll {target.name} back to its earlier template", (), [target.patch([put("/spec/template", template)])]
    )
    return [undo, *map(undo.then, target.unblockers())]


def with_fixes(
    history: History, timeline: Sequence[Event], expectations: Sequence[Expectation], explanation: Explanation
) -> Why:
    """Adds to the explanation of a Pending pod the fixes that worked on a fork, and notes on those that did not.

    Whether a change helps is judged without the timeline's events to come, which might heal the pods anyway. What it
    is said to leave is measured with them, since a fork inherits them.
    """
    why, obstacles = explanation
    if obstacles is None:
        return why
    pod, origin = obstacles.pod, ForkPoint(history, obstacles.cluster.now_ms, obstacles.cluster)
    target = Target(origin.cluster, pod.namespace, pod.workload, pod)
    trials = Trials(origin, timeline, target, WorkLimit())
    search = _PendingSearch(trials)
    if search.baseline.pending == 0:
        note = "No fix is needed: left alone, the workload has no Pending pod once the cluster has settled."
        return replace(why, notes=[note])
    successes = list(search.run(pending_ideas(history, target, obstacles), set(obstacles.refused)))
    notes = [CUT_SHORT_NOTE] if trials.limit.is_reached else []
    pending_now = sum(each.node is None for each in origin.cluster.workload_pods(pod.namespace, pod.workload))
    baseline = trials.run([], future=True, expectations=expectations)
    fixes = []
    for variant, _ in successes:
        events = target.events_of(variant)
        outcome = trials.run(events, future=True, expectations=expectations)
        if outcome.applied and outcome.pending < pending_now:
            what = target.title_of(variant) + side_effects(outcome, baseline)
            fixes.append(Fix(what=what, events=events, pending=outcome.pending, breaks=broken_by(outcome, baseline)))
        else:
            notes.append(f"Helps now, but not with the timeline's later events: {variant.what}.")
    if trials.has_future and baseline.pending == 0:
        without = " Each fix also worked without them." if fixes else ""
        notes.append(f"The timeline's later events leave none of its pods Pending anyway.{without}")
    if origin.cluster.config.recording:
        notes.append(RECORDING_NOTE)
    notes += [f"Tried, and no help: {what}." for what in search.in_vain]
    if not fixes and not search.in_vain:
        notes.append("None of the small changes that the twin knows fits this reason.")
    return replace(why, fixes=sorted(fixes, key=lambda fix: fix.pending > 0), notes=notes)


def side_effects(outcome: TrialResult, baseline: TrialResult) -> str:
    """A remark on the harm that a fix does, to follow its title; empty if it does none."""
    if outcome.pending > baseline.pending:
        return " (with the timeline's later events, this ends with more pods Pending than doing nothing)"
    displaced = outcome.others_pending - baseline.others_pending
    return f" (leaves {counted(displaced, 'more pod')} of other workloads Pending)" if displaced > 0 else ""


class _PendingSearch:
    def __init__(self, trials: Trials) -> None:
        self._trials, self._target = trials, trials.target
        self.baseline = trials.run([], future=False)
        self.in_vain: list[str] = []

    def run(self, ideas: list[Idea], refusing: set[str]) -> Iterator[_Success]:
        """Tries each idea that fits a refusal, and then pairs if none cured all: one refusal can hide the next."""
        cured = False
        fitting = [idea for idea in ideas if idea.plugin in ("", *refusing) and idea.variants]
        for idea in fitting:
            if self._trials.limit.is_reached:
                return
            if success := self._best(idea.variants):
                cured |= success.outcome.pending == 0
                yield success
            else:
                self.in_vain.append(idea.variants[-1].what)
        pairs = [(a, b) for a, b in combinations(ideas, 2) if a.plugin != b.plugin and a.variants and b.variants]
        for first, second in sorted(pairs, key=lambda pair: pair[0].reach + pair[1].reach):
            if cured or self._trials.limit.is_reached:
                return
            success = (
                self._best([first.variants[-1].then(second.variants[-1])])
                if first in fitting or second in fitting
                else None
            )
            if success and success.outcome.pending == 0:
                cured = True
                yield success

    def _best(self, variants: Sequence[Variant]) -> _Success | None:
        """The least invasive variant that cures all, or else the one that helps most."""
        best = None
        for unblocker in (None, *self._target.unblockers()):
            for plain in variants:
                if (unblocker and not plain.edits) or (best and self._trials.limit.is_reached):
                    continue
                variant = plain.then(unblocker) if unblocker else plain
                outcome = self._try(variant)
                if outcome and (not best or outcome.pending < best.outcome.pending):
                    if plain.edits and outcome.pending >= self._control(unblocker):
                        continue
                    best = _Success(variant, outcome)
                    if outcome.pending == 0:
                        return best
        return best

    def _try(self, variant: Variant) -> TrialResult | None:
        try:
            outcome = self._trials.run(self._target.events_of(variant), future=False)
        except InvalidInput:
            return None
        before = self.baseline
        # Fewer Pending pods may only mean that a rollout has dropped some.
        gains = outcome.serving > before.serving or (outcome.serving == before.serving and outcome.pending == 0)
        helps = outcome.pending < before.pending and gains
        return outcome if helps and outcome.applied and outcome.settled >= before.settled else None

    def _control(self, unblocker: Variant | None) -> int:
        """The pods that a plain restart leaves Pending. Any edit rolls the pods too, so it must do better."""
        for restart in self._target.restart():
            if outcome := self._try(restart.then(unblocker) if unblocker else restart):
                return outcome.pending
        return self.baseline.pending
