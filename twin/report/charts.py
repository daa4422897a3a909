"""The geometry of a report's charts. The templates turn it into SVG."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from twin.analysis.distribution import point_history
from twin.analysis.tally import Subject
from twin.cluster.history import History
from twin.results.drills import Point
from twin.scenario.times import format_duration

WIDTH, HEIGHT = 260, 96
_MAX_DOMAINS = 6
_MAX_EVENT_LINES = 8
_TICK_STEPS_S = (1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400)


class ChartLine(NamedTuple):
    name: str
    path: str


class Axis(NamedTuple):
    ticks: list[tuple[float, str]]
    events: list[float]


class Charts(NamedTuple):
    """The charts of one workload. Each domain has a row of its own, `row_height` high."""

    subject: Subject
    worst_ms: int
    most_pods: int
    health: list[ChartLine]
    most_in_domain: int
    row_height: float
    domains: list[ChartLine]
    domains_left_out: int
    most_skew: int
    skew: str


def time_axis(end_ms: int, events_ms: Iterable[int]) -> Axis:
    end_ms = max(end_ms, 1)
    step_s = next((step for step in _TICK_STEPS_S if end_ms <= step * 5000), 86_400 * (end_ms // 345_600_000))
    ticks = [(round(at / end_ms * WIDTH, 1), format_duration(at)) for at in range(0, end_ms + 1, step_s * 1000)]
    lines = sorted({round(at / end_ms * WIDTH) for at in events_ms if at <= end_ms})
    return Axis(ticks, list(lines) if len(lines) <= _MAX_EVENT_LINES else [])


def charts_of(history: History, subject: Subject, key: str, first_event_ms: int) -> Charts:
    points = _all_points(history, subject, key)
    end_s = max(history.now_ms, 1) / 1000

    def line(value: Callable[[Point], int], top: int, height: float = HEIGHT) -> str:
        steps = [(round(point.at / end_s * WIDTH), value(point)) for point in points]
        return _step_path(steps, height / max(top, 1), height)

    def in_domain(name: str) -> Callable[[Point], int]:
        return lambda point: point.domains.get(name, 0)

    peaks: dict[str, int] = {}
    for point in points:
        peaks |= {name: count for name, count in point.domains.items() if count >= peaks.get(name, 0)}
    shown = sorted(sorted(peaks, key=lambda name: -peaks[name])[:_MAX_DOMAINS])
    most_pods = max(max(point.desired, point.ready, point.pending) for point in points)
    most_in_domain, most_skew = max(peaks.values(), default=0), max(point.skew for point in points)
    row_height = HEIGHT / max(len(shown), 1)
    return Charts(
        subject=subject,
        worst_ms=_worst_ms(points, first_event_ms),
        most_pods=most_pods,
        health=[
            ChartLine("serving", line(lambda point: point.serving, most_pods)),
            ChartLine("ready", line(lambda point: point.ready, most_pods)),
            ChartLine("desired", line(lambda point: point.desired, most_pods)),
            ChartLine("pending", line(lambda point: point.pending, most_pods)),
        ],
        most_in_domain=most_in_domain,
        row_height=round(row_height, 1),
        domains=[ChartLine(name, line(in_domain(name), most_in_domain, row_height - 4)) for name in shown],
        domains_left_out=len(peaks) - len(shown),
        most_skew=most_skew,
        skew=line(lambda point: point.skew, most_skew),
    )


def _worst_ms(points: list[Point], from_ms: int) -> int:
    # In a recording, every replacement is Pending for a few milliseconds.
    lasting = [point for point, later in pairwise(points) if point.at * 1000 >= from_ms and later.at - point.at >= 1]
    worst = max([*lasting, points[-1]], key=lambda p: (p.desired - p.serving, p.pending, p.desired - p.ready))
    return round(worst.at * 1000)


def _all_points(history: History, subject: Subject, key: str) -> list[Point]:
    page = point_history(history, subject, key)
    points = page.points
    while page.next_ms is not None:
        page = point_history(history, subject, key, from_ms=page.next_ms)
        points += page.points
    return points


def _step_path(steps: Sequence[tuple[int, int]], scale: float, height: float) -> str:
    """An SVG path of steps. The changes within a pixel become their least, greatest and last, so no dip is lost."""
    path, level = f"M0 {height - steps[0][1] * scale:.1f}", steps[0][1]
    for x, group in groupby(steps, key=lambda step: step[0]):
        values = [value for _, value in group]
        for value in (min(values), max(values), values[-1]):
            if value != level:
                path, level = f"{path}H{x}V{height - value * scale:.1f}", value
    return f"{path}H{WIDTH}"
