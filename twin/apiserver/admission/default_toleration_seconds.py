"""DefaultTolerationSeconds: lets a pod stay for a while on a node that is not Ready."""

from __future__ import annotations

from functools import lru_cache

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.kube.podspec import PodSpec
from twin.kube.taints import NO_EXECUTE, NOT_READY, UNREACHABLE, Toleration


def with_default_tolerations(cluster: Cluster, spec: PodSpec) -> PodSpec:
    settings = cluster.settings
    not_ready, unreachable = (
        settings.default_not_ready_toleration_seconds,
        settings.default_unreachable_toleration_seconds,
    )
    added = _tolerations(not_ready, unreachable)
    for own in spec.tolerations:
        if own.effect in ("", NO_EXECUTE):
            added = tuple(each for each in added if own.key not in ("", each.key))
    return replace(spec, tolerations=spec.tolerations + added) if added else spec


@lru_cache(maxsize=16)
def _tolerations(not_ready_s: int, unreachable_s: int) -> tuple[Toleration, ...]:
    return tuple(
        Toleration(key=key, operator="Exists", effect=NO_EXECUTE, toleration_seconds=seconds)
        for key, seconds in ((NOT_READY, not_ready_s), (UNREACHABLE, unreachable_s))
    )
