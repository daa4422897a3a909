"""What the tests of failures, drains and scaling share."""

from tests.support.sim import Sim
from twin.cluster.objects import Node, Pod
from twin.cluster.state import EventState, Notice


def simulate(groups, objects=(), timeline=(), **scenario):
    groups = [{"name": "worker", "count": groups}] if isinstance(groups, int) else groups
    return Sim({"cluster": {"nodeGroups": groups, "objects": list(objects)}, "timeline": list(timeline), **scenario})


def at(seconds, action, **fields):
    return {"at": seconds, "action": action, **fields}


def budget(app, name=None, **spec):
    return {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": name or app},
        "spec": {"selector": {"matchLabels": {"app": app}}, **spec},
    }


def node(name, labels=None, ready="True", **spec):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}},
        "spec": spec,
        "status": {
            "allocatable": {"cpu": "4", "memory": "16Gi", "pods": "110"},
            "conditions": [{"type": "Ready", "status": ready}],
        },
    }


def tolerating(key, seconds=None):
    lasting = {} if seconds is None else {"tolerationSeconds": seconds}
    return {"key": key, "operator": "Exists", "effect": "NoExecute", **lasting}


def event(sim, number=1):
    return sim.cluster.table(EventState)[f"e{number}"]


def notices(sim):
    return " ".join(sim.cluster.table(Notice))


def deletions(sim):
    """The first version of each pod in which it was being deleted, oldest first."""
    found = {}
    for version in sim.history.versions(Pod):
        if version.record.terminating:
            found.setdefault((version.record.key, version.record.ordinal), version)
    return list(found.values())


def deletion_times(sim):
    return [version.since_ms / 1000 for version in deletions(sim)]


def node_spans(sim):
    """Node -> the seconds at which it joined and left."""
    spans = {}
    for version in sim.history.versions(Node):
        joined = spans.get(version.record.name, (version.since_ms / 1000,))[0]
        spans[version.record.name] = joined, None if version.until_ms is None else version.until_ms / 1000
    return spans
