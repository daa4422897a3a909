"""The vocabulary of Jobs: their names, their rules, and sets of completion indexes."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator

from twin.kube.shared import Api

COMPLETION_INDEX = "batch.kubernetes.io/job-completion-index"
JOB_CONTROLLER = "kubernetes.io/job-controller"
CRON_JOB = "cronjob/"

_HOOKS = ("helm.sh/hook", "argocd.argoproj.io/hook")
_INTERVAL = re.compile(r"([0-9]{1,10})(?:-([0-9]{1,10}))?")

# The first and last index of each run, in order. A Job may have millions of indexes.
Indexes = tuple[tuple[int, int], ...]


class FailureCondition(Api, frozen=True):
    type: str = ""
    status: str = "True"


class ExitCodes(Api, frozen=True):
    container_name: str = ""
    operator: str = ""
    values: tuple[int, ...] = ()


class FailureRule(Api, frozen=True):
    action: str = ""
    on_pod_conditions: tuple[FailureCondition, ...] = ()
    on_exit_codes: ExitCodes | None = None


class FailurePolicy(Api, frozen=True):
    rules: tuple[FailureRule, ...] = ()


class SuccessRule(Api, frozen=True):
    succeeded_indexes: str | None = None
    succeeded_count: int | None = None


class SuccessPolicy(Api, frozen=True):
    rules: tuple[SuccessRule, ...] = ()


def is_hook(annotations: Container[str]) -> bool:
    """Whether Helm or Argo CD runs the object as a step of a release, and waits for it to end."""
    return any(key in annotations for key in _HOOKS)


def parse_indexes(text: str) -> Indexes:
    """From Kubernetes' form, `1,3-5`. What is not an interval is left out."""
    found = filter(None, map(_INTERVAL.fullmatch, text.split(",")))
    return joined((int(each[1]), int(each[2] or each[1])) for each in found)


def joined(*sets: Iterable[tuple[int, int]]) -> Indexes:
    runs: list[tuple[int, int]] = []
    for first, last in sorted(run for each in sets for run in each if run[0] <= run[1]):
        if runs and first <= runs[-1][1] + 1:
            runs[-1] = runs[-1][0], max(last, runs[-1][1])
        else:
            runs.append((first, last))
    return tuple(runs)


def count_of(indexes: Indexes, below: int) -> int:
    return sum(min(last + 1, below) - first for first, last in indexes if first < below)


def absent_from(indexes: Indexes, below: int) -> Iterator[int]:
    """The other indexes, lowest first."""
    start = 0
    for first, last in (*indexes, (below, below)):
        yield from range(start, min(first, below))
        start = last + 1
