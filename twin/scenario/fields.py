"""Field types that the scenario's structs share. Their bounds are checked on input and appear in the JSON Schema."""

from __future__ import annotations

from fractions import Fraction
from typing import Annotated

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=0)]
PositiveCount = Annotated[int, Meta(ge=1)]
Share = Annotated[str, Meta(pattern=r"^[0-9]{1,4}(\.[0-9]{1,6})?%$", examples=["66%"])]
CountOrShare = Count | Share
Quantity = int | float | str
Rate = Annotated[float, Meta(ge=0)]
Text = Annotated[str, Meta(max_length=4000)]
Name = Annotated[str, Meta(min_length=1, max_length=253)]
KubernetesVersion = Annotated[str, Meta(extra_json_schema={"type": ["string", "number"], "examples": ["1.31"]})]
Seed = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class ScenarioPart(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    """A part of a parsed scenario.

    Stored as msgspec encodes it. Users write a field `x_ms` as `x`, in seconds: see `twin.scenario.wire`.
    """


def exact_count(count: int | str, total: int) -> Fraction:
    """A count, or a share such as `50%` of `total`, before rounding."""
    return Fraction(count) if isinstance(count, int) else Fraction(count.removesuffix("%")) * total / 100
