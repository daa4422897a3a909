"""The reading of a caller's files, which happens on the caller's side: a server never opens a path."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from twin.importers.files import parse_with_files, read_scenario
from twin.kube.faults import InvalidInput, refusal
from twin.kube.manifests.redaction import hide_secrets
from twin.scenario.limits import Limits
from twin.scenario.parsing.scenario import Parsed, parse_events
from twin.service.limits import ServiceLimits


def input_limits() -> Limits:
    return ServiceLimits.from_environment(os.environ).input


def load_scenario(source: object) -> Parsed:
    """The scenario in a file or a mapping. Parsing takes out secrets, so that they do not travel."""
    if isinstance(source, str | os.PathLike):
        return read_scenario(Path(source), input_limits())
    return parse_with_files(dict(source) if isinstance(source, Mapping) else source, Path(), input_limits())


def with_files_read(events: Iterable[Any], folder: Path = Path()) -> list[Any]:
    if isinstance(events, Mapping | str):
        raise refusal("events", "must be a list of events")
    return [_read_files(event, f"events[{index}]", folder) for index, event in enumerate(events)]


def without_secret_values(events: list[Any]) -> list[Any]:
    """A copy of events in which the Secrets and ConfigMaps under `objects` have their values hidden."""

    def hidden(manifest: Any) -> Any:
        kind = manifest.get("kind") if isinstance(manifest, dict) else None
        return hide_secrets(manifest, kind) if kind in ("Secret", "ConfigMap") else manifest

    return [
        event | {"objects": list(map(hidden, event["objects"]))}
        if isinstance(event, dict) and isinstance(event.get("objects"), list)
        else event
        for event in events
    ]


def _read_files(event: Any, path: str, folder: Path) -> Any:
    if not isinstance(event, Mapping):
        return event
    if event.get("action") != "apply" or not (files := event.get("files")):
        return dict(event)
    names, objects = [files] if isinstance(files, str | os.PathLike) else files, event.get("objects") or []
    if not isinstance(names, list | tuple) or not all(isinstance(name, str | os.PathLike) for name in names):
        raise refusal(f"{path}.files", "must be a list of paths")
    if not isinstance(objects, list):
        raise refusal(f"{path}.objects", "must be a list")
    from twin.importers.reader import read_inputs

    limits = input_limits()
    content = read_inputs([folder / name for name in names], limits)
    if content.skipped:  # an event carries no warnings
        raise InvalidInput(content.skipped)
    found = content.objects
    # Checked while each object still knows its file, so that a fault can name it.
    parse_events([{"action": "apply", "namespace": event.get("namespace"), "objects": found}], limits=limits)
    rest = {name: value for name, value in event.items() if name != "files"}
    return rest | {"objects": [*objects, *(each.manifest for each in found)]}
