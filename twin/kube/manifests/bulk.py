"""Drops a server's bookkeeping from an object: field managers, most of a pod's status, and its token volume."""

from __future__ import annotations

from typing import Any

from twin.kube.kinds import kind_of
from twin.kube.shared import Json

_METADATA_BULK = ("managedFields", "selfLink")
_POD_STATUS = ("phase", "reason", "startTime", "nominatedNodeName")
_POD_CONDITIONS = ("Ready", "PodScheduled", "DisruptionTarget")
_CONDITION = ("type", "status", "reason", "lastTransitionTime")
# Its name ends at random, so no two pods of a workload would share their spec.
_TOKEN_VOLUME = "kube-api-access-"


def is_from_server(manifest: Json) -> bool:
    """Whether a real API server has held, and so accepted, this object."""
    metadata = manifest.get("metadata")
    return isinstance(metadata, dict) and any(map(metadata.get, ("uid", "resourceVersion", "creationTimestamp")))


def without_bulk(manifest: Json) -> Json:
    """A shallow copy of a manifest without its bulk.

    A shallow copy. The manifest is not yet checked, so whatever has an odd shape is left for the check to name.
    """
    slim = dict(manifest)
    if "metadata" in slim:
        slim["metadata"] = _without(slim["metadata"], _METADATA_BULK)
    if slim.get("kind") == "Pod" and kind_of(slim) == "Pod":
        if isinstance(slim.get("status"), dict):
            slim["status"] = _pod_status(slim["status"])
        if isinstance(slim.get("spec"), dict) and is_from_server(slim):
            slim["spec"] = _without_token(slim["spec"])
    return slim


def _without(value: Any, fields: tuple[str, ...]) -> Any:
    return {key: item for key, item in value.items() if key not in fields} if isinstance(value, dict) else value


def _only(value: Json, fields: tuple[str, ...]) -> Json:
    return {key: value[key] for key in fields if key in value}


def _mappings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _pod_status(status: Json) -> Json:
    slim = _only(status, (*_POD_STATUS, "conditions"))
    if _mappings(slim.get("conditions")):
        slim["conditions"] = [_only(c, _CONDITION) for c in slim["conditions"] if c.get("type") in _POD_CONDITIONS]
    for field in ("containerStatuses", "initContainerStatuses"):
        if _mappings(containers := status.get(field, [])) and any(
            each.get("restartCount") or (field == "containerStatuses" and not each.get("ready")) for each in containers
        ):
            slim[field] = [_container_status(each) for each in containers]
    return slim


def _container_status(status: Json) -> Json:
    slim = _only(status, ("name", "ready", "restartCount"))
    if isinstance(state := status.get("state"), dict) and isinstance(waiting := state.get("waiting"), dict):
        slim["state"] = {"waiting": _only(waiting, ("reason",))}
    return slim


def _without_token(spec: Json) -> Json:
    def others(holder: Json, field: str) -> Json:
        if not _mappings(items := holder.get(field, ())):
            return holder
        return holder | {field: [item for item in items if not str(item.get("name")).startswith(_TOKEN_VOLUME)]}

    slim = others(spec, "volumes")
    for field in ("containers", "initContainers"):
        if _mappings(slim.get(field)):
            slim = slim | {field: [others(container, "volumeMounts") for container in slim[field]]}
    return slim
