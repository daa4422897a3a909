"""JSON values one after another, in text of any size, with the lines that tools print between them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from twin.importers.formats import yaml_documents
from twin.importers.formats.audit_entries import unless_irrelevant
from twin.importers.formats.cloudwatch import LINE_PREFIX, TEXT_TOKEN, TRUNCATED
from twin.importers.formats.cluster_info import LOGS_END, LOGS_START
from twin.importers.formats.text_file import TextFile
from twin.kube.faults import refusal
from twin.kube.manifests.yaml import CUT_OFF

_CHUNK = 1 << 21
_RUN = 1 << 14  # so that its objects are still in the CPU's cache when they are shrunk
_SPACE = re.compile(r"[\s\ufeff]*")
_VALUE_START = re.compile(r'\{|\[\s*[{\["\]]|"\{\\"')
_JSON_START = re.compile(r'^[ \t]*(\{\s*["}]|\[\s*[{\[\]])|\{"kind": ?"Event"|\A"\{\\"', re.MULTILINE)
_YAML_START = re.compile(
    r"^(- )?(apiVersion|kind|items|metadata|spec|data|cluster|timeline|insertId|protoPayload|entries|events|results):",
    re.MULTILINE,
)
_YAML_LINE = re.compile(r"(- )?(apiVersion|kind|items|metadata|spec):")
_SURROGATE = re.compile(r"\\u[dD]")
_PART_OF_A_TOKEN = re.compile(r"[-+.\w\\]{0,12}\s*\Z")
_BETWEEN_ITEMS = re.compile(r'[ \t\r\n]*(,[ \t\r\n]*\{[ \t\r\n]*"\w+")')
_END: Any = object()


def matches(file: TextFile) -> bool:
    json_start, yaml_start = _JSON_START.search(file.head), _YAML_START.search(file.head)
    return json_start is not None and not (yaml_start and yaml_start.start() < json_start.start())


def read(file: TextFile) -> list[Any]:
    stream = _JsonStream(file.pieces(), file.shrink)
    try:
        return _values(stream, file)
    except _NotJson as error:
        if error.cut_off or (text := stream.whole_text()) is None:
            problem = CUT_OFF if error.cut_off else error.problem
            raise refusal(f"line {error.line}", f"not valid JSON: {problem}") from None
    # YAML may begin like JSON, and it allows a trailing comma.
    return yaml_documents.parse(text, file)


def _values(stream: _JsonStream, file: TextFile) -> list[Any]:
    """Every value. A log with a damaged entry is still of use, but a dump with a damaged list is not."""
    values, damage, marker = list[Any](), list[_NotJson](), ""
    while True:
        try:
            if (value := stream.next()) is _END:
                break
            values.append(unless_irrelevant(value))
        except _NotJson as error:
            if file.is_log and error.cut_off and stream.unfinished_list:
                values.append(stream.unfinished_list)
                stream.unfinished_list = []
            if not file.is_log or (not values and error.cut_off) or len(damage) > 100 + len(values):
                raise
            damage.append(error)
            marker = f' at "{TRUNCATED}"' if stream.line_ends_with(TRUNCATED) else marker
            stream.skip_damage()
    if stream.has_next_token:
        file.cuts.append(f'its line "{TEXT_TOKEN}" shows that there are more pages, which --max-items leaves out')
    if damage and not values:
        raise damage[0]
    if damage:
        more = f", as were {len(damage) - 1} more" if len(damage) > 1 else ""
        file.cuts.append(f"line {damage[0].line}: an entry is cut off{marker or ' or damaged'} and was skipped{more}")
    return values


class _NotJson(Exception):
    def __init__(self, line: int, problem: str, cut_off: bool = False) -> None:
        self.line, self.problem, self.cut_off = line, problem, cut_off


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no number")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).raw_decode


class _JsonStream:
    """A cursor over JSON values. One too large for the buffer is read in parts, and its lists' entries are shrunk."""

    def __init__(self, pieces: Iterator[str], shrink: Callable[[Any], Any]) -> None:
        self._pieces, self._shrink = pieces, shrink
        self._text, self._at, self._lines_dropped, self._ended, self._is_whole = "", 0, 0, False, True
        self._dropped = self._no_run_before = 0  # in characters from the start of the input
        self.unfinished_list: list[Any] = []  # the whole items of a list in which the text ended
        self.has_next_token = False
        self._fill(_CHUNK)

    def whole_text(self) -> str | None:
        """All of the input, unless its start has been dropped."""
        return "".join((self._text, *self._pieces)) if self._is_whole else None

    def next(self) -> Any:
        """The next value, or _END. Raises _NotJson; `skip_damage` then moves on."""
        while self._peek():
            if prefix := LINE_PREFIX.match(self._text, self._at):
                self._at = self._at if _VALUE_START.match(self._text, self._at) else prefix.end()
            if _VALUE_START.match(self._text, self._at):
                return self._value(depth=0)
            if _YAML_LINE.match(self._text, self._at):
                raise self._error(self._at, "YAML where JSON is expected")
            self.has_next_token |= self._text.startswith(f"{TEXT_TOKEN}\t", self._at)
            if self._text.startswith(LOGS_START, self._at):
                self._skip_past(LOGS_END)
            self._skip_past("\n")
        return _END

    def line_ends_with(self, marker: str) -> bool:
        end = self._text.find("\n", self._at)
        return self._text[self._at : end if end >= 0 else None].rstrip().endswith(marker)

    def skip_damage(self) -> None:
        """Goes to the next line that is not indented."""
        self._skip_past("\n")
        while self._text[self._at : self._at + 1] in (" ", "\t", "}", "]"):
            self._skip_past("\n")

    def _fill(self, wanted: int) -> None:
        if not self._ended and len(self._text) - self._at < wanted:
            parts, size = [self._text[self._at :]], 0
            while size < 2 * wanted and (piece := next(self._pieces, None)) is not None:
                parts.append(piece)
                size += len(piece)
            self._lines_dropped += self._text.count("\n", 0, self._at)
            self._dropped += self._at
            self._is_whole &= self._at == 0
            self._text, self._at, self._ended = "".join(parts), 0, size < 2 * wanted

    def _peek(self) -> str:
        """The next character that is not white space."""
        while True:
            self._fill(_CHUNK)
            self._at = found.end() if (found := _SPACE.match(self._text, self._at)) else self._at
            if self._ended or len(self._text) - self._at >= _CHUNK:
                return self._text[self._at : self._at + 1]

    def _skip_past(self, marker: str) -> None:
        while (found := self._text.find(marker, self._at)) < 0 and not self._ended:
            self._at = max(self._at, len(self._text) - len(marker))
            self._fill(_CHUNK)
        self._at = len(self._text) if found < 0 else found + len(marker)

    def _value(self, depth: int) -> Any:
        while True:
            opening = self._peek()
            try:
                value, end = _decode(self._text, self._at)
                if _SURROGATE.search(self._text, self._at, end):
                    json.dumps(value, ensure_ascii=False).encode()  # half of a pair cannot be stored
                self._at = end
                return value
            except UnicodeError:
                raise self._error(self._at, "a \\u escape is half of a surrogate pair") from None
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or bool(_PART_OF_A_TOKEN.match(self._text, error.pos))
                is_divisible = depth < 2 and opening in ("[", "{")
                if not ran_out or (self._ended and not is_divisible):
                    raise self._error(error.pos, error.msg, ran_out) from None
            except (ValueError, RecursionError) as error:
                problem = "it is nested too deep" if isinstance(error, RecursionError) else str(error)[:60]
                raise self._error(self._at, problem) from None
            if is_divisible:
                return self._large_list() if opening == "[" else self._large_mapping()
            self._fill(len(self._text) - self._at + _CHUNK)

    def _large_list(self) -> list[Any]:
        items: list[Any] = []
        self.unfinished_list = items
        self._expect("[")
        while self._peek() != "]":
            if items:
                self._expect(",")
            items.append(self._shrink(self._value(depth=2)))
            while run := self._run_of_items():
                items += map(self._shrink, run)
        self._expect("]")
        self.unfinished_list = []
        return items

    def _run_of_items(self) -> list[Any]:
        """The next items of a list, decoded at once, which is much faster. Empty where that does not work.

        The run is guessed to end where the text, a while on, looks as it does at its start. Only a right guess gives
        valid JSON. After a wrong one, or a fault, that stretch is read item by item, which words the fault.
        """
        self._fill(_CHUNK)
        text, at = self._text, self._at
        if self._dropped + at < self._no_run_before or not (between := _BETWEEN_ITEMS.match(text, at)):
            return []
        start = between.start(1) + 1
        if (end := text.find(between[1], start + _RUN, start + 8 * _RUN)) > 0:
            with suppress(ValueError, RecursionError, msgspec.DecodeError):
                items: list[Any] = msgspec.json.decode(f"[{text[start:end]}]")
                self._at = end
                return items
        self._no_run_before = self._dropped + start + _RUN
        return []

    def _large_mapping(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        self._expect("{")
        while self._peek() != "}":
            if fields:
                self._expect(",")
            key = str(self._value(depth=2))
            self._expect(":")
            is_list = self._peek() == "["
            # A dump's items are what made it too large, so trying to take them whole would be in vain.
            fields[key] = self._large_list() if is_list and key == "items" else self._value(depth=1 if is_list else 2)
        self._expect("}")
        return fields

    def _expect(self, character: str) -> None:
        if (found := self._peek()) != character:
            raise self._error(self._at, f"Expecting {character!r}", cut_off=not found)
        self._at += 1

    def _error(self, position: int, problem: str, cut_off: bool = False) -> _NotJson:
        return _NotJson(self._lines_dropped + self._text.count("\n", 0, position) + 1, problem, cut_off)
