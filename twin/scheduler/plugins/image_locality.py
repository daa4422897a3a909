"""ImageLocality: prefers nodes that already hold the pod's images, the more so the more nodes hold them."""

from __future__ import annotations

import numpy as np

from twin.scheduler.cache.columns import Ints, NodeColumns
from twin.scheduler.plugin import MAX_SCORE, PluginRequest, Scorer

_TOO_SMALL_TO_MATTER = 23 << 20
_MOST_PER_CONTAINER = 1000 << 20


def prepare_score(request: PluginRequest) -> Scorer:
    columns, spec = request.cache.columns, request.pod.template.spec
    if not columns.image_holders:
        return lambda _: 0
    images = tuple(_with_tag(container.image) for container in (*spec.init_containers, *spec.containers))
    scores = columns.cached(("images", images), lambda: _scores(columns, images))
    return lambda slots: scores[slots]


def _with_tag(image: str) -> str:
    return image if image.rfind(":") > image.rfind("/") else f"{image}:latest"


def _scores(columns: NodeColumns, images: tuple[str, ...]) -> Ints:
    held = np.zeros(columns.size, dtype=np.int64)
    for image in images:
        if holders := list(columns.image_holders[image]):
            first = min(map(columns.node, holders), key=lambda node: node.ordinal)
            held[holders] += int(min(first.images[image], 1 << 50) * (len(holders) / len(columns.slots)))
    least, most = _TOO_SMALL_TO_MATTER, _MOST_PER_CONTAINER * max(len(images), 1)
    return MAX_SCORE * (np.clip(held, least, most) - least) // (most - least)
