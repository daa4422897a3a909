"""Reads any input, telling its format from its content."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from twin.importers.content import Content, Sorter, is_beside_the_point, unless_irrelevant
from twin.importers.formats.json_stream import END, JsonStream, NotJson
from twin.importers.sources import READ_ERRORS, Allowance, Source, TooLarge, Upload, list_files, name_of, open_sources
from twin.kube.faults import Fault, InvalidInput, refusal
from twin.kube.manifests.collection import Found
from twin.kube.manifests.yaml import CUT_OFF, decode_text, load_documents
from twin.scenario.limits import DEFAULT_LIMITS, Limits

__all__ = ["Content", "Found", "Upload", "read_inputs"]

_DATA_FILE = re.compile(r"\.(ya?ml|jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)
_PROSE_OR_CODE = re.compile(r"\.(md|rst|adoc|html?|sh|py|go|tf|tpl|j2|bak|orig)$|~$", re.IGNORECASE)
_POD_LOG = re.compile(r"(\.log|logs\.txt)(\.gz)?$")
_KUBERNETES = re.compile(r"""\b(apiVersion|auditID|resourceVersion)\\?["']?\s*:""")
_JSON_START = re.compile(r'^[ \t]*(\{\s*["}]|\[\s*[{\[\]])|\{"kind": ?"Event"|\A"\{\\"', re.MULTILINE)
_YAML_START = re.compile(r"^(- )?(apiVersion|kind|items|metadata|spec|data|cluster|timeline):", re.MULTILINE)
_TOOL_LINES = re.compile(
    r"\A(?:(?:[Ww]arning|WARNING|[Ee]rror|[IWE][0-9]{4} |Flag --|\$ |PS |\w+\.go:\d+: |No resources found)[^\n]*\n)+"
)
_SIGN_OFF = re.compile(r"^Cluster info dumped to [^\n]*", re.MULTILINE)
# What `helm install --dry-run` and `helm get all` print before and after the manifests.
_HELM_RELEASE = re.compile(r"^NAME: [^\n]*\nLAST DEPLOYED: ", re.MULTILINE)
_HELM_PROSE = re.compile(r"\A.*?^(?:HOOKS|MANIFEST):$|^MANIFEST:$|^NOTES:$.*", re.MULTILINE | re.DOTALL)
_CSV_ENTRY = re.compile(r'"(\{""(?:[^"]++|"")*+)"?')
_FOR_PEOPLE = re.compile(r"\s*(NAME(SPACE)? +[A-Z]|Name: {2,})")
_LOG_SECTION = re.compile(r"^==== START logs for .*?(==== END logs for [^\n]*|\Z)", re.MULTILINE | re.DOTALL)
_LOG_ENTRY = re.compile(r'"(auditID|AuditId)\\?"|"type": ?"(ADDED|MODIFIED|DELETED)"')
_ASK_FOR_JSON = "is what kubectl prints for people to read; run `kubectl get` with `-o json`"
_NOTHING = "holds no Kubernetes objects or log entries"


def read_inputs(sources: Iterable[Path | Upload], limits: Limits = DEFAULT_LIMITS) -> Content:
    """`Path("-")` is standard input. Raises InvalidInput, with the faults of all files."""
    reader, empty = Reader(limits), []
    for source in sources:
        known_faults = len(reader.faults)
        if not reader.read(source) and len(reader.faults) == known_faults:
            empty.append(name_of(source))
    if not reader.content.size():
        reader.faults += (Fault(name, _NOTHING) for name in empty)
        reader.faults = reader.faults or [Fault("", f"the input {_NOTHING}")]
    if reader.faults:
        raise InvalidInput(reader.faults)
    reader.content.warnings += (f"{name} {_NOTHING}" for name in empty)
    return reader.content


