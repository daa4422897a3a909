"""What some pods request of each node, by priority."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from twin.cluster.meter import Meter
from twin.kube.template import PodTemplate
from twin.scheduler.cache.columns import Ints, add_amounts

_CELL_BYTES = 8


class Demand:
    """It answers for all the pods above or below a priority without looking at any."""

    def __init__(self, size: int, meter: Meter) -> None:
        self._size, self._meter = size, meter
        self._levels: defaultdict[int, dict[str, Ints]] = defaultdict(dict)  # by priority and resource
        self._sums: dict[tuple[str, int, bool], Ints] = {}  # until a pod comes or goes

    def add(self, slot: int, template: PodTemplate, sign: int) -> None:
        self._sums.clear()
        level = self._levels[template.priority]
        if not template.footprint.keys() <= level.keys():
            for resource in template.footprint.keys() - level.keys():
                self._meter.spend(_CELL_BYTES * self._size)
                level[resource] = np.zeros(self._size, dtype=np.int64)
        add_amounts(level, slot, template.footprint, sign)

    def requested(self, resource: str, priority: int, *, below: bool) -> Ints:
        """For each node, by the pods below this priority, or else by the others. The caller must not change it."""
        if (total := self._sums.get((resource, priority, below))) is None:
            total = self._sums[resource, priority, below] = np.zeros(self._size, dtype=np.int64)
            for own, level in self._levels.items():
                if (own < priority) == below and resource in level:
                    total += level[resource]
        return total

    def weight(self) -> int:
        return _CELL_BYTES * self._size * sum(map(len, self._levels.values()))
