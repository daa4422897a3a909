"""Copies a manifest field by field: checks each type, drops nulls and unknown keys, and runs each type's rule."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import cache, lru_cache
from sys import intern
from typing import Any

import msgspec

from twin.kube.faults import near_match, shown
from twin.kube.memo import remember
from twin.kube.quantity import parse_quantity, usual_amount
from twin.kube.releases.schema import api_types, item_type
from twin.kube.validation import autoscalers, cluster, jobs, placement, pods, policies, workloads
from twin.kube.validation.pods import NEWER_TOLERATION_OPERATORS
from twin.kube.validation.report import Path, Report, Rule, entry
from twin.kube.validation.unknown import is_rule_type, unknown_key_problem
from twin.kube.validation.values import choice_problem

# Gives the clean value, or None for one that is refused or as good as absent.
Cleaner = Callable[[Any, Path, Report], Any]

_RULES: dict[str, Rule] = (
    placement.RULES | pods.RULES | workloads.RULES | jobs.RULES | cluster.RULES | autoscalers.RULES | policies.RULES
)

# Workloads, their ReplicaSets and their pods repeat these, so they are checked once and then shared.
# No rule at or below them may depend on more of the object than `_memoized` puts in its key.
_REPEATED = frozenset(
    {
        "Affinity",
        "PodStatus",
        "Probe",
        "VolumeNodeAffinity",
        "list of Container by name",
        "list of EnvVar by name",
        "list of OwnerReference by uid",
        "list of ServicePort by port",
        "list of Toleration",
        "list of TopologySpreadConstraint by topologyKey",
        "list of Volume by name",
    }
)
_MOST_FINDINGS = 1000
_encode = msgspec.json.Encoder().encode
_NEVER_EMPTY = ("nodeAffinityPolicy", "nodeTaintsPolicy", "preemptionPolicy", "volumeBindingMode")
_BARE_UNIT = re.compile(r"[KMGTP]i|[numkMGTP]")  # a template left out the number, and the server reads 0
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)")


def type_problem(value: object, wanted: str) -> str:
    if wanted == "a string" and isinstance(value, bool | int | float | date):
        seen = "true or false (as are yes, no, on, off, y and n in YAML)" if isinstance(value, bool) else "a number"
        return f"must be a string, not {'a date' if isinstance(value, date) else seen}; put it in quotes"
    if wanted != "a string" and isinstance(value, str) and re.fullmatch(r"-?[0-9]+|true|false", value):
        return f"must be {wanted}, not the string {shown(value)}; remove the quotes"
    # A misplaced string is not repeated: it may be a secret.
    return f"must be {wanted}, not {'a string' if isinstance(value, str) else shown(value)}"


def quantity_problem(value: object) -> str | None:
    if type(value) not in (str, int, float):
        return type_problem(value, "a quantity")
    try:
        parse_quantity(value)
    except ValueError:
        slip = re.fullmatch(r"([0-9.]{1,20}) ?([kmgt])i?b?", str(value), re.IGNORECASE)
        hint = f'; did you mean "{slip[1]}{slip[2].upper()}i"?' if slip else ""
        return f"{shown(value)} is not a quantity, such as 250m, 2, 512Mi or 1G{hint}"
    return None


def amount_problem(value: Any) -> str | None:
    """What is wrong with a quantity that may not be negative."""
    return quantity_problem(value) or (f"must be at least 0, not {value}" if parse_quantity(value) < 0 else None)


def _string(value: Any, path: Path, report: Report) -> str | None:
    if isinstance(value, str) and "\0" not in value:
        return value
    report.refuse(path, "holds a NUL character" if isinstance(value, str) else type_problem(value, "a string"))
    return None


def _boolean(value: Any, path: Path, report: Report) -> bool | None:
    if isinstance(value, bool):
        return value
    report.refuse(path, type_problem(value, "true or false"))
    return None


def _integer(bits: int) -> Cleaner:
    limit = 1 << (bits - 1)

    def clean(value: Any, path: Path, report: Report) -> int | None:
        if type(value) is not int and not (isinstance(value, float) and value.is_integer()):
            report.refuse(path, type_problem(value, "a whole number"))
        elif not -limit <= value < limit:
            report.refuse(path, f"does not fit in {bits} bits")
        else:
            return int(value)
        return None

    return clean


def _quantity(value: Any, path: Path, report: Report) -> str | None:
    if isinstance(value, str) and _BARE_UNIT.fullmatch(value):
        return "0"
    if problem := quantity_problem(value):
        report.refuse(path, problem)
        return None
    return str(value).strip()


def _time(value: Any, path: Path, report: Report) -> str | None:
    text = value.isoformat() if isinstance(value, datetime) else value
    try:
        if isinstance(text, str):
            return _in_utc(text)
    except ValueError:
        pass
    report.refuse(path, f"{shown(value)} is not a timestamp such as 2026-03-01T09:00:00Z")
    return None


@lru_cache(maxsize=4096)
def _in_utc(text: str) -> str | None:
    if not _TIMESTAMP.fullmatch(text):
        raise ValueError(text)
    if not 1 < (moment := datetime.fromisoformat(text)).year < 9000:  # Go writes an unset time as the year 1
        return None
    is_plain = len(text) == 20 and text[10] == "T"
    return intern(text if is_plain else moment.astimezone(UTC).isoformat().replace("+00:00", "Z"))


_int32 = _integer(32)
_SCALARS: dict[str, Cleaner] = {
    "string": _string,
    "boolean": _boolean,
    "int32": _int32,
    "int64": _integer(64),
    "quantity": _quantity,
    "time": _time,
    "intOrString": lambda value, path, report: value if isinstance(value, str) else _int32(value, path, report),
    "any": lambda value, path, report: None,
}


def _choice(choices: list[str], owner: str) -> Cleaner:
    def clean(value: Any, path: Path, report: Report) -> str | None:
        if value in choices:
            return intern(value)
        # An empty string means the default, except in the few fields that upstream holds by pointer.
        if _string(value, path, report) is None or (not value and path[1] not in _NEVER_EMPTY):
            return None
        if report.stored and owner == "Toleration" and value in NEWER_TOLERATION_OPERATORS:
            return str(value)
        # Newer servers know more values.
        if report.stored and not near_match(value, choices) and not is_rule_type(owner):
            report.ignore(path)
        else:
            report.refuse(path, choice_problem(value or " ", choices))
        return None

    return clean


def _list(item: str, owner: str) -> Cleaner:
    clean_item = cleaner(item, owner)
    zero: Callable[[], Any] = dict if item in api_types() else int if item.startswith("int") else str

    def clean(value: Any, path: Path, report: Report) -> list[Any] | None:
        if not isinstance(value, (list, tuple)):
            dash = "; start each item with '- '" if isinstance(value, dict) else ""
            report.refuse(path, type_problem(value, "a list") + dash)
            return None
        result = []
        for index, each in enumerate(value):
            each = clean_item(zero() if each is None else each, (path, index), report)
            result.append(zero() if each is None else each)
        return result

    return clean


def _map(item: str, owner: str) -> Cleaner:
    clean_item = cleaner(item, owner)
    is_text, is_amounts = item == "string", item == "quantity"
    zero = "0" if is_amounts else ""

    def clean(value: Any, path: Path, report: Report) -> dict[str, Any] | None:
        if not isinstance(value, dict):
            report.refuse(path, type_problem(value, "a mapping"))
            return None
        result = {}
        for key, each in value.items():
            if type(each) is str and type(key) is str and (is_text or (is_amounts and usual_amount(each))):
                result[intern(key)] = intern(each)
                continue
            if not is_text or type(each) is not str:
                each = clean_item(zero if each is None else each, entry(path, key), report)
            if each is not None:
                result[intern(str(key))] = intern(str(each))
        return result

    return clean


def _struct(name: str) -> Cleaner:
    types, rule = api_types()[name], _RULES.get(name)
    cleaners: dict[str, Cleaner] = {}  # filled as fields are met, since a program meets few of them

    def clean(value: Any, path: Path, report: Report) -> dict[str, Any] | None:
        if not isinstance(value, dict):
            report.refuse(path, type_problem(value, "a mapping"))
            return None
        result = {**value}
        for key, item in value.items():
            if (clean_field := cleaners.get(key)) is None:
                if key not in types:
                    _unknown_key(name, str(key)[:100], path, report)
                    del result[key]
                    continue
                clean_field = cleaners[key] = cleaner(types[key], name)
            if clean_field is _string and type(item) is str and "\0" not in item:
                continue
            if item is None or (item := clean_field(item, (path, key), report)) is None:
                del result[key]
            else:
                result[key] = item
        if rule:
            rule(result, path, report)
        return result

    return clean


def _unknown_key(owner: str, key: str, path: Path, report: Report) -> None:
    if report.findings > _MOST_FINDINGS or (owner.endswith(("Status", "Condition")) and report.stored):
        return
    if problem := unknown_key_problem(owner, key, report.stored):
        report.refuse((path, key), problem)
    else:
        report.ignore((path, key))


def _memoized(clean_anew: Cleaner) -> Cleaner:
    def clean(value: Any, path: Path, report: Report) -> Any:
        try:
            key = (clean_anew, path[1], report.standard, _encode(value))
        except (TypeError, ValueError, RecursionError):
            return clean_anew(value, path, report)
        if (known := report.memo.get(key)) is not None:
            return known
        findings = report.findings
        result = clean_anew(value, path, report)
        return remember(report.memo, key, result) if report.findings == findings <= _MOST_FINDINGS else result

    return clean


@cache
def cleaner(type_name: str, owner: str = "") -> Cleaner:
    """The function that cleans a value of this type, in a field of the type `owner`."""
    if type_name in _SCALARS:
        return _SCALARS[type_name]
    if type_name.startswith("one of "):
        return _choice(type_name.removeprefix("one of ").split("|"), owner)
    if type_name.startswith("map of "):
        return _map(type_name.removeprefix("map of "), owner)
    clean = _list(item_type(type_name), owner) if type_name.startswith("list of ") else _struct(type_name)
    is_repeated = type_name in _REPEATED or (type_name, owner) == ("PodSpec", "PodTemplateSpec")  # a Pod's has its node
    return _memoized(clean) if is_repeated else clean
