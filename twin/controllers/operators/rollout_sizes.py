"""The arithmetic of a Rollout's steps."""

from __future__ import annotations

from fractions import Fraction

from twin.kube.objects import scaled
from twin.kube.operators.rollouts import Plan, Step


def max_surge(plan: Plan, replicas: int) -> int:
    return scaled(plan.max_surge, replicas, "up")


def max_unavailable(plan: Plan, replicas: int) -> int:
    unavailable = scaled(plan.max_unavailable, replicas, "down")
    return min(replicas, unavailable if unavailable or max_surge(plan, replicas) else 1)


def sizes_at(plan: Plan, step: Step, replicas: int) -> tuple[int, int]:
    """The sizes of the new and the stable ReplicaSet that a step leads to."""
    if not plan.is_routed:
        return _nearest_split(replicas, step.weight, may_surge=max_surge(plan, replicas) > 0)

    def share(weight: int) -> int:
        pods = -(-replicas * weight // plan.full_weight)
        return pods and max(pods, min(plan.min_pods, replicas))

    new = share(step.weight if step.pods_weight is None else step.pods_weight) if step.pods is None else step.pods
    return new, share(plan.full_weight - step.weight) if plan.shrinks_stable else replicas


def _nearest_split(replicas: int, weight: int, *, may_surge: bool) -> tuple[int, int]:
    """The pod counts that come nearest to a weight. Each side keeps a pod, and there may be one more in all."""
    if not replicas or weight in (0, 100):
        return replicas * weight // 100, replicas - replicas * weight // 100
    rounded = -(-replicas * weight // 100), replicas * weight // 100
    options = [
        (new, total)
        for total in range(replicas, replicas + may_surge + 1)
        for new in rounded[: 1 if total * weight % 100 == 50 else 2]
        if 0 < new < total or (replicas == 1 and not may_surge)
    ]
    new, total = min(options, key=lambda pair: abs(Fraction(100 * pair[0], pair[1]) - weight), default=(0, replicas))
    return new, total - new
