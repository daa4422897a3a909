"""Objects of every other kind, from and to their manifests."""

from __future__ import annotations

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource
from twin.kube.kinds import kind_of
from twin.kube.shared import Document, Json


def resource_from_manifest(cluster: Cluster, manifest: Json, epoch_ms: int | None = None) -> Resource:
    """An object's record, to be stored at once."""
    kind, metadata = kind_of(manifest), manifest["metadata"]
    namespace, name = metadata.get("namespace", ""), metadata["name"]
    old = cluster.resource(kind, namespace, name)
    ordinal = old.ordinal if old else cluster.next_ordinal()
    return Resource(kind=kind, namespace=namespace, name=name, ordinal=ordinal, manifest=Document.of(manifest))


def resource_manifest(cluster: Cluster, resource: Resource) -> Json:
    return resource.manifest.json()
