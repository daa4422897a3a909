"""The records that stand for Kubernetes objects. Only `twin.apiserver` writes them.

`last_applied` is the base of the next three-way merge. It is None while that is still the object as it was loaded.
`managed` tells who has set which fields: see `twin.apiserver.managed_fields`.

An `ordinal` gives the order of creation. Only compare ordinals: their values differ between a run and its fork.
"""

from __future__ import annotations

from typing import ClassVar, Literal, TypeVar

from twin.cluster.record import Record
from twin.kube.kinds import kind_of
from twin.kube.memo import kept
from twin.kube.operators.description import Behaviour
from twin.kube.selectors import Selector
from twin.kube.shared import Document
from twin.kube.taints import Taint
from twin.kube.template import PodTemplate
from twin.kube.workloads import CONFIG_SOURCE, CONTROLLER_KINDS, WorkloadSpec, WorkloadView

# Why a pod is going: a reason of Kubernetes' DisruptionTarget condition, or one that is no disruption.
Disruption = Literal[
    "PreemptionByScheduler",
    "DeletionByTaintManager",
    "EvictionByEvictionAPI",
    "DeletionByPodGC",
    "TerminationByKubelet",
]
Ending = Literal["", "Deleted", "Completed", "DeadlineExceeded", Disruption]


