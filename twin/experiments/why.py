"""Why a pod is as it is, and what would help it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from twin.analysis.why.chain import PodStory
from twin.analysis.why.links import Link
from twin.analysis.why.obstacles import Obstacles
from twin.analysis.wording import describe_event
from twin.cluster.history import History
from twin.cluster.state import EventState
from twin.experiments.branch import ForkPoint
from twin.experiments.fixes.pending import fix_pending
from twin.results.drills import Cause, Why
from twin.scenario.events import Event, Observe
from twin.scenario.expectations import Expectation
from twin.scenario.times import seconds


def explain_pod(
    history: History,
    events: Sequence[Event],
    expectations: Sequence[Expectation],
    namespace: str,
    name: str,
    at_ms: int,
    *,
    fixes: bool = True,
) -> Why:
    """Raises UnknownPod. Trying `fixes` simulates a fork for each."""
    story = PodStory(history, namespace, name, at_ms)
    if not story.is_pending:
        return Why(causes=list(_causes(history, events, story.links())), fixes=[])
    origin = ForkPoint(history, at_ms)
    obstacles = Obstacles(origin.cluster, story.pod)
    causes = list(_causes(history, events, (*story.links(), *obstacles.links(story.nodes))))
    found, notes = fix_pending(origin, events, expectations, obstacles) if fixes else ([], [])
    return Why(causes=causes, fixes=found, spread=obstacles.spread(), notes=notes)


def _causes(history: History, events: Sequence[Event], links: Iterable[Link]) -> Iterator[Cause]:
    """The links in order, with the timeline events that they name among them."""
    chain: list[tuple[Link, str | None]] = [(link, None) for link in dict.fromkeys(links)]
    named = {link.cause for link, _ in chain}
    starts = {version.record.id: version for version in reversed(history.versions(EventState))}
    for event in events:
        if event.id in named and event.id in starts and not isinstance(event, Observe):
            what = f"Event {event.id}: {describe_event(event)}." + (f" Note: {event.note}" if event.note else "")
            chain.append((Link(starts[event.id].since_ms, starts[event.id].since, what), event.id))
    for link, event_id in sorted(chain, key=lambda pair: pair[0][:2]):
        if link.what:
            yield Cause(at=seconds(link.at_ms), what=link.what, event=event_id)
