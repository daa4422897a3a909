"""A profile's plugins, prepared once for all pods with the same signature."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from twin.cluster.objects import Pod
from twin.kube.config.scheduler import Profile
from twin.kube.memo import kept
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Ints, Mask, Slots
from twin.scheduler.cache.node_sets import EVERY_NODE, NodeSet, unpacked
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.eligibility import Eligibility
from twin.scheduler.filtering import Filtered
from twin.scheduler.narrowing import narrowed_nodes
from twin.scheduler.plugin import Filter, FixedFilter, PluginRequest, PreFilterFailure, Scorer
from twin.scheduler.plugins import POD_FILTERS, POD_SCORERS, prepared_scorers
from twin.scheduler.plugins.pod_topology_spread import SpreadFilter
from twin.scheduler.selection import Bound, Points, among, search


class Plan:
    """The prepared filters and scorers for one pod signature. It stays valid as other pods come and go."""

    def __init__(self, cache: SchedulerCache, profile: Profile, pod: Pod) -> None:
        cache.pod_counts.held_terms(pod)  # or else placing its first pod would outdate it
        terms = cache.pod_counts.terms_about(pod)
        self.eligibility = eligibility = Eligibility.of(cache, profile, pod)
        self.request = request = PluginRequest(cache, profile, pod, eligibility, terms)
        self.profile = profile
        self._checked, self._basis, self._terms_checked = cache.version, cache.basis(pod), cache.pod_counts.version
        self.rejected: PreFilterFailure | None = None
        self.filters: list[tuple[str, Filter]] = []
        self._fixed = [among(eligibility.mask)]
        self._counting: list[Filter] = []
        for name in profile.filters:
            prepared = POD_FILTERS[name](request) if name in POD_FILTERS else eligibility.filters.get(name)
            if prepared is None:
                continue
            if isinstance(prepared, PreFilterFailure):
                self.rejected = prepared
                break
            self.filters.append((name, prepared))
            if not isinstance(prepared, FixedFilter):
                self._counting.append(prepared)
            elif name in POD_FILTERS:
                self._fixed += prepared.bounds()
        narrowed = narrowed_nodes(request, eligibility.named_nodes)
        self.only_nodes = cache.columns.named(narrowed) if isinstance(narrowed, set) else None
        if self.rejected is None and isinstance(narrowed, PreFilterFailure):
            self.rejected = narrowed
        self._later_filters = self.filters[len(eligibility.opening_filters) :]
        self.last_refusal: tuple[Any, Any] | None = None  # see `Cycle.attempt`
        self.known_triggers: dict[Hashable, Any] = {}  # see `retries`

    def is_current(self) -> bool:
        """Whether nothing that it was prepared from has changed."""
        cache, pod = self.request.cache, self.request.pod
        if self._checked != (version := cache.version):
            if self._basis != cache.basis(pod):
                return False
            self._checked = version
        if self._terms_checked != cache.pod_counts.version:
            # Terms are only ever added, so their number tells.
            if len(cache.pod_counts.terms_about(pod)) != len(self.request.terms_about):
                return False
            self._terms_checked = cache.pod_counts.version
        return self.eligibility.sees_the_same_taints()

    @kept
    def serves_pinned_pods(self) -> bool:
        """Whether it judges a node as would the plan of a daemon pod that is pinned to that node."""
        # Only NodeAffinity keeps a pod to its own node, and only spreading takes note of that.
        if "NodeAffinity" not in self.profile.filters or self.rejected is not None or self.only_nodes is not None:
            return False
        return not any(isinstance(prepared, SpreadFilter) for prepared in self._counting)

    def bounds(self) -> list[Bound]:
        """What all the filters ask of a node as it is, with no nominees."""
        bounds = self._fixed.copy()
        for prepared in reversed(self._counting):  # spreading and affinity leave fewer nodes to look at than room does
            bounds += prepared.bounds()
        return bounds

    def feasible(self, pod: Pod, slots: Slots) -> Slots:
        """Those of these nodes that pass every filter, leaving room for the nominees that are ahead of `pod`."""
        outlook = self.request.cache.outlook(pod)
        if outlook.nominees is None:
            return search(slots, len(slots), self.bounds())[1]
        passing = self.filtered(EVERY_NODE, outlook).feasible
        return slots[unpacked(passing, outlook.columns.size)[slots]]

    def filtered(self, nodes: NodeSet, outlook: Outlook) -> Filtered:
        found = self.eligibility.opening().among(nodes)
        found.apply(self._later_filters, outlook)
        if found.feasible and outlook.nominees is not None:
            # A node must also pass without its nominees, since they may never come.
            found.apply([each for each in self._later_filters if each[1].wants_company], outlook.without_nominees())
        return found

    def stamp(self) -> list[object]:
        """A value that stays equal while the filters would say the same of every node."""
        changes = [prepared.changes() for _, prepared in self._later_filters]
        return [self.eligibility.last_change(), self.eligibility.opening(), changes]

    def effects(self, others: Sequence[Pod]) -> Ints:
        """What each of these pods adds, on its node, to the amounts that the filters read: a column for each."""
        return _stacked([prepared.effects(others) for prepared in self._counting], len(others))

    def effects_in(self, outlook: Outlook, nodes: NodeSet) -> Ints:
        """What the outlook adds to those amounts: a column for each node, which is right for those among `nodes`."""
        size = outlook.columns.size
        each = [(prepared.width, prepared.effect_in(nodes, outlook)) for prepared in self._counting]
        return _stacked([np.zeros((width, size), np.int64) if rows is None else rows for width, rows in each], size)

    def passing_with(self, where: Slots, extra: Ints, nominees: Ints | None) -> Mask:
        """Which of these nodes pass the filters that count pods, with the effects `extra` and `nominees` on them."""
        mask, row = np.ones(len(where), dtype=np.bool_), 0
        both = extra if nominees is None else extra + nominees
        for prepared in self._counting:
            for imagined in (both, extra) if prepared.wants_company and nominees is not None else (both,):
                for rule in prepared.rules(where, imagined[row : row + prepared.width]):
                    mask &= rule.passes
            row += prepared.width
        return mask

    @kept
    def scorers(self) -> list[tuple[str, int, Scorer]]:
        return self.eligibility.scorers + prepared_scorers(self.request, POD_SCORERS)

    def scores(self, slots: Slots) -> list[tuple[int, Points]]:
        """For each of the `scorers`, its weight and its scores of these nodes."""
        return [(weight, scorer(slots)) for _, weight, scorer in self.scorers]


def _stacked(rows: list[Ints], columns: int) -> Ints:
    return rows[0] if len(rows) == 1 else np.concatenate([np.zeros((0, columns), dtype=np.int64), *rows])
