"""The events of a watch, as `kubectl get -w --output-watch-events` and `twin record` print them."""

from __future__ import annotations

from twin.kube.shared import Json

_TYPES = ("ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR")


def is_event(value: Json) -> bool:
    return value.get("type") in _TYPES and isinstance(value.get("object"), dict)
