"""Lists of objects, as `kubectl get` prints them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from twin.cli.output.terminal import note, print_json, table

# A title, and how to fill its cell. A title that begins with + is for -o wide.
Columns = dict[str, Callable[[Any], object]]


def print_listing(items: Sequence[object], columns: Columns, output: str, nothing: str) -> None:
    if output == "json":
        print_json({"items": items})
    elif not items:
        note(nothing)
    else:
        shown = {title.lstrip("+"): cell for title, cell in columns.items() if output == "wide" or title[0] != "+"}
        table(list(shown), ([cell(item) for cell in shown.values()] for item in items))
