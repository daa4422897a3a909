"""Turns one object, as a user or a server wrote it, into a clean manifest.

A clean manifest has passed the API server's checks, is in the current API version, holds no nulls, unknown fields
or secrets, and names its namespace exactly when its kind has one. Defaults are not filled in. Clean manifests share
equal parts, so they are never changed in place. Checking one again gives it back.
"""

from __future__ import annotations

from typing import Any

from twin.kube.faults import Fault, InvalidInput, near_match, refusal, shown
from twin.kube.kinds import BYSTANDERS, MODELLED, UNMODELLED, canonical_kind, is_custom_group
from twin.kube.manifests.bulk import is_from_server, without_bulk
from twin.kube.selectors import OLD_REGION, OLD_ZONE, REGION, ZONE
from twin.kube.shared import Json
from twin.kube.validation.report import Report
from twin.kube.validation.values import DNS_LABEL, PATH_SEGMENT, SERVICE_NAME, SUBDOMAIN, check_format
from twin.kube.validation.walk import cleaner, type_problem

_NAME_FORMATS = {
    "Namespace": DNS_LABEL,
    "PodDisruptionBudget": PATH_SEGMENT,
    "Service": SERVICE_NAME,
    "StatefulSet": DNS_LABEL,
}
_RENAMED_NODE_LABELS = {
    OLD_ZONE: ZONE,
    OLD_REGION: REGION,
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
}
_SPEC_IS_OPTIONAL = ("Node", "Namespace", "PriorityClass", "RuntimeClass", "StorageClass")
_METADATA = ((), "metadata")


def check_manifest(raw: Any, previous: Json | None = None) -> Json:
    """The clean form of an object of a modelled kind. Raises InvalidInput, with paths inside the object.

    As on a server, an update is not refused for what was already so in the `previous` version.
    """
    if not is_modelled(raw):
        raise refusal("kind", f"{shown(raw['kind'])} is not a kind that the twin models")
    manifest, report = inspect_manifest(raw)
    known = inspect_manifest(previous)[1].faults if previous and report.faults else {}
    if new := {path: why for path, why in report.faults.items() if known.get(path) != why}:
        raise InvalidInput(Fault(path, f"{why} (in {describe(raw)})") for path, why in new.items())
    return manifest


def describe(manifest: Json, namespace: str = "default") -> str:
    """`Deployment default/web`, also for an object that is not clean."""
    metadata = manifest.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else {}
    kind, name = str(manifest.get("kind")), str(metadata.get("name") or metadata.get("generateName") or "")[:253]
    if not name:
        return f"a {kind}"
    has_namespace = kind in MODELLED and MODELLED[kind].namespaced
    return f"{kind} {str(metadata.get('namespace') or namespace)[:63]}/{name}" if has_namespace else f"{kind} {name}"


def is_modelled(raw: Any) -> bool:
    """False for an object of another kind. Raises InvalidInput for a value that is no Kubernetes object."""
    if not isinstance(raw, dict):
        raise refusal("", type_problem(raw, "a Kubernetes object"))
    kind, version = raw.get("kind"), raw.get("apiVersion")
    if not kind or not isinstance(kind, str):
        raise refusal("kind", "is required" if not kind else type_problem(kind, "a string"))
    if isinstance(version, str) and is_custom_group(version):
        return False
    if kind in MODELLED or kind in BYSTANDERS or kind in UNMODELLED:
        return kind in MODELLED
    is_extension = isinstance(version, str) and ".k8s.io/" in version
    meant = canonical_kind(kind) if canonical_kind(kind) in MODELLED else near_match(kind, MODELLED, 0.85)
    if meant and (not is_extension or version == MODELLED[meant].api_version):
        raise refusal("kind", f'unknown kind {shown(kind)}; did you mean "{meant}"?')
    return False


def inspect_manifest(raw: Json, namespace: str = "default", memo: dict[Any, Any] | None = None) -> tuple[Json, Report]:
    """For an object of a modelled kind. The manifest is clean only if the report has no faults."""
    kind = raw["kind"]
    report = Report(kind, is_from_server(raw), memo)
    slim = without_bulk(raw)
    if kind not in _SPEC_IS_OPTIONAL and slim.get("spec") is None:
        slim["spec"] = {}
    _upgrade(slim, report)
    manifest: Json = cleaner(kind)(slim, (), report)
    metadata = manifest.setdefault("metadata", {})
    _check_identity(metadata, namespace, report)
    if metadata.get("uid") or metadata.get("creationTimestamp"):
        metadata.pop("resourceVersion", None)
    if kind == "Node" and report.stored:
        for old, new in _RENAMED_NODE_LABELS.items():
            if old in metadata.get("labels", ()):
                metadata["labels"].setdefault(new, metadata["labels"][old])
    return manifest, report


def _check_identity(metadata: Json, namespace: str, report: Report) -> None:
    name = metadata.get("name", "")
    check_format(name, _NAME_FORMATS.get(report.kind, SUBDOMAIN), (_METADATA, "name"), report)
    if problem := PATH_SEGMENT.problem(name):
        report.refuse((_METADATA, "name"), problem if name else "is required")
    if report.kind == "Job" and len(name) > 63:
        report.refuse_new(
            (_METADATA, "name"), "must be at most 63 characters, as it goes into the labels of the Job's pods"
        )
    if not MODELLED[report.kind].namespaced:
        metadata.pop("namespace", None)
        return
    metadata["namespace"] = metadata.get("namespace") or namespace
    if problem := DNS_LABEL.problem(metadata["namespace"]):
        report.refuse((_METADATA, "namespace"), problem)


def _upgrade(manifest: Json, report: Report) -> None:
    """Brings an older API version up to date, keeping what its defaults meant."""
    kind, version, spec = MODELLED[report.kind], manifest.get("apiVersion"), manifest.get("spec")
    manifest["apiVersion"] = kind.api_version
    if report.kind == "HorizontalPodAutoscaler" and isinstance(spec, dict):
        unread = ("metrics", "behavior", "targetCPUUtilizationPercentage")
        manifest["spec"] = {field: value for field, value in spec.items() if field not in unread}
        manifest.pop("status", None)
        version = kind.api_version if version == "autoscaling/v1" else version
    if version == kind.api_version:
        return
    if version not in kind.older_versions:
        seen = f", not {shown(version)}" if version else ""
        report.refuse(((), "apiVersion"), f'must be "{kind.api_version}" for a {report.kind}{seen}')
    elif isinstance(spec, dict):
        manifest["spec"] = _upgraded_spec(manifest["spec"], report.kind, str(version))


def _upgraded_spec(spec: Json, kind: str, version: str) -> Json:
    spec = {field: value for field, value in spec.items() if field not in ("rollbackTo", "templateGeneration")}
    if kind == "PodDisruptionBudget" and isinstance(spec.get("selector"), dict) and not any(spec["selector"].values()):
        del spec["selector"]  # an empty selector used to match no pods, and now matches all
    if version in ("extensions/v1beta1", "apps/v1beta1"):
        template = spec.get("template")
        if not spec.get("selector") and isinstance(template, dict) and isinstance(template.get("metadata"), dict):
            spec["selector"] = {"matchLabels": template["metadata"].get("labels")}
        if kind in ("DaemonSet", "StatefulSet"):
            spec.setdefault("updateStrategy", {"type": "OnDelete"})
        if kind == "Deployment" and version == "extensions/v1beta1":
            spec.setdefault("strategy", {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}})
    return spec
