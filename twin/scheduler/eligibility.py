"""What tolerations, a node selector and node affinity make of the nodes. Many workloads share one answer."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import takewhile

from twin.cluster.objects import Pod
from twin.kube.config.scheduler import Profile
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.node_sets import packed, unpacked
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.filtering import Filtered
from twin.scheduler.plugin import Filter, FixedFilter, PluginRequest
from twin.scheduler.plugins import NODE_FILTERS, NODE_SCORERS, POD_FILTERS, prepared_scorers
from twin.scheduler.plugins.node_affinity import named_nodes, unreadable_preference
from twin.scheduler.plugins.taint_toleration import taints_as_seen


class Eligibility:
    """The `NODE_FILTERS` and `NODE_SCORERS`, prepared for all pods that have the same such rules."""

    def __init__(self, cache: SchedulerCache, profile: Profile, pod: Pod) -> None:
        self._columns, self._profile, self._tolerations = cache.columns, profile, pod.template.spec.tolerations
        self._checked, self._taints = self._columns.taints_version, taints_as_seen(self._columns, self._tolerations)
        request = PluginRequest(cache, profile, pod, self, [])
        self.filters = {name: NODE_FILTERS[name](request) for name in profile.filters if name in NODE_FILTERS}
        self.scorers = prepared_scorers(request, NODE_SCORERS)
        self.scoring_error = unreadable_preference(pod) if "NodeAffinity" in profile.scores else None
        self.named_nodes = named_nodes(pod) if "NodeAffinity" in profile.filters else None
        self.mask = self._columns.live.copy()
        for prepared in self.filters.values():
            if isinstance(prepared, FixedFilter):
                self.mask &= prepared.mask
        # Those that the profile runs before any filter that reads more of the pod.
        first = [
            (name, self.filters.get(name)) for name in takewhile(lambda name: name not in POD_FILTERS, profile.filters)
        ]
        self.opening_filters = [(name, prepared) for name, prepared in first if isinstance(prepared, Filter)]
        self._opening: tuple[int, Filtered | None] = -1, None  # by the version of the taints
        self._last_change = -1, 0  # by the number of changes to any node's pods

    @staticmethod
    def of(cache: SchedulerCache, profile: Profile, pod: Pod) -> Eligibility:
        if pod.pinned_node is not None:
            return Eligibility(cache, profile, pod)
        spec = pod.template.spec
        # The value holds on to the profile, so no other can take its id.
        key: Hashable = (id(profile), spec.tolerations, spec.affinity.node_affinity, *spec.node_selector.items())
        held: list[Eligibility] = cache.columns.cached(key, list)
        if not held or not held[0].sees_the_same_taints():
            held[:] = [Eligibility(cache, profile, pod)]
        return held[0]

    def opening(self) -> Filtered:
        """What the `opening_filters` make of all nodes. It stays the same object while that does not change."""
        version, known = self._opening
        if known is None or version != self._columns.taints_version:
            now = Filtered(packed(self._columns.live), [])
            now.apply(self.opening_filters, Outlook(self._columns))
            if known is None or known != now:
                known = now
            self._opening = self._columns.taints_version, known
        return known

    def last_change(self) -> int:
        """A number that rises when pods or nominees change on a node that passes the `opening_filters`."""
        columns = self._columns
        if self._last_change[0] != columns.touches:
            reached = unpacked(self.opening().feasible, columns.size)
            self._last_change = columns.touches, int(columns.touched_at[reached].max(initial=0))
        return self._last_change[1]

    def sees_the_same_taints(self) -> bool:
        """Whether it still holds, if nodes have changed in their taints and cordons alone."""
        if self._checked != self._columns.taints_version:
            if self._taints != taints_as_seen(self._columns, self._tolerations):
                return False
            self._checked = self._columns.taints_version
        return True
