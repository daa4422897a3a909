"""NodeResourcesBalancedAllocation: prefers the node whose resources would be most evenly used."""

from __future__ import annotations

import numpy as np

from twin.scheduler.cache.columns import Ints, Slots
from twin.scheduler.kernel import compiled
from twin.scheduler.plugin import MAX_SCORE, PluginRequest, Scorer
from twin.scheduler.plugins.node_resources_fit import Usage, usages


def prepare_score(request: PluginRequest) -> Scorer | None:
    resources, requests = request.profile.balanced.resources, request.pod.template.requests
    parts, wanted = usages(request.cache.columns, resources, requests, defaulted=False)
    if not (request.release.balances_best_effort_pods or any(wanted)):
        return None
    if not parts:
        return lambda _: MAX_SCORE
    if not request.release.scores_change_in_balance:
        return lambda slots: balance_scores(slots, parts, wanted)
    middle, nothing = MAX_SCORE // 2, [0] * len(parts)

    def change(slots: Slots) -> Ints:
        return middle + (middle + balance_scores(slots, parts, wanted) - balance_scores(slots, parts, nothing)) // 2

    return change


@compiled
def balance_scores(slots: Slots, parts: list[Usage], wanted: list[int]) -> Ints:
    shares = []
    for part, amount in zip(parts, wanted, strict=True):
        capacity, left = part.room(slots, amount)
        shares.append((capacity - left) / capacity)
    if len(parts) == 2 and all(part.present is None for part in parts):
        deviation = abs(shares[0] - shares[1]) / 2
    else:
        present = [np.full(len(slots), True) if part.present is None else part.present[slots] for part in parts]
        deviation = _deviation(np.array(shares), np.array(present))
    return np.asarray((1 - deviation) * MAX_SCORE, dtype=np.int64)


def _deviation(shares: np.ndarray, present: np.ndarray) -> np.ndarray:
    """How uneven each node's shares are. For two, upstream takes half their difference, which rounds otherwise."""
    count = present.sum(axis=0)
    divisor = np.maximum(count, 1)
    mean = (shares * present).sum(axis=0) / divisor
    standard = np.sqrt((np.square(shares - mean) * present).sum(axis=0) / divisor)
    half_range = (shares.max(axis=0, where=present, initial=0) - shares.min(axis=0, where=present, initial=1)) / 2
    return np.asarray(np.where(count == 2, half_range, standard))
