"""Events, expectations and settings as they are typed on a command line, or kept in a file."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from twin.client.inputs import input_limits, with_files_read
from twin.importers.sources import name_of
from twin.kube.faults import Fault, InvalidInput, refusal, shown
from twin.kube.manifests.yaml import load_document

# `zone=1` names a zone, and `selector=!canary` is no YAML tag.
_TEXT = {"actor", "group", "id", "kind", "like", "name", "namespace", "node", "note", "selector", "workload", "zone"}
_LISTS = {"add", "files", "remove"}


def read_fields(words: Iterable[str]) -> dict[str, Any]:
    """Read fields such as `zone=a count=2 'labels={tier: web}'`. A value is YAML."""
    fields: dict[str, Any] = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not key or not equals:
            raise refusal("", f"{shown(word)} is not FIELD=VALUE, such as zone=a")
        if key in _LISTS and not text.startswith("["):
            fields[key] = [*fields.get(key, ()), text]
        elif key in fields:
            raise refusal(key, "is given twice")
        else:
            fields[key] = text if key in _TEXT or not text else _load(text, key)
    return fields


def read_event(words: Sequence[str]) -> Any:
    """Read an event from an action and its fields, or from one YAML or JSON mapping."""
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        return _load(words[0], "event")
    if not words or "=" in words[0]:
        raise refusal("", "an event begins with its action, as in: fail zone=a")
    return {"action": words[0], **read_fields(words[1:])}


def read_quoted_event(text: str) -> Any:
    try:
        return read_event([text] if text.lstrip().startswith("{") else shlex.split(text))
    except InvalidInput:
        raise
    except ValueError as error:
        raise refusal("--event", str(error).lower()) from None


def read_events_file(path: Path) -> list[Any]:
    """Read a list of events, alone or under `events` or `timeline`. Their `files` are relative to this one."""
    raw = read_file(path)
    if isinstance(raw, dict):
        raw = [raw] if "action" in raw else raw.get("events", raw.get("timeline"))
    if not isinstance(raw, list) or not raw:
        raise refusal(name_of(path), "holds no list of events; to apply manifests, write: apply files=PATH")
    return with_files_read(raw, path.parent)


def read_file(path: Path) -> Any:
    return _load(sys.stdin.buffer.read() if path == Path("-") else path.read_bytes(), name_of(path))


def _load(data: bytes | str, name: str) -> Any:
    try:
        return load_document(data, input_limits())
    except InvalidInput as refused:
        raise InvalidInput(Fault(name, str(fault)) for fault in refused.faults) from None
