"""How long a pod takes to start and to stop, from its probes, hooks and annotations."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

from twin.cluster.record import Record
from twin.kube.manifests.redaction import seconds_slept
from twin.kube.podspec import Hook, Lifecycle, PodSpec, Probe
from twin.kube.template import PodTemplate
from twin.kube.workloads import SHUTDOWN, STARTUP
from twin.scenario.model import Settings
from twin.scenario.times import format_duration, parse_duration

# What a container gets between TERM and KILL, even if its hook has used up the grace period.
LEAST_GRACE_MS = 2000


class LearnedStartup(Record, frozen=True, kw_only=True):
    """How long a workload's pods took from bound to Ready on the cluster that it was imported from."""

    stored_as: ClassVar[str] = "learned-startup"

    workload: str  # `namespace/workload`
    startup_ms: int

    @property
    def key(self) -> str:
        return self.workload


class Startup(NamedTuple):
    """Times from the moment when the kubelet can start a pod."""

    running_ms: int
    ready_ms: int
    assumed: tuple[str, ...]
    is_learned: bool = False


class Shutdown(NamedTuple):
    """The time from the moment when the kubelet hears of a deletion."""

    stopped_ms: int
    assumed: tuple[str, ...]


class _Timed(NamedTuple):
    """All of a container that bears on times. Most workloads have the same, so their times are worked out once."""

    readiness_probe: Probe | None
    startup_probe: Probe | None
    lifecycle: Lifecycle


_timed = attrgetter(*_Timed._fields)
_Containers = tuple[tuple[Any, ...], ...]  # each has the fields of `_Timed`


def annotated_ms(template: PodTemplate, annotation: str) -> int | None:
    if annotation in template.annotations:
        with suppress(ValueError):
            return parse_duration(template.annotations[annotation])
    return None


def default_assumptions(settings: Settings) -> list[str]:
    """What a run rests on if its pods say nothing of their times."""
    return [_startup_assumption(settings.pod_startup_ms), _shutdown_assumption(settings.pod_shutdown_ms)]


def _startup_assumption(default_ms: int) -> str:
    return (
        f"A pod is Ready {format_duration(default_ms)} after it is bound (podStartup), unless its"
        " annotation or readiness probe says otherwise, and it does not crash."
    )


def _shutdown_assumption(default_ms: int) -> str:
    return f"A deleted pod is gone after {format_duration(default_ms)} (podShutdown)."


@lru_cache(maxsize=8192)
def startup_of(template: PodTemplate, default_ms: int, learned_ms: int | None = None) -> Startup:
    """An annotation wins. Otherwise probes and hooks set the least time, and a dump or the default may lengthen it."""
    if (stated_ms := annotated_ms(template, STARTUP)) is not None:
        return Startup(stated_ms, stated_ms, ())
    return _startup(*_lasting(template.spec), default_ms, learned_ms)


@lru_cache(maxsize=1024)
def _startup(sidecars: _Containers, main: _Containers, default_ms: int, learned_ms: int | None) -> Startup:
    containers = [_Timed(*each) for each in sidecars + main]
    launched_ms, least_ms = _delays_ms(containers, len(sidecars))
    assumed = []
    if learned_ms is not None:
        ready_ms = max(least_ms, learned_ms)
    else:
        ready_ms = max(least_ms, 0 if any(_delay_ms(c.readiness_probe) for c in containers) else default_ms)
        if ready_ms > least_ms or not least_ms:
            assumed.append(_startup_assumption(default_ms))
    if ready_ms == least_ms > (learned_ms or 0):
        assumed.append(f"A pod is Ready as soon as its probes' initial delays and postStart sleeps allow ({STARTUP}).")
    if any(_sleep_ms(c.lifecycle.post_start) is None for c in containers) and learned_ms is None:
        assumed.append(f"A postStart hook that does more than sleep takes no time ({STARTUP}).")
    # Only a probe keeps a pod whose containers run from being Ready.
    is_probed = any(c.readiness_probe is not None or c.startup_probe is not None for c in containers)
    running_ms = min(ready_ms, max(default_ms, launched_ms)) if is_probed else ready_ms
    return Startup(running_ms, ready_ms, tuple(assumed), is_learned=ready_ms == learned_ms)


