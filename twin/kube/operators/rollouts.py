"""Argo Rollouts: a Rollout owns ReplicaSets. Either of its strategies comes down to one `Plan`."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from twin.kube.operators.description import Child, Malformed, Operator, Size, Source, picked, read, value_at
from twin.kube.shared import Api, Json

ROLLOUT_KIND = "Rollout.argoproj.io"
ROLLOUT_HASH = "rollouts-pod-template-hash"

_Share = Size | Annotated[str, Meta(pattern=r"^[0-9]{1,4}%$")]
_PASSES = "it takes no time and no room, and never aborts the update"
_LEFT_OUT = {
    **dict.fromkeys(("analysis", "experiment", "plugin", "prePromotionAnalysis", "postPromotionAnalysis"), _PASSES),
    **dict.fromkeys(
        ("activeMetadata", "canaryMetadata", "previewMetadata", "stableMetadata"), "pods do not get those labels"
    ),
    "antiAffinity": "new pods do not avoid the nodes of the stable ones",
    "progressDeadlineAbort": "an update that is stuck is never aborted",
    "replicaProgressThreshold": "each step waits for all of its pods",
    "rollbackWindow": "only a return to the stable revision skips the steps",
    "scaleDownDelayRevisionLimit": "each old revision stays for the whole delay",
}


class Step(Api, frozen=True):
    """Where an update stands for a while: the new revision's share of the traffic, and what it waits for."""

    weight: int = 0
    pods: int | None = None  # the new revision's size, where that does not follow from the weight
    pods_weight: int | None = None  # the same, as a share
    waits_for_pods: bool = False
    pause: str | int = 0  # seconds or a duration
    waits_for_promotion: bool = False


class Status(Api, frozen=True):
    stable_rs: str = msgspec.field(default="", name="stableRS")
    current_pod_hash: str = ""
    current_step_index: Size = 0
    abort: bool = False


class Plan(Api, frozen=True):
    steps: tuple[Step, ...] = ()
    full_weight: int = 100
    max_surge: int | str = "25%"
    max_unavailable: int | str = "25%"
    is_routed: bool = False  # traffic does not follow the pod counts, so the stable set need not shrink
    shrinks_stable: bool = False
    min_pods: int = 0
    scale_down_delay_seconds: int = 0
    scales_while_paused: bool = False
    restart_at: str = ""
    replaces: str = ""  # the Deployment that it scales down
    replaces_gradually: bool = False
    status: Status = Status()  # as it was dumped


class _Pause(Api, frozen=True):
    duration: Size | str | None = None


class _CanaryScale(Api, frozen=True):
    replicas: Size | None = None
    weight: Size | None = None


class _Step(Api, frozen=True):
    set_weight: Size | None = None
    pause: _Pause | None = None
    set_canary_scale: _CanaryScale | None = None


class _Routing(Api, frozen=True):
    max_traffic_weight: Annotated[int, Meta(ge=1)] = 100


class _Canary(Api, frozen=True):
    steps: tuple[_Step, ...] = ()
    max_surge: _Share = "25%"
    max_unavailable: _Share = "25%"
    traffic_routing: _Routing | None = None
    dynamic_stable_scale: bool = False
    min_pods_per_replica_set: Size = 0
    scale_down_delay_seconds: Size = 30


class _BlueGreen(Api, frozen=True):
    auto_promotion_enabled: bool = True
    auto_promotion_seconds: Size = 0
    preview_replica_count: Size | None = None
    max_unavailable: _Share = "25%"
    scale_down_delay_seconds: Size = 30


class _Strategy(Api, frozen=True):
    canary: _Canary | None = None
    blue_green: _BlueGreen | None = None


class _Reference(Api, frozen=True):
    name: str
    kind: str = "Deployment"
    scale_down: Literal["never", "onsuccess", "progressively"] = "never"


class _Spec(Api, frozen=True):
    strategy: _Strategy
    workload_ref: _Reference | None = None
    restart_at: str = ""


