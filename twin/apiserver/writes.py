"""The few writes that every change to a Kubernetes object comes down to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from msgspec.structs import replace

from twin.apiserver.admission import admit
from twin.apiserver.finalizers import finalizers_of, marked_deleted, stopped, what_holds
from twin.cluster.cluster import Cluster
from twin.cluster.objects import AnyObject, ApiObject, Node, Pod, Resource
from twin.kube.shared import Document, Json


def create(cluster: Cluster, new: AnyObject) -> AnyObject:
    """Admits a new object and stores it. Raises Refused."""
    return cluster.put(admit(cluster, new))


def create_siblings(cluster: Cluster, first: Pod, others: Iterable[tuple[str, str | None]]) -> int:
    """Creates more pods like one just created, for which `admits_alike` holds, and returns how many.

    `others` has the name and the `pinned_node` of each. It is read no further than the first pod past the limit.
    """
    most = max(1, cluster.limits.pods + 1 - len(cluster.pods))
    numbered = enumerate(islice(others, most), cluster.next_ordinal())
    pods = [replace(first, name=name, ordinal=ordinal, pinned_node=node) for ordinal, (name, node) in numbered]
    if pods:
        cluster.put_siblings(pods)
    return len(pods)


def store(cluster: Cluster, record: AnyObject) -> AnyObject:
    """Stores an object that has been admitted: a controller's change to it, or what a real server held."""
    return cluster.put(record)


def remove(cluster: Cluster, record: ApiObject) -> bool:
    """Takes an object out of the store at once, and returns True. One that finalizers hold is only marked as deleted.

    `twin.apiserver.deletion` has grace periods and cascades.
    """
    current: Any = cluster.table(type(record)).get(record.key) if finalizers_of(record) else None
    # A recording says itself when an object went.
    if current is None or cluster.config.recording:
        cluster.remove(record)
        return True
    current = marked_deleted(current, cluster.now_ms)
    store(cluster, stopped(current) if isinstance(current, Pod) else current)
    subject = f"A deleted pod of {current.scope}" if isinstance(current, Pod) else current.key.replace("//", "/")
    cluster.warn(
        f"{'Node ' * isinstance(current, Node)}{subject} stays until a patch removes {what_holds(current)},"
        " whose controller is not modelled."
    )
    return False


def edit(cluster: Cluster, resource: Resource, change: Callable[[Json], object]) -> Resource:
    """Stores a controller's change to a manifest, which `change` makes in place."""
    manifest = resource.manifest.json()
    change(manifest)
    return store(cluster, replace(resource, manifest=Document.of(manifest)))
