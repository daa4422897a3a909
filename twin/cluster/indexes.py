"""Finding things by a field, labels by a selector, and selectors by labels, without looking at all of them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from itertools import chain
from typing import Generic, TypeVar

from twin.kube.selectors import Labels, Requirement, Selector

K = TypeVar("K", bound=Hashable)
V = TypeVar("V", bound=Hashable)

_UNANCHORED = ("", "")


class Groups(Generic[K, V]):
    """Values grouped by a key. Their order depends on the past, so sort them before you act on it."""

    def __init__(self) -> None:
        self._groups: dict[K, dict[V, None]] = {}

    def __getitem__(self, key: K) -> Collection[V]:
        return self._groups.get(key, ())

    def __iter__(self) -> Iterator[K]:
        return iter(self._groups)

    def __len__(self) -> int:
        return len(self._groups)

    def add(self, key: K, value: V) -> bool:
        """Adds a value, and returns whether this began a group."""
        group = self._groups.get(key)
        if group is None:
            self._groups[key] = {value: None}
            return True
        group[value] = None
        return False

    def add_all(self, key: K, values: dict[V, None]) -> None:
        self._groups.setdefault(key, {}).update(values)

    def discard(self, key: K, value: V) -> bool:
        """Removes a value, and returns whether this ended a group."""
        group = self._groups.get(key)
        if group is None or group.pop(value, True) or group:
            return False
        del self._groups[key]
        return True


def _anchors(selector: Selector) -> list[Requirement]:
    return [requirement for requirement in selector.requirements if requirement.operator == "In"]


class LabelIndex(Generic[V]):
    """Labelled things, found by selector."""

    def __init__(self) -> None:
        self._labels: dict[V, Labels] = {}
        self._by_pair = Groups[tuple[str, str], V]()

    def add(self, item: V, labels: Labels) -> None:
        self._labels[item] = labels
        for pair in labels.items():
            self._by_pair.add(pair, item)

    def remove(self, item: V) -> None:
        for pair in self._labels.pop(item).items():
            self._by_pair.discard(pair, item)

    def select(self, selector: Selector) -> list[V]:
        fewest: Collection[V] = self._labels
        for anchor in _anchors(selector):
            groups = [self._by_pair[anchor.key, value] for value in set(anchor.values)]
            if sum(map(len, groups)) < len(fewest):
                fewest = groups[0] if len(groups) == 1 else list(chain(*groups))
        return [item for item in fewest if selector.matches(self._labels[item])]


class SelectorIndex(Generic[V]):
    """Things that have a selector, found by the labels that it matches."""

    def __init__(self) -> None:
        self._entries: dict[V, tuple[Selector, str | None, list[tuple[str, str]]]] = {}
        self._by_pair: dict[str | None, Groups[tuple[str, str], V]] = {}  # by namespace

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, item: V, selector: Selector, namespace: str | None = None) -> None:
        """With a `namespace`, the selector reaches into that one alone."""
        self.discard(item)
        if (by_pair := self._by_pair.get(namespace)) is None:
            by_pair = self._by_pair[namespace] = Groups()
        # Filed under its rarest requirement, since many selectors share one such as `part-of=shop`.
        pairs, fewest = [_UNANCHORED], None
        for anchor in _anchors(selector):
            own = [(anchor.key, value) for value in anchor.values]
            filed = sum([len(by_pair[pair]) for pair in own])
            if fewest is None or filed < fewest:
                pairs, fewest = own, filed
        self._entries[item] = selector, namespace, pairs
        for pair in pairs:
            by_pair.add(pair, item)

    def discard(self, item: V) -> None:
        if item in self._entries:
            _, namespace, pairs = self._entries.pop(item)
            for pair in pairs:
                self._by_pair[namespace].discard(pair, item)

    def matching(self, labels: Labels, namespace: str | None = None) -> list[V]:
        """The things that select these labels, in `namespace` or everywhere."""
        entries, found = self._entries, []
        for reach in (None,) if namespace is None else (namespace, None):
            if (by_pair := self._by_pair.get(reach)) is not None:
                for pair in (*labels.items(), _UNANCHORED):
                    for item in by_pair[pair]:
                        if entries[item][0].matches(labels):
                            found.append(item)
        return found
