"""Each loop in C gives what its definition in NumPy gives, bit for bit."""

import os
import shutil
from copy import deepcopy
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES

import numpy as np
import pytest

import twin.scheduler.cycle  # noqa: F401 (it imports every definition)
from twin.kube.quantity import LARGEST_AMOUNT
from twin.scheduler import kernel
from twin.scheduler.kernel import DEFINITIONS, IS_COMPILED
from twin.scheduler.plugins.node_resources_fit import Usage
from twin.scheduler.selection import among, at_least, at_most


@pytest.fixture
def loops():
    if not IS_COMPILED:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The install found no C compiler")
    from twin.scheduler.kernel import _loops

    return _loops


class Arguments:
    """For each loop, a method of its name that draws what it may be given."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.size = self.one_of(2, 3, 9, 64, 256, 257, 700)
        self.slots = self.random.permutation(self.size)[: self.random.integers(2, self.size + 1)]

    def one_of(self, *choices):
        return choices[self.random.integers(len(choices))]

    def some(self, make, least=1):
        return [make() for _ in range(self.random.integers(least, 5))]

    def ints(self, most, size=None):
        return self.random.integers(0, most + 1, self.size if size is None else size)

    def mask(self):
        return self.random.random(self.size) < self.one_of(0, 0.5, 0.9, 1)

    def counts(self):
        domains = self.one_of(1, 3, self.size)
        return self.ints(self.one_of(0, 2, 5000), domains + 1), self.ints(domains)

    def usages(self, least):
        pairs = self.some(self.usage, least)
        return [part for part, _ in pairs], [wanted for _, wanted in pairs]

    def usage(self):
        # Small amounts make shares that fall exactly on a whole percentage, where rounding shows.
        largest = self.one_of(10, 100, 1000, 64 << 30, LARGEST_AMOUNT)
        allocatable = np.where(self.mask(), largest, self.ints(largest))
        present = None if allocatable.all() else allocatable > 0
        free, wanted = allocatable - self.ints(largest) // self.one_of(1, 4), self.ints(largest // 2, 1).item()
        return Usage(self.one_of(1, 1, 3, 100), free, np.maximum(allocatable, 1), present), wanted

    def bound(self):
        return self.one_of(among(self.mask()), at_least(2, self.ints(9)), at_most(1, *self.counts()))

    def add_amounts(self):
        columns = {name: self.ints(self.one_of(9, 2**63 - 2)) for name in "abc"}
        amounts = {name: self.one_of(1, LARGEST_AMOUNT, 2**62) for name in self.one_of("", "ab", "cd")}
        return columns, self.slots.item(0), amounts, self.one_of(1, -1)

    def search(self):
        return self.slots[: self.one_of(0, 1, None, None)], self.one_of(1, 5, 100, 256, 1000), self.some(self.bound, 0)

    def below(self):
        return self.ints(9) - 3, self.one_of(-3, 0, 4, 7)

    def least_among(self):
        return self.ints(999), self.slots

    def choose(self):
        points = self.some(
            lambda: (self.one_of(1, 2, 100_000), self.one_of(None, 100, self.ints(1), self.ints(100))), 0
        )
        return self.size, points, int.from_bytes(self.random.bytes(8))

    def normalised(self):
        return self.slots, self.ints(self.one_of(0, 3, 700))

    def fit_scores(self):
        curve = self.one_of(None, self.ints(10, 101) * 10)
        return self.slots, *self.usages(0), curve is None and self.one_of(True, False), curve

    def balance_scores(self):
        return self.slots, *self.usages(1)

    def spread_scores(self):
        def by_node():
            return self.ints(self.one_of(1, 30), self.size + 1), self.ints(self.size), self.one_of(0, 2), True

        return self.slots, self.some(lambda: self.one_of(by_node(), (*self.counts(), self.one_of(0, 4), False)))

    def affinity_scores(self):
        return self.slots, self.some(lambda: (self.one_of(-100, -7, 1, 30), *self.counts()))


@pytest.mark.parametrize("name", sorted(DEFINITIONS))
def test_a_loop_equals_its_definition(name, loops):
    for seed in range(int(os.environ.get("TWIN_EXAMPLES", 200))):
        given = getattr(Arguments(seed), name)()
        copied = deepcopy(given)
        np.testing.assert_equal(getattr(loops, name)(*given), DEFINITIONS[name](*copied), f"seed {seed}")
        np.testing.assert_equal(given, copied, f"seed {seed}")


@pytest.mark.parametrize("stray", [-1, 10**9])
@pytest.mark.parametrize("name", sorted(DEFINITIONS.keys() - {"below", "choose"}))
def test_a_slot_out_of_range_is_an_error_that_the_next_call_does_not_see(name, stray, loops):
    slots, per_node, ids = np.array([0, stray]), np.array([5, 6]), np.array([1, 1])
    parts = [Usage(1, per_node, per_node, None)]
    call = {
        "add_amounts": lambda slots: ({"cpu": ids.copy()}, slots.item(-1), {"cpu": 1}, 1),
        "search": lambda slots: (slots, 5, [at_least(1, per_node)]),
        "least_among": lambda slots: (per_node, slots),
        "normalised": lambda slots: (slots, per_node),
        "fit_scores": lambda slots: (slots, parts, [1], True, None),
        "balance_scores": lambda slots: (slots, parts, [1]),
        "spread_scores": lambda slots: (slots, [(per_node, ids, 0, False)]),
        "affinity_scores": lambda slots: (slots, [(1, per_node, ids)]),
    }[name]
    with pytest.raises(IndexError):
        getattr(loops, name)(*call(slots))
    np.testing.assert_equal(getattr(loops, name)(*call(slots[:1])), DEFINITIONS[name](*call(slots[:1])))


@pytest.mark.parametrize(
    "values", [np.arange(8)[::2], np.arange(4.0), np.arange(4, dtype=np.int32), np.eye(2, dtype=int), [1]]
)
def test_an_array_of_another_layout_is_refused(values, loops):
    with pytest.raises(TypeError):
        loops.below(values, 1)


def test_numpy_stands_in_for_a_build_that_does_not_load(tmp_path, monkeypatch):
    folder = tmp_path / "damaged_kernel"
    folder.mkdir()
    shutil.copy(kernel.__file__, folder)
    (folder / f"_loops{EXTENSION_SUFFIXES[0]}").write_text("not a library")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.warns(UserWarning, match="install again"):
        damaged = import_module(folder.name)
    assert damaged.compiled(DEFINITIONS["below"]) is DEFINITIONS["below"]
