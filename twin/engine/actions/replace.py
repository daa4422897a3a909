"""`replace`: starts a node-pool upgrade."""

from __future__ import annotations

import math

from twin.cluster.cluster import Cluster
from twin.cluster.state import EventState
from twin.controllers.maintenance.upgrades import Swap, Upgrade
from twin.engine.actions.nodes import warn_of_failed_zones
from twin.engine.actions.targets import target_nodes
from twin.engine.outcome import EventFailed
from twin.scenario.events import Replace
from twin.scenario.fields import exact_count


def replace_nodes(cluster: Cluster, event: Replace) -> bool:
    if not exact_count(event.surge, 1) and not exact_count(event.max_unavailable, 1):
        raise EventFailed("surge and maxUnavailable are both 0, so no node can be replaced")
    taken = _being_replaced(cluster)
    nodes = target_nodes(cluster, event, lambda node: node.name in taken)
    if clash := next((node.name for node in nodes if node.name in taken), None):
        raise EventFailed(f"event {taken[clash]} is still replacing {clash}")
    warn_of_failed_zones(cluster, event.id, nodes)
    surge = math.ceil(exact_count(event.surge, len(nodes)))
    max_unavailable = math.floor(exact_count(event.max_unavailable, len(nodes)))
    cluster.put(
        Upgrade(
            event=event.id,
            nodes=tuple(node.name for node in nodes),
            surge=surge,
            max_unavailable=max_unavailable if surge else max(1, max_unavailable),
            provisioning_ms=event.provisioning_ms,
            timeout_ms=event.timeout_ms,
            labels=event.labels,
        )
    )
    return True


def _being_replaced(cluster: Cluster) -> dict[str, str]:
    """Node -> the event that is to give it a successor."""
    states = cluster.table(EventState)
    running = (upgrade for upgrade in cluster.table(Upgrade).values() if states[upgrade.event].status == "running")
    under_way = {swap.old: swap.event for swap in sorted(cluster.table(Swap).values(), key=lambda swap: swap.key)}
    return {
        name: upgrade.event for upgrade in sorted(running, key=lambda u: u.event) for name in upgrade.nodes
    } | under_way
