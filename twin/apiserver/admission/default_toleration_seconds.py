"""DefaultTolerationSeconds: lets a pod stay for a while on a node that is not Ready."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.kube.podspec import PodSpec
from twin.kube.taints import NO_EXECUTE, NOT_READY, UNREACHABLE, Toleration


def with_default_tolerations(cluster: Cluster, spec: PodSpec) -> PodSpec:
    settings = cluster.settings
    added = tuple(
        Toleration(key=key, operator="Exists", effect=NO_EXECUTE, toleration_seconds=seconds)
        for key, seconds in (
            (NOT_READY, settings.default_not_ready_toleration_seconds),
            (UNREACHABLE, settings.default_unreachable_toleration_seconds),
        )
        if not any(own.key in ("", key) and own.effect in ("", NO_EXECUTE) for own in spec.tolerations)
    )
    return replace(spec, tolerations=spec.tolerations + added) if added else spec
