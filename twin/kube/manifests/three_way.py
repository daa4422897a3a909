"""What `kubectl apply` sends: the patch that takes a live object to a new manifest, and spares what others added."""

from __future__ import annotations

from collections import Counter
from typing import Any

from twin.kube.manifests.patch import REPLACED_WHOLE
from twin.kube.releases.schema import field_type, item_type, merge_key
from twin.kube.shared import Json

# Their fields exclude each other, so an apply keeps only those that it names.
_UNIONS = ("DeploymentStrategy", "Volume", "PodResourceClaim")
# For these, a null says no more than their absence.
_NEVER_REMOVED = frozenset(
    {
        *("apiVersion", "metadata", "spec", "status", "template"),
        *("creationTimestamp", "name", "namespace", "ownerReferences", "uid"),
    }
)


def three_way_patch(base: Json, wanted: Json, live: Json, type_name: str) -> Json:
    """A strategic patch that removes what `base` has and `wanted` lacks, and sets all else that `wanted` has.

    For a type that the schema lacks, such as a custom kind, it is a JSON merge patch.
    """
    patch: Json = {field: None for field in base if field not in wanted}
    for field, value in wanted.items():
        own_type, earlier, now = field_type(type_name, field), base.get(field), live.get(field)
        if isinstance(value, dict) and isinstance(now, dict) and (type_name, field) != REPLACED_WHOLE:
            if inner := three_way_patch(earlier if isinstance(earlier, dict) else {}, value, now, own_type):
                patch[field] = inner
        elif isinstance(value, list) and isinstance(now, list) and merge_key(own_type):
            patch |= _list_patch(field, earlier or [], value, now, own_type)
        elif value != now:
            patch[field] = value
    if type_name in _UNIONS and wanted and (patch or live.keys() - wanted.keys()):
        patch["$retainKeys"] = list(wanted)
    return patch


def with_nulls(clean: Any, raw: Any) -> Any:
    """A clean manifest with the nulls that its author wrote."""
    if isinstance(clean, dict) and isinstance(raw, dict):
        nulls = {key: None for key, value in raw.items() if value is None and key not in _NEVER_REMOVED}
        return {
            key: value if key == "status" else with_nulls(value, raw.get(key)) for key, value in clean.items()
        } | nulls
    if isinstance(clean, list) and isinstance(raw, list) and len(clean) == len(raw):
        return list(map(with_nulls, clean, raw))
    return clean


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def _list_patch(field: str, base: list[Any], wanted: list[Any], live: list[Any], list_type: str) -> Json:
    key = merge_key(list_type)
    if not all(isinstance(item, dict) for item in (*base, *wanted, *live)):
        gone = [item for item in base if item not in wanted]
        return {field: wanted, f"$deleteFromPrimitiveList/{field}": gone}
    earlier, new, now = (_numbered(items, key) for items in (base, wanted, live))
    # As in kubectl, dropping one of two items with the same key deletes both, and adding a second does nothing.
    gone = [name for name, turn in earlier if (name, turn) not in new]
    items: list[Json] = [{key: name, "$patch": "delete"} for name in gone]
    for (name, turn), item in new.items():
        if name in gone or (turn and (name, turn) not in now):
            continue
        if (name, turn) not in now:
            items.append(item)
        elif inner := three_way_patch(earlier.get((name, turn), {}), item, now[name, turn], item_type(list_type)):
            items.append({key: name} | inner)
    if not items and [identity for identity in now if identity in new] == list(new):
        return {}
    return {field: items, f"$setElementOrder/{field}": [{key: name} for name, _ in new]}


def _numbered(items: list[Json], key: str) -> dict[tuple[Any, int], Json]:
    """By merge key, and by turn among those that share it."""
    turns, numbered = Counter[Any](), {}
    for item in items:
        numbered[item.get(key), turns[item.get(key)]] = item
        turns[item.get(key)] += 1
    return numbered
