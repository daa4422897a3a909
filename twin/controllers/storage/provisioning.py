"""A storage driver's part: a new volume, and the nodes that can reach it."""

from __future__ import annotations

from twin.apiserver.records.resources import resource_from_manifest
from twin.apiserver.writes import create
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Resource
from twin.kube.objects import PersistentVolumeClaim, StorageClass
from twin.kube.selectors import HOSTNAME, OLD_ZONE, ZONE
from twin.kube.shared import Json

# Drivers are told apart by a part of their name. Any other is taken to make zonal disks, as the clouds' do.
_NODE_DRIVERS = ("local", "hostpath", "lvm", "zfs")
_NETWORK_DRIVERS = ("efs.", "nfs", "smb", "file", "ceph", "rbd", "longhorn", "gluster", "fsx", "blob", "gcsfuse", "s3.")


def provision(cluster: Cluster, claim: Resource, storage: StorageClass, node: Node | None) -> Resource:
    """Creates a volume for a claim.

    `node` is where the claim's first pod has landed; with none, the seed picks a zone.
    """
    wanted = claim.manifest.view(PersistentVolumeClaim)
    spec: Json = {
        "capacity": {"storage": str(int(wanted.size))},
        "accessModes": wanted.spec.access_modes,
        "volumeMode": wanted.spec.volume_mode,
        "storageClassName": wanted.storage_class,
        "persistentVolumeReclaimPolicy": storage.reclaim_policy,
        "claimRef": {"namespace": claim.namespace, "name": claim.name},
        "csi": {"driver": storage.provisioner, "volumeHandle": claim.name},
    }
    if place := _place(cluster, claim, storage, node):
        expression = {"key": place[0], "operator": "In", "values": [place[1]]}
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}}
    turn = 0
    while cluster.resource("PersistentVolume", "", name := f"pvc-{cluster.draw('volume', claim.key, turn):016x}"):
        turn += 1
    manifest = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}
    return create(cluster, resource_from_manifest(cluster, manifest))


def _place(cluster: Cluster, claim: Resource, storage: StorageClass, node: Node | None) -> tuple[str, str] | None:
    driver = storage.provisioner.lower()
    allowed = [rule for term in storage.allowed_topologies for rule in term.match_label_expressions]
    shared = "ReadWriteMany" in claim.manifest.view(PersistentVolumeClaim).spec.access_modes
    if node is not None and HOSTNAME in node.labels and any(word in driver for word in _NODE_DRIVERS):
        return HOSTNAME, node.labels[HOSTNAME]
    if not allowed and (shared or any(word in driver for word in _NETWORK_DRIVERS)):
        return None
    if node is not None:
        keys = (ZONE, OLD_ZONE, *(rule.key for rule in allowed))
        return next(((key, node.labels[key]) for key in keys if key in node.labels), None)
    places = {(rule.key, value) for rule in allowed for value in rule.values}
    places = places or {(ZONE, found.labels[ZONE]) for found in cluster.nodes.values() if ZONE in found.labels}
    return sorted(places)[cluster.draw("volume zone", claim.key) % len(places)] if places else None
