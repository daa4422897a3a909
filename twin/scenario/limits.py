from __future__ import annotations

from twin.kube.manifests.yaml import YamlLimits


class Limits(YamlLimits, frozen=True, kw_only=True):
    """Bounds on one input. The defaults lie above Kubernetes' own ceiling of 5,000 nodes and 150,000 pods."""

    nodes: int = 20_000
    pods: int = 500_000
    """Replicas of one workload, and pods and replicas of a scenario in all."""
    events: int = 500_000
    expectations: int = 10_000
    unpacked_bytes: int = 4 << 30


DEFAULT_LIMITS = Limits()
