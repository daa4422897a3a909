"""NodeResourcesBalancedAllocation: prefers the node whose resources would be most evenly used."""

from __future__ import annotations

from typing import Any

import numpy as np

from twin.scheduler.cache.columns import Slots
from twin.scheduler.plugin import MAX_SCORE, LocalScorer, PluginRequest
from twin.scheduler.plugins.node_resources_fit import usages


def prepare_score(request: PluginRequest) -> LocalScorer | None:
    resources, requests = request.profile.balanced.resources, request.pod.template.requests
    parts = usages(request.cache.columns, resources, requests, defaulted=False)
    if not (request.release.balances_best_effort_pods or any(part.wanted for part in parts)):
        return None
    if not parts:
        return lambda _: MAX_SCORE
    two_everywhere = len(parts) == 2 and all(part.present is None for part in parts)

    def balance(where: Slots | int, with_pod: bool = True) -> Any:
        shares = []
        for part in parts:
            capacity, left = part.room(where, part.wanted * with_pod)
            shares.append(1.0 * (capacity - left) / capacity)
        if two_everywhere:
            deviation = abs(shares[0] - shares[1]) / 2
        else:
            present = [
                np.full(np.shape(where), True) if part.present is None else part.present[where] for part in parts
            ]
            deviation = _deviation(np.array(shares), np.array(present))
        score = (1 - deviation) * MAX_SCORE
        return int(score) if isinstance(where, int) else score.astype(np.int64)

    def change(where: Slots | int) -> Any:
        middle = MAX_SCORE // 2
        return middle + (middle + balance(where) - balance(where, with_pod=False)) // 2

    return change if request.release.scores_change_in_balance else balance


def _deviation(shares: np.ndarray, present: np.ndarray) -> np.ndarray:
    """How uneven each node's shares are. For two, upstream takes half their difference, which rounds otherwise."""
    count = present.sum(axis=0)
    divisor = np.maximum(count, 1)
    mean = (shares * present).sum(axis=0) / divisor
    standard = np.sqrt((np.square(shares - mean) * present).sum(axis=0) / divisor)
    half_range = (shares.max(axis=0, where=present, initial=0) - shares.min(axis=0, where=present, initial=1)) / 2
    return np.asarray(np.where(count == 2, half_range, standard))
