"""The loops over nodes that every attempt runs, in C where the install found a compiler.

Each is written in NumPy beside its caller, and that is its definition. The C function of the same name gives the same
numbers, bit for bit, in one call where NumPy needs dozens.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeVar

Loop = TypeVar("Loop", bound=Callable[..., Any])

_MODULE = f"{__name__}._loops"
IS_COMPILED = find_spec(_MODULE) is not None
DEFINITIONS: dict[str, Callable[..., Any]] = {}


def compiled(definition: Loop) -> Loop:
    """Replaces a function by the one in C, if that was built. Its arguments go by position."""
    DEFINITIONS[definition.__name__] = definition
    return getattr(import_module(_MODULE), definition.__name__) if IS_COMPILED else definition
