"""NodeResourcesFit: the pod's requests must fit, and how full the node would be gives a score."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from twin.cluster.objects import Pod
from twin.kube.config.plugin_args import ShapePoint, WeightedResource
from twin.kube.config.scheduler import Profile
from twin.kube.quantity import CPU, EPHEMERAL_STORAGE, MEMORY, PODS
from twin.kube.template import PodTemplate
from twin.scheduler.cache.columns import Ints, Mask, NodeColumns, Slots
from twin.scheduler.cache.node_sets import NodeSet
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.kernel import compiled
from twin.scheduler.plugin import (
    MAX_SCORE,
    ClusterEvent,
    Filter,
    FilterRule,
    PluginRequest,
    Scorer,
    Verdict,
    Where,
)
from twin.scheduler.selection import Bound, at_least, nodes_below


def needs(template: PodTemplate, profile: Profile) -> dict[str, int]:
    """The amounts that must be free on a node for this pod to fit."""
    ignored, groups = profile.fit.ignored_resources, profile.fit.ignored_resource_groups
    if not ignored and not groups:
        return template.footprint
    wanted = {PODS: 1}
    for name, amount in template.requests.items():
        extended = "/" in name and "kubernetes.io/" not in name
        if not (extended and (name in ignored or name.partition("/")[0] in groups)):
            wanted[name] = amount
    return wanted


def shortage_of(resource: str) -> str:
    """Upstream's reason for a node that has too little of it."""
    return "Too many pods" if resource == PODS else f"Insufficient {resource}"


class _Fit(Filter):
    lists_every_reason = True
    retry_on = (ClusterEvent.ROOM, ClusterEvent.ALLOCATABLE)

    def __init__(self, request: PluginRequest) -> None:
        self._columns, self._release = request.cache.columns, request.release
        self._needs = needs(request.pod.template, request.profile)
        self.width = len(self._needs)
        self._reasons: list[tuple[str, int, str, NodeSet]] = []
        for name in self._needs:
            self._columns.track(name)
        self._bounds = [at_least(amount, self._columns.free[name]) for name, amount in self._needs.items()]

    def effects(self, others: Sequence[Pod]) -> Ints:
        taken = [other.template.footprint for other in others]
        rows = [[each.get(name, 0) for each in taken] for name in self._needs]
        return np.array(rows, dtype=np.int64)

    def effect_in(self, nodes: NodeSet, outlook: Outlook) -> Ints:
        return np.array([self._columns.free[name] - outlook.free(name) for name in self._needs])

    def changes(self) -> int:
        return 0

    def bounds(self) -> list[Bound]:
        return self._bounds

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        free = self._columns.free
        return [
            FilterRule(
                free[name][where] >= (amount if extra is None else extra[row] + amount), shortage_of(name), False
            )
            for row, (name, amount) in enumerate(self._needs.items())
        ]

    def verdicts(self, nodes: NodeSet, outlook: Outlook) -> list[Verdict]:
        if not self._reasons:
            self._reasons = [
                (name, amount, shortage_of(name), self._too_small(name, amount)) for name, amount in self._needs.items()
            ]
        return [(outlook.short_of(name, amount), reason, never) for name, amount, reason, never in self._reasons]

    def _too_small(self, name: str, amount: int) -> NodeSet:
        """The nodes that could never have enough, if the release looks for them."""
        counts = self._release.oversized_is_unresolvable and name != PODS
        return nodes_below(amount, self._columns.allocatable[name]) if counts else 0


def prepare_filter(request: PluginRequest) -> Filter:
    return _Fit(request)


class Usage(NamedTuple):
    """One resource that counts towards a score."""

    weight: int
    free: Ints
    capacity: Ints  # 1 where the node has none, to divide by
    present: Mask | None  # None when every node has some

    def room(self, slots: Slots, wanted: int) -> tuple[Ints, Ints]:
        """The capacity of some nodes, and what is left of it once that much more is taken."""
        return self.capacity[slots], np.maximum(self.free[slots] - wanted, 0)


def usages(
    columns: NodeColumns, resources: tuple[WeightedResource, ...], requests: dict[str, int], *, defaulted: bool
) -> tuple[list[Usage], list[int]]:
    """The resources that count towards a score, and how much the pod wants of each.

    An extended resource counts only for a pod that asks for it, and no resource counts on a node that lacks it.
    """

    def make() -> tuple[list[Usage], list[str]]:
        counted = [each for each in resources if each.name in (CPU, MEMORY, EPHEMERAL_STORAGE, *requests)]
        return [_usage(columns, each, defaulted) for each in counted], [each.name for each in counted]

    parts, names = columns.cached((resources, defaulted, *requests), make)
    return parts, [requests.get(name, 0) for name in names]


def _usage(columns: NodeColumns, resource: WeightedResource, defaulted: bool) -> Usage:
    columns.track(name := resource.name)
    free = columns.free_for_scoring.get(name, columns.free[name]) if defaulted else columns.free[name]
    capacity, present = np.maximum(columns.allocatable[name], 1), columns.allocatable[name] > 0
    return Usage(resource.weight, free, capacity, None if present[columns.live].all() else present)


@cache
def _curve(shape: tuple[ShapePoint, ...]) -> Ints:
    """The score at each whole percentage of use. Go's division, which upstream uses, rounds towards zero."""
    points = [(point.utilization, point.score * 10) for point in shape]
    scores = [points[0][1]] * (points[0][0] + 1)
    for (left, low), (right, high) in pairwise(points):
        scores += [low + int((high - low) * step / (right - left)) for step in range(1, right - left + 1)]
    return np.array(scores + [points[-1][1]] * (101 - len(scores)), dtype=np.int64)


def prepare_score(request: PluginRequest) -> Scorer:
    fit = request.profile.fit
    parts, wanted = usages(
        request.cache.columns, fit.resources, request.pod.template.requests_as_newcomer, defaulted=True
    )
    curve = _curve(fit.shape) if fit.strategy == "RequestedToCapacityRatio" else None
    counts_room = fit.strategy == "LeastAllocated"
    return lambda slots: fit_scores(slots, parts, wanted, counts_room, curve)


@compiled
def fit_scores(slots: Slots, parts: list[Usage], wanted: list[int], counts_room: bool, curve: Ints | None) -> Ints:
    """The weighted mean of the percentages that would be left, or else used, each put through the curve."""
    total = np.zeros(len(slots), dtype=np.int64)
    weights: Any = 0
    for part, amount in zip(parts, wanted, strict=True):
        capacity, left = part.room(slots, amount)
        points = (left if counts_room else capacity - left) * MAX_SCORE // capacity
        weight = part.weight if part.present is None else part.weight * part.present[slots]
        if curve is not None:
            points = curve[points]
            weight = weight * (points > 0)
        total, weights = total + points * weight, weights + weight
    divisor = weights + (weights == 0)
    scores: Ints = total // divisor if curve is None else (2 * total + divisor) // (2 * divisor)
    return scores
