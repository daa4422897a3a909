"""PersistentVolumeClaimResize: lets a bound claim grow only if its class allows that."""

from __future__ import annotations

from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.kube.objects import PersistentVolumeClaim, StorageClass


def check_resize(cluster: Cluster, old: PersistentVolumeClaim, new: PersistentVolumeClaim) -> None:
    storage = cluster.view(StorageClass, "", old.storage_class)
    if new.size > old.size and old.spec.volume_name and not (storage and storage.allow_volume_expansion):
        raise Refused("a claim can be resized only if its StorageClass has allowVolumeExpansion")
