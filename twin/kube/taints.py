"""Taints and tolerations."""

from __future__ import annotations

from collections.abc import Iterable

from twin.kube.shared import Api

NO_SCHEDULE, PREFER_NO_SCHEDULE, NO_EXECUTE = EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")

UNSCHEDULABLE = "node.kubernetes.io/unschedulable"
UNREACHABLE = "node.kubernetes.io/unreachable"
NOT_READY = "node.kubernetes.io/not-ready"
OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"


class Taint(Api, frozen=True):
    key: str = ""
    value: str = ""
    effect: str = ""

    def __str__(self) -> str:
        return f"{self.key}={self.value}:{self.effect}" if self.value else f"{self.key}:{self.effect}"


CORDON = Taint(key=UNSCHEDULABLE, effect=NO_SCHEDULE)


class Toleration(Api, frozen=True):
    key: str = ""
    operator: str = ""
    value: str = ""
    effect: str = ""
    toleration_seconds: int | None = None

    def tolerates(self, taint: Taint) -> bool:
        return (
            self.effect in ("", taint.effect)
            and self.key in ("", taint.key)
            and (self.operator == "Exists" or self.value == taint.value)
        )


def is_tolerated(taint: Taint, tolerations: Iterable[Toleration]) -> bool:
    return any(toleration.tolerates(taint) for toleration in tolerations)


def repels(taints: Iterable[Taint], tolerations: tuple[Toleration, ...]) -> bool:
    """Whether these taints keep the scheduler from placing a pod with these tolerations."""
    return any(taint.effect != PREFER_NO_SCHEDULE and not is_tolerated(taint, tolerations) for taint in taints)


def parse_taint(text: str) -> Taint:
    """Reads kubectl's form: `key=value:Effect` or `key:Effect`."""
    pair, _, effect = text.rpartition(":")
    key, _, value = pair.partition("=")
    if not key or effect not in EFFECTS:
        raise ValueError(f"{text!r} is not a taint: write key=value:Effect, with one of {', '.join(EFFECTS)}")
    return Taint(key=key, value=value, effect=effect)


def is_eviction_taint(taint: Taint) -> bool:
    return taint.effect == NO_EXECUTE and taint.key in (NOT_READY, UNREACHABLE)


def is_managed(taint: Taint) -> bool:
    """Whether the taint follows from the node's condition or cordon, whoever adds or removes it."""
    return is_eviction_taint(taint) or (
        taint.effect == NO_SCHEDULE and taint.key in (NOT_READY, UNREACHABLE, UNSCHEDULABLE)
    )
