"""What tolerations, a node selector and node affinity make of the nodes. Many workloads share one answer."""

from __future__ import annotations

from collections.abc import Hashable

from twin.cluster.objects import Pod
from twin.kube.config.scheduler import Profile
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.plugin import FixedFilter, PluginRequest
from twin.scheduler.plugins import NODE_FILTERS, NODE_SCORERS, prepared_scorers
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

    def sees_the_same_taints(self) -> bool:
        """Whether it still holds, if nodes have changed in their taints and cordons alone."""
        if self._checked != self._columns.taints_version:
            if self._taints != taints_as_seen(self._columns, self._tolerations):
                return False
            self._checked = self._columns.taints_version
        return True
