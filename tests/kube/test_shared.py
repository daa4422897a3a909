"""Shared values are interned for as long as something holds them."""

from twin.kube import shared
from twin.kube.shared import Document, interned


def test_a_value_is_interned_while_it_is_held_and_leaves_nothing_behind():
    held, gone = Document.of({"held": 1}), Document.of({"gone": 1}).digest
    most = max(1000, 2 * len(shared._instances), shared._instances._sweep_at)
    for number in range(2 * most):
        Document.of({"passing": number})
    assert Document.of({"held": 1}) is held is interned(held.digest)
    assert interned(gone) is None
    assert len(shared._instances) <= most
