"""Claims, their volumes and where those are attached, for the scheduler and for the storage controllers."""

from __future__ import annotations

from operator import attrgetter
from typing import ClassVar

from twin.cluster.cluster import Cluster
from twin.cluster.indexes import Groups
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Resource
from twin.cluster.record import Record
from twin.kube.drivers import is_block_driver
from twin.kube.objects import CSIDriver, CSINode, PersistentVolume, PersistentVolumeClaim
from twin.kube.selectors import compile_selector

CLAIM, VOLUME = "PersistentVolumeClaim", "PersistentVolume"
FORCED_DETACH_MS = 360_000
ATTACHED_ELSEWHERE = "Volume is already exclusively attached to one node and can't be attached to another"


class Attachment(Record, frozen=True, kw_only=True):
    """A volume that is attached to a node, or is being attached or detached."""

    stored_as: ClassVar[str] = "attachment"

    volume: str
    node: str
    driver: str
    attached_ms: int = 0  # when the attach is, or was, complete
    in_use: bool = True  # what the node's kubelet last reported
    unwanted_ms: int | None = None  # since when no pod there has needed it
    detached_ms: int | None = None  # when the detach that has begun is complete

    @property
    def key(self) -> str:
        return f"{self.volume}/{self.node}"


class VolumeIndex:
    """The pods of each claim, the claims of each volume, and attachments by volume and by node.

    A claim goes by `namespace/name`.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._attachments = cluster, cluster.table(Attachment)
        self.users = Groups[str, str]()
        self.claims = Groups[str, str]()
        self._by_volume, self._by_node = Groups[str, str](), Groups[str, str]()
        for pod in cluster.pods.values():
            if pod.template.spec.volumes:
                self._pod_changed(None, pod)
        for claim in cluster.resources(CLAIM):
            self._resource_changed(None, claim)
        for attachment in self._attachments.values():
            self._attachment_changed(None, attachment)
        cluster.follow(Pod, self._pod_changed, About.POD_WITH_VOLUMES)
        cluster.follow(Resource, self._resource_changed)
        cluster.follow(Attachment, self._attachment_changed)

    @staticmethod
    def of(cluster: Cluster) -> VolumeIndex:
        return cluster.companion(VolumeIndex)

    def placed_users(self, volume: str) -> list[Pod]:
        """The pods that use a volume and have a node, those that have had it longest first."""
        cluster = self._cluster
        keys: set[str] = set()
        for key in self.claims[volume]:
            if (claim := cluster.view(PersistentVolumeClaim, *key.split("/", 1))) and is_bound(cluster, claim):
                keys.update(self.users[key])
        pods = [pod for key in keys if (pod := cluster.pods[key]).node]
        return sorted(pods, key=attrgetter("bound_ms", "ordinal")) if len(pods) > 1 else pods

    def attachments_of(self, volume: str) -> list[Attachment]:
        return [self._attachments[key] for key in sorted(self._by_volume[volume])]

    def attachments_on(self, node: str) -> list[Attachment]:
        return [self._attachments[key] for key in sorted(self._by_node[node])]

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is not None and new is not None and old.template is new.template:
            return
        if old is not None and old.template.spec.volumes:
            for claim in claim_keys(old):
                self.users.discard(claim, old.key)
        if new is not None and new.template.spec.volumes:
            for claim in claim_keys(new):
                self.users.add(claim, new.key)

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        for claim, change in ((old, self.claims.discard), (new, self.claims.add)):
            if claim is not None and claim.kind == CLAIM:
                change(claim.manifest.view(PersistentVolumeClaim).spec.volume_name, f"{claim.namespace}/{claim.name}")

    def _attachment_changed(self, old: Attachment | None, new: Attachment | None) -> None:
        if new is not None:
            self._by_volume.add(new.volume, new.key)
            self._by_node.add(new.node, new.key)
        elif old is not None:
            self._by_volume.discard(old.volume, old.key)
            self._by_node.discard(old.node, old.key)


def claim_keys(pod: Pod) -> list[str]:
    return [f"{pod.namespace}/{name}" for name in pod.template.claim_names(pod.name)]


def claims_of(cluster: Cluster, pod: Pod) -> list[PersistentVolumeClaim]:
    """Those of a pod's claims that exist."""
    names = dict.fromkeys(pod.template.claim_names(pod.name))
    return [claim for name in names if (claim := cluster.view(PersistentVolumeClaim, pod.namespace, name))]


def is_bound(cluster: Cluster, claim: PersistentVolumeClaim) -> bool:
    """Whether a claim names a volume, and that volume is not another claim's."""
    if not claim.spec.volume_name or claim.status.phase == "Bound":
        return bool(claim.spec.volume_name)
    volume = cluster.view(PersistentVolume, "", claim.spec.volume_name)
    return volume is None or not volume.is_taken_from(claim)


def attaches(cluster: Cluster, driver: str) -> bool:
    """Whether a driver's volumes must be attached to a node before a pod there can start."""
    declared = cluster.view(CSIDriver, "", driver)
    return is_block_driver(driver) if declared is None else declared.spec.attach_required


def csi_node_of(cluster: Cluster, node: Node | None) -> CSINode | None:
    """A node's CSINode. A new machine has that of the node that it was copied from."""
    if node is None:
        return None
    return cluster.view(CSINode, "", node.name) or cluster.view(CSINode, "", node.copied_from)


def volumes_to_attach(cluster: Cluster, pod: Pod) -> list[str]:
    """The names of a pod's volumes that must be attached."""
    bound = (claim for claim in claims_of(cluster, pod) if is_bound(cluster, claim))
    volumes = (cluster.view(PersistentVolume, "", claim.spec.volume_name) for claim in bound)
    return [volume.metadata.name for volume in volumes if volume and attaches(cluster, volume.driver)]


def free_volumes(cluster: Cluster, claim: Resource) -> list[Resource]:
    """The volumes that this claim could take, wherever they are: the one reserved for it, else smallest first."""
    wanted = claim.manifest.view(PersistentVolumeClaim)
    found = []
    for resource in cluster.resources(VOLUME):
        volume = resource.manifest.view(PersistentVolume)
        if volume.is_taken_from(wanted):
            continue
        if volume.size < wanted.size or volume.spec.volume_mode != wanted.spec.volume_mode:
            continue
        if volume.spec.claim_ref is not None:
            return [resource]
        if (
            volume.storage_class == wanted.storage_class
            and set(wanted.spec.access_modes) <= set(volume.spec.access_modes)
            and (wanted.spec.selector is None or compile_selector(wanted.spec.selector).matches(volume.metadata.labels))
        ):
            found.append(resource)
    return sorted(found, key=lambda resource: resource.manifest.view(PersistentVolume).size)
