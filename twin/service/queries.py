"""Questions about any moment of a stored scenario. `at` defaults to its now."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar, get_args

from twin.analysis.distribution import point_at, point_history, unknown_workload, workload_rows
from twin.analysis.tally import Subject
from twin.kube.faults import refusal, shown, suggestion
from twin.kube.kinds import parse_workload
from twin.kube.selectors import HOSTNAME, parse_selector
from twin.results.drills import Point, WorkloadRow
from twin.results.views import DEFAULT_PAGE, DecisionDetail, DecisionView, Item, NodeView, Outcome, Page, PodView, Time
from twin.scenario.times import parse_duration
from twin.scheduler.explain import explain_decision
from twin.service.core import Service
from twin.service.errors import LimitExceeded, NotFound
from twin.service.limits import variable
from twin.service.paging import read_cursor, write_cursor
from twin.service.presenting import decision_detail, decision_view, node_view, pod_view
from twin.service.requests import read_field
from twin.service.stored import StoredScenario
from twin.store import decisions as decision_log

Thing = TypeVar("Thing")


class _Moment:
    """Pages through a list of one moment. The cursor holds that moment, so an advance between pages shifts nothing."""

    def __init__(self, stored: StoredScenario, at: Time | None, limit: int, cursor: str | None) -> None:
        self.at_ms, self._first = read_cursor(cursor, limit, 2) or (stored.past_ms(at), 0)
        if self.at_ms > stored.now_ms:
            raise refusal("cursor", "is from another scenario")
        self._end = self._first + limit

    def page(self, things: Sequence[Thing], present: Callable[[Thing], Item]) -> Page[Item]:
        return Page(
            items=[present(thing) for thing in things[self._first : self._end]],
            next=write_cursor(self.at_ms, self._end) if self._end < len(things) else None,
        )


def workloads(
    service: Service,
    scenario_id: str,
    *,
    at: Time | None = None,
    namespace: str | None = None,
    limit: int = DEFAULT_PAGE,
    cursor: str | None = None,
) -> Page[WorkloadRow]:
    with service.reading(scenario_id) as stored:
        moment = _Moment(stored, at, limit, cursor)
        return moment.page(workload_rows(stored.history, moment.at_ms, namespace), lambda row: row)


def pods(
    service: Service,
    scenario_id: str,
    *,
    at: Time | None = None,
    namespace: str | None = None,
    workload: str | None = None,
    node: str | None = None,
    limit: int = DEFAULT_PAGE,
    cursor: str | None = None,
) -> Page[PodView]:
    """By namespace and name; of every namespace, unless one is given."""
    workload = _workload(workload)
    with service.reading(scenario_id) as stored:
        moment = _Moment(stored, at, limit, cursor)
        with stored.cluster_at(moment.at_ms) as cluster:
            candidates = cluster.pods.values() if node is None else cluster.pods_on(node)
            found = [
                pod for pod in candidates if namespace in (None, pod.namespace) and workload in (None, pod.workload)
            ]
            found.sort(key=lambda pod: (pod.namespace, pod.name))
            return moment.page(found, lambda pod: pod_view(cluster, pod))


def nodes(
    service: Service, scenario_id: str, *, at: Time | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
) -> Page[NodeView]:
    """In order of creation."""
    with service.reading(scenario_id) as stored:
        moment = _Moment(stored, at, limit, cursor)
        with stored.cluster_at(moment.at_ms) as cluster:
            return moment.page(list(cluster.nodes.values()), lambda node: node_view(cluster, node))


def distribution(
    service: Service,
    scenario_id: str,
    *,
    workload: str | None = None,
    selector: str | None = None,
    namespace: str = "default",
    key: str = HOSTNAME,
    at: Time | None = None,
) -> Point:
    subject = _subject(namespace, workload, selector)
    with service.reading(scenario_id) as stored:
        point = point_at(stored.history, subject, stored.past_ms(at), key)
        _check_exists(stored, subject, [point])
        return point


def history(
    service: Service,
    scenario_id: str,
    *,
    workload: str | None = None,
    selector: str | None = None,
    namespace: str = "default",
    key: str = HOSTNAME,
    from_: Time | None = None,
    to: Time | None = None,
    step: Time | None = None,
    limit: int = DEFAULT_PAGE,
    cursor: str | None = None,
) -> Page[Point]:
    subject = _subject(namespace, workload, selector)
    step_ms = None if step is None else read_field("step", parse_duration, step)
    if step_ms == 0:
        raise refusal("step", "must be at least 1ms")
    with service.reading(scenario_id) as stored:
        from_ms, to_ms = _window(stored, from_, to)
        if step_ms and (count := (to_ms - from_ms) // step_ms + 1) > service.limits.history_points:
            raise LimitExceeded(
                f"That step gives {count:,} points; the limit is {service.limits.history_points:,} "
                f"({variable('history_points')}). Take a larger step, or none to get a point at each change."
            )
        (from_ms,) = read_cursor(cursor, limit) or [from_ms]
        page = point_history(stored.history, subject, key, from_ms=from_ms, to_ms=to_ms, step_ms=step_ms, limit=limit)
        _check_exists(stored, subject, page.points)
        return Page(items=page.points, next=None if page.next_ms is None else write_cursor(page.next_ms))


def decisions(
    service: Service,
    scenario_id: str,
    *,
    namespace: str | None = None,
    pod: str | None = None,
    workload: str | None = None,
    node: str | None = None,
    outcome: str | None = None,
    from_: Time | None = None,
    to: Time | None = None,
    limit: int = DEFAULT_PAGE,
    cursor: str | None = None,
) -> Page[DecisionView]:
    if outcome is not None and outcome not in (known := get_args(Outcome)):
        raise refusal("outcome", f"{shown(outcome)} is not one of {', '.join(known)}{suggestion(outcome, known)}")
    equal = {"namespace": namespace, "pod": pod, "workload": _workload(workload), "node": node, "outcome": outcome}
    with service.reading(scenario_id) as stored:
        connection, row = stored.connection, stored.row
        from_ms, to_ms = _window(stored, from_, to)
        (after,) = read_cursor(cursor, limit) or [
            decision_log.count_until(connection, row, from_ms - 1) if from_ms else 0
        ]
        last = None if to is None else decision_log.count_until(connection, row, to_ms)
        found = decision_log.find(connection, row.number, after_seq=after, last_seq=last, limit=limit + 1, **equal)
    return Page(
        items=[decision_view(seq, made) for seq, made in found[:limit]],
        next=write_cursor(found[limit - 1][0]) if len(found) > limit else None,
    )


def decision(service: Service, scenario_id: str, seq: int) -> DecisionDetail:
    with service.reading(scenario_id) as stored:
        if not 1 <= seq <= stored.row.decisions:
            raise NotFound(f"There is no such decision: scenario {scenario_id} has {stored.row.decisions}, from 1 up.")
        ((_, made),) = decision_log.find(stored.connection, stored.row.number, after_seq=seq - 1, limit=1)
        cluster = stored.history.cluster_before(made)
    return decision_detail(seq, made, explain_decision(cluster, made))


def _workload(text: str | None) -> str | None:
    return None if text is None else read_field("workload", parse_workload, text)


def _subject(namespace: str, workload: str | None, selector: str | None) -> Subject:
    if (workload is None) == (selector is None):
        raise refusal("workload", "give either a workload, such as deployment/web, or a selector, such as app=web")
    compiled = None if selector is None else read_field("selector", parse_selector, selector)
    return Subject(namespace, _workload(workload), compiled)


def _window(stored: StoredScenario, from_: Time | None, to: Time | None) -> tuple[int, int]:
    """It ends at now, at the latest."""
    from_ms = 0 if from_ is None else stored.time_ms(from_, "from")
    if to is None:
        return from_ms, stored.now_ms
    if (to_ms := stored.time_ms(to, "to")) < from_ms:
        raise refusal("to", "is before `from`")
    return from_ms, min(to_ms, stored.now_ms)


def _check_exists(stored: StoredScenario, subject: Subject, points: list[Point]) -> None:
    """A mistyped name must not read as a workload with nothing Pending."""
    if subject.workload is None or any(point.desired for point in points):
        return
    if message := unknown_workload(stored.history, subject.namespace, subject.workload):
        raise NotFound(message[0].upper() + message[1:])
