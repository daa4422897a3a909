"""Typed views of what workload controllers and admission read, for `Document.view`."""

from __future__ import annotations

from twin.kube.jobs import JOB_CONTROLLER, FailurePolicy, SuccessPolicy
from twin.kube.objects import Object
from twin.kube.quantity import Quantity
from twin.kube.shared import Api, Json
from twin.kube.taints import Toleration

STARTUP = "cluster-twin/startup"
SHUTDOWN = "cluster-twin/shutdown"
RUN_TIME = "cluster-twin/run-time"
TIMINGS = (STARTUP, SHUTDOWN, RUN_TIME)
CONFIG_SOURCE = "kubernetes.io/config.source"
JOB_NAME = "batch.kubernetes.io/job-name"
TEMPLATE_GENERATION = "pod-template-generation"
STAND_IN_UID = "stand-in"

REPLICA_KINDS = ("ReplicaSet", "ReplicationController")
CONTROLLER_KINDS = ("Deployment", *REPLICA_KINDS, "StatefulSet", "DaemonSet", "Job", "CronJob")
# Their controllers work out how many pods they want.
UNSCALED_KINDS = ("DaemonSet", "Job", "CronJob")


class RollingUpdate(Api, frozen=True):
    max_surge: int | str | None = None
    max_unavailable: int | str | None = None
    partition: int = 0


class Strategy(Api, frozen=True):
    type: str = ""
    rolling_update: RollingUpdate | None = None


class ClaimRetention(Api, frozen=True):
    when_deleted: str = "Retain"
    when_scaled: str = "Retain"


class Ordinals(Api, frozen=True):
    start: int = 0


class WorkloadSpec(Api, frozen=True):
    """The spec of any workload: the fields of all the kinds together, since none means two things."""

    min_ready_seconds: int = 0
    template: Object = Object()
    # Deployment
    strategy: Strategy = Strategy()
    paused: bool = False
    revision_history_limit: int = 10
    progress_deadline_seconds: int = 600
    # StatefulSet and DaemonSet
    update_strategy: Strategy = Strategy()
    pod_management_policy: str = "OrderedReady"
    ordinals: Ordinals = Ordinals()
    volume_claim_templates: tuple[Json, ...] = ()
    persistent_volume_claim_retention_policy: ClaimRetention = ClaimRetention()
    # Job
    parallelism: int | None = None
    completions: int | None = None
    suspend: bool = False
    backoff_limit: int | None = None
    backoff_limit_per_index: int | None = None
    active_deadline_seconds: int | None = None
    pod_failure_policy: FailurePolicy | None = None
    pod_replacement_policy: str = ""
    completion_mode: str = "NonIndexed"
    max_failed_indexes: int | None = None
    success_policy: SuccessPolicy = SuccessPolicy()
    managed_by: str = JOB_CONTROLLER
    ttl_seconds_after_finished: int | None = None
    # CronJob, which has `suspend` too
    schedule: str = ""
    time_zone: str | None = None
    concurrency_policy: str = "Allow"
    starting_deadline_seconds: int | None = None
    successful_jobs_history_limit: int = 3
    failed_jobs_history_limit: int = 1


class WorkloadView(Object, frozen=True):
    api_version: str = ""
    spec: WorkloadSpec = WorkloadSpec()


def pod_template_in(spec: Json) -> Json:
    """The pod template in a workload's spec. A CronJob has it in the template of its Jobs."""
    template: Json = (spec["jobTemplate"].get("spec", spec) if "jobTemplate" in spec else spec).get("template", {})
    return template


class PriorityClass(Object, frozen=True):
    value: int = 0
    global_default: bool = False
    preemption_policy: str = "PreemptLowerPriority"


class Overhead(Api, frozen=True):
    pod_fixed: dict[str, Quantity] = {}


class Scheduling(Api, frozen=True):
    node_selector: dict[str, str] = {}
    tolerations: tuple[Toleration, ...] = ()


class RuntimeClass(Object, frozen=True):
    overhead: Overhead = Overhead()
    scheduling: Scheduling = Scheduling()


class Limit(Api, frozen=True):
    type: str = ""
    min: dict[str, Quantity] = {}
    max: dict[str, Quantity] = {}
    default: dict[str, Quantity] = {}
    default_request: dict[str, Quantity] = {}
    max_limit_request_ratio: dict[str, Quantity] = {}


class LimitRangeSpec(Api, frozen=True):
    limits: tuple[Limit, ...] = ()


class LimitRange(Object, frozen=True):
    spec: LimitRangeSpec = LimitRangeSpec()
