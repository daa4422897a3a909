"""Checks of single values: names, labels, counts and shares."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from twin.kube.faults import shown, suggestion
from twin.kube.shared import Json
from twin.kube.validation.report import Path, Report, entry


class Format(NamedTuple):
    pattern: re.Pattern[str]
    description: str

    def problem(self, text: str) -> str | None:
        return None if self.pattern.fullmatch(text) else f"{shown(text)} is not {self.description}"


_DNS_PART = r"(?!-)[-a-z0-9]++(?<!-)"
_DOMAIN = rf"{_DNS_PART}(?:\.{_DNS_PART})*"
_WORD = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_ENDS = "starting and ending with a letter or digit"

SUBDOMAIN = Format(
    re.compile(rf"(?=.{{1,253}}\Z){_DOMAIN}"),
    f"a valid name: up to 253 lower-case letters, digits, '-' and '.', {_ENDS}",
)
DNS_LABEL = Format(
    re.compile(rf"(?=.{{1,63}}\Z){_DNS_PART}"), f"a valid name: up to 63 lower-case letters, digits and '-', {_ENDS}"
)
SERVICE_NAME = Format(
    re.compile(rf"(?=[a-z].{{0,62}}\Z){_DNS_PART}"),
    "a valid name: up to 63 lower-case letters, digits and '-', starting with a letter and not ending in '-'",
)
PORT_NAME = Format(
    re.compile(rf"(?=.{{1,15}}\Z)(?=.*[a-z])(?!.*--){_DNS_PART}"),
    "a valid port name: up to 15 lower-case letters, digits and single '-', with at least one letter",
)
PATH_SEGMENT = Format(re.compile(r"(?!\.\.?\Z)[^/%\x00-\x1f]{1,253}"), "a valid name: it may hold no '/' or '%'")
LABEL_KEY = Format(
    re.compile(rf"(?:(?=[^/]{{1,253}}/){_DOMAIN}/)?{_WORD}"),
    f"a valid key: an optional prefix such as example.com/, then up to 63 letters, digits, '-', '_' and '.', {_ENDS}",
)
LABEL_VALUE = Format(
    re.compile(rf"(?:{_WORD})?"), f"a valid label value: up to 63 letters, digits, '-', '_' and '.', {_ENDS}"
)
_key_problem = lru_cache(maxsize=4096)(LABEL_KEY.problem)


def check_format(text: str | None, form: Format, path: Path, report: Report) -> None:
    """Refuses a text that is not of a format. An absent or empty one passes."""
    if text and not form.pattern.fullmatch(text) and (problem := form.problem(text)):
        report.refuse_new(path, problem)


def check_key(text: str, path: Path, report: Report) -> None:
    if problem := _key_problem(text):
        report.refuse_new(path, problem if text else "is required")


@lru_cache(maxsize=4096)
def _label_problem(key: str, value: str) -> str | None:
    return _key_problem(key) or LABEL_VALUE.problem(value)


def check_labels(labels: Mapping[str, str], path: Path, report: Report) -> None:
    for key, value in labels.items():
        # Support bundles mask addresses as ***HIDDEN***, in labels too.
        if not (report.stored and key.isprintable() and value.isprintable()) and (
            problem := _label_problem(key, value)
        ):
            report.refuse(entry(path, key), problem)


def require(value: Json, path: Path, report: Report, *fields: str) -> None:
    for field in fields:
        if not value.get(field):
            report.refuse_new((path, field), "is required")


def check_at_least(least: int, value: Json, path: Path, report: Report, *fields: str) -> None:
    for field in fields:
        if field in value and value[field] < least:
            report.refuse((path, field), f"must be at least {least}, not {value[field]}")


def choice_problem(value: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    listed = f"one of {', '.join(choices)}" if len(choices) <= 20 else "a supported value"
    if value in (None, ""):
        return f"is required: {listed}"
    return f"{shown(value)} is not {listed}{suggestion(str(value), choices)}"


def check_choice(value: Json, field: str, choices: tuple[str, ...], path: Path, report: Report) -> None:
    if value.get(field) not in choices:
        report.refuse((path, field), choice_problem(value.get(field), choices))


def check_unique(keys: Iterable[tuple[Hashable, Path]], what: str, report: Report) -> None:
    seen = set()
    for key, path in keys:
        if key in seen:
            spelt = ", ".join(map(shown, key)) if isinstance(key, tuple) else shown(key)
            report.refuse_new(path, f"repeats the {what} {spelt}")
        seen.add(key)


def check_distinct(value: Json, field: str, key: str, path: Path, report: Report) -> None:
    """Refuses an item of the list in `field` that has the same `key` as an earlier one."""
    if len(value.get(field, ())) > 1:
        check_unique(((item.get(key), (at, key)) for item, at in items_of(value, field, path)), key, report)


def items_of(value: Json, field: str, path: Path) -> list[tuple[Json, Path]]:
    items = []
    if field in value:
        for index, item in enumerate(value[field]):
            items.append((item, ((path, field), index)))
    return items


def check_count_or_share(value: int | str, path: Path, report: Report, *, above_100: bool = False) -> int:
    """Returns the number, whether count or percentage; 1 when there is none."""
    if isinstance(value, str) and not re.fullmatch(r"[0-9]{1,9}%", value):
        unquote = "; write a count without quotes" if value.isdigit() else ""
        report.refuse(path, f'{shown(value)} is neither a count nor a whole percentage such as "25%"{unquote}')
        return 1
    number = int(value[:-1]) if isinstance(value, str) else value
    if number < 0:
        report.refuse(path, f"must be at least 0, not {value}")
    elif isinstance(value, str) and number > 100 and not above_100:
        report.refuse(path, f"must be at most 100%, not {value}")
    return number
