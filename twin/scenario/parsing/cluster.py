"""Reads a scenario's cluster, and checks what only the scenario as a whole can show."""

from __future__ import annotations

import re
from typing import Any

from msgspec.structs import replace

from twin.kube.decoding import REFUSED, join
from twin.kube.faults import shown, suggestion
from twin.kube.kinds import of_kind
from twin.kube.manifests.clean import describe
from twin.kube.shared import Json
from twin.kube.validation.values import LABEL_KEY, LABEL_VALUE, SUBDOMAIN
from twin.kube.validation.walk import amount_problem
from twin.scenario import events
from twin.scenario.model import ClusterSpec, NodeGroup, Scenario
from twin.scenario.parsing.reading import Reading
from twin.scenario.parsing.size import check_size

_LONGEST_GROUP_NAME = 57  # with "-" and an index, a node's name must still fit in its hostname label


def read_cluster(raw: Any, reading: Reading) -> ClusterSpec:
    if raw is None:
        return ClusterSpec()
    reading.fields(raw, ClusterSpec, "cluster", also=("nodeGroups", "objects", "files"))
    if not isinstance(raw, dict):
        return ClusterSpec()
    groups: dict[str, NodeGroup] = {}
    for index, each in enumerate(reading.items(raw.get("nodeGroups"), "cluster.nodeGroups", "nodes")):
        path = f"cluster.nodeGroups[{index}]"
        if (group := reading.struct(each, NodeGroup, path)) is not REFUSED:
            if group.name in groups:
                reading.refuse(f"{path}.name", f"{shown(group.name)} is the name of an earlier group")
            _check_shape(group, path, reading)
            groups[group.name] = _sized(group, each, path, reading)
    return ClusterSpec(node_groups=list(groups.values()), objects=reading.objects(raw, "cluster"))


def _check_shape(group: NodeGroup, path: str, reading: Reading) -> None:
    reading.check_format(group.name, SUBDOMAIN, f"{path}.name")
    if len(group.name) > _LONGEST_GROUP_NAME:
        reading.refuse(f"{path}.name", f"must be at most {_LONGEST_GROUP_NAME} characters long")
    reading.check_selector(group.selector, path)
    reading.check_labels(group.labels, path)
    reading.check_taints(group.taints, f"{path}.taints")
    for index, zone in enumerate(group.zones):
        reading.check_format(zone or " ", LABEL_VALUE, f"{path}.zones[{index}]")
    for resource in group.resources:
        reading.check_format(resource, LABEL_KEY, join(f"{path}.resources", resource))
    amounts = {"cpu": group.cpu, "memory": group.memory} | {f"resources.{k}": v for k, v in group.resources.items()}
    for key, amount in amounts.items():
        if problem := amount_problem(amount):
            reading.refuse(join(path, key), problem)


def _sized(group: NodeGroup, raw: Json, path: str, reading: Reading) -> NodeGroup:
    scaling = group.autoscale
    if scaling and scaling.min > scaling.max:
        reading.refuse(f"{path}.autoscale.min", "is more than max")
    if group.selector is not None:
        if group.count:
            reading.refuse(f"{path}.count", "cannot be used together with selector, which takes in existing nodes")
    elif raw.get("count") is None:
        if scaling:
            return replace(group, count=scaling.min)
        if raw.get("autoscale") is None and raw.get("selector") is None:
            reading.refuse(f"{path}.count", "is required, unless the group has a selector or autoscale")
    return group


def check_whole(scenario: Scenario, reading: Reading) -> None:
    check_size(scenario.cluster, scenario.timeline, "cluster", reading)
    groups = {group.name: group for group in scenario.cluster.node_groups}
    for event in scenario.timeline:
        if isinstance(event, events.AddNodes) and event.group and event.group not in groups:
            message = (
                f"there is no node group {shown(event.group)}{suggestion(event.group, groups)} (in event {event.id})"
            )
            reading.refuse("timeline", message)
    schedulers = scenario.settings.schedulers
    for node in of_kind(scenario.cluster.objects, "Node") if groups else ():
        found = re.fullmatch(r"(.*)-(0|[1-9][0-9]*)", node["metadata"]["name"])
        if found and found[1] in groups and int(found[2]) < groups[found[1]].count:
            reading.refuse("cluster.objects", f"{describe(node)} is defined twice: also by the node group {found[1]}")
    for manifest in scenario.cluster.objects:
        reading.checker.omissions.review_in_cluster(manifest, schedulers)
