"""The arithmetic of a Deployment's strategy."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from twin.cluster.objects import Workload
from twin.kube.objects import scaled
from twin.kube.workloads import RollingUpdate, Strategy


def is_recreated(deployment: Workload) -> bool:
    return deployment.spec.strategy.type == "Recreate"


def max_surge(deployment: Workload) -> int:
    return _leeway(deployment.spec.strategy, deployment.replicas)[0]


def max_unavailable(deployment: Workload) -> int:
    return _leeway(deployment.spec.strategy, deployment.replicas)[1]


@lru_cache(maxsize=1024)
def _leeway(strategy: Strategy, replicas: int) -> tuple[int, int]:
    rolling = strategy.rolling_update or RollingUpdate()
    surge = 0 if strategy.type == "Recreate" else _share(rolling.max_surge, replicas, "up")
    unavailable = _share(rolling.max_unavailable, replicas, "down")
    # Rounding can leave both at zero, and then nothing could ever move.
    return surge, min(replicas, unavailable if unavailable or surge else 1)


def proportional_sizes(deployment: Workload, active: list[Workload]) -> list[tuple[Workload, int]]:
    """Shares a change of size among ReplicaSets, largest first, so that a stuck rollout is not made worse."""
    total = sum(found.replicas for found in active)
    allowed = deployment.replicas + max_surge(deployment) if deployment.replicas else 0
    left = allowed - total
    growing = left > 0
    ranked = sorted(active, key=lambda found: (-found.replicas, -found.ordinal if growing else found.ordinal))
    sizes = []
    for found in ranked:
        allowed_before = (found.sized_for and found.sized_for[1]) or total
        fair = (2 * found.replicas * allowed + allowed_before) // (2 * allowed_before) - found.replicas
        step = 0 if not left else min(fair, left) if growing else max(fair, left)
        sizes.append(found.replicas + step)
        left -= step
    sizes[0] = max(0, sizes[0] + left)
    return list(zip(ranked, sizes, strict=True))


def _share(value: int | str | None, replicas: int, rounding: Literal["up", "down"]) -> int:
    return scaled("25%" if value is None else value, replicas, rounding)
