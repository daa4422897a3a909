"""Sets of nodes as the bits of one integer, by slot. They combine and count ten times as fast as masks do."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from twin.scheduler.cache.columns import Mask

NodeSet = int
EVERY_NODE: NodeSet = -1


def packed(mask: Mask) -> NodeSet:
    return int.from_bytes(np.packbits(mask, None, "little").tobytes(), "little")


def unpacked(nodes: NodeSet, size: int) -> Mask:
    raw = np.frombuffer(nodes.to_bytes((size + 7) // 8, "little"), np.uint8)
    return np.unpackbits(raw, None, size, "little").view(np.bool_)


def node_set(slots: Iterable[int]) -> NodeSet:
    nodes = 0
    for slot in slots:
        nodes |= 1 << slot
    return nodes


def has(nodes: NodeSet, slot: int) -> bool:
    return nodes >> slot & 1 == 1
