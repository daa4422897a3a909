"""Everything that is written to a terminal goes through here, so that users' text can never act as an escape code."""

from __future__ import annotations

import csv
import os
import re
import shutil
import sys
import textwrap
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TextIO

import msgspec

if TYPE_CHECKING:
    from rich.progress import Progress

Style = Literal["good", "bad", "caution", "strong", "faint"]
ShowProgress = Callable[[float, float | None, str], None]  # done, total if known, and a note

_CODES: dict[Style, str] = {"good": "32", "bad": "1;31", "caution": "33", "strong": "1", "faint": "2"}
# Controls, line separators, marks that reorder text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_GAP = "   "
PROGRESS_DELAY_S = 0.7
REDRAW_EVERY_S = 0.25


class Styled(NamedTuple):
    text: object
    style: Style | None


def harmless(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(*parts: object, stream: TextIO | None = None) -> None:
    """One line, of plain and `Styled` parts."""
    stream = stream or sys.stdout
    coloured = _has_colour(stream)
    _write(stream, "".join(_paint(*_split(part), coloured) for part in parts).rstrip(" "))


def note(text: str) -> None:
    """A remark that is not part of the result."""
    _remark(text)


def warn(*warnings: str) -> None:
    for text in warnings:
        _remark(Styled("warning: ", "caution"), text)


def complain(message: str, *details: str) -> None:
    say(Styled("error: ", "bad"), message, stream=sys.stderr)
    for line in details:
        say("  ", line, stream=sys.stderr)


def heading(title: str) -> None:
    say()
    say(Styled(title, "strong"))


def paragraph(text: str, lead: object = "", style: Style | None = None) -> None:
    """Text that hangs under the end of `lead`."""
    margin = _width(_split(lead)[0])
    for number, line in enumerate(_wrap(harmless(text), margin)):
        say(" " * margin if number else lead, Styled(line, style))


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, indent: str = "", wrap: bool = False) -> None:
    """Columns as kubectl prints them; none is cut. With `wrap`, the last one is prose that folds on a terminal."""
    head = [[Styled(title, "faint") for title in header]] if header else []
    lines = [[_split(cell) for cell in row] for row in (*head, *rows)]
    widths = [max(_width(text) for text, _ in column) for column in zip(*lines, strict=True)][:-1]
    margin, coloured = len(indent) + sum(widths) + len(_GAP) * len(widths), _has_colour(sys.stdout)
    for *cells, (last, last_style) in lines:
        lead = indent + "".join(
            _paint(text, style, coloured) + " " * (width - _width(text)) + _GAP
            for (text, style), width in zip(cells, widths, strict=True)
        )
        for part in _wrap(last, margin) if wrap else [last]:
            _write(sys.stdout, (lead + _paint(part, last_style, coloured)).rstrip(" "))
            lead = " " * margin


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_as_text, header))
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def print_json(value: object, **more: object) -> None:
    value = msgspec.to_builtins(value) | more if more else value
    text = msgspec.json.format(msgspec.json.encode(value), indent=2).decode()
    sys.stdout.flush()
    sys.stdout.buffer.write(_UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n")


@contextmanager
def progress(title: str, poll: Callable[[ShowProgress], None] | None = None) -> Iterator[ShowProgress]:
    """A bar on stderr, if that is a terminal and the work turns out to be long.

    It is drawn by a thread of its own, which also calls `poll`: one instant of a large cluster can take a minute.
    """
    state: dict[str, Any] = {"total": None, "remark": ""}
    finished = threading.Event()

    def show(done: float, total: float | None, remark: str) -> None:
        state.update(completed=done, total=total, remark=remark)

    def draw() -> None:
        if finished.wait(PROGRESS_DELAY_S):
            return
        with _bar() as bar:
            bar.add_task(harmless(title), **state)
            (task,) = bar.tasks
            while not finished.wait(REDRAW_EVERY_S):
                if poll:
                    poll(show)
                task.total = None  # Rich takes None for "as before"
                bar.update(task.id, refresh=True, **state)

    drawer = threading.Thread(target=draw, name="twin-bar", daemon=True)
    if sys.stderr.isatty():
        drawer.start()
    try:
        yield show
    finally:
        finished.set()
        if drawer.is_alive():
            drawer.join(timeout=5)


def _bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    name, note = (TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[remark]}"))
    columns = name, BarColumn(bar_width=30), TimeElapsedColumn(), note
    return Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False)


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    text = harmless(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _remark(*parts: object) -> None:
    sys.stdout.flush()  # keeps the order when both streams go to one log
    say(*parts, stream=sys.stderr)


def _has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def _split(part: object) -> tuple[str, Style | None]:
    text, style = part if isinstance(part, Styled) else (part, None)
    return harmless(str(text)), style


def _paint(text: str, style: Style | None, coloured: bool) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style and coloured and text else text


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text if not unicodedata.combining(char))


def _wrap(text: str, margin: int) -> list[str]:
    """Only on a terminal: in a pipe or a log, a message stays on one line for grep."""
    if not sys.stdout.isatty():
        return [text]
    room = max(shutil.get_terminal_size().columns - margin - 1, 30)
    hang = text[: len(text) - len(text.lstrip())]
    return textwrap.wrap(text, room, subsequent_indent=hang, break_long_words=False, break_on_hyphens=False) or [""]


def _write(stream: TextIO, line: str) -> None:
    encoding = stream.encoding or "utf-8"
    stream.write((line if line.isascii() else line.encode(encoding, "backslashreplace").decode(encoding)) + "\n")
