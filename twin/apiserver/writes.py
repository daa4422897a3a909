"""The three writes that every change to a Kubernetes object comes down to."""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from twin.apiserver.admission import admit
from twin.cluster.cluster import Cluster
from twin.cluster.objects import AnyObject, ApiObject, Resource
from twin.kube.shared import Document, Json


def create(cluster: Cluster, new: AnyObject) -> AnyObject:
    """Admits a new object and stores it. Raises Refused."""
    return cluster.put(admit(cluster, new))


def store(cluster: Cluster, record: AnyObject) -> AnyObject:
    """Stores an object that has been admitted: a controller's change to it, or what a real server held."""
    return cluster.put(record)


def remove(cluster: Cluster, record: ApiObject) -> None:
    """Takes an object out of the store at once. `twin.apiserver.deletion` has grace periods and cascades."""
    cluster.remove(record)


def edit(cluster: Cluster, resource: Resource, change: Callable[[Json], object]) -> Resource:
    """Stores a controller's change to a manifest, which `change` makes in place."""
    manifest = resource.manifest.json()
    change(manifest)
    return store(cluster, replace(resource, manifest=Document.of(manifest)))
