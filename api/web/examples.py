"""The example scenarios that come with the package."""

from __future__ import annotations

from functools import cache
from itertools import takewhile
from pathlib import Path

from twin.results.views import Example

_FIRST = "zone-outage"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the examples inside the package; a checkout has them beside it.
FOLDER = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent / "examples"


@cache
def bundled_examples() -> list[Example]:
    paths = sorted(FOLDER.glob("*.yaml"), key=lambda path: (path.stem != _FIRST, path.stem))
    sources = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    return [Example(name=name, description=_opening_comment(text), source=text) for name, text in sources.items()]


def _opening_comment(source: str) -> str:
    lines = (line for line in source.splitlines() if not line.startswith("# yaml-language-server"))
    return " ".join(" ".join(line[1:] for line in takewhile(lambda line: line.startswith("#"), lines)).split())
