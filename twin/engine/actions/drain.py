"""`kubectl drain`: cordons all its nodes, then empties one after another, going on past any that fails."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.controllers.maintenance.drains import DrainPlan
from twin.engine.actions.targets import target_nodes
from twin.scenario.events import Drain


def drain(cluster: Cluster, event: Drain) -> bool:
    nodes = target_nodes(cluster, event, lambda node: node.unschedulable)
    for node in nodes:
        store(cluster, replace(node, unschedulable=True))
    cluster.put(DrainPlan(event=event.id, nodes=tuple(node.name for node in nodes), timeout_ms=event.timeout_ms))
    return True
