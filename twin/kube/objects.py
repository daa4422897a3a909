"""Typed views of the kinds that the scheduler consults, for `Document.view`."""

from __future__ import annotations

from typing import Literal

from twin.kube.podspec import Resources
from twin.kube.quantity import Quantity, parse_quantity
from twin.kube.selectors import LabelSelector, NodeSelector
from twin.kube.shared import Api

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


class PersistentVolumeClaim(Object, frozen=True):
    """A claim, which is bound once it has a `volumeName`."""

    spec: ClaimSpec = ClaimSpec()

    @property
    def storage_class(self) -> str:
        return self.metadata.annotations.get(_OLD_STORAGE_CLASS, self.spec.storage_class_name or "")

    @property
    def size(self) -> float:
        return float(parse_quantity(self.spec.resources.requests.get("storage", 0))) if self.spec.resources else 0


class ClaimReference(Api, frozen=True):
    namespace: str = ""
    name: str = ""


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


class PersistentVolume(Object, frozen=True):
    spec: VolumeSpec = VolumeSpec()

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


def scaled(value: int | str, total: int, rounding: Literal["up", "down"]) -> int:
    """A count, or a percentage such as `25%` of `total`."""
    if isinstance(value, int):
        return value
    hundredths = int(value.removesuffix("%")) * total
    return -(-hundredths // 100) if rounding == "up" else hundredths // 100
