"""The bounds on YAML and JSON. They stand apart from the reader, so that naming a limit does not import PyYAML."""

from __future__ import annotations

import msgspec


class YamlLimits(msgspec.Struct, frozen=True, kw_only=True):
    """Bounds on what one input may expand to."""

    yaml_aliases: int = 1_000_000
    """Values that aliases may add to one input."""
    nesting: int = 100
