"""One module per upstream plugin.

NodeName needs none, since a pod that names its node never reaches the scheduler. SchedulingGates is part of the queue.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from twin.scheduler.plugin import Filter, PluginRequest, PreFilterFailure, Scorer
from twin.scheduler.plugins import (
    balanced_allocation,
    image_locality,
    inter_pod_affinity,
    node_affinity,
    node_ports,
    node_resources_fit,
    node_unschedulable,
    node_volume_limits,
    pod_topology_spread,
    taint_toleration,
    volume_binding,
    volume_restrictions,
    volume_zone,
)

# Each returns None when it has nothing to say about the pod.
PrepareFilter = Callable[[PluginRequest], Filter | PreFilterFailure | None]
PrepareScore = Callable[[PluginRequest], Scorer | None]

# These read of a pod only its tolerations, node selector and node affinity, so many workloads share them.
NODE_FILTERS: dict[str, PrepareFilter] = {
    "NodeUnschedulable": node_unschedulable.prepare_filter,
    "TaintToleration": taint_toleration.prepare_filter,
    "NodeAffinity": node_affinity.prepare_filter,
}
NODE_SCORERS: dict[str, PrepareScore] = {
    "TaintToleration": taint_toleration.prepare_score,
    "NodeAffinity": node_affinity.prepare_score,
}

POD_FILTERS: dict[str, PrepareFilter] = {
    "NodePorts": node_ports.prepare_filter,
    "NodeResourcesFit": node_resources_fit.prepare_filter,
    "VolumeRestrictions": volume_restrictions.prepare_filter,
    "NodeVolumeLimits": node_volume_limits.prepare_filter,
    "VolumeBinding": volume_binding.prepare_filter,
    "VolumeZone": volume_zone.prepare_filter,
    "PodTopologySpread": pod_topology_spread.prepare_filter,
    "InterPodAffinity": inter_pod_affinity.prepare_filter,
}
POD_SCORERS: dict[str, PrepareScore] = {
    "PodTopologySpread": pod_topology_spread.prepare_score,
    "InterPodAffinity": inter_pod_affinity.prepare_score,
    "NodeResourcesFit": node_resources_fit.prepare_score,
    "NodeResourcesBalancedAllocation": balanced_allocation.prepare_score,
    "ImageLocality": image_locality.prepare_score,
}


def prepared_scorers(request: PluginRequest, among: Mapping[str, PrepareScore]) -> list[tuple[str, int, Scorer]]:
    """The name, weight and scorer of each of these plugins that the profile has, and that has something to say."""
    weights = request.profile.scores
    return [
        (name, weights[name], scorer)
        for name, prepare in among.items()
        if name in weights and (scorer := prepare(request)) is not None
    ]
