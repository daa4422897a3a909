"""Matching claims to volumes, for the scheduler and for the volumes controller."""

from __future__ import annotations

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource
from twin.kube.objects import PersistentVolume, PersistentVolumeClaim
from twin.kube.selectors import compile_selector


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
