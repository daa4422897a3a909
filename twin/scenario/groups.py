"""The Node objects that a node group stands for."""

from __future__ import annotations

from twin.kube.shared import Json
from twin.kube.taints import parse_taint
from twin.scenario.model import NodeGroup

GROUP_LABEL = "cluster-twin/node-group"


def group_labels(group: NodeGroup, index: int, zone: str | None = None) -> dict[str, str]:
    """The labels of that `group_node`. Its name is the only other thing in which it differs from the rest."""
    labels = {
        "kubernetes.io/hostname": f"{group.name}-{index}",
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        GROUP_LABEL: group.name,
    }
    if zone or group.zones:
        labels["topology.kubernetes.io/zone"] = zone or group.zones[index % len(group.zones)]
    return labels | group.labels


def group_node(group: NodeGroup, index: int, zone: str | None = None) -> Json:
    """The clean manifest of the group's node number `index`, in `zone` or else in the zone whose turn it is."""
    amounts = {"cpu": group.cpu, "memory": group.memory, "pods": group.pods, **group.resources}
    taints = [{"key": t.key, "value": t.value, "effect": t.effect} for t in map(parse_taint, group.taints)]
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": f"{group.name}-{index}", "labels": group_labels(group, index, zone)},
        "spec": {"taints": taints} if taints else {},
        "status": {"allocatable": {resource: str(amount) for resource, amount in amounts.items()}},
    }
