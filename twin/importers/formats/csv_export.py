"""CSV from a log store, with an audit entry as JSON in some cell of each row."""

from __future__ import annotations

import re

from twin.importers.formats.text_file import TextFile

# Only these cells are wanted, so neither the separator nor the other columns matter.
_ENTRY_CELL = re.compile(r'"\s*(\{\s*""(?:[^"]++|"")*+)"?')


def matches(file: TextFile) -> bool:
    return '""auditID""' in file.head


def read(file: TextFile) -> list[str]:
    return [cell[1].replace('""', '"') for cell in _ENTRY_CELL.finditer("".join(file.pieces()))]
