"""The entries of an API server's audit log, as values or as JSON inside a string."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from twin.kube.kinds import MODELLED
from twin.kube.shared import Json

_AUDITED = frozenset({"bindings", *(kind.plural for kind in MODELLED.values())})
_IRRELEVANT_ENTRY = {"auditID": "", "verb": "get"}


def is_entry(value: Json) -> bool:
    return "auditID" in value or (value.get("kind") == "Event" and "verb" in value)


def is_entry_as_text(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip().startswith("{") and '"auditID"' in value


def entries_in(value: Any, levels: int) -> Iterator[Any]:
    """The entries inside the wrapping of an unknown log store, searched so many levels down."""
    if is_entry_as_text(value) or (isinstance(value, dict) and "auditID" in value and "verb" in value):
        yield value
    elif isinstance(value, dict | list) and levels > 0:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from entries_in(inner, levels - 1)


def unless_irrelevant(value: Any) -> Any:
    """The value, or one small stand-in for the reads, leases and events that are nearly all of a real audit log."""
    if not isinstance(value, dict) or "auditID" not in value:
        return value
    target = value.get("objectRef")
    is_modelled = isinstance(target, dict) and str(target.get("resource")) in _AUDITED
    return value if is_modelled and value.get("verb") not in ("get", "list", "watch") else _IRRELEVANT_ENTRY
