"""Drops the parts of a server's objects that the simulation never reads, which are most of a dump."""

from __future__ import annotations

from typing import Any

from twin.kube.shared import Json

_METADATA_BULK = ("managedFields", "selfLink")
_NODE_STATUS_BULK = ("addresses", "config", "daemonEndpoints", "features", "nodeInfo", "runtimeHandlers")
_POD_STATUS = ("phase", "reason", "startTime", "nominatedNodeName")
_POD_CONDITIONS = ("Ready", "PodScheduled", "DisruptionTarget")
_CONDITION = ("type", "status", "reason", "lastTransitionTime")
_POD_SPEC_BULK = (
    *("automountServiceAccountToken", "dnsConfig", "dnsPolicy", "enableServiceLinks", "ephemeralContainers"),
    *("hostAliases", "imagePullSecrets", "securityContext", "serviceAccount", "serviceAccountName"),
)
_CONTAINER_BULK = (
    *("args", "command", "env", "envFrom", "imagePullPolicy", "lifecycle", "livenessProbe", "resizePolicy"),
    *("securityContext", "terminationMessagePath", "terminationMessagePolicy", "volumeMounts", "workingDir"),
)
_PLAIN_VOLUMES = frozenset({"configMap", "downwardAPI", "projected", "secret"})


def is_from_server(manifest: Json) -> bool:
    """Whether a real API server has held, and so accepted, this object."""
    metadata = manifest.get("metadata")
    return isinstance(metadata, dict) and any(map(metadata.get, ("uid", "resourceVersion", "creationTimestamp")))


def without_bulk(manifest: Json) -> Json:
    """A shallow copy. The manifest is not yet checked, so whatever has an odd shape is left for the check to name."""
    slim = dict(manifest)
    if "metadata" in slim:
        slim["metadata"] = _without(slim["metadata"], _METADATA_BULK)
    status, spec = slim.get("status"), slim.get("spec")
    if slim.get("kind") == "Node" and isinstance(status, dict):
        slim["status"] = _without(status, _NODE_STATUS_BULK)
    elif slim.get("kind") == "Pod":
        if isinstance(status, dict):
            slim["status"] = _pod_status(status)
        # A bare pod may be applied again, and is then compared with its whole spec.
        if isinstance(spec, dict) and is_from_server(slim) and slim["metadata"].get("ownerReferences"):
            slim["spec"] = _owned_pod_spec(spec)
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


def _owned_pod_spec(spec: Json) -> Json:
    slim: Json = _without(spec, _POD_SPEC_BULK)
    for field in ("containers", "initContainers"):
        if _mappings(slim.get(field)):
            slim[field] = [_without(container, _CONTAINER_BULK) for container in slim[field]]
    if _mappings(slim.get("volumes")):
        slim["volumes"] = [volume for volume in slim["volumes"] if _PLAIN_VOLUMES.isdisjoint(volume)]
    return slim