class Node(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "node"

    name: str
    ordinal: int
    created_ms: int = 0
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    taints: tuple[Taint, ...] = ()
    unschedulable: bool = False
    allocatable: dict[str, int] = {}  # in the units of `quantity.amount`
    images: dict[str, int] = {}  # every name of each image -> its bytes
    condition: Literal["Ready", "NotReady", "Unknown"] = "Ready"  # what Kubernetes believes
    failed_ms: int | None = None  # the truth: cut off since then
    manifest: Document | None = None  # what its manifest holds besides the fields above
    last_applied: Document | None = None
    copied_from: str = ""  # for a new machine: the node whose CSINode stands in for its own
    managed: Document | None = None

    @property
    def key(self) -> str:
        return self.name

    @property
    def ready(self) -> bool:
        return self.condition == "Ready"


def is_up(node: Node | None) -> bool:
    """Whether the node exists and has not failed, whatever Kubernetes believes."""
    return node is not None and node.failed_ms is None


class Pod(Record, frozen=True, kw_only=True, array_like=True, gc=False):
    """A pod that has not finished. Pods are most of a database, so they are stored by position, without field names."""

    stored_as: ClassVar[str] = "pod"

    namespace: str
    name: str
    ordinal: int
    template: PodTemplate  # as admitted; its spec never has a nodeName
    workload: str  # as users name it: `deployment/web`, or `pod/name` with no owner
    owner: str = ""  # its controller: `replicaset/web-5d4f`
    revision: str = ""  # the `revision` of the workload that it was made from
    created_ms: int = 0
    node: str | None = None
    bound_ms: int = 0
    running: bool = False  # its containers have started
    ready: bool = False
    ready_ms: int = 0  # when it last became Ready
    deleted_ms: int | None = None
    deletion_reason: str = ""  # in plain words, for `why`
    refusal: str = ""  # a digest of the last refusal that was logged
    nominated_node: str | None = None
    pinned_node: str | None = None  # a daemon pod's node, which stands in for its required node affinity
    broken: bool = False  # crash-looping, by its dump or a `crash` event, until `ready_due_ms` or for ever
    restarts: int = 0
    ending: Ending = ""  # `deletion_reason` for code to branch on
    # Only a pod that came as a manifest has these; the others are as their owner's template says.
    manifest: Document | None = None  # without what differs between the pods of a workload, so that they share it
    uid: str = ""
    annotations: dict[str, str] | None = None
    last_applied: Document | None = None
    volumes_ready_ms: int | None = 0  # from when its volumes are attached to its node; None while it waits for one
    ready_due_ms: int | None = None  # when its probes first pass, or its crashing ends
    finalizers: tuple[str, ...] = ()  # those that hold it: see `twin.kube.finalizers`
    is_forced: bool = False  # deleted with no grace period, so only its finalizers keep it
    stopped_on: str | None = None  # once only they are left of it: the node that it had, or ""
    managed: Document | None = None

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def scope(self) -> str:
        return f"{self.namespace}/{self.workload}"

    @property
    def labels(self) -> dict[str, str]:
        return self.template.labels

    @property
    def terminating(self) -> bool:
        return self.deleted_ms is not None

    @property
    def is_stopped(self) -> bool:
        """Whether it has ended and finalizers keep it. Such a pod is Terminating and has no `node`."""
        return self.stopped_on is not None

    def is_serving(self, node: Node | None) -> bool:
        """Whether it can really take traffic: it is Ready and not Terminating, and `node`, its own, is up."""
        return self.ready and not self.terminating and is_up(node)

    @property
    def is_preempted(self) -> bool:
        # Release 0.1.0 stored no `ending`, in databases or in recordings. This is the sentence that it wrote.
        return self.ending == "PreemptionByScheduler" or (
            not self.ending and self.deletion_reason.startswith("preempted by")
        )

    @property
    def has_fixed_name(self) -> bool:
        """Whether its successor takes its name, and so must wait until it is gone."""
        (kind, _, owner), (stem, _, index) = self.owner.partition("/"), self.name.rpartition("-")
        # A generated suffix has five characters, and may be all digits.
        return kind == "statefulset" or (stem == owner and index.isdecimal() and len(index) < 5 and kind != "job")

    @property
    def is_static(self) -> bool:
        """Whether it is the mirror of a pod that the kubelet runs from a file, whatever the API server says."""
        return self.template.annotations.get(CONFIG_SOURCE, "api") != "api"


class Workload(Record, frozen=True, kw_only=True, dict=True):
    """Anything that owns pods, ReplicaSets or Jobs: one of the `CONTROLLER_KINDS`, or a custom kind."""

    stored_as: ClassVar[str] = "workload"

    kind: str
    namespace: str
    name: str
    ordinal: int
    replicas: int  # the pods it wants now; its controller keeps this up to date for the `UNSCALED_KINDS`
    selector: Selector
    template: PodTemplate  # before admission
    revision: str  # identifies the whole pod template, environment and all
    manifest: Document  # without `replicas` and `status`, so that scaling does not store it again
    owner: str = ""  # `deployment/web` for one of its ReplicaSets, or `cronjob/report` for one of its Jobs
    created_ms: int = 0
    sized_for: tuple[int, int] | None = None  # a ReplicaSet's: its Deployment's replicas, without and with the surge
    real_hashes: dict[str, str] = {}  # revision -> its `controller-revision-hash` on the cluster it was imported from
    members: tuple[PodTemplate, ...] = ()  # a custom owner's pods, if they differ from each other
    injected: PodTemplate | None = None  # the containers and tolerations that a real cluster's admission added
    last_applied: Document | None = None
    replicas_left_out: bool = False  # by the manifest that it was loaded from
    renamed_revisions: dict[str, str] = {}  # an earlier template's fingerprint -> its `revision`, where those differ
    acts_as: Behaviour = ""  # for a custom kind that is modelled
    managed: Document | None = None

    @kept
    def spec(self) -> WorkloadSpec:
        return self.manifest.view(WorkloadView).spec

    @property
    def qualified_kind(self) -> str:
        if self.kind in CONTROLLER_KINDS or "." in self.kind:
            return self.kind
        return kind_of({"kind": self.kind, "apiVersion": self.manifest.view(WorkloadView).api_version})

    @kept
    def reference(self) -> str:
        """Its kind and name, as in `replicaset/web-5d4f`."""
        return f"{self.kind.lower()}/{self.name}"

    @kept
    def key(self) -> str:
        return f"{self.namespace}/{self.reference}"

    @kept
    def scope(self) -> str:
        return f"{self.namespace}/{self.owner or self.reference}"


class Resource(Record, frozen=True, kw_only=True):
    """An object of any other kind. Read it with `manifest.view`."""

    stored_as: ClassVar[str] = "resource"

    kind: str  # qualified: see `twin.kube.kinds`
    namespace: str = ""
    name: str
    ordinal: int
    manifest: Document
    last_applied: Document | None = None
    managed: Document | None = None

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.namespace}/{self.name}"

    @property
    def scope(self) -> str:
        return self.kind


ApiObject = Node | Pod | Workload | Resource
AnyObject = TypeVar("AnyObject", Node, Pod, Workload, Resource)
