"""The part of each node's score that follows from the node and its own pods alone, kept until those pods change."""

from __future__ import annotations

from typing import Any

import numpy as np

from twin.scheduler.cache.columns import Ints, Slots
from twin.scheduler.plugin import PluginRequest
from twin.scheduler.plugins import LOCAL_SCORERS

_STALE = -1
# Up to this many nodes, plain integers are quicker than arrays.
_FEW = 4


class LocalScores:
    """The weighted sum of the `LOCAL_SCORERS`, for all pods that have the same requests and images."""

    def __init__(self, request: PluginRequest) -> None:
        self._profile, weights = request.profile, request.profile.scores
        prepared = ((name, prepare(request)) for name, prepare in LOCAL_SCORERS.items() if name in weights)
        self._scorers = [(weights[name], scorer) for name, scorer in prepared if scorer is not None]
        self._pods = request.cache.pod_counts.all_pods
        self._seen = self._pods.changes
        self._totals: Ints = np.full(request.cache.columns.size, _STALE, dtype=np.int64)
        self._times_scored = 0

    @staticmethod
    def of(request: PluginRequest) -> LocalScores:
        columns, template = request.cache.columns, request.pod.template
        containers = (*template.spec.init_containers, *template.spec.containers) if columns.image_holders else ()
        # The value holds on to the profile, so no other can take its id.
        key = (
            id(request.profile),
            tuple(template.requests.items()),
            tuple(template.requests_as_newcomer.items()),
            tuple(container.image for container in containers),
        )
        return columns.cached(key, lambda: LocalScores(request))

    def totals(self, slots: Slots) -> Ints:
        """A new array, which the caller may change."""
        if self._seen != self._pods.changes:
            self._catch_up()
        self._times_scored += 1
        totals = self._totals[slots]
        if totals[totals.argmin()] == _STALE:
            (stale,) = (self._totals == _STALE).nonzero()
            if len(stale) <= _FEW:
                for slot in stale.tolist():
                    self._score(slot)
            else:
                # What is in use will soon need every node, and one call costs little more for many nodes than few.
                self._score(stale if self._times_scored > 2 else slots)
            totals = self._totals[slots]
        return totals

    def _catch_up(self) -> None:
        recent, self._seen = self._pods.since(self._seen), self._pods.changes
        if recent is None:
            self._totals.fill(_STALE)
        for slot, _ in recent or ():
            self._totals[slot] = _STALE

    def _score(self, where: Slots | int) -> None:
        total: Any = 0
        for weight, scorer in self._scorers:
            points = scorer(where)
            total = total + (points if weight == 1 else points * weight)
        self._totals[where] = total
