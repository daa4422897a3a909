"""What to say of an object that is not there."""

from __future__ import annotations

from collections.abc import Sequence

from twin.apiserver.registry import Stored, find_object
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource, Workload
from twin.engine.outcome import EventFailed
from twin.kube.faults import suggestion
from twin.kube.kinds import is_namespaced


def named_object(cluster: Cluster, kind: str, namespace: str, name: str) -> Stored:
    if found := find_object(cluster, kind, namespace, name):
        return found
    if kind == "Node":
        known = [("", other) for other in cluster.nodes]
    elif kind == "Pod":
        known = [(pod.namespace, pod.name) for pod in cluster.pods.values()]
    else:
        others: tuple[Workload | Resource, ...] = (*cluster.workloads.values(), *cluster.table(Resource).values())
        known = [(other.namespace, other.name) for other in others if other.kind == kind]
    raise EventFailed(not_found(kind, namespace if is_namespaced(kind) else "", name, known))


def not_found(what: str, namespace: str, name: str, known: Sequence[tuple[str, str]]) -> str:
    """`known` holds the namespace and name of each that there is."""
    message = f'there is no {what} "{name}"' + (f" in namespace {namespace}" if namespace else "")
    if elsewhere := sorted(home for home, other in known if other == name):
        return f"{message}; there is one in namespace {elsewhere[0]}"
    neighbours = [other for home, other in known if home == namespace]
    # A generated pod name is nearer to its stem than any measure of spelling can tell.
    longer = [other for other in neighbours if other.startswith(f"{name}-")][:1] if what == "Pod" else []
    return message + (f'; did you mean "{longer[0]}"?' if longer else suggestion(name, neighbours[:2000]))
