"""NodeResourcesBalancedAllocation: prefers the node whose resources would be most evenly used."""

from __future__ import annotations

import numpy as np

from twin.scheduler.cache.columns import Ints, Slots
from twin.scheduler.plugin import MAX_SCORE, PluginRequest, Scorer
from twin.scheduler.plugins.node_resources_fit import usages


def prepare_score(request: PluginRequest) -> Scorer | None:
    resources, requests = request.profile.balanced.resources, request.pod.template.requests
    parts = usages(request.cache.columns, resources, requests, defaulted=False)
    if not (request.release.balances_best_effort_pods or any(part.wanted for part in parts)):
        return None
    if not parts:
        return lambda _: MAX_SCORE
    two_everywhere = len(parts) == 2 and all(part.present is None for part in parts)

    def balance(slots: Slots, with_pod: bool = True) -> Ints:
        shares = []
        for part in parts:
            capacity = part.capacity[slots]
            shares.append(np.minimum((capacity - part.free[slots] + part.wanted * with_pod) / capacity, 1.0))
        if two_everywhere:
            deviation = np.abs(shares[0] - shares[1]) / 2
        else:
            present = [np.ones(len(slots), np.bool_) if part.present is None else part.present[slots] for part in parts]
            deviation = _deviation(np.array(shares), np.array(present))
        return np.asarray((1 - deviation) * MAX_SCORE, dtype=np.int64)

    def change(slots: Slots) -> Ints:
        middle = MAX_SCORE // 2
        return middle + (middle + balance(slots) - balance(slots, with_pod=False)) // 2

    return change if request.release.scores_change_in_balance else balance


def _deviation(shares: np.ndarray, present: np.ndarray) -> np.ndarray:
    """How uneven each node's shares are. For two, upstream takes half their difference, which rounds otherwise."""
    count = present.sum(axis=0)
    divisor = np.maximum(count, 1)
    mean = (shares * present).sum(axis=0) / divisor
    standard: np.ndarray = np.sqrt((np.square(shares - mean) * present).sum(axis=0) / divisor)
    half_range = (shares.max(axis=0, where=present, initial=0) - shares.min(axis=0, where=present, initial=1)) / 2
    np.copyto(standard, half_range, where=count == 2)
    return standard
