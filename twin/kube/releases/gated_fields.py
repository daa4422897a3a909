"""The fields that an API server drops because their feature gate is off, or because it is older than they are.

api_fields.json has the fields of one release. reference/record_gated_fields.py holds this table to real servers.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from twin.kube.releases.release import Gate, Release
from twin.kube.releases.schema import api_types, item_type
from twin.kube.shared import Json

Field = tuple[str, str]  # a type, and one of its fields
_Steps = tuple[str | int, ...]
# Of a type's fields, those that are gated off, and those that may hold such a field.
_Gates = dict[str, "Field | _Gates"]

GATED_FIELDS: dict[Field, Gate] = {
    ("Container", "resizePolicy"): "InPlacePodVerticalScaling",
    ("HPAScalingRules", "tolerance"): "HPAConfigurableTolerance",
    ("JobSpec", "managedBy"): "JobManagedBy",
    ("JobSpec", "successPolicy"): "JobSuccessPolicy",
    ("PersistentVolumeClaimSpec", "volumeAttributesClassName"): "VolumeAttributesClass",
    ("PodAffinityTerm", "matchLabelKeys"): "MatchLabelKeysInPodAffinity",
    ("PodAffinityTerm", "mismatchLabelKeys"): "MatchLabelKeysInPodAffinity",
    ("PodSecurityContext", "seLinuxChangePolicy"): "SELinuxChangePolicy",
    ("PodSecurityContext", "supplementalGroupsPolicy"): "SupplementalGroupsPolicy",
    ("PodSpec", "hostUsers"): "UserNamespacesSupport",
    ("PodSpec", "hostnameOverride"): "HostnameOverride",
    ("PodSpec", "resourceClaims"): "DynamicResourceAllocation",
    ("PodSpec", "resources"): "PodLevelResources",
    ("ResourceRequirements", "claims"): "DynamicResourceAllocation",
    ("SecurityContext", "procMount"): "ProcMountType",
    ("ServiceSpec", "trafficDistribution"): "ServiceTrafficDistribution",
    ("VolumeMount", "recursiveReadOnly"): "RecursiveReadOnlyMounts",
}


def without_gated_fields(
    manifest: Json, kind: str, release: Release, before: Json | None = None
) -> tuple[Json, list[str]]:
    """A clean manifest as the release's API server would keep it, and the paths of what it would drop.

    As on a server, a field stays if the object had it `before`.
    """
    if not (gated := _gated(manifest, _gates_in(kind, release), ())):
        return manifest, []
    in_use = {field for field, _ in _gated(before, _gates_in(kind, release), ())} if before else set()
    dropped = [steps for field, steps in gated if field not in in_use]
    for steps in dropped:
        manifest = _without(manifest, steps)
    return manifest, ["".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps)[1:] for steps in dropped]


def _gated(value: Any, gates: _Gates, steps: _Steps) -> list[tuple[Field, _Steps]]:
    found = []
    if isinstance(value, dict):
        for field, inner in gates.items():
            if field in value:
                here = (*steps, field)
                found += _gated(value[field], inner, here) if isinstance(inner, dict) else [(inner, here)]
    elif isinstance(value, list):
        for index, item in enumerate(value):
            found += _gated(item, gates, (*steps, index))
    return found


@cache
def _gates_in(type_name: str, release: Release) -> _Gates:
    found: _Gates = {}
    for field, described in api_types().get(type_name, {}).items():
        gate = GATED_FIELDS.get((type_name, field))
        if gate is not None and not release.has(gate):
            found[field] = type_name, field
        elif inner := _gates_in(item_type(described), release):
            found[field] = inner
    return found


def _without(value: Any, steps: _Steps) -> Any:
    """A copy without the field that the steps lead to. Clean manifests share parts, so none is changed."""
    copy = value.copy()
    if len(steps) == 1:
        del copy[steps[0]]
    else:
        copy[steps[0]] = _without(value[steps[0]], steps[1:])
    return copy
