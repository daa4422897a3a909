"""The loops over nodes that every attempt runs, in C where the install found a compiler.

Each is written in NumPy beside its caller, and that is its definition. The C function of the same name gives the same
numbers, bit for bit, in one call where NumPy needs dozens.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar
from warnings import warn

Loop = TypeVar("Loop", bound=Callable[..., Any])


def _load() -> ModuleType | None:
    try:
        return import_module(f"{__name__}._loops")
    except ModuleNotFoundError:
        return None
    except ImportError as error:  # such as a build for another system
        warn(f"The scheduler runs without its loops in C; install again to rebuild them. {error}", stacklevel=1)
        return None


_LOOPS = _load()
IS_COMPILED = _LOOPS is not None
DEFINITIONS: dict[str, Callable[..., Any]] = {}


def compiled(definition: Loop) -> Loop:
    """Replaces a function by the one in C, if that was built. Its arguments go by position."""
    DEFINITIONS[definition.__name__] = definition
    return getattr(_LOOPS, definition.__name__, definition)
