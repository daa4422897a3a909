"""Typed views of the kinds that the scheduler consults, for `Document.view`."""

from __future__ import annotations

from typing import Literal

from twin.kube.drivers import IN_TREE_SOURCES, csi_driver
from twin.kube.podspec import Resources
from twin.kube.quantity import Quantity, parse_quantity
from twin.kube.selectors import LabelSelector, NodeSelector
from twin.kube.shared import Api, Json

SELECTED_NODE = "volume.kubernetes.io/selected-node"
NO_PROVISIONER = "kubernetes.io/no-provisioner"
_OLD_STORAGE_CLASS = "volume.beta.kubernetes.io/storage-class"


class Metadata(Api, frozen=True):
    name: str = ""
    namespace: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    deletion_timestamp: str | None = None
    finalizers: tuple[str, ...] = ()
    uid: str = ""


class Object(Api, frozen=True):
    metadata: Metadata = Metadata()


class ServiceSpec(Api, frozen=True):
    selector: dict[str, str] = {}


class Service(Object, frozen=True):
    spec: ServiceSpec = ServiceSpec()


class BudgetSpec(Api, frozen=True):
    selector: LabelSelector | None = None
    min_available: int | str | None = None
    max_unavailable: int | str | None = None
    unhealthy_pod_eviction_policy: str = "IfHealthyBudget"


class PodDisruptionBudget(Object, frozen=True):
    spec: BudgetSpec = BudgetSpec()


class ClaimSpec(Api, frozen=True):
    volume_name: str = ""
    storage_class_name: str | None = None
    access_modes: tuple[str, ...] = ()
    volume_mode: str = "Filesystem"
    resources: Resources | None = None
    selector: LabelSelector | None = None


class Phase(Api, frozen=True):
    phase: str = ""


class PersistentVolumeClaim(Object, frozen=True):
    spec: ClaimSpec = ClaimSpec()
    status: Phase = Phase()

    @property
    def storage_class(self) -> str:
        return self.metadata.annotations.get(_OLD_STORAGE_CLASS, self.spec.storage_class_name or "")

    @property
    def size(self) -> float:
        return float(parse_quantity(self.spec.resources.requests.get("storage", 0))) if self.spec.resources else 0


class ClaimReference(Api, frozen=True):
    namespace: str = ""
    name: str = ""
    uid: str = ""


class CSISource(Api, frozen=True):
    driver: str = ""


class VolumeNodeAffinity(Api, frozen=True):
    required: NodeSelector | None = None


class VolumeSpec(Api, frozen=True):
    capacity: dict[str, Quantity] = {}
    storage_class_name: str = ""
    access_modes: tuple[str, ...] = ()
    volume_mode: str = "Filesystem"
    claim_ref: ClaimReference | None = None
    node_affinity: VolumeNodeAffinity = VolumeNodeAffinity()
    persistent_volume_reclaim_policy: str = "Retain"
    csi: CSISource | None = None
    aws_elastic_block_store: Json | None = None
    azure_disk: Json | None = None
    cinder: Json | None = None
    fc: Json | None = None
    gce_persistent_disk: Json | None = None
    iscsi: Json | None = None
    vsphere_volume: Json | None = None


class PersistentVolume(Object, frozen=True):
    spec: VolumeSpec = VolumeSpec()
    status: Phase = Phase()

    @property
    def driver(self) -> str:
        """The driver that serves it, or "" for a source such as `local` or `nfs`."""
        if self.spec.csi is not None:
            return csi_driver(self.spec.csi.driver)
        return next((driver for field, driver in IN_TREE_SOURCES.items() if getattr(self.spec, field) is not None), "")

    @property
    def is_exclusive(self) -> bool:
        """Whether it can be attached to only one node at a time."""
        return "ReadWriteMany" not in self.spec.access_modes and "ReadOnlyMany" not in self.spec.access_modes

    def is_taken_from(self, claim: PersistentVolumeClaim) -> bool:
        """Whether it is, or was, another claim's. A uid tells a claim from an earlier one of the same name."""
        holder, own = self.spec.claim_ref, claim.metadata
        if holder is None:
            return False
        if (holder.namespace, holder.name) != (own.namespace, own.name):
            return True
        # A claim that was trimmed or rebuilt from a dump has no uid, but its volume is still Bound.
        return holder.uid not in ("", own.uid) and bool(own.uid or self.status.phase != "Bound")

    @property
    def storage_class(self) -> str:
        return self.metadata.annotations.get(_OLD_STORAGE_CLASS, self.spec.storage_class_name)

    @property
    def size(self) -> float:
        return float(parse_quantity(self.spec.capacity.get("storage", 0)))


class TopologyRequirement(Api, frozen=True):
    key: str = ""
    values: tuple[str, ...] = ()


class TopologyTerm(Api, frozen=True):
    match_label_expressions: tuple[TopologyRequirement, ...] = ()


class StorageClass(Object, frozen=True):
    provisioner: str = ""
    volume_binding_mode: str = "Immediate"
    reclaim_policy: str = "Delete"
    allow_volume_expansion: bool = False
    allowed_topologies: tuple[TopologyTerm, ...] = ()
    parameters: dict[str, str] = {}


class DriverSpec(Api, frozen=True):
    attach_required: bool = True


class CSIDriver(Object, frozen=True):
    spec: DriverSpec = DriverSpec()


class VolumeCount(Api, frozen=True):
    count: int | None = None


class NodeDriver(Api, frozen=True):
    name: str = ""
    allocatable: VolumeCount = VolumeCount()


class CSINodeSpec(Api, frozen=True):
    drivers: tuple[NodeDriver, ...] | None = None


class CSINode(Object, frozen=True):
    spec: CSINodeSpec = CSINodeSpec()

    @property
    def limits(self) -> dict[str, int]:
        """The most volumes that the node can take, for each driver that says."""
        drivers = self.spec.drivers or ()
        return {each.name: each.allocatable.count for each in drivers if each.allocatable.count is not None}


class AttachmentSource(Api, frozen=True):
    persistent_volume_name: str = ""


class AttachmentSpec(Api, frozen=True):
    node_name: str = ""
    source: AttachmentSource = AttachmentSource()


class AttachmentStatus(Api, frozen=True):
    attached: bool = False


class VolumeAttachment(Object, frozen=True):
    spec: AttachmentSpec = AttachmentSpec()
    status: AttachmentStatus = AttachmentStatus()

    @property
    def volume(self) -> str:
        return self.spec.source.persistent_volume_name


def scaled(value: int | str, total: int, rounding: Literal["up", "down"]) -> int:
    """A count, or a percentage such as `25%` of `total`."""
    if isinstance(value, int):
        return value
    hundredths = int(value.removesuffix("%")) * total
    return -(-hundredths // 100) if rounding == "up" else hundredths // 100
