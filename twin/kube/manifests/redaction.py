"""Keeps secret values out of everything that is stored.

A value is replaced by its digest and not dropped, so that changing it still changes the pod template and rolls out.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from twin.kube.shared import canonical_json, digest_of

_DIGEST = re.compile(r"digest:[0-9a-f]{20}")
# kubectl, kapp, Rancher, Banzai Cloud's operators and others keep a copy of the whole object under such keys.
_COPY_OF_OBJECT = re.compile(r"last-?applied|[/.-](applied|original)(-spec|-diff|-config\w*)?$", re.IGNORECASE)
_LONGEST_PLAIN_ANNOTATION = 256
# `kubectl set env --record` keeps its command line, and some operators keep the variables that they inject.
_ASSIGNMENT = re.compile(r"(?:^|[\s,;'\"])[A-Z][A-Z0-9_]*=\S|\bset env\b|--env\b")
_NAME_VALUE_LISTS = ("env", "httpHeaders")


def digest_env_value(value: str) -> str:
    if not value or _DIGEST.fullmatch(value):
        return value
    return f"digest:{digest_of(value.encode(errors='replace'))}"


def _redact_annotation(value: str) -> str:
    """Long values and embedded documents may hold anything, an injected sidecar's environment for one."""
    is_document = len(value) > _LONGEST_PLAIN_ANNOTATION or "{" in value or "\n" in value
    return digest_env_value(value) if is_document or _ASSIGNMENT.search(value) else value


def redact_annotations(annotations: Mapping[str, str]) -> dict[str, str]:
    return {key: _redact_annotation(value) for key, value in annotations.items() if not _COPY_OF_OBJECT.search(key)}


def redact_patch(patch: Any) -> Any:
    """A copy of a strategic, merge or JSON patch that has the same effect on a redacted object."""
    if not isinstance(patch, list):
        return _redact(patch, ())
    operations = []
    for operation in patch:
        path = tuple(part.replace("~1", "/").replace("~0", "~") for part in operation["path"].split("/")[1:])
        if not (path[-2:-1] == ("annotations",) and _COPY_OF_OBJECT.search(path[-1])):
            operations.append(
                operation | ({"value": _redact(operation["value"], path)} if "value" in operation else {})
            )
    return operations


def _redact(value: Any, path: tuple[str, ...]) -> Any:
    if isinstance(value, list):
        return [_redact(item, (*path, "-")) for item in value]
    if isinstance(value, dict):
        copies = _COPY_OF_OBJECT.search if path[-1:] == ("annotations",) else lambda key: None
        return {key: _redact(item, (*path, key)) for key, item in value.items() if not copies(key)}
    if value is None:
        return None
    if path[-2:-1] == ("annotations",) and isinstance(value, str):
        return _redact_annotation(value)
    if not _is_secret(path):
        return value
    # Anything but a string will be refused when the patch is applied, and must stay so.
    return digest_env_value(value) if isinstance(value, str) else [digest_of(canonical_json(value))]


def _holds_values(path: tuple[str, ...]) -> bool:
    """A patch is stored before it is checked, so a container's misspelt `envs` or `environment` counts too."""
    in_container = path[-3:-2] in (("containers",), ("initContainers",))
    return path[-1] in _NAME_VALUE_LISTS or (
        in_container and path[-1].lower().startswith("env") and path[-1] != "envFrom"
    )


def _is_secret(path: tuple[str, ...]) -> bool:
    if path[:1] in (("data",), ("stringData",), ("binaryData",)):
        return True
    inside = next((path[i + 2 :] for i in range(len(path)) if _holds_values(path[: i + 1])), None)
    if inside is None or any(part in ("labels", "matchLabels", "nodeSelector", "selector") for part in path):
        return False
    return not inside or not (inside[0] in ("name", "valueFrom") or inside[0].startswith("$"))
