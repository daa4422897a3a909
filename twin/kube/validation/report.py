"""What the checks of one object found, and the paths that say where."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twin.kube.faults import MAX_FAULTS
from twin.kube.shared import Json

# (parent, key), or () at the root. Linking is much cheaper than formatting, and most paths are never shown.
Path = tuple[Any, ...]


def render(path: Path) -> str:
    if not path:
        return ""
    parent, key = render(path[0]), path[1]
    if isinstance(key, int):
        return f"{parent}[{key}]"
    return f"{parent}.{key}" if parent and not key.startswith("[") else parent + key


def entry(path: Path, key: object) -> Path:
    """The path of one entry in a map."""
    return (path, f"[{str(key)[:100]}]")


class Report:
    """What was found in one object."""

    __slots__ = ("faults", "findings", "kind", "memo", "standard", "stored", "unknown_fields")

    def __init__(self, kind: str, stored: bool, memo: dict[Any, Any] | None = None) -> None:
        self.kind = kind
        self.stored = stored
        # Which rules hold for a pod's spec. A server's pods and templates are held to the same.
        self.standard = "stored" if stored else "pod" if kind == "Pod" else "template"
        self.memo = {} if memo is None else memo
        self.faults: dict[str, str] = {}
        self.unknown_fields: list[str] = []
        self.findings = 0

    def refuse(self, path: Path, message: str) -> None:
        self.findings += 1
        if len(self.faults) > MAX_FAULTS:
            return
        # A value of the wrong type is left out of later checks, which must not then report it as missing.
        ancestor = path
        while ancestor and render(ancestor) not in self.faults:
            ancestor = ancestor[0]
        if not ancestor:
            self.faults[render(path)] = message

    def refuse_new(self, path: Path, message: str) -> None:
        """Refuses a value in a new object, but not in one from a server.

        For what an older or differently configured server may hold, and the simulation can live with.
        """
        if not self.stored:
            self.refuse(path, message)

    def ignore(self, path: Path) -> None:
        self.findings += 1
        self.unknown_fields.append(render(path))


Rule = Callable[[Json, Path, Report], None]
