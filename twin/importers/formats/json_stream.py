"""Reads JSON values one after another from text of any size, passing over the lines that tools print between them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import IO, Any

_CHUNK = 1 << 21
_SPACE = re.compile(r"[\s\ufeff]*")
_VALUE_START = re.compile(r'\{|\[\s*[{\["\]]|"\{\\"')
# `aws logs tail` and exports to S3 put a time, and maybe a stream's name, before each entry.
_PREFIXED_ENTRY = re.compile(r'[^{\n]{1,300}(?=\{"kind": ?"Event")')
_YAML_LINE = re.compile(r"(- )?(apiVersion|kind|items|metadata|spec):")
_SURROGATE = re.compile(r"\\u[dD]")
_PART_OF_A_TOKEN = re.compile(r"[-+.\w\\]{0,12}\s*\Z")
_LOGS_START, _LOGS_END = "==== START logs for ", "==== END logs for "

END: Any = object()


class NotJson(Exception):
    def __init__(self, line: int, problem: str, cut_off: bool = False) -> None:
        self.line, self.problem, self.cut_off = line, problem, cut_off


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no number")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).raw_decode


class JsonStream:
    """A value too large for the buffer is read piece by piece, and `shrink` is applied to the entries of its lists."""

    def __init__(self, stream: IO[str], shrink: Callable[[Any], Any]) -> None:
        self._stream, self._shrink = stream, shrink
        self._text, self._at, self._lines_dropped, self._ended = "", 0, 0, False
        self.unfinished_list: list[Any] = []  # the whole items of a list in which the text ended
        self._fill(_CHUNK)

    def whole_text(self) -> str | None:
        """All of the input, unless its start has been dropped."""
        return None if self._lines_dropped else self._text + self._stream.read()

    def next(self) -> Any:
        """The next value, or END. Raises NotJson; `skip_damage` then moves on."""
        while self._peek():
            if prefix := _PREFIXED_ENTRY.match(self._text, self._at):
                self._at = self._at if _VALUE_START.match(self._text, self._at) else prefix.end()
            if _VALUE_START.match(self._text, self._at):
                return self._value(depth=0)
            if _YAML_LINE.match(self._text, self._at):
                raise self._error(self._at, "YAML where JSON is expected")
            if self._text.startswith(_LOGS_START, self._at):
                self._skip_past(_LOGS_END)
            self._skip_past("\n")
        return END

    def skip_damage(self) -> None:
        """Goes to the next line that is not indented."""
        self._skip_past("\n")
        while self._text[self._at : self._at + 1] in (" ", "\t", "}", "]"):
            self._skip_past("\n")

    def _fill(self, wanted: int) -> None:
        if not self._ended and len(self._text) - self._at < wanted:
            more = self._stream.read(2 * wanted)
            self._lines_dropped += self._text.count("\n", 0, self._at)
            self._text, self._at, self._ended = self._text[self._at :] + more, 0, len(more) < 2 * wanted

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
                start = self._at
                value, self._at = _decode(self._text, start)
                if _SURROGATE.search(self._text, start, self._at):  # half of a pair cannot be stored
                    value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
                return value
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
        self._expect("]")
        self.unfinished_list = []
        return items

    def _large_mapping(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        self._expect("{")
        while self._peek() != "}":
            if fields:
                self._expect(",")
            key = str(self._value(depth=2))
            self._expect(":")
            fields[key] = self._value(depth=1 if self._peek() == "[" else 2)
        self._expect("}")
        return fields

    def _expect(self, character: str) -> None:
        if (found := self._peek()) != character:
            raise self._error(self._at, f"Expecting {character!r}", cut_off=not found)
        self._at += 1

    def _error(self, position: int, problem: str, cut_off: bool = False) -> NotJson:
        return NotJson(self._lines_dropped + self._text.count("\n", 0, position) + 1, problem, cut_off)
