"""`settings.kinds`: the operators that a user describes."""

from __future__ import annotations

from functools import partial
from typing import Any, Literal

import msgspec

from twin.kube.kinds import kind_of
from twin.kube.manifests.redaction import is_digest
from twin.kube.operators.description import (
    PLACEMENT_FIELDS,
    UNKNOWN_IMAGE,
    Child,
    Malformed,
    Operator,
    Size,
    Source,
    picked,
    read,
    steps_of,
    value_at,
)
from twin.kube.shared import Json

_BESIDE_TEMPLATE = {
    "Deployment": ("minReadySeconds",),
    "StatefulSet": ("minReadySeconds", "podManagementPolicy", "volumeClaimTemplates"),
}


class CustomKind(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    """How to make pods from a custom kind. `replicas`, `template` and `resources` are paths, such as spec.size."""

    api_version: str
    kind: str
    acts_as: Literal["Deployment", "StatefulSet"] = msgspec.field(name="as")
    replicas: str | None = None
    template: str | None = None
    resources: str | None = None

    @property
    def qualified(self) -> str:
        return kind_of({"apiVersion": self.api_version, "kind": self.kind})

    @property
    def operator(self) -> Operator:
        return Operator(partial(_children, self), (self.replicas or "",), scale=self.replicas or "")


def _children(declared: CustomKind, source: Source) -> list[Child]:
    path = declared.template or declared.resources or ""
    found, holder = value_at(source.manifest, path), value_at(source.manifest, ".".join(steps_of(path)[:-1]))
    beside = holder if isinstance(holder, dict) else {}
    if declared.template:
        template = _template(read(found, dict[str, Any], path), path)
    else:
        if found is None:
            source.warn(f"has nothing at {path}, so its pods request nothing")
        container = {"name": "main", "image": beside.get("image"), "resources": {} if found is None else found}
        if not isinstance(container["image"], str):
            container["image"] = UNKNOWN_IMAGE
        template = {"metadata": {}, "spec": picked(beside, PLACEMENT_FIELDS) | {"containers": [container]}}
    own = {"app.kubernetes.io/name": declared.kind.lower(), "app.kubernetes.io/instance": source.name}
    labels = template["metadata"]["labels"] = template["metadata"].get("labels") or own | source.labels
    spec = picked(beside, _BESIDE_TEMPLATE[declared.acts_as]) | {"selector": {"matchLabels": labels}}
    if declared.replicas and (replicas := value_at(source.manifest, declared.replicas)) is not None:
        spec["replicas"] = read(replicas, Size, declared.replicas)
    elif declared.replicas:
        source.warn(f"has nothing at {declared.replicas}, so it starts with one pod")
    custom = source.manifest["apiVersion"], declared.kind
    spec["template"] = template
    return [Child(declared.acts_as, source.name, spec, custom, declared.acts_as, is_exact=bool(declared.template))]


def _template(found: Json, path: str) -> Json:
    """A pod template from one, or from a pod's spec."""
    spec = found if "containers" in found else read(found.get("spec", {}), dict[str, Any], f"{path}.spec")
    if not (containers := read(spec.get("containers", []), list[dict[str, Any]], f"{path}: containers")):
        raise Malformed(f"{path} is no pod template: it has no containers")
    # Where no schema told the redaction that this is a pod, it hid words such as the hostname.
    spec = {field: value for field, value in spec.items() if not is_digest(value)}
    spec["containers"] = [{"image": UNKNOWN_IMAGE} | container for container in containers]
    return {"metadata": dict(read(found.get("metadata", {}), dict[str, Any], f"{path}.metadata")), "spec": spec}
