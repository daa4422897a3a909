"""Which instance of a CloudNativePG cluster leads: failover, and the switchover that lets a node be drained."""

from __future__ import annotations

from collections.abc import Mapping

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod

PRIMARY, REPLICA = "primary", "replica"
_DRAIN_TAINTS = frozenset(
    {
        "node.kubernetes.io/unschedulable",
        "ToBeDeletedByClusterAutoscaler",
        "karpenter.sh/disrupted",
        "karpenter.sh/disruption",
    }
)


def is_healthy(pod: Pod | None) -> bool:
    return pod is not None and pod.ready and not pod.terminating


def is_leaving(node: Node | None) -> bool:
    return node is not None and (node.unschedulable or any(taint.key in _DRAIN_TAINTS for taint in node.taints))


def next_primary(cluster: Cluster, pods: Mapping[int, Pod | None], primary: int | None) -> int | None:
    """The member that is to lead. `pods` has every member, in order, with None for one that has no pod."""
    healthy = {member: pod for member, pod in pods.items() if pod and is_healthy(pod)}
    if primary not in healthy:
        return next(iter(healthy), primary if primary in pods else next(iter(pods), None))
    node = healthy[primary].node or ""
    if not is_leaving(cluster.nodes.get(node)):
        return primary
    # It waits for the replicas to be Ready on other nodes, unless one of them is failing: Pending, or Terminating.
    is_failing = any(pod and (pod.terminating or pod.broken or not pod.running) for pod in pods.values())
    elsewhere = {member: pod.node or "" for member, pod in healthy.items() if pod.node != node}
    if not is_failing and len(elsewhere) < len(pods) - 1:
        return primary
    return next((member for member, name in elsewhere.items() if not is_leaving(cluster.nodes.get(name))), primary)
