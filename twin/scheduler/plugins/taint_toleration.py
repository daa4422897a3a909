"""TaintToleration: NoSchedule and NoExecute taints keep a pod off; PreferNoSchedule taints lower the score."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from twin.kube.taints import PREFER_NO_SCHEDULE, Toleration, is_tolerated, repels
from twin.scheduler.cache.columns import Ints, Mask, NodeColumns
from twin.scheduler.plugin import (
    MAX_SCORE,
    ClusterEvent,
    Filter,
    FilterRule,
    FixedFilter,
    PluginRequest,
    Scorer,
    Where,
    normalised,
)


def tolerable_nodes(columns: NodeColumns, tolerations: tuple[Toleration, ...]) -> Mask:
    return columns.cached(
        ("tolerable", tolerations),
        lambda: columns.taints.where(lambda taints: not repels(taints, tolerations)),
        reads_taints=True,
    )


def taints_as_seen(columns: NodeColumns, tolerations: tuple[Toleration, ...]) -> tuple[bytes, ...]:
    """All that taints and cordons mean to a pod. One more taint on a node that repels it changes nothing."""

    def make() -> tuple[bytes, ...]:
        arrays = tolerable_nodes(columns, tolerations), columns.cordoned.ids == 0, _disliked(columns, tolerations)
        return tuple(b"" if array is None else array.tobytes() for array in arrays)

    return columns.cached(("as seen", tolerations), make, reads_taints=True)


class _Taints(FixedFilter):
    """The filter. A release may name each node's first untolerated taint, so reasons are worded only on request."""

    def __init__(self, request: PluginRequest) -> None:
        self._columns, self._tolerations = request.cache.columns, request.pod.template.spec.tolerations
        self._wording = request.release.untolerated_taint
        self._tolerable = tolerable_nodes(self._columns, self._tolerations)
        super().__init__([(self._tolerable, self._wording)], ClusterEvent.TAINT_LIFTED)

    def changes(self) -> int:
        return self._columns.taints_version

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        if "{" not in self._wording:
            return super().rules(where, extra)
        taints = self._columns.taints
        ids, by_reason = taints.ids[where], defaultdict(list)
        for number in np.unique(ids[~self._tolerable[where]]).tolist():
            first = next(taint for taint in taints.values[number] if repels((taint,), self._tolerations))
            by_reason[self._wording.format(key=first.key, value=first.value)].append(number)
        return [FilterRule(~np.isin(ids, numbers), reason, True) for reason, numbers in sorted(by_reason.items())]


def prepare_filter(request: PluginRequest) -> Filter | None:
    return None if len(request.cache.columns.taints.values) == 1 else _Taints(request)


def _disliked(columns: NodeColumns, tolerations: tuple[Toleration, ...]) -> Ints | None:
    """Each node's untolerated PreferNoSchedule taints; None if there have been none."""

    def count() -> Ints | None:
        counts = [
            sum(taint.effect == PREFER_NO_SCHEDULE and not is_tolerated(taint, tolerations) for taint in taints)
            for taints in columns.taints.values
        ]
        return np.array(counts, dtype=np.int64)[columns.taints.ids] if any(counts) else None

    return columns.cached(("disliked", tolerations), count, reads_taints=True)


def prepare_score(request: PluginRequest) -> Scorer:
    disliked = _disliked(request.cache.columns, request.pod.template.spec.tolerations)
    if disliked is None:
        return lambda _: MAX_SCORE
    return lambda slots: MAX_SCORE - normalised(slots, disliked)
