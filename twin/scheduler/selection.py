"""Finding the feasible nodes, and the best among them."""

from __future__ import annotations

import numpy as np

from twin.scheduler.cache.columns import Ints, Mask, Slots
from twin.scheduler.cache.node_sets import NodeSet
from twin.scheduler.kernel import compiled

# A condition on a node: some values, each node's place in them or None if that is its slot, a limit, and whether that
# is the least that the value may be or the most. It is a plain tuple, since every attempt makes several.
Bound = tuple[Ints | Mask, Slots | None, int, bool]
# A plugin's scores of some nodes: one number if all score the same, None if the plugin is skipped.
Points = Ints | int | None

_LIKELY_REACH = 4  # nodes examined for each that is wanted


def at_least(limit: int, values: Ints, ids: Slots | None = None) -> Bound:
    return values, ids, limit, True


def at_most(limit: int, values: Ints, ids: Slots | None = None) -> Bound:
    return values, ids, limit, False


def among(mask: Mask) -> Bound:
    return mask, None, True, True


def nodes_below(limit: int, values: Ints) -> NodeSet:
    return int.from_bytes(below(values, limit), "little")


@compiled
def below(values: Ints, limit: int) -> bytes:
    """A bit for each value, which is set if it is below the limit."""
    return np.packbits(values < limit, bitorder="little").tobytes()


@compiled
def search(nodes: Slots, wanted: int, bounds: list[Bound]) -> tuple[int, Slots]:
    """How many of the nodes are examined, and the feasible ones. It stops at the first that it has no need of."""
    for reach in (_LIKELY_REACH * wanted, len(nodes)):
        passes = np.ones(len(window := nodes[:reach]), dtype=np.bool_)
        for bound in bounds:
            passes &= _holds(bound, window)
        (places,) = passes.nonzero()
        if len(places) > wanted:
            return places.item(wanted), nodes[places[:wanted]]
        if reach >= len(nodes):
            break
    return len(nodes), nodes[places]


@compiled
def least_among(values: Ints, places: Slots) -> int:
    return int(values[places].min())


@compiled
def choose(count: int, scores: list[tuple[int, Points]], draw: int) -> tuple[int, tuple[int, int], bytes]:
    """Sums weighted scores: the winner's place, the two best totals, and every total in four bytes.

    There are at least two nodes. `draw` breaks a tie.
    """
    totals = np.zeros(count, dtype=np.int64)
    for weight, points in scores:
        if points is not None:
            totals += points if weight == 1 else points * weight
    stored, best = totals.astype("<i4").tobytes(), totals.item(totals.argmax())
    (ties,) = (totals == best).nonzero()
    winner = ties.item(draw % len(ties))
    totals[winner] = -1
    return winner, (best, totals.item(totals.argmax())), stored


def _holds(bound: Bound, where: Slots) -> Mask:
    values, ids, limit, is_floor = bound
    own = values[where if ids is None else ids[where]]
    return own >= limit if is_floor else own <= limit
