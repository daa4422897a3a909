"""TaintToleration: NoSchedule and NoExecute taints keep a pod off; PreferNoSchedule taints lower the score."""

from __future__ import annotations

import numpy as np

from twin.kube.taints import PREFER_NO_SCHEDULE, Toleration, is_tolerated, repels
from twin.scheduler.cache.columns import Ints, Mask, NodeColumns
from twin.scheduler.plugin import MAX_SCORE, ClusterEvent, Filter, FixedFilter, PluginRequest, Scorer, normalised


def tolerable_nodes(columns: NodeColumns, tolerations: tuple[Toleration, ...]) -> Mask:
    return columns.cached(
        ("tolerable", tolerations), lambda: columns.taints.where(lambda taints: not repels(taints, tolerations))
    )


def prepare_filter(request: PluginRequest) -> Filter | None:
    columns = request.cache.columns
    if len(columns.taints.values) == 1:
        return None
    tolerable = tolerable_nodes(columns, request.pod.template.spec.tolerations)
    return FixedFilter([(tolerable, "node(s) had untolerated taint(s)")], ClusterEvent.TAINT_LIFTED)


def prepare_score(request: PluginRequest) -> Scorer:
    columns, tolerations = request.cache.columns, request.pod.template.spec.tolerations

    def count_disliked() -> Ints | None:
        counts = [
            sum(taint.effect == PREFER_NO_SCHEDULE and not is_tolerated(taint, tolerations) for taint in taints)
            for taints in columns.taints.values
        ]
        return np.array(counts, dtype=np.int64)[columns.taints.ids] if any(counts) else None

    disliked = columns.cached(("disliked", tolerations), count_disliked)
    if disliked is None:
        return lambda _: MAX_SCORE
    return lambda slots: MAX_SCORE - normalised(disliked[slots])
