"""Plays a scenario to its end, in memory or in a database, and shows how it went."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from twin.analysis.tally import Subject
from twin.analysis.verdict.judge import judge
from twin.analysis.wording import counted
from twin.cli.standing import domain_key, print_pending, print_standing, workloads_as_json
from twin.cli.story import print_story
from twin.cli.terminal import ShowProgress, Styled, heading, print_json, progress, say
from twin.cli.words import Clock, print_fixes, print_outcome, print_verdict, show_advance
from twin.cluster.cluster import Cluster
from twin.cluster.history import History, MemoryHistory
from twin.engine.engine import Engine, Goal, Stop
from twin.experiments.running import advance, horizon_warnings, last_expected_ms, run_to_end
from twin.results.drills import Fix, Seconds, Verdict
from twin.scenario.events import Event
from twin.scenario.model import Scenario
from twin.scenario.parsing.scenario import Parsed
from twin.scenario.times import seconds
from twin.service.limits import ServiceLimits

# Each search for fixes simulates a dozen forks.
MOST_SEARCHES = 3


class Played(NamedTuple):
    scenario: Scenario
    history: History
    cluster: Cluster
    events: list[Event]
    stop: Stop
    verdict: Verdict
    stored_as: str | None = None


def reseeded(parsed: Parsed, seed: int | None) -> Parsed:
    return parsed if seed is None else parsed._replace(scenario=replace(parsed.scenario, seed=seed))


def play(parsed: Parsed, until_ms: int | None, db: str | None) -> AbstractContextManager[Played]:
    return nullcontext(_in_memory(parsed, until_ms)) if db is None else _in_database(parsed, until_ms, db)


def _in_memory(parsed: Parsed, until_ms: int | None) -> Played:
    scenario, history, end = parsed.scenario, MemoryHistory(), _planned_end(parsed.scenario, until_ms)
    engine: Engine | None = None

    def look(show: ShowProgress) -> None:
        if engine:
            decisions = len(history.decisions()) + len(engine.cluster.journal.decisions)
            show_advance(show, seconds(engine.now_ms), end, decisions)

    with progress(scenario.name, look):
        engine = Engine.create(scenario)
        if until_ms is None:
            stop = run_to_end(engine, history, scenario.expect)
        else:
            stop = advance(engine, history, Goal(to_ms=until_ms))
        return _judged(parsed, history, engine.cluster, engine.events, stop)


@contextmanager
def _in_database(parsed: Parsed, until_ms: int | None, db: str) -> Iterator[Played]:
    from twin.service.core import Service

    scenario, end = parsed.scenario, _planned_end(parsed.scenario, until_ms)
    with Service.open(db, ServiceLimits.from_environment(os.environ)) as service:
        with progress(scenario.name) as show:
            identifier = service.create_parsed(parsed).id
            go = partial(service.advance, identifier, on_progress=lambda p: show_advance(show, p.at, end, p.decisions))
            reached = go({"until": "settled"} if until_ms is None else {"to": end})
            if end > reached.now:
                go({"to": end})
        with service.reading(identifier) as stored:
            history, stop = stored.history, Stop(reached.stopped, reached.loop)
            played = _judged(parsed, history, history.cluster_at(history.now_ms), stored.events(), stop)
            yield played._replace(stored_as=identifier)


def _judged(parsed: Parsed, history: History, cluster: Cluster, events: list[Event], stop: Stop) -> Played:
    warnings = [*parsed.warnings, *horizon_warnings(stop)]
    verdict = judge(history, events, parsed.scenario.expect, warnings=warnings, ended=True)
    return Played(parsed.scenario, history, cluster, events, stop, verdict)


def _planned_end(scenario: Scenario, until_ms: int | None) -> Seconds:
    last_event_ms = scenario.timeline[-1].at_ms if scenario.timeline else 0
    return seconds(max(last_event_ms, last_expected_ms(scenario.expect)) if until_ms is None else until_ms)


def write_files(played: Played, junit: Path | None, report: Path | None) -> None:
    if junit:
        from twin.report.junit import verdict_xml

        junit.write_bytes(verdict_xml(played.scenario.name, played.verdict))
    if report:
        from twin.report.run import run_report

        report.write_text(run_report(played.scenario.name, played.history, played.events, played.verdict), "utf-8")


def print_as_json(played: Played, *, fixes: bool) -> None:
    result = {
        "now": seconds(played.history.now_ms),
        "stopped": played.stop.why,
        "passed": played.verdict.passed,
        "decisions": len(played.history.decisions()),
        "workloads": workloads_as_json(played.history, played.cluster),
        "verdict": played.verdict,
    }
    if fixes:
        result["fixes"] = [{"for": title, "fixes": found, "notes": notes} for title, found, notes in _searches(played)]
    print_json(result)


def print_for_people(played: Played, key: str | None, *, fixes: bool, whole: bool) -> None:
    scenario, history, cluster = played.scenario, played.history, played.cluster
    clock, decisions = Clock(scenario.start), history.decisions()
    key = domain_key(cluster, key)
    sizes = counted(len(cluster.nodes), "node"), counted(len(cluster.pods), "pod"), counted(len(decisions), "decision")
    say(Styled(scenario.name, "strong"), f": {', '.join(sizes)}, seed {scenario.seed}")
    print_story(history, played.events, decisions, clock, whole=whole)
    print_standing(history, key, clock, eventful=bool(played.events), whole=whole)
    print_pending(cluster, whole=whole)
    if judged := [decision.agrees for decision in decisions if decision.agrees is not None]:
        heading("Agreement")
        say(f"  The twin ranks the real node first in {sum(judged)} of {counted(len(judged), 'recorded placement')}.")
    print_verdict(played.verdict, whole=whole)
    for title, found, notes in _searches(played) if fixes else ():
        heading(f"Fixes tried for {title}")
        print_fixes(found, notes)
    curable = cluster.pods_on(None) or any(item.status == "failed" for item in played.verdict.items)
    hint = " --fixes tries changes that may help." if curable and not fixes else ""
    print_outcome(played.verdict.passed, played.verdict.message + hint)


def _searches(played: Played) -> Iterator[tuple[str, list[Fix], list[str]]]:
    """For the first few failed expectations or, if there is none, workloads with a Pending pod."""
    from twin.experiments.fixes.expectations import fix_expectation
    from twin.experiments.why import explain_pod

    run = played.history, played.events, played.scenario.expect
    failed = [index for index, item in enumerate(played.verdict.items) if item.status == "failed"]
    for index in failed[:MOST_SEARCHES]:
        remedies = fix_expectation(*run, index)
        yield played.verdict.items[index].title, remedies.fixes, remedies.notes
    pending = {Subject(pod.namespace, pod.workload): pod for pod in played.cluster.pods_on(None) if not failed}
    for subject, pod in list(pending.items())[:MOST_SEARCHES]:
        why = explain_pod(*run, pod.namespace, pod.name, played.history.now_ms)
        yield f"the Pending pods of {subject}", why.fixes, why.notes
