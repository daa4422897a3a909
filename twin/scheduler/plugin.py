"""The plugin interface: work out once what a pod needs, then answer for many nodes at a time."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from enum import StrEnum
from functools import reduce
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from twin.cluster.cluster import Cohort
from twin.cluster.objects import Pod
from twin.kube.config.scheduler import Profile
from twin.kube.releases.release import Release
from twin.kube.selectors import Selector
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Ints, Mask, Slots
from twin.scheduler.cache.node_sets import EVERY_NODE, NodeSet, has, packed, unpacked
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.cache.pod_counts import HeldTerm, PodsPerNode
from twin.scheduler.kernel import compiled
from twin.scheduler.selection import Bound, Points, among

MAX_SCORE = 100
ALL = slice(None)
Where = Slots | slice


class ClusterEvent(StrEnum):
    """A change that can make a refused pod worth another try. A new node always does. The values are stored."""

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
    POD_GONE = "pod-gone"


class PluginRequest(Struct):
    """A plugin's input. What it prepares serves all pods of a signature, so it must not use the pod's name."""

    cache: SchedulerCache
    profile: Profile
    pod: Pod
    node_rules: Hashable  # equal only for pods whose profile, tolerations, node selector and node affinity are
    terms_about: list[tuple[HeldTerm, PodsPerNode]]  # those of other pods that select this one

    @property
    def release(self) -> Release:
        return self.cache.release


class FilterRule(Struct, gc=False):
    """One condition of a filter: the nodes that meet it, and upstream's reason for those that do not."""

    passes: Mask
    reason: str
    unresolvable: bool  # removing pods cannot help: upstream's UnschedulableAndUnresolvable


# A rule as sets: the nodes that it refuses, its reason, and the nodes on which that is unresolvable.
Verdict = tuple[NodeSet, str, NodeSet]


class PreFilterFailure(NamedTuple):
    """The refusal of a pod before any node is looked at."""

    message: str
    retry_on: tuple[ClusterEvent, ...] = ()


