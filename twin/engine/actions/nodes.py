"""The events that change nodes on the spot."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node
from twin.controllers.cloud.machines import add_node, copy_of, group_shapes, relabelled, zone_name
from twin.controllers.cloud.provider import LostMachine, ZoneOutage
from twin.engine.actions.targets import known_names, named_node, target_nodes
from twin.engine.outcome import EventFailed
from twin.kube.selectors import OLD_ZONE, ZONE, parse_selector
from twin.kube.taints import Taint, is_managed, parse_taint
from twin.scenario import events


def label(cluster: Cluster, event: events.Label) -> None:
    for node in target_nodes(cluster, event, lambda node: relabelled(node, event.labels) == node):
        store(cluster, relabelled(node, event.labels))


def taint(cluster: Cluster, event: events.Taint) -> None:
    added = {(new.key, new.effect): new for new in map(parse_taint, event.add)}

    def taints_of(node: Node) -> tuple[Taint, ...]:
        kept = {
            (old.key, old.effect): old for old in node.taints if not any(_names(text, old) for text in event.remove)
        }
        return tuple((kept | added).values())

    nodes = target_nodes(cluster, event, lambda node: taints_of(node) == node.taints)
    if event.remove and not added and all(taints_of(node) == node.taints for node in nodes):
        keys = {old.key for node in nodes for old in node.taints}
        where = f"{nodes[0].name} does not have" if len(nodes) == 1 else f"none of the {len(nodes)} nodes has"
        hint = known_names(event.remove[0], keys, "taints there")
        raise EventFailed(f"{where} the taint {' or '.join(event.remove)}{hint}")
    for node in nodes:
        store(cluster, replace(node, taints=taints_of(node)))
    for managed in filter(is_managed, added.values()):
        cluster.warn(f"The node controller takes {managed} off a node that does not warrant it: use fail or cordon.")


def _names(text: str, candidate: Taint) -> bool:
    pair, _, effect = text.removesuffix("-").partition(":")
    return pair.partition("=")[0] == candidate.key and effect in ("", candidate.effect)


def cordon(cluster: Cluster, event: events.Cordon | events.Uncordon) -> None:
    wanted = isinstance(event, events.Cordon)
    for node in target_nodes(cluster, event, lambda node: node.unschedulable == wanted):
        store(cluster, replace(node, unschedulable=wanted))


def fail(cluster: Cluster, event: events.Fail) -> None:
    nodes = target_nodes(cluster, event, lambda node: node.failed_ms is not None)
    for zone in _whole_zones(event):
        cluster.put(ZoneOutage(zone=zone))
    for node in nodes:
        if node.failed_ms is None:
            store(cluster, replace(node, failed_ms=cluster.now_ms))
        if event.delete_after_ms is not None:
            cluster.put(LostMachine(node=node.name, delete_ms=cluster.now_ms + event.delete_after_ms))


def recover(cluster: Cluster, event: events.Recover) -> None:
    zones = set(_whole_zones(event)) & cluster.table(ZoneOutage).keys()
    try:
        nodes = target_nodes(cluster, event, lambda node: node.failed_ms is None and node.ready)
    except EventFailed:
        if not zones:
            raise
        nodes = []  # they have been deleted, but the zone can give new ones
    for zone in sorted(zones | {zone_name(node) for node in nodes}):
        cluster.remove(ZoneOutage(zone=zone))
    for node in nodes:
        store(cluster, replace(node, failed_ms=None, condition="Ready"))


def _whole_zones(event: events.NodeTarget) -> tuple[str, ...]:
    """The zones that an event names as such; losing the only node of a zone is not losing the zone."""
    if event.count is not None:
        return ()
    if event.zone is not None:
        return (event.zone,)
    match parse_selector(event.selector or "").requirements:
        case (only,) if only.key in (ZONE, OLD_ZONE) and only.operator == "In":
            return only.values
    return ()


def add_nodes(cluster: Cluster, event: events.AddNodes) -> None:
    shapes = _shapes(cluster, event)
    warn_of_failed_zones(cluster, event.id, shapes)
    for shape in shapes:
        add_node(cluster, shape, event.labels)


def warn_of_failed_zones(cluster: Cluster, event_id: str, shapes: list[Node]) -> None:
    for zone in sorted({zone_name(shape) for shape in shapes} & cluster.table(ZoneOutage).keys()):
        cluster.warn(f"Event {event_id} gets healthy machines in zone {zone}, which has failed and would give none.")


def _shapes(cluster: Cluster, event: events.AddNodes) -> list[Node]:
    if event.like is not None:
        return [copy_of(named_node(cluster, event.like), event.zone)] * event.count
    groups = {group.name: group for group in cluster.config.node_groups}
    if event.group not in groups:
        hint = known_names(event.group or "", set(groups), "node groups")
        raise EventFailed(f'there is no node group "{event.group}"{hint}')
    if shapes := group_shapes(cluster, groups[event.group], event.count, event.zone):
        return shapes
    raise EventFailed(f'node group "{event.group}" has no node to copy')
