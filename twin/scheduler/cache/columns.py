"""The nodes as NumPy arrays, so that one operation checks them all."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from itertools import chain
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from twin.cluster.indexes import Groups
from twin.cluster.meter import Meter
from twin.cluster.objects import Node
from twin.kube.quantity import CPU, MEMORY, PODS
from twin.kube.releases.release import Release
from twin.kube.selectors import NodeSelector, NodeSelectorTerm, Requirement, zone_of
from twin.kube.taints import Taint
from twin.kube.template import PodTemplate
from twin.scheduler.kernel import compiled

Mask = NDArray[np.bool_]
Ints = NDArray[np.int64]
Slots = NDArray[np.intp]
V = TypeVar("V", bound=Hashable)
T = TypeVar("T")

CACHE_BYTES = 64 << 20
_CELL_BYTES = 8


@compiled
def add_amounts(columns: dict[str, Ints], slot: int, amounts: dict[str, int], sign: int) -> None:
    """Adds amounts, times `sign`, to a node. One that has no column is left out."""
    for resource in amounts.keys() & columns.keys():
        # As a slice, which wraps around: pods that name their node are on it, whatever they request, until rejected.
        columns[resource][slot : slot + 1] += sign * amounts[resource]


class Column(Generic[V]):
    """One field of every node, as an id for each distinct value. Id 0 is `absent`, which empty slots have too."""

    def __init__(self, read: Callable[[Node], V], absent: V, nodes: list[Node | None]) -> None:
        self._read = read
        self.values = [absent]
        self._ids = {absent: 0}
        self.ids: Slots = np.array([self._id_for(node) for node in nodes], dtype=np.intp)

    def set(self, slot: int, node: Node | None) -> bool:
        """Stores the node's value, and returns whether it changed."""
        new = self._id_for(node)
        changed = bool(self.ids[slot] != new)
        self.ids[slot] = new
        return changed

    def where(self, accepts: Callable[[V], bool]) -> Mask:
        """The nodes whose value is accepted. `accepts` is asked once for each distinct value."""
        return np.array([accepts(value) for value in self.values], dtype=np.bool_)[self.ids]

    def among(self, values: Iterable[V]) -> Mask:
        wanted = np.zeros(len(self.values), dtype=np.bool_)
        wanted[[self._ids[value] for value in values if value in self._ids]] = True
        return wanted[self.ids]

    def _id_for(self, node: Node | None) -> int:
        if node is None:
            return 0
        value = self._read(node)
        if value not in self._ids:
            self._ids[value] = len(self.values)
            self.values.append(value)
        return self._ids[value]