def _children(source: Source) -> list[Child]:
    given = source.manifest.get("spec", {})
    spec = read(given, _Spec, "spec")
    if spec.strategy.canary and not spec.strategy.blue_green:
        plan, strategy = _canary(spec.strategy.canary), given["strategy"]["canary"]
    elif spec.strategy.blue_green and not spec.strategy.canary:
        plan, strategy = _blue_green(spec.strategy.blue_green), given["strategy"]["blueGreen"]
    else:
        raise Malformed("spec.strategy needs exactly one of canary and blueGreen")
    for holder in (given, strategy, *(strategy.get("steps", ()) if spec.strategy.canary else ())):
        source.leave_out(holder, _LEFT_OUT)
    workload = picked(given, ("minReadySeconds", "paused", "replicas", "revisionHistoryLimit", "selector", "template"))
    status = read(source.manifest.get("status", {}), Status, "status")
    plan = msgspec.structs.replace(plan, restart_at=spec.restart_at, status=status)
    if reference := spec.workload_ref:
        if not source.inputs:
            raise Malformed(f"spec.workloadRef: there is no {reference.kind} {reference.name}")
        (model,) = source.inputs
        workload = picked(model["spec"], ("selector",)) | workload | picked(model["spec"], ("template",))
        if reference.scale_down != "never" and reference.kind == "Deployment":
            is_gradual = reference.scale_down == "progressively"
            plan = msgspec.structs.replace(plan, replaces=reference.name, replaces_gradually=is_gradual)
    custom = source.manifest["apiVersion"], "Rollout"
    return [Child("Deployment", source.name, workload, custom, "Rollout", msgspec.to_builtins(plan), is_exact=True)]


def _canary(canary: _Canary) -> Plan:
    routing = canary.traffic_routing
    full_weight = routing.max_traffic_weight if routing else 100
    steps, weight, scale = [], 0, _CanaryScale()
    for step in canary.steps:
        weight = weight if step.set_weight is None else step.set_weight
        if weight > full_weight:
            raise Malformed(f"spec.strategy.canary.steps: setWeight must be at most {full_weight}, not {weight}")
        if step.set_canary_scale and not routing:
            raise Malformed("spec.strategy.canary.steps: setCanaryScale needs trafficRouting")
        scale = step.set_canary_scale or scale
        steps.append(
            Step(
                weight=weight,
                pods=scale.replicas,
                pods_weight=scale.weight,
                waits_for_pods=step.set_weight is not None or step.set_canary_scale is not None,
                pause=(step.pause and step.pause.duration) or 0,
                waits_for_promotion=step.pause is not None and step.pause.duration is None,
            )
        )
    return Plan(
        steps=tuple(steps),
        full_weight=full_weight,
        max_surge=canary.max_surge,
        max_unavailable=canary.max_unavailable,
        is_routed=routing is not None,
        shrinks_stable=canary.dynamic_stable_scale,
        min_pods=canary.min_pods_per_replica_set,
        scale_down_delay_seconds=canary.scale_down_delay_seconds if routing and not canary.dynamic_stable_scale else 0,
    )


def _blue_green(strategy: _BlueGreen) -> Plan:
    preview = Step(pods=strategy.preview_replica_count, pods_weight=100, waits_for_pods=True)
    pause = msgspec.structs.replace(
        preview, pause=strategy.auto_promotion_seconds, waits_for_promotion=not strategy.auto_promotion_enabled
    )
    return Plan(
        steps=(preview, pause),
        max_unavailable=strategy.max_unavailable,
        is_routed=True,
        scale_down_delay_seconds=strategy.scale_down_delay_seconds,
        scales_while_paused=True,
    )


def _reference(manifest: Json) -> tuple[str, str] | None:
    kind: Any = value_at(manifest, "spec.workloadRef.kind") or "Deployment"
    name = value_at(manifest, "spec.workloadRef.name")
    return (kind, name) if name and isinstance(name, str) and kind in ("Deployment", "ReplicaSet") else None


ROLLOUT = Operator(_children, ("spec.replicas",), scale="spec.replicas", reads=_reference)
