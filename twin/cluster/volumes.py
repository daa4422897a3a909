"""Matching claims to volumes, for the scheduler and for the volumes controller."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource
from twin.kube.objects import PersistentVolume, PersistentVolumeClaim
from twin.kube.selectors import compile_selector
from twin.kube.shared import Document


def free_volumes(cluster: Cluster, claim: Resource) -> list[Resource]:
    """The volumes that this claim could take, wherever they are: the one reserved for it, else smallest first."""
    wanted = claim.manifest.view(PersistentVolumeClaim)
    found = []
    for resource in cluster.resources("PersistentVolume"):
        volume = resource.manifest.view(PersistentVolume)
        holder = volume.spec.claim_ref
        if holder is not None and (holder.namespace, holder.name) != (claim.namespace, claim.name):
            continue
        if volume.size < wanted.size or volume.spec.volume_mode != wanted.spec.volume_mode:
            continue
        if holder is not None:
            return [resource]
        if (
            volume.storage_class == wanted.storage_class
            and set(wanted.spec.access_modes) <= set(volume.spec.access_modes)
            and (wanted.spec.selector is None or compile_selector(wanted.spec.selector).matches(volume.metadata.labels))
        ):
            found.append(resource)
    return sorted(found, key=lambda resource: resource.manifest.view(PersistentVolume).size)


def bind_claim(cluster: Cluster, claim: Resource, volume: Resource) -> None:
    _set_spec(cluster, volume, claimRef={"namespace": claim.namespace, "name": claim.name})
    _set_spec(cluster, claim, volumeName=volume.name)


def _set_spec(cluster: Cluster, resource: Resource, **fields: object) -> None:
    manifest = resource.manifest.json()
    manifest.setdefault("spec", {}).update(fields)
    cluster.put(replace(resource, manifest=Document.of(manifest)))
