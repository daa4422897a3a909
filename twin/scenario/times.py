"""Times as users write them. Inside the twin a time is whole milliseconds since t=0."""

from __future__ import annotations

import math
import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

from twin.kube.faults import shown

MAX_TIME_MS = 100 * 365 * 86_400_000

_UNITS_MS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_FINE_UNITS_MS = {"us": Fraction(1, 1000), "µs": Fraction(1, 1000), "ns": Fraction(1, 1_000_000)}
_NUMBER = r"(?:[0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
_PART = re.compile(rf"({_NUMBER})(ms|us|µs|ns|[dhms])")
_DURATION = re.compile(rf"(?:{_PART.pattern}){{1,8}}")
DURATION_PATTERN = f"(?:{_NUMBER}|{_DURATION.pattern})"
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:?\d\d)")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_duration(value: object) -> int:
    """Milliseconds from seconds (`90`, `"0.5"`) or a Go duration (`1m30s`, `2d`). Raises ValueError."""
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf:
        exact_ms: float | Fraction = value * 1000
    elif isinstance(value, str) and re.fullmatch(rf"-?{_NUMBER}", value):
        exact_ms = Fraction(value) * 1000
    elif isinstance(value, str) and _DURATION.fullmatch(value.removeprefix("-")):
        parts = (Fraction(amount) * (_UNITS_MS | _FINE_UNITS_MS)[unit] for amount, unit in _PART.findall(value))
        exact_ms = sum(parts) * (-1 if value.startswith("-") else 1)
    else:
        raise ValueError(f"{shown(value)} is not a time: write seconds (90) or a duration (1m30s, 2h, 1d)")
    if exact_ms < 0:
        raise ValueError(f"{shown(value)} is negative")
    if exact_ms > MAX_TIME_MS:
        raise ValueError(f"{shown(value)} is more than 100 years")
    return round(exact_ms)


def parse_time(value: object, start: str | None = None) -> int:
    """Like `parse_duration`, and also an RFC 3339 timestamp when the scenario has a `start`."""
    if not (isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value)):
        return parse_duration(value)
    moment_ms = parse_timestamp(value)
    if start is None:
        raise ValueError(f"{shown(value)} is a timestamp, which needs the scenario to have a `start`")
    time_ms = moment_ms - parse_timestamp(start)
    if time_ms < 0:
        raise ValueError(f"{shown(value)} is before the scenario's start, {start}")
    if time_ms > MAX_TIME_MS:
        raise ValueError(f"{shown(value)} is more than 100 years after the scenario's start")
    return time_ms


def parse_timestamp(text: str) -> int:
    """Milliseconds since the Unix epoch. Raises ValueError."""
    try:
        if _TIMESTAMP.fullmatch(text) and 1 < (moment := datetime.fromisoformat(text.upper())).year < 9000:
            return (moment - _EPOCH) // timedelta(milliseconds=1)
    except ValueError:
        pass
    raise ValueError(f"{shown(text)} is not an RFC 3339 timestamp such as 2026-03-01T09:00:00Z")


def format_timestamp(epoch_ms: int) -> str:
    moment = _EPOCH + timedelta(milliseconds=epoch_ms)
    return moment.isoformat(timespec="milliseconds" if epoch_ms % 1000 else "seconds").replace("+00:00", "Z")


def wall_clock(time_ms: int, start: str) -> str:
    return format_timestamp(parse_timestamp(start) + time_ms)


def seconds(time_ms: int) -> int | float:
    """The number that replies carry: 90, not 90.0."""
    return time_ms / 1000 if time_ms % 1000 else time_ms // 1000


def format_duration(time_ms: int) -> str:
    """For people: `0s`, `1m30s`, `2d4h`. `parse_duration` reads it back."""
    text = ""
    for unit in "dhm":
        whole, time_ms = divmod(time_ms, _UNITS_MS[unit])
        text += f"{whole}{unit}" if whole else ""
    return f"{text}{seconds(time_ms)}s" if time_ms or not text else text