@lru_cache(maxsize=8192)
def shutdown_of(template: PodTemplate, default_ms: int, *, hooks: bool = True) -> Shutdown:
    """An annotation wins. Otherwise every preStop hook begins at once, and sidecars exit last, in reverse order."""
    spec = template.spec
    grace_ms = max(0, spec.termination_grace_period_seconds) * 1000
    if hooks and (stated_ms := annotated_ms(template, SHUTDOWN)) is not None:
        return Shutdown(min(stated_ms, grace_ms), ())
    return _shutdown(*_lasting(spec), grace_ms, default_ms, hooks)


@lru_cache(maxsize=1024)
def _shutdown(sidecars: _Containers, main: _Containers, grace_ms: int, default_ms: int, hooks: bool) -> Shutdown:
    containers = [_Timed(*each) for each in sidecars + main]

    def exit_ms(container: _Timed, turn_ms: int) -> int:
        hook_ms = (_sleep_ms(container.lifecycle.pre_stop) or 0) if hooks else 0
        told_ms = min(max(hook_ms, turn_ms), grace_ms)
        return max(turn_ms, told_ms + min(default_ms, max(LEAST_GRACE_MS, grace_ms - told_ms)))

    stopped_ms = max((exit_ms(container, 0) for container in containers[len(sidecars) :]), default=default_ms)
    for sidecar in reversed(containers[: len(sidecars)] if hooks else ()):
        stopped_ms = exit_ms(sidecar, stopped_ms)
    sleeps = [_sleep_ms(container.lifecycle.pre_stop) for container in containers] if hooks else []
    assumed = [_shutdown_assumption(default_ms)]
    if any(sleeps) or (hooks and sidecars):
        assumed = [f"A container exits {format_duration(default_ms)} after it is told to (podShutdown)."]
    if None in sleeps:
        assumed.append(
            f"A preStop hook that does more than sleep takes no time; it may take all the grace period ({SHUTDOWN})."
        )
    return Shutdown(stopped_ms, tuple(assumed))


def _delays_ms(containers: list[_Timed], sidecars: int) -> tuple[int, int]:
    """The least times until every container has been started, and until all are ready.

    Containers start in turn. Each waits for the postStart hook before it, and for a sidecar's startup probe. A probe's
    delay counts from its own container's start.
    """
    clock_ms = ready_ms = 0
    for index, container in enumerate(containers):
        hook_ms, startup_ms = _sleep_ms(container.lifecycle.post_start) or 0, _delay_ms(container.startup_probe)
        ready_ms = max(ready_ms, clock_ms + max(hook_ms, startup_ms, _delay_ms(container.readiness_probe)))
        clock_ms += max(hook_ms, startup_ms if index < sidecars else 0)
    return clock_ms, ready_ms


def _lasting(spec: PodSpec) -> tuple[_Containers, _Containers]:
    """The sidecars and the main containers."""
    sidecars = [container for container in spec.init_containers if container.is_sidecar]
    return tuple(map(_timed, sidecars)), tuple(map(_timed, spec.containers))


def _delay_ms(probe: Probe | None) -> int:
    return 0 if probe is None else max(0, probe.initial_delay_seconds) * 1000


def _sleep_ms(hook: Hook | None) -> int | None:
    """How long a hook takes. None if it does more than sleep."""
    if hook is None:
        return 0
    seconds = hook.sleep.seconds if hook.sleep else seconds_slept(hook.exec.command) if hook.exec else None
    return None if seconds is None else max(0, round(seconds * 1000))
