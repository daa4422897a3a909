"""How many more volumes each node can take from each driver."""

from __future__ import annotations

from collections import Counter

import numpy as np

from twin.cluster.cluster import Cluster
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Resource
from twin.cluster.volumes import CLAIM, VOLUME, Attachment, VolumeIndex, claims_of, csi_node_of
from twin.kube.drivers import csi_driver
from twin.kube.objects import PersistentVolume, StorageClass
from twin.scheduler.cache.columns import Ints, NodeColumns

UNLIMITED = 1 << 40

# A driver, and the name of a volume or, for one that is yet to be made, `namespace/name` of its claim.
CountedVolume = tuple[str, str]


def counted_volumes(cluster: Cluster, pod: Pod) -> dict[CountedVolume, str]:
    """The pod's volumes that count against a limit, each with the name of its claim."""
    found = {}
    for claim in claims_of(cluster, pod) if pod.template.spec.volumes else ():
        if volume := cluster.view(PersistentVolume, "", claim.spec.volume_name):
            found[volume.driver, volume.metadata.name] = claim.metadata.name
        elif storage := cluster.view(StorageClass, "", claim.storage_class):
            found[csi_driver(storage.provisioner), f"{pod.namespace}/{claim.metadata.name}"] = claim.metadata.name
    return found


class VolumeCounts:
    """The room under each node's limits. A node is counted again when it is next asked about after a change."""

    def __init__(self, cluster: Cluster, columns: NodeColumns) -> None:
        self._cluster, self._columns = cluster, columns
        self.attachment_changes = 0  # with these, room comes or goes although no pod does
        self._index = VolumeIndex.of(cluster)
        self._room: dict[str, Ints] = {}
        self._size = -1
        self._stale: set[str] = set()
        cluster.follow(Pod, self._pod_changed, About.POD_WITH_VOLUMES)
        cluster.follow(Node, self._node_changed)
        cluster.follow(Resource, self._resource_changed)
        cluster.follow(Attachment, self._attachment_changed)

    def room(self, driver: str) -> Ints | None:
        """By slot, with UNLIMITED for a node that has no limit. None if no node has had one."""
        if self._size != self._columns.size:
            self._size, self._room, self._stale = self._columns.size, {}, set(self._columns.slots)
        while self._stale:
            if (slot := self._columns.slots.get(self._stale.pop())) is not None:
                self._count(slot)
        return self._room.get(driver)

    def _count(self, slot: int) -> None:
        cluster, node = self._cluster, self._columns.node(slot)
        for room in self._room.values():
            room[slot] = UNLIMITED
        csi_node = csi_node_of(cluster, node)
        if csi_node is None or not (limits := csi_node.limits):
            return
        volumes = {volume for pod in cluster.pods_on(node.name) for volume in counted_volumes(cluster, pod)}
        if cluster.settings.release.counts_volume_attachments:
            # An attachment outlasts its pod, so it stands in the way of that pod's own replacement too.
            volumes.update((each.driver, each.volume) for each in self._index.attachments_on(node.name))
        cluster.meter.step(len(volumes))
        used = Counter(driver for driver, _ in volumes)
        for driver, limit in limits.items():
            if driver not in self._room:
                self._room[driver] = np.full(self._size, UNLIMITED, dtype=np.int64)
            self._room[driver][slot] = limit - used[driver]

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is None or new is None or old.node != new.node or old.template is not new.template:
            self._stale.update(pod.node for pod in (old, new) if pod and pod.node and pod.template.spec.volumes)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if new is not None and (old is None or old.copied_from != new.copied_from):
            self._stale.add(new.name)

    def _attachment_changed(self, old: Attachment | None, new: Attachment | None) -> None:
        self._stale.update(each.node for each in (old, new) if each)
        self.attachment_changes += 1

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        resource = new or old
        if resource is None:
            return
        if resource.kind in ("CSINode", "StorageClass"):
            self._size = -1
        elif resource.kind in (CLAIM, VOLUME):
            own = [f"{resource.namespace}/{resource.name}"]
            for claim in own if resource.kind == CLAIM else self._index.claims[resource.name]:
                self._stale.update(self._cluster.pods[key].node or "" for key in self._index.users[claim])
