"""Builds structs from what users wrote and finds every fault, where msgspec would stop at the first."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect as types

from twin.kube.faults import MAX_FAULTS, Fault, shown, suggestion
from twin.kube.validation.values import choice_problem
from twin.kube.validation.walk import type_problem

REFUSED: Any = object()

_WANTED: dict[type, tuple[str, tuple[type, ...]]] = {
    types.StrType: ("a string", (str,)),
    types.IntType: ("a whole number", (int,)),
    types.FloatType: ("a number", (int, float)),
    types.BoolType: ("true or false", (bool,)),
    types.ListType: ("a list", (list, tuple)),
    types.VarTupleType: ("a list", (list, tuple)),
    types.DictType: ("a mapping", (dict,)),
    types.StructType: ("a mapping", (dict,)),
}
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class WireField(NamedTuple):
    """A struct's field as users write it: `delay_ms` is written `delay`, in seconds."""

    attribute: str
    key: str
    is_time: bool
    default: Any
    type: types.Type

    @property
    def is_moment(self) -> bool:
        """A point in time, which may be a timestamp, as against a duration."""
        return self.key in ("at", "from", "to")


@cache
def wire_fields(struct: type[msgspec.Struct]) -> dict[str, WireField]:
    info = types.type_info(struct)
    assert isinstance(info, types.StructType)
    fields = {}
    for field in info.fields:
        is_time = field.name.endswith("_ms")
        key = field.encode_name.removesuffix("Ms") if is_time else field.encode_name
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        fields[key] = WireField(field.name, key, is_time, default, field.type)
    return fields


def join(path: str, key: object) -> str:
    return f"{path}.{str(key)[:100]}" if path else str(key)[:100]