class Reader:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.allowance = limits, Allowance(limits.unpacked_bytes)
        self.content = Content()
        self.faults: list[Fault] = []
        self._sorter = Sorter(self.content)

    def read(self, given: Path | Upload) -> bool:
        """Whether it held anything."""
        held, name = False, name_of(given)
        try:
            for file, named in list_files(given):
                name = name_of(file)
                for source in open_sources(file, named, self.allowance):
                    held |= self.read_source(source)
        except TooLarge as refused:
            raise InvalidInput(refused.faults) from None
        except InvalidInput as refused:
            self.faults += refused.faults
        except READ_ERRORS as error:
            self.faults.append(Fault(name, f"cannot be read: {getattr(error, 'strerror', None) or error}"))
        return held

    def read_source(self, source: Source) -> bool:
        head, is_data = decode_text(source.head), bool(_DATA_FILE.search(source.name))
        is_kubernetes = bool(_KUBERNETES.search(head))
        if not source.named and (_PROSE_OR_CODE.search(source.name) or not (is_data or is_kubernetes)):
            return False
        if not source.named and _POD_LOG.search(source.name) and "auditID" not in head:
            return False
        size, logs, warnings = self.content.size(), self._log_entries(), list[str]()
        try:
            for value in self._values(source, head, warnings):
                self._sorter.add(value, source.name)
            if source.cut_off and self._log_entries() == logs:
                raise refusal("", "the compressed data ends too early, as if the file was cut off")
        except TooLarge:
            raise
        except InvalidInput as refused:
            # One sign alone is not enough: folders hold broken JSON of other tools, and logs that quote objects.
            signs = source.named + is_data + (is_kubernetes or (source.named and bool(_FOR_PEOPLE.match(head))))
            if signs >= 2 and not source.named and is_beside_the_point(source.name):
                self.content.warnings.append(f"{source.name} is damaged, and was skipped")
            elif signs >= 2 and not _PROSE_OR_CODE.search(source.name):
                self.faults += (
                    Fault(": ".join(filter(None, (source.name, f.path))), f.message) for f in refused.faults
                )
            return False
        if self._sorter.damaged_entries:
            warnings.append(f"{self._sorter.damaged_entries} log entries are cut off or damaged, and were skipped")
            self._sorter.damaged_entries = 0
        if source.cut_off:
            warnings.append("the compressed data is cut off, so later entries are missing")
        if held := self.content.size() > size or (is_kubernetes and bool(re.search(r'List["\n]', head))):
            self.content.warnings += (f"{source.name}: {warning}" for warning in warnings)
        return held

    def _log_entries(self) -> int:
        return len(self.content.audit) + len(self.content.watch)

    def _values(self, source: Source, head: str, warnings: list[str]) -> list[Any]:
        encoding = json.detect_encoding(source.head)
        stream = io.TextIOWrapper(io.BufferedReader(source, 1 << 20), encoding, errors="replace")
        if source.named and _FOR_PEOPLE.match(head) and not _KUBERNETES.search(head):
            raise refusal("", _ASK_FOR_JSON)
        if '""auditID""' in head:
            return [cell[1].replace('""', '"') for cell in _CSV_ENTRY.finditer(stream.read())]
        json_start, yaml_start = _JSON_START.search(head), _YAML_START.search(head)
        if not json_start or (yaml_start and yaml_start.start() < json_start.start()):
            return self._yaml_values(stream.read(), warnings)
        values = JsonStream(stream, self._sorter.shrink)
        try:
            return _json_values(values, bool(_LOG_ENTRY.search(head)), warnings)
        except NotJson as error:
            if error.cut_off or (text := values.whole_text()) is None:
                problem = CUT_OFF if error.cut_off else error.problem
                raise refusal(f"line {error.line}", f"not valid JSON: {problem}") from None
        return self._yaml_values(text, warnings)

    def _yaml_values(self, text: str, warnings: list[str]) -> list[Any]:
        # Blank lines stand in for what is cut out, so that faults name the right line.
        is_release = _HELM_RELEASE.search(text, 0, 10_000)
        for noise in (_TOOL_LINES, _LOG_SECTION, _SIGN_OFF, *([_HELM_PROSE] if is_release else [])):
            text = noise.sub(lambda found: "\n" * found[0].count("\n"), text)
        return load_documents(text, self.limits, warnings, self._sorter.shrink)


def _json_values(stream: JsonStream, is_log: bool, warnings: list[str]) -> list[Any]:
    """A log with a damaged entry is still of use. A dump with a damaged list is not."""
    values, damage = list[Any](), list[NotJson]()
    while True:
        try:
            if (value := stream.next()) is END:
                break
            values.append(unless_irrelevant(value))
        except NotJson as error:
            if is_log and error.cut_off and stream.unfinished_list:
                values.append(stream.unfinished_list)
                stream.unfinished_list = []
            if not is_log or (not values and error.cut_off) or len(damage) > 100 + len(values):
                raise
            damage.append(error)
            stream.skip_damage()
    if damage and not values:
        raise damage[0]
    if damage:
        more = f", as were {len(damage) - 1} more" if len(damage) > 1 else ""
        warnings.append(f"line {damage[0].line}: an entry is cut off or damaged and was skipped{more}")
    return values
