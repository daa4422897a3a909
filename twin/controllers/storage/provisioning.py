"""A storage driver's part: a new volume, and the nodes that can reach it."""

from __future__ import annotations

from twin.apiserver.records.resources import resource_from_manifest
from twin.apiserver.writes import create
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Resource
from twin.kube.drivers import AZURE_DISK, GCE_DISK, csi_driver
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
        expression = {"key": place[0], "operator": "In", "values": _with_replica(cluster, storage, *place)}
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
    if _is_zone_redundant(storage):
        return None
    if not allowed and (shared or any(word in driver for word in _NETWORK_DRIVERS)):
        return None
    if node is not None:
        keys = (ZONE, OLD_ZONE, *(rule.key for rule in allowed))
        return next(((key, node.labels[key]) for key in keys if key in node.labels), None)
    places = {(rule.key, value) for rule in allowed for value in rule.values}
    places = places or {(ZONE, zone) for zone in _listed_zones(storage)}
    places = places or {(ZONE, found.labels[ZONE]) for found in cluster.nodes.values() if ZONE in found.labels}
    return sorted(places)[cluster.draw("volume zone", claim.key) % len(places)] if places else None


def _parameter(storage: StorageClass, *names: str) -> str:
    """The drivers ignore the case of these."""
    return next((value.lower() for key, value in storage.parameters.items() if key.lower() in names), "")


def _listed_zones(storage: StorageClass) -> list[str]:
    """The zones that an in-tree provisioner's parameters name, unless they are stored as a digest."""
    return [zone for zone in _parameter(storage, "zone", "zones").replace(",", " ").split() if ":" not in zone]


def _is_zone_redundant(storage: StorageClass) -> bool:
    sku = _parameter(storage, "skuname", "storageaccounttype")
    return csi_driver(storage.provisioner) == AZURE_DISK and sku.endswith("_zrs")


def _with_replica(cluster: Cluster, storage: StorageClass, key: str, zone: str) -> list[str]:
    """A disk's zone and, for one of Google's regional disks, the zone of its replica."""
    is_regional = _parameter(storage, "replication-type") == "regional-pd"
    is_regional |= _parameter(storage, "type") == "hyperdisk-balanced-high-availability"
    if csi_driver(storage.provisioner) != GCE_DISK or not is_regional:
        return [zone]
    rules = (rule for term in storage.allowed_topologies for rule in term.match_label_expressions)
    zones = {value for rule in rules if rule.key.endswith("zone") for value in rule.values} or {*_listed_zones(storage)}
    others = sorted((zones or {node.labels[key] for node in cluster.nodes.values() if key in node.labels}) - {zone})
    if not others:
        cluster.warn(
            f"StorageClass {storage.metadata.name} asks for regional disks and has only one zone. The real driver makes"
            " no such disk; the twin makes a zonal one."
        )
        return [zone]
    if len(others) > 1:
        cluster.assume("A regional disk has its replica in the next zone by name (allowedTopologies).")
    return sorted([zone, next((other for other in others if other > zone), others[0])])
