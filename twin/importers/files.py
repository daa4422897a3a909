"""Reads a scenario file, and the manifests that its `files` name."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from twin.importers.sources import READ_ERRORS, Allowance, Upload, name_of, open_sources
from twin.kube.faults import Fault, InvalidInput, refusal
from twin.kube.manifests.collection import Found
from twin.kube.manifests.yaml import load_document
from twin.kube.shared import Json
from twin.kube.text import outline
from twin.scenario.limits import DEFAULT_LIMITS, Limits
from twin.scenario.parsing.scenario import Parsed, parse_scenario
from twin.scenario.wire import to_wire

if TYPE_CHECKING:  # the readers are imported only for a scenario that has `files`
    from twin.importers.content import Content

# A section of a scenario: at the margin in block YAML, or else known by what follows it.
_SECTION = re.compile(
    r"""^(cluster|timeline|expects?):
      | (?<![\w\\])cluster["']?\s*:\s*\{\s*["']?(nodeGroups|objects|files)\b
      | (?<!\\)"(timeline|expect)"\s*:\s*\[\s*\{\s*"(at|id|action|name|workload|selector|namespace)" """,
    re.MULTILINE | re.VERBOSE,
)
_OBJECT_KEY = re.compile(r"^(apiVersion|kind)\s*:", re.MULTILINE)


def read_scenario(path: Path | str, limits: Limits = DEFAULT_LIMITS) -> Parsed:
    """The scenario in a file, with its `files` read in and their warnings kept. Each fault names its file."""
    path, warnings = Path(path), list[str]()
    try:
        raw = load_document(scenario_bytes(path, limits), limits, warnings)
    except InvalidInput as refused:
        raise InvalidInput(in_file(fault, path, set()) for fault in refused.faults) from None
    if isinstance(raw, dict) and raw.get("name") is None and str(path) != "-":
        raw["name"] = path.name.partition(".")[0] or None
    files = Files(path.parent, limits)
    try:
        return files.parse(raw, [f"{path.name}: {warning}" for warning in warnings])
    except InvalidInput as refused:
        raise InvalidInput(in_file(fault, path, files.sources) for fault in refused.faults) from None


def resolve_scenario(path: Path | str, limits: Limits = DEFAULT_LIMITS) -> Json:
    """The file as a body for a server: its `files` are read in, and no secret is left in it."""
    wire: Json = to_wire(read_scenario(path, limits).scenario)
    return wire


def parse_with_files(raw: Any, folder: Path, limits: Limits = DEFAULT_LIMITS) -> Parsed:
    """A scenario that was built in Python, whose `files` are relative to `folder`."""
    return Files(folder, limits).parse(raw, [])


def is_scenario(source: Path | Upload, limits: Limits) -> bool:
    """Whether it is a scenario file, and not manifests or a dump."""
    # What cannot be read is reported by the reader. A pipe, as from <(helm template), can be read only once.
    if isinstance(source, Upload) or source.is_file():
        with suppress(*READ_ERRORS):
            files: Any = open_sources(source, False, Allowance(limits.unpacked_bytes))
            with closing(files):
                heads = (outline(file.head) for file in files)
                return any(_SECTION.search(head) and not _OBJECT_KEY.search(head) for head in heads)
    return False


def scenario_bytes(path: Path | Upload, limits: Limits) -> bytes:
    if isinstance(path, Path) and path.is_dir():
        raise refusal("", "is a folder, not a scenario file; `twin import` makes a scenario from a folder")
    try:
        return b"".join(source.readall() for source in open_sources(path, True, Allowance(limits.unpacked_bytes)))
    except READ_ERRORS as error:
        raise refusal("", f"cannot be read: {getattr(error, 'strerror', None) or error}") from None


def in_file(fault: Fault, path: Path, other_files: set[str]) -> Fault:
    if fault.path.partition(": ")[0] in (*other_files, name_of(path)):
        return fault
    return Fault(f"{name_of(path)}: {fault.path}" if fault.path else name_of(path), fault.message)


class Files:
    """Parses a scenario with its `files` read in; `matches` says where each is found."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        self.faults: list[Fault] = []
        self.sources: set[str] = set()
        self.contents: dict[str, Content] = {}

    def parse(self, raw: Any, warnings: list[str]) -> Parsed:
        try:
            scenario, found = parse_scenario(self._resolved(raw), self.limits)
        except InvalidInput as refused:
            raise InvalidInput([*self.faults, *refused.faults]) from None
        if self.faults:
            raise InvalidInput(self.faults)
        if "cluster" in self.contents:
            from twin.importers.snapshot import partial_dump_warnings

            warnings += partial_dump_warnings(scenario.cluster.objects, self.contents["cluster"].listed_kinds)
        warnings += (warning for content in self.contents.values() for warning in content.warnings)
        warnings = list(dict.fromkeys([*warnings, *found]))
        return Parsed(replace(scenario, warnings=warnings), warnings)

    def _resolved(self, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        resolved = dict(raw)
        if "cluster" in raw:
            resolved["cluster"] = self._inlined(raw["cluster"], "cluster")
        if isinstance(raw.get("timeline"), list):
            resolved["timeline"] = [
                self._inlined(event, f"timeline[{index}]")
                if isinstance(event, dict) and event.get("action") == "apply"
                else event
                for index, event in enumerate(raw["timeline"])
            ]
        return resolved

    def _inlined(self, holder: Any, path: str) -> Any:
        if not isinstance(holder, dict) or not holder.get("files"):
            return holder
        found, objects = self._read(holder["files"], path), holder.get("objects") or []
        rest = {key: value for key, value in holder.items() if key != "files"}
        return rest | {"objects": [*objects, *found] if isinstance(objects, list) else objects}

    def _read(self, names: Any, path: str) -> list[Found]:
        from twin.importers.namespaces import check_live_copies
        from twin.importers.reader import read_inputs

        names = [names] if isinstance(names, str | Path) else names
        if not isinstance(names, list) or not all(
            isinstance(name, str | Path) and "\0" not in str(name) for name in names
        ):
            self.faults.append(Fault(f"{path}.files", "must be a list of paths"))
            return []
        try:
            content = read_inputs([match for name in names for match in self.matches(name)], self.limits)
            content.warnings += check_live_copies(content) if path == "cluster" else ()
        except InvalidInput as refused:
            self.sources.update(fault.path.partition(": ")[0] for fault in refused.faults)
            self.faults += refused.faults
            return []
        if content.audit or content.watch:
            content.warnings.append(
                f"{path}.files holds log entries, which are ignored there; `twin import` replays them"
            )
        self.contents[path] = content
        self.sources.update(found.source for found in content.objects)
        return content.objects

    def matches(self, name: str | Path) -> Sequence[Path | Upload]:
        """The paths for a name or a pattern. A name that matches nothing stays, to be reported as missing."""
        path = self.folder / name
        return (
            [path]
            if path.exists()
            else [self.folder / m for m in sorted(glob.glob(str(name), root_dir=self.folder))] or [path]
        )
