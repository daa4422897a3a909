"""Finds changes that make a failed expectation hold, by trying each on a fork."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter

from twin.analysis.distribution import point_history
from twin.analysis.tally import Subject
from twin.analysis.verdict.judge import judge
from twin.analysis.why.obstacles import Obstacles
from twin.analysis.wording import subject_of
from twin.cluster.cluster import Cluster
from twin.cluster.history import History
from twin.experiments.branch import ForkPoint
from twin.experiments.fixes.candidates import Idea, Target, Variant
from twin.experiments.fixes.outage_ideas import cures, precautions
from twin.experiments.fixes.pending import CUT_SHORT_NOTE, RECORDING_NOTE, pending_ideas, side_effects
from twin.experiments.fixes.trials import Trials, WorkLimit, broken_by
from twin.kube.faults import InvalidInput
from twin.kube.selectors import ZONE
from twin.results.drills import Fix, Judgement, Remedies
from twin.scenario.events import Event
from twin.scenario.expectations import Expectation
from twin.scenario.times import format_duration, parse_duration, seconds
from twin.version import ENGINE

# A cure comes this long after the event before it, if there is time, as it would from a person on call.
_REACTION_MS = 60_000


def fix_expectation(
    history: History, timeline: Sequence[Event], expectations: Sequence[Expectation], index: int
) -> Remedies:
    """The fixes that make expectation `index` hold, each with the time at which it was tried.

    Cures come between the last event and the violation, and precautions before the event.
    """
    expectation = expectations[index]
    (judgement,) = judge(history, timeline, [expectation], ended=True).items
    if judgement.status != "failed" or judgement.first_violation_at is None or judgement.since is None:
        note = "It has not failed." if judgement.status != "failed" else "No change helps one that tested nothing."
        return Remedies(engine=ENGINE, at=seconds(history.now_ms), fixes=[], notes=[note])
    seen_ms = min(parse_duration(judgement.first_violation_at), history.now_ms)
    since_ms = parse_duration(judgement.since)
    scene = _target(history.cluster_at(seen_ms), subject_of(expectation), judgement.workload)
    if scene is None:
        return Remedies(engine=ENGINE, at=seconds(seen_ms), fixes=[], notes=["Its pods are not those of one workload."])
    search = _ExpectationSearch(history, timeline, expectations, index, scene)
    for_pending = _ideas_for_pending(history, scene)
    if since_ms < seen_ms:
        last_ms = max(since_ms, *(event.at_ms for event in timeline if event.at_ms < seen_ms), 0)
        cure_ms = last_ms + min(_REACTION_MS, (seen_ms - last_ms) // 4000 * 1000)
        search.try_at(cure_ms, [*for_pending, *cures(scene, expectation)])
    if not search.found and expectation.skew and any(event.at_ms == seen_ms for event in timeline):
        # Pods are moved within an instant, so skew can be cured right behind the event that caused it.
        search.try_at(seen_ms, list(cures(scene, expectation)))
    if (calm_ms := _calm_before(history, scene, judgement, timeline)) is not None:
        edits = [idea for idea in for_pending if not search.found and all(variant.edits for variant in idea.variants)]
        search.try_at(calm_ms, [*edits, *precautions(scene, expectation)])
    notes = [CUT_SHORT_NOTE] if search.limit.is_reached else []
    notes += [RECORDING_NOTE] if scene.cluster.config.recording else []
    notes += [f"Tried, and no help: {what}." for what in search.in_vain]
    if not search.found and not search.in_vain:
        notes.append("None of the small changes that the twin knows fits this failure.")
    found = sorted(search.found, key=lambda entry: (entry[0], -entry[1]))
    fork_ms = min((at_ms for _, at_ms, _ in found), default=seen_ms)
    return Remedies(engine=ENGINE, at=seconds(fork_ms), fixes=[fix for _, _, fix in found], notes=notes)


def _target(cluster: Cluster, subject: Subject, workload: str | None) -> Target | None:
    if workload is None and subject.selector is not None:
        names = {pod.workload for pod in cluster.select_pods(subject.namespace, subject.selector)}
        workload = names.pop() if len(names) == 1 else None
    return None if workload is None else Target(cluster, subject.namespace, workload)


def _calm_before(history: History, scene: Target, judgement: Judgement, timeline: Sequence[Event]) -> int | None:
    """When the workload first had all its pods serving, if that was before the event that led to the failure."""
    event_ms = next((event.at_ms for event in timeline if event.id == judgement.event), 0)
    points = point_history(history, Subject(scene.namespace, scene.name), ZONE, to_ms=event_ms - 1).points
    return next((parse_duration(point.at) for point in points if point.serving >= point.desired > 0), None)


def _ideas_for_pending(history: History, scene: Target) -> list[Idea]:
    pods = scene.cluster.workload_pods(scene.namespace, scene.name)
    pod = next((pod for pod in reversed(pods) if pod.node is None and not pod.terminating), None)
    if pod is None:
        return []
    obstacles = Obstacles(scene.cluster, pod)
    return [idea for idea in pending_ideas(history, scene, obstacles) if idea.plugin in ("", *obstacles.refused)]


class _ExpectationSearch:
    def __init__(
        self,
        history: History,
        timeline: Sequence[Event],
        expectations: Sequence[Expectation],
        index: int,
        scene: Target,
    ) -> None:
        self._history, self._timeline, self._scene = history, timeline, scene
        self._expectations, self._index = expectations, index
        self.limit = WorkLimit()
        self.found: list[tuple[int, int, Fix]] = []  # with its reach and its time
        self.in_vain: list[str] = []
        self._worked: list[Variant] = []

    def try_at(self, at_ms: int, ideas: list[Idea]) -> None:
        if not (ideas := [idea for idea in ideas if idea.variants]):
            return
        trials = Trials(ForkPoint(self._history, at_ms), self._timeline, self._scene, self.limit)
        when = f"at {format_duration(at_ms)}"
        # Leaving a recording can be enough to change the outcome, and then no change deserves the credit.
        if trials.run([], future=True, expectations=self._expectations).judgements[self._index].status == "passed":
            return
        for idea in sorted(ideas, key=attrgetter("reach")):
            if self.limit.is_reached:
                return
            fixes = (self._try(trials, variant, when) for variant in self._attempts(idea))
            if fix := next(filter(None, fixes), None):
                self.found.append((idea.reach, at_ms, fix))
            else:
                self.in_vain.append(f"{idea.variants[-1].what}, {when}")

    def _attempts(self, idea: Idea) -> Iterator[Variant]:
        yield from idea.variants
        for unblocker in self._scene.unblockers():
            # If that step is enough by itself, an edit on top of it deserves no credit.
            if not any(variant.begins_with(unblocker) for variant in self._worked):
                yield from (variant.then(unblocker) for variant in idea.variants if variant.edits)

    def _try(self, trials: Trials, variant: Variant, when: str) -> Fix | None:
        try:
            events = [{"at": seconds(trials.origin.at_ms), **event} for event in self._scene.events_of(variant)]
            outcome = trials.run(events, future=True, expectations=self._expectations)
        except InvalidInput:
            return None
        if not outcome.applied or outcome.judgements[self._index].status != "passed":
            return None
        self._worked.append(variant)
        baseline = trials.run([], future=True, expectations=self._expectations)
        what = f"{self._scene.title_of(variant)}, {when}{side_effects(outcome, baseline)}"
        return Fix(what=what, events=events, pending=outcome.pending, breaks=broken_by(outcome, baseline))
