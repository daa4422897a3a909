"""The scenario file that `twin import` and `twin export` write: JSON or YAML by its ending, or JSON for `-`."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click
import msgspec

from twin.kube.shared import Json

_ROWS_AT_ONCE = 50  # a large file is never held whole
_ENDINGS = (".json", ".yaml", ".yml")


def check_scenario_file(output: Path) -> None:
    if str(output) == "-":
        return
    if output.suffix.lower() not in _ENDINGS:
        raise click.UsageError(f"the ending of {output} must say what to write: {', '.join(_ENDINGS)}")
    if not output.parent.is_dir():
        raise click.UsageError(f"there is no folder {output.parent} to write {output.name} in")


def write_scenario_file(scenario: Json, output: Path) -> None:
    from twin.kube.manifests.yaml import dump_yaml

    is_yaml = output.suffix.lower() in (".yaml", ".yml")
    pieces = [dump_yaml(scenario).encode()] if is_yaml else chain(_json_lines(scenario, 0), [b"\n"])
    if str(output) == "-":
        sys.stdout.buffer.writelines(pieces)
        return
    target = output.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name[:100]}.") as folder:
        with (draft := Path(folder, "draft")).open("wb", buffering=1 << 18) as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        elif scenario.get("settings", {}).get("storeSecrets"):
            draft.chmod(0o600)
        draft.replace(target)


def _json_lines(value: object, depth: int) -> Iterator[bytes]:
    """One object or event to a line: fit for grep and diff, at half the size of indented JSON."""
    encode, margin = msgspec.json.encode, b"\n" + b"  " * (depth + 1)
    if isinstance(value, dict):
        yield b"{" + margin
        for index, (key, item) in enumerate(value.items()):
            yield (b"," + margin) * bool(index) + encode(key) + b": "
            yield from _json_lines(item, depth + 1)
        yield margin[:-2] + b"}"
    elif isinstance(value, list) and value:
        for start in range(0, len(value), _ROWS_AT_ONCE):
            yield (b"," if start else b"[") + margin
            yield (b"," + margin).join(map(encode, value[start : start + _ROWS_AT_ONCE]))
        yield margin[:-2] + b"]"
    else:
        yield encode(value)
