"""Turns the engine's history into the plain data that the checkers read."""

from tests.properties.checkers import NodeState, PodState
from twin.cluster.objects import Node, Pod, Workload


def trace_of(history):
    changes = {}
    for kind, describe in ((Node, _node), (Pod, _pod), (Workload, _replicas)):
        for version in history.versions(kind):
            if kind is not Workload or not version.record.owner:
                what, name, state = describe(version.record)
                changes[version.since] = what, name, state
                if version.until is not None:
                    changes.setdefault(version.until, (what, name, None))
    return [changes[number] for number in sorted(changes)]


def _node(node):
    return "node", node.name, NodeState(node.labels, [(t.key, t.effect) for t in node.taints], node.unschedulable)


def _pod(pod):
    # "evicted from" is the taint manager, which does not ask.
    evicted = pod.deletion_reason.startswith("evicted") and not pod.deletion_reason.startswith("evicted from")
    state = PodState(
        pod.labels["app"], pod.node, pod.ready, pod.terminating, evicted, pod.nominated_node, pod.pinned_node
    )
    return "pod", pod.name, state


def _replicas(workload):
    return "replicas", workload.name, workload.replicas
