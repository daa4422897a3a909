"""Cron schedules as Kubernetes reads them. Times are milliseconds since the Unix epoch."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

_MACROS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_ZONE_PREFIX = re.compile(r"(?:CRON_)?TZ=(\S*) +(.*)", re.DOTALL)
_EVERY_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{0,9})?)(ms|[hms])")
_UNITS_MS = {"h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_VALUE = r"(?:[0-9]{1,9}|[A-Za-z]{3})"
_TERM = re.compile(rf"(?:(?P<any>[*?])|(?P<first>{_VALUE})(?:-(?P<last>{_VALUE}))?)(?:/(?P<step>[0-9]{{1,9}}))?")
_FIELDS = (("minute", 0, 59), ("hour", 0, 23), ("day of the month", 1, 31), ("month", 1, 12), ("day of the week", 0, 6))
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MS = timedelta(milliseconds=1)


class Schedule(NamedTuple):
    """A parsed schedule. A time that a change of the clocks skips is not due, and one that it repeats is due twice."""

    fields: str  # as cronsim reads them; empty for `@every`
    zone: tzinfo = UTC
    every_ms: int = 0

    def next_due(self, after_ms: int) -> int | None:
        """The first due time after `after_ms`. None for a date that never comes, such as 30 February."""
        if self.every_ms:
            return after_ms - after_ms % 1000 + self.every_ms
        return self._nearest(after_ms, reverse=False)

    def last_due(self, at_ms: int, after_ms: int = 0) -> int | None:
        """The latest due time up to and including `at_ms`, if it is after `after_ms`, from which `@every` counts."""
        if self.every_ms:
            due_ms: int | None = at_ms - (at_ms - after_ms // 1000 * 1000) % self.every_ms
        else:
            due_ms = self._nearest(at_ms - at_ms % 1000 + 1000, reverse=True)
        return due_ms if due_ms is not None and due_ms > after_ms else None

    def _nearest(self, from_ms: int, *, reverse: bool) -> int | None:
        try:
            found = next(CronSim(self.fields, (_EPOCH + from_ms * _MS).astimezone(self.zone), reverse=reverse), None)
        except CronSimError:  # every field has been checked, so the day is one that its months lack
            return None
        return None if found is None else (found - _EPOCH) // _MS


@lru_cache(maxsize=4096)
def parse_schedule(text: str, time_zone: str | None = None) -> Schedule:
    """Reads five fields, a macro or `@every 90m`, in UTC unless a zone or `TZ=` is given. Raises ValueError."""
    if prefixed := _ZONE_PREFIX.fullmatch(text):
        time_zone, text = prefixed[1], prefixed[2].strip()
    zone = parse_zone(time_zone) if time_zone else UTC
    if text.startswith("@every "):
        return Schedule("", zone, _period_ms(text.removeprefix("@every ")))
    if text.startswith("@") and text not in _MACROS:
        raise ValueError(f"unrecognized descriptor: {text}")
    fields = _MACROS.get(text, text).split()
    if len(fields) != len(_FIELDS):
        raise ValueError(f"expected exactly 5 fields, found {len(fields)}: [{' '.join(fields)}]")
    # A field for seconds turns off Debian's rules for changes of the clocks, which Kubernetes does not have.
    return Schedule(" ".join(("0", *map(_plain_field, fields, range(len(_FIELDS))))), zone)


def parse_zone(name: str) -> tzinfo:
    """A zone of the IANA database. Raises ValueError."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name}") from None


def _period_ms(duration: str) -> int:
    if not duration or _EVERY_PART.sub("", duration):
        raise ValueError(f"failed to parse duration @every {duration}")
    period_ms = sum(float(amount) * _UNITS_MS[unit] for amount, unit in _EVERY_PART.findall(duration))
    return max(1, int(period_ms / 1000)) * 1000


def _plain_field(field: str, position: int) -> str:
    """One field with its open ranges closed.

    If both days are restricted, either may match. To Kubernetes `*/2` is a restriction, and to cronsim it is not.
    """
    name, lowest, highest = _FIELDS[position]
    fault = ValueError(f'"{field}" is not a valid {name} ({lowest}-{highest})')
    terms, is_any = [], False
    for term in filter(None, field.split(",")):
        found = _TERM.fullmatch(term)
        if found is None or any(end.isdigit() and int(end) > highest for end in (found["first"], found["last"]) if end):
            raise fault
        is_any |= bool(found["any"]) and int(found["step"] or 1) == 1
        last = found["last"] or (highest if found["any"] or found["step"] else found["first"])
        terms.append(f"{found['first'] or lowest}-{last}/{found['step'] or 1}")
    try:
        CronSim(" ".join(",".join(terms) if i == position else "1" for i in range(len(_FIELDS))), _EPOCH)
    except CronSimError:
        raise fault from None
    return "*" if is_any else ",".join(terms)
