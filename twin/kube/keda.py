"""The typed view of KEDA's ScaledObject, for `Document.view`. No server has checked one, so reading it may fail."""

from __future__ import annotations

from twin.kube.autoscalers import ObjectReference
from twin.kube.objects import Object
from twin.kube.quantity import CPU, MEMORY, Quantity, thousandths
from twin.kube.shared import Api, Json

SCALED_OBJECT = "ScaledObject.keda.sh"

# Each scaler has a name of its own for the amount that one pod should handle.
_THRESHOLD_FIELDS = (
    *("threshold", "lagThreshold", "queueLength", "listLength", "streamLength", "messageCount", "desiredLagCount"),
    *("lagCount", "pendingEntriesCount", "unprocessedEventThreshold", "msgBacklogThreshold", "subscriptionSize"),
    *("targetValue", "targetQueryValue", "targetMetricValue", "queryValue", "targetQueueSize", "targetSize"),
    *("targetPipelinesQueueLength", "targetWorkflowQueueLength", "shardCount", "blobCount", "value"),
)
_DEFAULT_THRESHOLDS = {"kafka": 10, "aws-sqs-queue": 5, "azure-queue": 5, "azure-servicebus": 5, "redis": 5}


def is_trigger_level(field: str) -> bool:
    """Whether a field of a trigger's metadata is its threshold, or the level above which it is active."""
    return field in _THRESHOLD_FIELDS or field.startswith("activation")


class Trigger(Api, frozen=True):
    type: str
    name: str = ""
    metric_type: str = ""
    metadata: dict[str, Quantity | bool | None] = {}

    @property
    def is_resource(self) -> bool:
        return self.type in (CPU, MEMORY)

    def text(self, field: str) -> str:
        return "" if self.metadata.get(field) is None else str(self.metadata[field])

    @property
    def threshold(self) -> Quantity | None:
        """None if the twin does not know the scaler's field for it, or its value is hidden."""
        if self.type == "cron":
            return 1
        given = next(filter(None, map(self.text, _THRESHOLD_FIELDS)), None)
        return _DEFAULT_THRESHOLDS.get(self.type) if given is None else given if _level(given) else None

    @property
    def activation(self) -> int:
        """The level above which it is active, in thousandths."""
        return max((_level(self.text(field)) for field in self.metadata if field.startswith("activation")), default=0)


def _level(text: str) -> int:
    try:
        return max(0, thousandths(text))
    except ValueError:
        return 0


class Fallback(Api, frozen=True):
    failure_threshold: int
    replicas: int
    behavior: str = "static"


class AutoscalerConfig(Api, frozen=True):
    name: str = ""
    behavior: Json | None = None


class Advanced(Api, frozen=True):
    horizontal_pod_autoscaler_config: AutoscalerConfig | None = None
    restore_to_original_replica_count: bool = False
    scaling_modifiers: Json | None = None


class ScaledObjectSpec(Api, frozen=True):
    """Charts often leave a field null, which means its default."""

    scale_target_ref: ObjectReference
    triggers: tuple[Trigger, ...]
    min_replica_count: int | None = None
    max_replica_count: int | None = None
    idle_replica_count: int | None = None
    polling_interval: int | None = None
    cooldown_period: int | None = None
    initial_cooldown_period: int | None = None
    fallback: Fallback | None = None
    advanced: Advanced | None = None


class ScaledObject(Object, frozen=True, kw_only=True):
    spec: ScaledObjectSpec

    @property
    def target(self) -> ObjectReference:
        given = self.spec.scale_target_ref
        return ObjectReference(
            api_version=given.api_version or "apps/v1", kind=given.kind or "Deployment", name=given.name
        )

    @property
    def advanced(self) -> Advanced:
        return self.spec.advanced or Advanced()

    @property
    def autoscaler_config(self) -> AutoscalerConfig:
        return self.advanced.horizontal_pod_autoscaler_config or AutoscalerConfig()

    @property
    def autoscaler_name(self) -> str:
        return self.autoscaler_config.name or f"keda-hpa-{self.metadata.name}"

    @property
    def has_formula(self) -> bool:
        return bool((self.advanced.scaling_modifiers or {}).get("formula"))

    @property
    def polling_ms(self) -> int:
        return max(1, self.spec.polling_interval or 30) * 1000

    @property
    def cooldown_ms(self) -> int:
        return (300 if self.spec.cooldown_period is None else self.spec.cooldown_period) * 1000

    @property
    def paused_replicas(self) -> int | None:
        text = self.metadata.annotations.get("autoscaling.keda.sh/paused-replicas", "")
        return int(text) if text.isdecimal() and len(text) <= 10 else None

    def has(self, switch: str) -> bool:
        """Whether an annotation such as `autoscaling.keda.sh/paused` is on. Any text but a false one turns it on."""
        return self.metadata.annotations.get(f"autoscaling.keda.sh/{switch}", "0").lower() not in ("0", "f", "false")
