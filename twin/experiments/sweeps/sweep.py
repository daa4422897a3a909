"""Loses each zone, node or pool in turn, across seeds."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import msgspec

from twin.analysis.wording import title_of
from twin.experiments.executor import Task, on_dask, on_processes
from twin.experiments.sweeps.failures import failures_of, with_nodes
from twin.experiments.sweeps.run import Base, Plan, Report, label_of, must_survive, pack
from twin.kube.faults import refusal
from twin.kube.wording import listed
from twin.results.drills import Sweep, SweepFailure
from twin.scenario.expectations import Expectation
from twin.scenario.parsing.scenario import Parsed
from twin.scenario.times import format_duration

__all__ = ["Plan", "sweep"]

MAX_RUNS = 100_000
MAX_ROWS = 5_000_000  # runs times workloads


def sweep(
    parsed: Parsed,
    plan: Plan,
    *,
    workers: int = 1,
    dask: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """Seeds count up from the scenario's. The result does not depend on `workers` or `dask`. Raises InvalidInput."""
    scenario, assumed = with_nodes(parsed.scenario)
    if not 1 <= plan.seeds <= MAX_RUNS or scenario.seed + plan.seeds > 2**63:
        raise refusal("seeds", f"must be from 1 to {MAX_RUNS:,}, and the last seed must fit in 64 bits")
    packed = pack(scenario, plan)
    base = Base(packed, scenario.seed)
    failures, spared = failures_of(plan.fail, list(base.origin.cluster.nodes.values()), plan.only)
    _check_worthwhile(base, len(failures) * plan.seeds)
    tasks = [(seed, failure) for seed in range(scenario.seed, scenario.seed + plan.seeds) for failure in failures]
    reports: list[Report] = []
    progress = on_progress or (lambda done, total: None)
    progress(0, len(tasks))
    for report in _reports(packed, base, tasks, workers, dask):
        reports.append(report)
        progress(len(reports), len(tasks))
    reports.sort(key=lambda report: (report.run.failure, report.run.seed))
    groups = [list(group) for _, group in groupby(reports, key=lambda report: report.run.failure)]
    groups.sort(key=lambda group: (sum(not r.run.passed for r in group), max(map(_harm, group))), reverse=True)
    short = sorted({name for report in reports for name in report.short_before})
    warnings = [*parsed.warnings, *assumed, *spared, *(text for report in reports for text in report.warnings)]
    warnings += [f"Short of pods before any failure: {listed(short, 10)}."] if short else []
    warnings += _blind_spots(base, reports)
    return Sweep(
        passed=all(report.run.passed for report in reports),
        runs=[report.run for report in reports],
        failures=list(map(_digest, groups)),
        assumptions=list(dict.fromkeys(text for report in reports for text in report.assumptions)),
        warnings=list(dict.fromkeys(warnings)),
    )


def _over_too_soon(base: Base) -> list[Expectation]:
    ends = ((each, each.to_ms if each.at_ms is None else each.at_ms) for each in base.expectations)
    return [each for each, end_ms in ends if end_ms is not None and end_ms < base.origin.at_ms]


def _blind_spots(base: Base, reports: list[Report]) -> Iterator[str]:
    """What the expectations were not placed to see."""
    for expectation in _over_too_soon(base):
        yield f"This ends before the failure at {format_duration(base.origin.at_ms)}: {title_of(expectation)}."
    rows = (row for report in reports if report.run.passed for row in report.run.workloads)
    if short := sorted({label_of(row) for row in rows if must_survive(row.workload) and row.serving < row.desired}):
        yield f"Left short in runs that pass, since no expectation forbids it: {listed(short, 10)}."


def _check_worthwhile(base: Base, runs: int) -> None:
    at_ms = base.origin.at_ms
    if base.expectations and len(_over_too_soon(base)) == len(base.expectations):
        raise refusal(
            "at", f"every expectation ends before the failure at {format_duration(at_ms)}, so none would test it"
        )
    if not base.expectations and not any(must_survive(row.workload) and row.desired for row in base.workloads):
        raise refusal("", "there is no expectation, Deployment or StatefulSet, so the sweep would test nothing")
    if runs > MAX_RUNS or runs * len(base.workloads) > MAX_ROWS:
        limits = f"{MAX_RUNS:,} runs and {MAX_ROWS:,} rows of workloads in all"
        raise refusal("fail", f"{runs:,} runs of {len(base.workloads):,} workloads pass the limit of {limits}")


def _reports(packed: bytes, base: Base, tasks: Sequence[Task], workers: int, dask: str | None) -> Iterator[Report]:
    if dask is None and min(workers, len(tasks)) <= 1:
        for seed, failure in tasks:
            base = base if base.seed == seed else Base(packed, seed)
            yield base.run(failure)
        return
    encoded = on_processes(packed, tasks, min(workers, len(tasks))) if dask is None else on_dask(packed, tasks, dask)
    yield from map(msgspec.json.Decoder(Report).decode, encoded)


def _went_dark(report: Report) -> list[str]:
    rows = (row for row in report.run.workloads if must_survive(row.workload) and row.desired and not row.min_serving)
    return [label_of(row) for row in rows if label_of(row) not in report.short_before]


def _slowest_recovery(report: Report) -> float:
    times = (row.recovered_after for row in report.run.workloads if must_survive(row.workload))
    return max((math.inf if time is None else time for time in times), default=0)


def _harm(report: Report) -> tuple[float, ...]:
    rows = [row for row in report.run.workloads if must_survive(row.workload)]
    missing, dip = sum(max(0, row.desired - row.serving) for row in rows), sum(r.desired - r.min_serving for r in rows)
    return len(report.run.reasons), missing, len(_went_dark(report)), _slowest_recovery(report), dip


def _digest(reports: list[Report]) -> SweepFailure:
    worst = max(reports, key=_harm)
    slowest = _slowest_recovery(worst)
    return SweepFailure(
        failure=worst.run.failure,
        seeds=len(reports),
        failed_seeds=sum(not report.run.passed for report in reports),
        worst_seed=worst.run.seed,
        left_short=[label_of(r) for r in worst.run.workloads if must_survive(r.workload) and r.serving < r.desired],
        went_dark=_went_dark(worst),
        recovered_after=None if slowest == math.inf else slowest,
        reasons=worst.run.reasons,
    )
