"""Resource quantities: `250m`, `1.5Gi`, `129e6`."""

from __future__ import annotations

import math
import re
from fractions import Fraction
from functools import lru_cache

Quantity = str | int | float

CPU, MEMORY, PODS, EPHEMERAL_STORAGE = "cpu", "memory", "pods", "ephemeral-storage"

# Larger amounts are capped, as Kubernetes caps its own at 64 bits; this leaves room to sum them and take percentages.
LARGEST_AMOUNT = 1 << 55

_BINARY = {suffix: 1 << (10 * power) for power, suffix in enumerate(("Ki", "Mi", "Gi", "Ti", "Pi", "Ei"), start=1)}
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_FORM = re.compile(
    r"([+-]?(?:[0-9]{1,64}\.?[0-9]{0,64}|\.[0-9]{1,64}))(?:([KMGTPE]i|[numkMGTPE]?)|[eE]([+-]?[0-9]{1,3}))"
)
# Nearly every amount is a whole number in a common unit, which needs no fraction.
usual_amount = re.compile(r"([0-9]{1,18})(m|[KMG]i|)").fullmatch
_THOUSANDTHS = {"m": 1, "": 1000} | {suffix: size * 1000 for suffix, size in _BINARY.items()}


@lru_cache(maxsize=4096, typed=True)
def parse_quantity(value: Quantity) -> Fraction:
    found = _FORM.fullmatch(str(value).strip())
    if found is None:
        raise ValueError(f"{value!r} is not a quantity, such as 250m, 2, 512Mi or 1G")
    number, suffix, exponent = found.groups()
    if suffix in _BINARY:
        return Fraction(number) * _BINARY[suffix]
    return Fraction(number) * Fraction(10) ** (_DECIMAL[suffix] if exponent is None else int(exponent))


@lru_cache(maxsize=4096, typed=True)
def thousandths(value: Quantity) -> int:
    """The API server rounds every resource amount up to this precision."""
    if type(value) is str and (usual := usual_amount(value)):
        return int(usual[1]) * _THOUSANDTHS[usual[2]]
    return math.ceil(parse_quantity(value) * 1000)


def from_thousandths(resource: str, value: int) -> int:
    return min(value if resource == CPU else -(-value // 1000), LARGEST_AMOUNT)


def amount(resource: str, value: Quantity) -> int:
    """A quantity as a whole number.

    In the scheduler's units: millicores for cpu and whole units otherwise, rounded up.
    """
    return from_thousandths(resource, thousandths(value))


def format_amount(resource: str, value: int) -> str:
    """The inverse of `amount`, in the spelling that kubectl would show."""
    if resource == CPU:
        return f"{value}m" if value % 1000 else str(value // 1000)
    if value and (resource in (MEMORY, EPHEMERAL_STORAGE) or resource.startswith("hugepages-")):
        for suffix, size in reversed(_BINARY.items()):
            if value % size == 0:
                return f"{value // size}{suffix}"
    return str(value)


def format_thousandths(resource: str, value: int) -> str:
    """An amount as the API server's messages spell it. Bytes get a binary suffix unless a decimal one is shorter."""
    if value % 1000 or not value:
        return f"{value}m" if value else "0"
    units = {suffix: 10**power for suffix, power in _DECIMAL.items() if power >= 0}
    if resource.endswith((MEMORY, "storage")) or "hugepages-" in resource:
        units = _BINARY | units
    whole = value // 1000
    return min((f"{whole // size}{suffix}" for suffix, size in units.items() if whole % size == 0), key=len)
