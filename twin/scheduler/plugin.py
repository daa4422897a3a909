"""What a plugin is: work out once what a pod needs, then answer for many nodes at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from twin.cluster.objects import Pod
from twin.kube.config.scheduler import Profile
from twin.kube.selectors import Selector
from twin.scheduler.cache.columns import Ints, Mask, Slots
from twin.scheduler.cache.snapshot import Snapshot

MAX_SCORE = 100
ALL = slice(None)
Where = Slots | slice


class Change(StrEnum):
    """What can make it worthwhile to try a refused pod again. A new node always does. The values are stored."""

    NODE_REMOVED = "node-removed"
    NODE_LABELS = "node-labels"
    TAINTS = "taints"
    TAINT_LIFTED = "taint-lifted"
    ALLOCATABLE = "allocatable"
    ROOM = "room"
    PORT_FREED = "port-freed"
    CLAIM_FREED = "claim-freed"
    ANTI_AFFINITY_LIFTED = "anti-affinity-lifted"
    STORAGE = "storage"
    SELECTION = "selection"  # a Service or a Namespace changed, and with it which pods a rule counts


class Request(NamedTuple):
    """What a plugin prepares from. The result serves all pods that are alike, so it must not depend on the name."""

    snapshot: Snapshot
    profile: Profile
    pod: Pod


class Rule(NamedTuple):
    passes: Mask
    reason: str
    hopeless: Mask | bool  # where removing pods cannot help: upstream's UnschedulableAndUnresolvable


class Rejected(NamedTuple):
    """A pod that is refused before any node is looked at, as in upstream's PreFilter."""

    message: str
    retry_on: tuple[Change, ...] = ()


class Filter(ABC):
    lists_every_reason = False  # otherwise a node gets the reason of the first rule that it breaks
    retry_on: tuple[Change, ...] = ()
    retry_late_on: tuple[Change, ...] = ()  # upstream sees these only at its five-minute flush
    counts: Sequence[Selector] = ()  # it is also retried when a pod that one of these matches is placed or gone
    width = 0  # the length of `effect`

    @abstractmethod
    def rules(self, where: Where, extra: Ints | None) -> list[Rule]:
        """For the nodes `where`. Column i of `extra` is the summed effect of pods imagined on node i alone."""

    def effect(self, other: Pod) -> Sequence[int]:
        """What another pod on a node adds to each of the amounts that the rules read."""
        return ()

    def is_idle(self, snapshot: Snapshot) -> bool:
        """Whether it has nothing to object to. Such a filter may be left over from a taint or a pod that is gone."""
        return False

    def reserve(self, slot: int) -> None:  # noqa: B027 (most filters hold nothing)
        """Called when the pod is about to be bound to this node."""


class LocalFilter(Filter):
    """A filter whose answer for a node depends on that node's pods alone. It is asked again when they change."""

    @abstractmethod
    def admits(self, slot: int) -> bool:
        """Whether the node passes all of `rules`."""


class FixedFilter(Filter):
    """A filter whose answer does not depend on other pods."""

    def __init__(self, rules: Sequence[tuple[Mask, str]], *retry_on: Change) -> None:
        self.fixed, self.retry_on = rules, retry_on

    def rules(self, where: Where, extra: Ints | None) -> list[Rule]:
        return [Rule(passes[where], reason, True) for passes, reason in self.fixed]

    def is_idle(self, snapshot: Snapshot) -> bool:
        return all(passes[snapshot.columns.live].all() for passes, _ in self.fixed)


# From the feasible nodes to their scores, 0 to 100: one number if all score the same, None if the plugin is skipped.
Scorer = Callable[[Slots], Ints | int | None]


def extremes(values: Ints) -> tuple[int, int]:
    """Several times quicker than `min` and `max` on arrays of this size."""
    return int(values[values.argmin()]), int(values[values.argmax()])


def normalised(raw: Ints) -> Ints:
    highest = int(raw[raw.argmax()])
    return raw * MAX_SCORE // highest if highest else raw


def plus(counts: Ints, extra: Ints | None, row: int) -> Ints:
    return counts if extra is None else np.add(counts, extra[row])
