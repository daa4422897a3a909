"""Drops a server's bookkeeping from an object: field managers, most of a pod's status, and its token volume."""

from __future__ import annotations

from typing import Any

from twin.kube.kinds import kind_of
from twin.kube.shared import Json

_METADATA_BULK = ("managedFields", "selfLink")
_POD_STATUS = ("phase", "reason", "startTime", "nominatedNodeName", "conditions")
_POD_CONDITIONS = ("Ready", "PodScheduled", "DisruptionTarget")
_CONDITION = ("type", "status", "reason", "lastTransitionTime")
# Its name ends at random, so no two pods of a workload would share their spec.
_TOKEN_VOLUME = "kube-api-access-"
_is_mapping = dict.__instancecheck__


class Slim(dict[str, Any]):
    """A manifest whose bulk has been dropped already."""

    __slots__ = ("siblings",)
    siblings: object  # the same for pods with one `common_part`, and None for anything else


def is_from_server(manifest: Json) -> bool:
    """Whether a real API server has held, and so accepted, this object."""
    metadata = manifest.get("metadata")
    return isinstance(metadata, dict) and bool(
        metadata.get("uid") or metadata.get("resourceVersion") or metadata.get("creationTimestamp")
    )


def without_bulk(manifest: Json) -> Json:
    """A shallow copy of a manifest without its bulk.

    The manifest is not yet checked, so whatever has an odd shape is left for the check to name.
    """
    slim = {**manifest}
    if type(manifest) is Slim:
        return slim
    if isinstance(metadata := slim.get("metadata"), dict) and ("managedFields" in metadata or "selfLink" in metadata):
        slim["metadata"] = {key: item for key, item in metadata.items() if key not in _METADATA_BULK}
    if slim.get("kind") == "Pod" and (slim.get("apiVersion") == "v1" or kind_of(slim) == "Pod"):
        if isinstance(slim.get("status"), dict):
            slim["status"] = _pod_status(slim["status"])
        if isinstance(spec := slim.get("spec"), dict) and (kept := _without_token(spec)) is not spec:
            slim["spec"] = kept if is_from_server(slim) else spec
    return slim


def _only(value: Json, fields: tuple[str, ...]) -> Json:
    kept = {}
    for key in fields:
        if key in value:
            kept[key] = value[key]
    return kept


def _mappings(value: Any) -> bool:
    return isinstance(value, list) and all(map(_is_mapping, value))


def _pod_status(status: Json) -> Json:
    slim = _only(status, _POD_STATUS)
    if isinstance(conditions := slim.get("conditions"), list):
        kept = []
        for condition in conditions:
            if not isinstance(condition, dict):
                break
            if condition.get("type") in _POD_CONDITIONS:
                kept.append(_only(condition, _CONDITION))
        else:
            slim["conditions"] = kept
    for field in ("containerStatuses", "initContainerStatuses"):
        containers = status.get(field, ())
        for each in containers if containers and _mappings(containers) else ():
            if each.get("restartCount") or (field == "containerStatuses" and not each.get("ready")):
                slim[field] = list(map(_container_status, containers))
                break
    return slim


def _container_status(status: Json) -> Json:
    slim = _only(status, ("name", "ready", "restartCount"))
    if isinstance(state := status.get("state"), dict) and isinstance(waiting := state.get("waiting"), dict):
        slim["state"] = {"waiting": _only(waiting, ("reason",))}
    return slim


def _without_token(spec: Json) -> Json:
    slim = _without_token_in(spec, "volumes") if "volumes" in spec else spec
    for field in ("containers", "initContainers"):
        containers = spec.get(field, ())
        for each in containers if isinstance(containers, list) else ():
            if isinstance(each, dict) and "volumeMounts" in each and _mappings(containers):
                slim = slim | {field: [_without_token_in(container, "volumeMounts") for container in containers]}
                break
    return slim


def _without_token_in(holder: Json, field: str) -> Json:
    if field not in holder or not _mappings(items := holder[field]):
        return holder
    return holder | {field: [item for item in items if not str(item.get("name")).startswith(_TOKEN_VOLUME)]}
