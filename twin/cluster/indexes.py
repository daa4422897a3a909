"""Finding things by a field, labels by a selector, and selectors by labels, without looking at all of them."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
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
        choices = [[self._by_pair[anchor.key, value] for value in set(anchor.values)] for anchor in _anchors(selector)]
        fewest = min(choices, key=lambda groups: sum(map(len, groups)), default=[self._labels])
        return [item for group in fewest for item in group if selector.matches(self._labels[item])]


class SelectorIndex(Generic[V]):
    """Things that have a selector, found by the labels that it matches."""

    def __init__(self) -> None:
        self._entries: dict[V, tuple[Selector, list[tuple[str, str]]]] = {}
        self._by_pair = Groups[tuple[str, str], V]()

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, item: V, selector: Selector) -> None:
        self.discard(item)
        # Filed under its rarest requirement, since many selectors share one such as `part-of=shop`.
        choices = [[(anchor.key, value) for value in anchor.values] for anchor in _anchors(selector)]
        pairs = min(choices, key=lambda pairs: sum(len(self._by_pair[pair]) for pair in pairs), default=[_UNANCHORED])
        self._entries[item] = selector, pairs
        for pair in pairs:
            self._by_pair.add(pair, item)

    def discard(self, item: V) -> None:
        if item in self._entries:
            for pair in self._entries.pop(item)[1]:
                self._by_pair.discard(pair, item)

    def matching(self, labels: Labels) -> list[V]:
        entries, by_pair = self._entries, self._by_pair
        return [
            item
            for pair in (*labels.items(), _UNANCHORED)
            for item in by_pair[pair]
            if entries[item][0].matches(labels)
        ]
