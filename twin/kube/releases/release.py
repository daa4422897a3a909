"""One value for each minor version of Kubernetes. Code asks it for a gate, a default or a message.

Nothing else compares version numbers. Each release is written as its differences from the one before.
"""

from __future__ import annotations

from itertools import accumulate
from types import MappingProxyType
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

Gate = Literal[
    "DeploymentReplicaSetTerminatingReplicas",
    "DynamicResourceAllocation",
    "HPAConfigurableTolerance",
    "InPlacePodVerticalScaling",
    "JobManagedBy",
    "JobSuccessPolicy",
    "MatchLabelKeysInPodAffinity",
    "MatchLabelKeysInPodTopologySpreadSelectorMerge",
    "MutableCSINodeAllocatableCount",
    "NodeDeclaredFeatures",
    "PodLevelResources",
    "PodTopologyLabelsAdmission",
    "SchedulerAsyncPreemption",
    "SchedulerPopFromBackoffQ",
    "SchedulerQueueingHints",
    "VolumeAttributesClass",
]


class Release(msgspec.Struct, frozen=True, kw_only=True):
    """What a minor version of Kubernetes does by default, as of its late patches."""

    version: str
    is_recorded: bool = True  # held to recordings of its real control plane, and not only to its source
    gates: frozenset[Gate] = frozenset()  # those that are on, of the ones that differ between releases
    node_monitor_grace_period_ms: int = 40_000
    counts_volume_attachments: bool = False  # against a node's limit, besides the volumes of its pods
    has_stable_sidecars: bool = False  # so Istio injects its proxy as one

    def has(self, gate: Gate) -> bool:
        """Whether a feature gate is on."""
        return gate in self.gates


def _since(version: str, *gates: Gate, **changes: Any) -> dict[str, Any]:
    return {"version": version, "gates": frozenset(gates), **changes}


_CHANGES = (
    _since("1.31", "JobSuccessPolicy", "MatchLabelKeysInPodAffinity"),
    _since(
        "1.32",
        "JobManagedBy",
        "SchedulerQueueingHints",
        node_monitor_grace_period_ms=50_000,
        counts_volume_attachments=True,
    ),
    _since(
        "1.33",
        "InPlacePodVerticalScaling",
        "SchedulerAsyncPreemption",
        "SchedulerPopFromBackoffQ",
        has_stable_sidecars=True,
    ),
    _since(
        "1.34",
        "DynamicResourceAllocation",
        "MatchLabelKeysInPodTopologySpreadSelectorMerge",
        "PodLevelResources",
        "VolumeAttributesClass",
    ),
    _since(
        "1.35",
        "DeploymentReplicaSetTerminatingReplicas",
        "HPAConfigurableTolerance",
        "MutableCSINodeAllocatableCount",
        "PodTopologyLabelsAdmission",
        is_recorded=False,
    ),
    _since("1.36", "NodeDeclaredFeatures"),
)


def _changed(release: Release, changes: dict[str, Any]) -> Release:
    return replace(release, **changes | {"gates": release.gates | changes["gates"]})


RELEASES = MappingProxyType({r.version: r for r in accumulate(_CHANGES, _changed, initial=Release(version="1.30"))})
DEFAULT_RELEASE = RELEASES["1.34"]