class Decoder:
    def __init__(
        self, faults: list[Fault], nesting: int = 100, read_time: Callable[[WireField, Any], int] | None = None
    ) -> None:
        self.faults, self.nesting, self.read_time = faults, nesting, read_time

    def refuse(self, path: str, message: str) -> Any:
        if len(self.faults) <= MAX_FAULTS:
            self.faults.append(Fault(path, message))
        return REFUSED

    def fields(self, raw: Any, struct: type[msgspec.Struct], path: str, also: Sequence[str] = ()) -> dict[str, Any]:
        """The valid fields of `raw` by attribute name. A null is as good as absent; keys in `also` are passed over."""
        if not isinstance(raw, dict):
            self.refuse(path, type_problem(raw, "a mapping"))
            return {}
        known, values = wire_fields(struct), {}
        for key, item in raw.items():
            if key in also or len(self.faults) > MAX_FAULTS:
                continue
            if key not in known:
                names = list(dict.fromkeys([*known, *also]))
                self.refuse(
                    join(path, key), "unknown key" + (suggestion(str(key), names) or f"; known: {', '.join(names)}")
                )
            elif item is not None and (value := self._field(item, known[key], join(path, key))) is not REFUSED:
                values[known[key].attribute] = value
        for key, field in known.items():
            if field.default is msgspec.NODEFAULT and raw.get(key) is None:
                self.refuse(join(path, key), "is required")
        return values

    def struct(self, raw: Any, struct: type[msgspec.Struct], path: str, also: Sequence[str] = ()) -> Any:
        """Builds a struct.

        With defaults in place of faulty fields, so that the others can still be checked; REFUSED if it has none.
        """
        values = self.fields(raw, struct, path, also)
        required = (field.attribute for field in wire_fields(struct).values() if field.default is msgspec.NODEFAULT)
        return struct(**values) if isinstance(raw, dict) and all(name in values for name in required) else REFUSED

    def _field(self, raw: Any, field: WireField, path: str) -> Any:
        if not (field.is_time and self.read_time):
            return self.value(raw, field.type, path)
        try:
            return self.read_time(field, raw)
        except ValueError as error:
            return self.refuse(path, str(error))

    def value(self, raw: Any, wanted: types.Type, path: str) -> Any:
        if isinstance(wanted, types.Metadata):
            return self.value(raw, wanted.type, path)
        if isinstance(wanted, types.AnyType):
            return self.plain(raw, path, self.nesting)
        if isinstance(wanted, types.LiteralType):
            is_listed = not isinstance(raw, bool | float) and raw in wanted.values
            return raw if is_listed else self.refuse(path, choice_problem(raw, map(str, wanted.values)))
        options = [_bare(option) for option in (wanted.types if isinstance(wanted, types.UnionType) else (wanted,))]
        if raw is None and any(isinstance(option, types.NoneType) for option in options):
            return None
        options = [option for option in options if not isinstance(option, types.NoneType)]
        if len(options) == 1 and isinstance(options[0], types.LiteralType | types.AnyType):
            return self.value(raw, options[0], path)
        raw = int(raw) if isinstance(raw, float) and raw.is_integer() and abs(raw) < 2**53 else raw
        for option in options:
            accepted = _WANTED[type(option)][1]
            if isinstance(raw, accepted) and (bool in accepted or not isinstance(raw, bool)):
                return self._matched(raw, option, path)
        return self.refuse(path, type_problem(raw, " or ".join(_WANTED[type(option)][0] for option in options)))

    def _matched(self, raw: Any, wanted: types.Type, path: str) -> Any:
        if isinstance(wanted, types.StructType):
            return self.struct(raw, wanted.cls, path)
        if isinstance(wanted, types.ListType | types.VarTupleType):
            items = [self.value(item, wanted.item_type, f"{path}[{index}]") for index, item in enumerate(raw)]
            if any(item is REFUSED for item in items):
                return REFUSED
            return items if isinstance(wanted, types.ListType) else tuple(items)
        if isinstance(wanted, types.DictType):
            pairs = {str(key): self.value(item, wanted.value_type, join(path, key)) for key, item in raw.items()}
            return REFUSED if any(item is REFUSED for item in pairs.values()) else pairs
        if problem := _bounds_problem(raw, wanted):
            return self.refuse(path, problem)
        return float(raw) if isinstance(wanted, types.FloatType) else raw

    def plain(self, raw: Any, path: str, depth: int) -> Any:
        """A copy of a free-form value that holds only what JSON can, and can be stored."""
        if isinstance(raw, dict | list | tuple):
            if depth <= 0:
                return self.refuse(
                    path, f"is nested more than {self.nesting} deep (the limit on nesting, TWIN_MAX_NESTING)"
                )
            if isinstance(raw, dict):
                if any(_UNSTORABLE.search(str(key)) for key in raw):
                    return self.refuse(path, "has a key with a character that cannot be stored")
                copy: Any = {str(key): self.plain(item, path, depth - 1) for key, item in raw.items()}
                return REFUSED if any(item is REFUSED for item in copy.values()) else copy
            copy = [self.plain(item, path, depth - 1) for item in raw]
            return REFUSED if any(item is REFUSED for item in copy) else copy
        if isinstance(raw, date):
            return raw.isoformat()
        if raw is None or isinstance(raw, str | int | float):
            return self.refuse(path, problem) if (problem := _bounds_problem(raw, None)) else raw
        return self.refuse(path, f"holds a {type(raw).__name__}, which JSON cannot")


def _bare(wanted: types.Type) -> types.Type:
    return wanted.type if isinstance(wanted, types.Metadata) else wanted


def _bounds_problem(raw: Any, wanted: types.Type | None) -> str | None:
    if isinstance(raw, str) and _UNSTORABLE.search(raw):
        return "holds a NUL or another character that cannot be stored"
    if isinstance(raw, int | float) and not (-(2**63) <= raw < 2**63 and math.isfinite(raw)):
        return "is too large a number"
    if isinstance(wanted, types.IntType | types.FloatType):
        if wanted.ge is not None and raw < wanted.ge:
            return f"must be at least {wanted.ge}, not {raw}"
        if wanted.le is not None and raw > wanted.le:
            return f"must be at most {wanted.le}, not {raw}"
    if isinstance(wanted, types.StrType):
        if len(raw) < (wanted.min_length or 0):
            return "must not be empty"
        if wanted.max_length and len(raw) > wanted.max_length:
            return f"must be at most {wanted.max_length} characters long"
        if wanted.pattern and not re.fullmatch(wanted.pattern, raw):
            return f'{shown(raw)} is neither a count without quotes nor a share such as "66%"'
    return None
