"""Turns one object, as a user or a server wrote it, into a clean manifest.

A clean manifest has passed the API server's checks, is in the current API version, holds no nulls or unknown fields,
has its secrets hidden, and names its namespace exactly when it has one. Defaults are not filled in. Clean manifests
share equal parts, so they are never changed in place. Checking one again gives it back.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from twin.kube.decoding import Decoder
from twin.kube.faults import Fault, InvalidInput, near_match, refusal, shown
from twin.kube.karpenter import KARPENTER_KINDS
from twin.kube.kinds import (
    BUILT_IN,
    MODELLED,
    WORKLOAD_KINDS,
    canonical_kind,
    is_custom_group,
    is_namespaced,
    kind_of,
)
from twin.kube.manifests.bulk import is_from_server, without_bulk
from twin.kube.manifests.redaction import hide_secrets
from twin.kube.manifests.versions import upgrade_version
from twin.kube.selectors import RENAMED_NODE_LABELS
from twin.kube.shared import Json
from twin.kube.validation.karpenter import karpenter_faults
from twin.kube.validation.report import Report
from twin.kube.validation.values import DNS_LABEL, PATH_SEGMENT, SERVICE_NAME, SUBDOMAIN, check_format
from twin.kube.validation.walk import cleaner, type_problem

_NAME_FORMATS = {
    "Namespace": DNS_LABEL,
    "PodDisruptionBudget": PATH_SEGMENT,
    "Service": SERVICE_NAME,
    "StatefulSet": DNS_LABEL,
}
_SPEC_IS_OPTIONAL = ("Node", "Namespace", "PriorityClass", "ResourceQuota", "RuntimeClass", "StorageClass")
_METADATA = ((), "metadata")
_DEEPEST = 100
_namespace_problem = lru_cache(maxsize=4096)(DNS_LABEL.problem)


def check_manifest(raw: Any) -> Json:
    """The clean form of an object. Raises InvalidInput, with paths inside the object."""
    is_modelled(raw)
    manifest, report = inspect_manifest(raw)
    if report.faults:
        raise InvalidInput(Fault(path, f"{why} (in {describe(raw)})") for path, why in report.faults.items())
    return manifest


def describe(manifest: Json, namespace: str = "default") -> str:
    """`Deployment default/web`, also for an object that is not clean."""
    metadata = manifest.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else {}
    kind, name = str(manifest.get("kind"))[:100], str(metadata.get("name") or metadata.get("generateName") or "")[:253]
    if not name:
        return f"a {kind}"
    home = _namespace_of(manifest, kind_of(manifest) if "kind" in manifest else "", metadata, namespace)
    return f"{kind} {str(home)[:63]}/{name}" if home else f"{kind} {name}"


def is_modelled(raw: Any) -> bool:
    """Whether the twin acts on an object's kind. Raises InvalidInput for a value that is no Kubernetes object."""
    if not isinstance(raw, dict):
        raise refusal("", type_problem(raw, "a Kubernetes object"))
    kind, version = raw.get("kind"), raw.get("apiVersion")
    if not kind or not isinstance(kind, str):
        raise refusal("kind", "is required" if not kind else type_problem(kind, "a string"))
    if kind in MODELLED and MODELLED[kind].api_version == version:
        return True
    if isinstance(version, str) and is_custom_group(version):
        return False
    if kind in BUILT_IN:
        return kind in MODELLED
    is_extension = isinstance(version, str) and ".k8s.io/" in version
    meant = canonical_kind(kind) if canonical_kind(kind) in MODELLED else near_match(kind, MODELLED, 0.85)
    if meant and (not is_extension or version == MODELLED[meant].api_version):
        raise refusal("kind", f'unknown kind {shown(kind)}; did you mean "{meant}"?')
    return False


def inspect_manifest(
    raw: Json,
    namespace: str = "default",
    memo: dict[Any, Any] | None = None,
    *,
    store_secrets: bool = False,
    strict: bool = False,
) -> tuple[Json, Report]:
    """An object's manifest, which is clean only if the report has no faults.

    An object that a server has held is spared the checks that an older server may have lacked, unless `strict`.
    """
    kind = kind_of(raw)
    report = Report(kind, is_from_server(raw) and not strict, memo)
    manifest = (_checked if kind in MODELLED else _storable)(without_bulk(raw), report)
    metadata = manifest.setdefault("metadata", {})
    _check_identity(metadata, _namespace_of(raw, kind, metadata, namespace), report)
    if "resourceVersion" in metadata and (metadata.get("uid") or metadata.get("creationTimestamp")):
        del metadata["resourceVersion"]
    if kind == "Node" and report.stored:
        for old, new in RENAMED_NODE_LABELS.items():
            if old in metadata.get("labels", ()):
                metadata["labels"].setdefault(new, metadata["labels"][old])
    clean = manifest if store_secrets else hide_secrets(manifest, kind, memo if kind in WORKLOAD_KINDS else None)
    # The first names the value as it was written. The second is what Karpenter's model will read.
    for each in (manifest, clean) if kind in KARPENTER_KINDS else ():
        report.faults = report.faults or {fault.path: fault.message for fault in karpenter_faults(each, kind)}
    return clean, report


def _checked(slim: Json, report: Report) -> Json:
    if report.kind not in _SPEC_IS_OPTIONAL and slim.get("spec") is None:
        slim["spec"] = {}
    upgrade_version(slim, report)
    manifest: Json = cleaner(report.kind)(slim, (), report)
    return manifest


def _storable(slim: Json, report: Report) -> Json:
    """An object of a kind that is not modelled: only its metadata is checked."""
    faults: list[Fault] = []
    manifest = Decoder(faults).plain({key: value for key, value in slim.items() if key != "metadata"}, "", _DEEPEST)
    for fault in faults:
        report.refuse(((), "its content"), fault.message)
    metadata = cleaner("ObjectMeta")(slim.get("metadata") or {}, _METADATA, report) or {}
    if not isinstance(slim.get("apiVersion"), str) and not faults:
        manifest["apiVersion"] = BUILT_IN[report.kind].api_version if report.kind in BUILT_IN else "v1"
    return ({} if faults else manifest) | {"metadata": metadata}


def _namespace_of(raw: Json, kind: str, metadata: Json, default: str) -> str:
    """Empty for an object that has none. A custom resource that a server held without one is of such a kind."""
    if not is_namespaced(kind):
        return ""
    return metadata.get("namespace") or ("" if kind not in BUILT_IN and is_from_server(raw) else default)


def _check_identity(metadata: Json, namespace: str, report: Report) -> None:
    name = metadata.get("name", "")
    form = _NAME_FORMATS.get(report.kind, SUBDOMAIN)
    if not form.pattern.fullmatch(name):  # each format allows only what a path does
        if report.kind in MODELLED:
            check_format(name, form, (_METADATA, "name"), report)
        if problem := PATH_SEGMENT.problem(name):
            report.refuse((_METADATA, "name"), problem if name else "is required")
    if report.kind == "Job" and len(name) > 63:
        report.refuse_new(
            (_METADATA, "name"), "must be at most 63 characters, as it goes into the labels of the Job's pods"
        )
    if report.kind == "CronJob" and len(name) > 52:
        report.refuse_new((_METADATA, "name"), "must be at most 52 characters, as its Jobs' names are 11 longer")
    if not namespace:
        metadata.pop("namespace", None)
        return
    metadata["namespace"] = namespace
    if problem := _namespace_problem(namespace):
        report.refuse((_METADATA, "namespace"), problem)