class Filter:
    """A filter plugin, prepared for one pod signature. It is no ABC, since those make `isinstance` slow."""

    lists_every_reason = False  # otherwise a node gets the reason of the first rule that it breaks
    retry_on: tuple[ClusterEvent, ...] = ()
    retry_late_on: tuple[ClusterEvent, ...] = ()  # upstream sees these only at its five-minute flush
    counts: Sequence[Selector] = ()  # it is also retried when a pod that one of these matches is placed or gone
    width = 0  # the length of `effect`
    effect_varies = False  # between pods that are alike
    namespace: str | None = None  # the only one whose pods have an effect, if there is such a one
    wants_company = False  # one more pod on a node can make the node pass
    _verdicts: tuple[int | None, list[Verdict]] = None, []

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        """Checks the nodes `where`. Column i of `extra` is the summed effect of pods imagined on node i alone."""
        raise NotImplementedError

    def verdicts(self, nodes: NodeSet, outlook: Outlook) -> list[Verdict]:
        """The `rules` in an outlook. They are right for `nodes`."""
        if (extra := self.effect_in(nodes, outlook)) is not None:
            return _as_sets(self.rules(ALL, extra))
        if (changes := self.changes()) != self._verdicts[0]:
            self._verdicts = changes, _as_sets(self.rules(ALL, None))
        return self._verdicts[1]

    def changes(self) -> int:
        """A number that rises whenever `rules` may change, but for changes in what is free on a node."""
        counted = self.pods_with_effect()
        assert counted is not None, "a filter that cannot list its pods must count changes itself"
        return sum([per_node.changes for per_node in counted])

    def bounds(self) -> list[Bound]:
        """What the `rules` come to as the nodes are, for a filter to override if it can spare a look at all of them."""
        return [among(rule.passes) for rule in self.rules(ALL, None)]

    def effect(self, other: Pod) -> Sequence[int]:
        """What another pod on a node adds to each of the amounts that the rules read."""
        return ()

    def effects(self, others: Sequence[Pod]) -> Ints:
        """The `effect` of each pod, as a column."""
        columns, only = np.zeros((len(others), self.width), dtype=np.int64), self.namespace
        known: dict[Cohort, Sequence[int]] = {}
        for place, other in enumerate(others):
            if only is None or other.namespace == only:
                cohort = other.namespace, other.template
                if self.effect_varies or cohort not in known:
                    known[cohort] = self.effect(other)
                if any(known[cohort]):
                    columns[place] = known[cohort]
        return columns.T

    def pods_with_effect(self) -> Sequence[PodsPerNode] | None:
        """Counts that take in every placed pod that has an `effect`. None if any pod may have one."""
        return None

    def effect_in(self, nodes: NodeSet, outlook: Outlook) -> Ints | None:
        """For each of `nodes`, the effect of the pods that the outlook adds less those that it takes off, if any."""
        coming, priority = outlook.coming(self.namespace), outlook.priority
        going: list[tuple[int, Pod]] = []
        if (residents := outlook.residents) is not None:
            if (counted := self.pods_with_effect()) is None:
                hosts = set(unpacked(nodes, outlook.columns.size).nonzero()[0].tolist())
            else:
                hosts = {slot for each in counted if each.least_priority < priority for slot in each.by_slot}
            if hosts:
                going = [(slot, pod) for slot in hosts if has(nodes, slot) for pod in residents.below(priority, slot)]
        if not coming and not going:
            return None
        slots, pods = zip(*coming, *going, strict=True)
        effects = self.effects(pods)
        if not np.count_nonzero(effects):
            return None
        effects[:, len(coming) :] *= -1
        total = np.zeros((self.width, outlook.columns.size), dtype=np.int64)
        np.add.at(total.T, list(slots), effects.T)
        return total

    def is_idle(self, cache: SchedulerCache) -> bool:
        """Whether it has nothing to object to. Such a filter may be left over from a taint or a pod that is gone."""
        return False

    def reserve(self, slot: int) -> None:
        """Takes what the pod needs on this node, just before it is bound."""


class FixedFilter(Filter):
    """A filter whose answer does not depend on other pods."""

    def __init__(self, rules: Sequence[tuple[Mask, str]], *retry_on: ClusterEvent) -> None:
        self._rules, self.retry_on = rules, retry_on
        self.mask: Mask = reduce(np.logical_and, [passes for passes, _ in rules])
        self._is_idle: bool | None = None

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        return [FilterRule(passes[where], reason, True) for passes, reason in self._rules]

    def bounds(self) -> list[Bound]:
        return [among(self.mask)]

    def changes(self) -> int:
        return 0

    def effect_in(self, nodes: NodeSet, outlook: Outlook) -> None:
        return None

    def is_idle(self, cache: SchedulerCache) -> bool:
        if self._is_idle is None:
            self._is_idle = bool(self.mask[cache.columns.live].all())
        return self._is_idle


def _as_sets(rules: list[FilterRule]) -> list[Verdict]:
    return [(~packed(rule.passes), rule.reason, EVERY_NODE if rule.unresolvable else 0) for rule in rules]


# From the feasible nodes to their scores, 0 to 100.
Scorer = Callable[[Slots], Points]


def extremes(values: Ints) -> tuple[int, int]:
    """The least and the greatest value. This is several times quicker than `min` and `max` on such arrays."""
    return values.item(values.argmin()), values.item(values.argmax())


@compiled
def normalised(slots: Slots, raw: Ints) -> Ints:
    """The raw scores of these nodes, scaled so that the highest is 100."""
    own = raw[slots]
    return own * MAX_SCORE // max(extremes(own)[1], 1)


def plus(counts: Ints, extra: Ints | None, row: int) -> Ints:
    return counts if extra is None else np.add(counts, extra[row])
