"""How long a stand-in pod takes to start, run and stop, by the annotations and settings of docs/scenario.md."""

from __future__ import annotations

import copy
import re

from stand_in import Json

UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
PREFIX = "cluster-twin/"
STARTUP, SHUTDOWN, RUN_TIME = (PREFIX + name for name in ("startup", "shutdown", "run-time"))
LEAST_GRACE = 2  # what a kubelet gives a container after a preStop hook that used up the grace period


def seconds(value: float | str) -> float:
    if not isinstance(value, str) or value.isdigit():
        return float(value) if isinstance(value, str) else value
    if not re.fullmatch(r"([\d.]+(ms|[smhd]))+", value):
        raise ValueError(f"not a duration: {value!r}")
    return sum(float(amount) * UNITS[unit] for amount, unit in re.findall(r"([\d.]+)(ms|[smhd])", value))


def stated(pod: Json, annotation: str) -> float | None:
    value = pod["metadata"].get("annotations", {}).get(annotation)
    return None if value is None else seconds(value)


def _lasting(pod: Json) -> list[Json]:
    sidecars = [c for c in pod["spec"].get("initContainers", []) if c.get("restartPolicy") == "Always"]
    return [*sidecars, *pod["spec"]["containers"]]


def start_times(pod: Json, default: float) -> tuple[float, float]:
    """The times until the pod is Running and until it is Ready. Only a probe's initial delay parts them."""
    if (startup := stated(pod, STARTUP)) is not None:
        return startup, startup
    probes = [c.get(probe, {}) for c in _lasting(pod) for probe in ("startupProbe", "readinessProbe")]
    ready = max(probe.get("initialDelaySeconds", 0) for probe in probes) or default
    return min(default, ready), ready


def stop_time(pod: Json, default: float, has_containers: bool) -> float:
    """The time from a delete until the containers have ended. Hooks run only in containers that have started."""
    grace = pod["metadata"]["deletionGracePeriodSeconds"]
    if has_containers and (shutdown := stated(pod, SHUTDOWN)) is not None:
        return min(shutdown, grace)
    hooks = [c.get("lifecycle", {}).get("preStop", {}) for c in _lasting(pod)]
    sleep = max(hook.get("sleep", {}).get("seconds", 0) for hook in hooks) if has_containers else 0
    if not sleep:
        return min(default, grace)
    return min(sleep, grace) + min(default, max(LEAST_GRACE, grace - sleep))


def with_times_in_template(item: Json, job_run_time: float) -> Json:
    """The workload with its own `cluster-twin/` annotations handed down to its pods, where kubelets see them."""
    item = level = copy.deepcopy(item)
    hook = item["kind"] == "Job" and "helm.sh/hook" in item["metadata"].get("annotations", {})
    notes = {RUN_TIME: f"{job_run_time}s"} if hook or item["kind"] == "CronJob" else {}
    while inner := level.get("spec", {}).get("jobTemplate") or level.get("spec", {}).get("template"):
        own = level.get("metadata", {}).get("annotations", {})
        notes |= {key: value for key, value in own.items() if key.startswith(PREFIX)}
        level = inner
    if notes and level is not item:
        metadata = level.setdefault("metadata", {})
        metadata["annotations"] = notes | metadata.get("annotations", {})
    return item
