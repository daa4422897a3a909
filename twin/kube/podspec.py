"""The fields of a pod's spec that bear on where and when it runs."""

from __future__ import annotations

from msgspec import field
from msgspec.structs import replace

from twin.kube.quantity import Quantity
from twin.kube.selectors import LabelSelector, NodeSelector, NodeSelectorTerm
from twin.kube.shared import Api
from twin.kube.taints import Toleration

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"


class Resources(Api, frozen=True):
    requests: dict[str, Quantity] = {}
    limits: dict[str, Quantity] = {}


class ContainerPort(Api, frozen=True):
    container_port: int = 0
    host_port: int = 0
    host_ip: str = field(default="", name="hostIP")
    protocol: str = "TCP"


class Probe(Api, frozen=True):
    initial_delay_seconds: int = 0


class SleepAction(Api, frozen=True):
    seconds: int = 0


class ExecAction(Api, frozen=True):
    command: tuple[str, ...] = ()


class Hook(Api, frozen=True):
    """With neither field, it makes a request."""

    sleep: SleepAction | None = None
    exec: ExecAction | None = None


class Lifecycle(Api, frozen=True):
    post_start: Hook | None = None
    pre_stop: Hook | None = None


class Container(Api, frozen=True):
    name: str = ""
    image: str = ""
    resources: Resources | None = None
    ports: tuple[ContainerPort, ...] = ()
    restart_policy: str = ""
    readiness_probe: Probe | None = None
    startup_probe: Probe | None = None
    lifecycle: Lifecycle = Lifecycle()

    @property
    def is_sidecar(self) -> bool:
        return self.restart_policy == "Always"


class PreferredNodeTerm(Api, frozen=True):
    weight: int = 0
    preference: NodeSelectorTerm = NodeSelectorTerm()


class NodeAffinity(Api, frozen=True):
    required: NodeSelector | None = field(default=None, name=_REQUIRED)
    preferred: tuple[PreferredNodeTerm, ...] = field(default=(), name=_PREFERRED)


class PodAffinityTerm(Api, frozen=True):
    topology_key: str = ""
    label_selector: LabelSelector | None = None
    namespaces: tuple[str, ...] = ()
    namespace_selector: LabelSelector | None = None
    match_label_keys: tuple[str, ...] = ()
    mismatch_label_keys: tuple[str, ...] = ()


class WeightedPodAffinityTerm(Api, frozen=True):
    weight: int = 0
    pod_affinity_term: PodAffinityTerm = PodAffinityTerm()


class PodAffinity(Api, frozen=True):
    required: tuple[PodAffinityTerm, ...] = field(default=(), name=_REQUIRED)
    preferred: tuple[WeightedPodAffinityTerm, ...] = field(default=(), name=_PREFERRED)


class Affinity(Api, frozen=True):
    node_affinity: NodeAffinity = NodeAffinity()
    pod_affinity: PodAffinity = PodAffinity()
    pod_anti_affinity: PodAffinity = PodAffinity()


class TopologySpreadConstraint(Api, frozen=True):
    max_skew: int = 0
    topology_key: str = ""
    when_unsatisfiable: str = ""
    label_selector: LabelSelector | None = None
    min_domains: int | None = None
    node_affinity_policy: str = "Honor"
    node_taints_policy: str = "Ignore"
    match_label_keys: tuple[str, ...] = ()


class ClaimSource(Api, frozen=True):
    claim_name: str = ""


class EphemeralSource(Api, frozen=True):
    volume_claim_template: dict[str, object] = {}


class Volume(Api, frozen=True):
    name: str = ""
    persistent_volume_claim: ClaimSource | None = None
    ephemeral: EphemeralSource | None = None
    empty_dir: dict[str, object] | None = None
    host_path: dict[str, object] | None = None

    @property
    def is_local(self) -> bool:
        return self.empty_dir is not None or self.host_path is not None


class SchedulingGate(Api, frozen=True):
    name: str = ""


class OperatingSystem(Api, frozen=True):
    name: str = ""


class PodSpec(Api, frozen=True):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    resources: Resources | None = None
    overhead: dict[str, Quantity] = {}
    runtime_class_name: str = ""
    node_name: str = ""
    node_selector: dict[str, str] = {}
    affinity: Affinity = Affinity()
    tolerations: tuple[Toleration, ...] = ()
    topology_spread_constraints: tuple[TopologySpreadConstraint, ...] = ()
    host_network: bool = False
    volumes: tuple[Volume, ...] = ()
    scheduler_name: str = "default-scheduler"
    scheduling_gates: tuple[SchedulingGate, ...] = ()
    priority_class_name: str = ""
    priority: int | None = None
    preemption_policy: str = "PreemptLowerPriority"
    termination_grace_period_seconds: int = 30
    os: OperatingSystem | None = None
    active_deadline_seconds: int | None = None


def unpinned(spec: PodSpec) -> PodSpec:
    """A spec without the required node affinity, which in a daemon pod only names its node."""
    node_affinity = replace(spec.affinity.node_affinity, required=None)
    return replace(spec, affinity=replace(spec.affinity, node_affinity=node_affinity))