class NodeColumns:
    """Arrays of the nodes' fields, indexed by slot. A node keeps its slot, whose number decides nothing."""

    def __init__(self, nodes: Iterable[Node], meter: Meter, release: Release) -> None:
        self._meter, self._scores_sidecars = meter, release.scores_placed_sidecars
        self.nodes: list[Node | None] = list(nodes)
        self.size = len(self.nodes)
        self.slots = {node.name: slot for slot, node in enumerate(self.nodes) if node}
        self.version = 0  # rises with each change to a node that a plugin could see, but for those that follow
        self.taints_version = 0  # taints and cordons change far more often, and few plugins read them
        self.touches = 0  # rises when a pod takes, leaves or is nominated for a node
        self.image_holders = Groups[str, int]()
        self._spare: list[int] = []
        self._cache: dict[Hashable, Any] = {}
        self._taints_cache: dict[Hashable, Any] = {}
        self._order: Slots | None = None
        self._labels: dict[str, Column[str | None]] = {}
        self.allocatable: dict[str, Ints] = {}
        self.free: dict[str, Ints] = {}  # allocatable less requests
        self.free_for_scoring: dict[str, Ints] = {}  # the same, with defaults for what containers leave out
        meter.caches.append(self._weight)
        self._lay_out()
        for slot, node in enumerate(self.nodes):
            self._move_amounts(slot, node, 1)

    @property
    def order(self) -> Slots:
        """The live slots as kube-scheduler walks them: a node from each zone in turn."""
        return self.order_twice[: len(self.slots)]

    @property
    def order_twice(self) -> Slots:
        """`order` twice over, so that a full round from any node is a slice."""
        if self._order is None:
            by_age = np.flatnonzero(self.live)
            by_age = by_age[np.argsort(self._ordinals[by_age])]
            zones = self._zones.ids[by_age]
            turn = np.zeros(len(by_age), dtype=np.intp)
            first = np.zeros(len(by_age), dtype=np.intp)
            for zone in np.flatnonzero(np.bincount(zones)):
                members = np.flatnonzero(zones == zone)
                turn[members], first[members] = np.arange(len(members)), members[0]
            self._order = np.tile(by_age[np.lexsort((first, turn))], 2)
        return self._order

    def node(self, slot: int) -> Node:
        node = self.nodes[slot]
        assert node is not None
        return node

    def label(self, key: str) -> Column[str | None]:
        if key not in self._labels:
            self._meter.spend(_CELL_BYTES * self.size)
            self._labels[key] = Column(lambda node: node.labels.get(key), None, self.nodes)
        return self._labels[key]

    def track(self, resource: str) -> None:
        if resource not in self.allocatable:
            self._meter.spend(2 * _CELL_BYTES * self.size)
            self.allocatable[resource] = np.zeros(self.size, dtype=np.int64)
            self.free[resource] = np.zeros(self.size, dtype=np.int64)
            if resource in (CPU, MEMORY):
                self.free_for_scoring[resource] = np.zeros(self.size, dtype=np.int64)

    def cached(self, key: Hashable, make: Callable[[], T], *, reads_taints: bool = False) -> T:
        """Keeps a value that follows from the nodes and `key` alone. The caller must not change it."""
        cache = self._taints_cache if reads_taints else self._cache
        try:
            value: T = cache[key]
        except KeyError:
            if len(cache) * self.size * _CELL_BYTES > CACHE_BYTES:
                cache.clear()
            value = cache[key] = make()
        return value

    def named(self, names: Iterable[str]) -> Mask:
        mask = np.zeros(self.size, dtype=np.bool_)
        mask[[self.slots[name] for name in names if name in self.slots]] = True
        return mask

    def meeting(self, requirement: Requirement) -> Mask:
        column = self.label(requirement.key)
        if requirement.operator in ("In", "NotIn"):
            listed = column.among(requirement.values)
            return listed if requirement.operator == "In" else ~listed
        return column.where(requirement.accepts)

    def matching_term(self, term: NodeSelectorTerm) -> Mask:
        mask = np.full(self.size, term.can_match())
        for requirement in term.match_expressions:
            mask &= self.meeting(requirement)
        for requirement in term.match_fields:
            mask &= self.named(requirement.values) == (requirement.operator == "In")
        return mask

    def matching(self, selector: NodeSelector) -> Mask:
        def make() -> Mask:
            mask = np.zeros(self.size, dtype=np.bool_)
            for term in selector.node_selector_terms:
                mask |= self.matching_term(term)
            return mask

        return self.cached(selector, make)

    def touch(self, slot: int) -> None:
        self.touches += 1
        self.touched_at[slot] = self.touches

    def place(self, slot: int, template: PodTemplate, sign: int) -> None:
        """Takes a pod's requests from the node, or with `sign` -1 gives them back."""
        if not template.footprint.keys() <= self.free.keys():
            for resource in template.footprint:
                self.track(resource)
        add_amounts(self.free, slot, template.footprint, -sign)
        add_amounts(self.free_for_scoring, slot, self._scored(template), -sign)

    def place_all(self, placed: list[tuple[PodTemplate, list[int]]]) -> None:
        """Does what `place` does for each template on each of its slots."""
        slots = np.fromiter(chain.from_iterable(places for _, places in placed), np.intp)
        counts = [len(places) for _, places in placed]
        requested = [template.requests for template, _ in placed]
        scored = [self._scored(template) for template, _ in placed]
        np.subtract.at(self.free[PODS], slots, 1)
        resources = dict.fromkeys(chain.from_iterable(requested))
        for resource in resources:
            self.track(resource)
        for columns, names, amounts in (
            (self.free, resources, requested),
            (self.free_for_scoring, (CPU, MEMORY), scored),
        ):
            for resource in names:
                each = np.array([own.get(resource, 0) for own in amounts], dtype=np.int64)
                np.subtract.at(columns[resource], slots, np.repeat(each, counts))

    def add(self, node: Node) -> int:
        if not self._spare:
            self._grow()
        self.slots[node.name] = slot = self._spare.pop()
        self.update(slot, node)
        return slot

    def remove(self, name: str) -> None:
        slot = self.slots.pop(name)
        self.update(slot, None)
        self._spare.append(slot)

    def update(self, slot: int, node: Node | None) -> None:
        old, self.nodes[slot] = self.nodes[slot], node
        if self.taints.set(slot, node) | self.cordoned.set(slot, node):
            self.taints_version += 1
            self._taints_cache.clear()
        changed = [column.set(slot, node) for column in self._labels.values()]
        if self._zones.set(slot, node) or old is None or node is None:
            self.live[slot], self._ordinals[slot] = node is not None, node.ordinal if node else 0
            self._order = None
            changed.append(True)
        if old is None or node is None or (old.allocatable, old.images) != (node.allocatable, node.images):
            self._move_amounts(slot, old, -1)
            self._move_amounts(slot, node, 1)
            changed.append(True)
        if any(changed):
            self.version += 1
            self._cache.clear()
            self._taints_cache.clear()

    def _scored(self, template: PodTemplate) -> dict[str, int]:
        return template.requests_as_resident if self._scores_sidecars else template.requests_with_sidecars_as_init

    def _weight(self) -> int:
        return _CELL_BYTES * self.size * (len(self._labels) + 2 * len(self.allocatable))

    def _move_amounts(self, slot: int, node: Node | None, sign: int) -> None:
        if node is None:
            return
        for resource, amount in node.allocatable.items():
            self.track(resource)
            for columns in (self.allocatable, self.free, self.free_for_scoring):
                if resource in columns:
                    columns[resource][slot] += sign * amount
        for image in node.images:
            (self.image_holders.add if sign > 0 else self.image_holders.discard)(image, slot)

    def _grow(self) -> None:
        extra = 8 + self.size // 8
        self._meter.spend(2 * _CELL_BYTES * extra * len(self.allocatable))
        self._spare += range(self.size, self.size + extra)
        self.nodes += [None] * extra
        self.size += extra
        for columns in (self.allocatable, self.free, self.free_for_scoring):
            columns.update({resource: np.pad(column, (0, extra)) for resource, column in columns.items()})
        self._lay_out()

    def _lay_out(self) -> None:
        self.live: Mask = np.array([node is not None for node in self.nodes], dtype=np.bool_)
        self.taints = Column[tuple[Taint, ...]](lambda node: node.taints, (), self.nodes)
        self.cordoned = Column[bool](lambda node: node.unschedulable, False, self.nodes)
        self.touched_at: Ints = np.full(self.size, self.touches, np.int64)
        self.every_slot: Slots = np.arange(self.size, dtype=np.intp)
        self.each_node: Slots = self.every_slot + 1  # ids under which every node is its own domain
        self._zones = Column(lambda node: zone_of(node.labels), ("", ""), self.nodes)
        self._ordinals = np.array([node.ordinal if node else 0 for node in self.nodes], dtype=np.int64)
        self._labels.clear()
        for resource in (CPU, MEMORY, PODS):
            self.track(resource)
