"""The smallest strategic patch between two manifests. In a fork it leaves alone whatever else the user changed."""

from __future__ import annotations

from typing import Any

from twin.kube.releases.schema import field_type, item_type, merge_key
from twin.kube.shared import Json


def patch_between(old: Json, new: Json, type_name: str) -> Json:
    patch: Json = {field: None for field in old if field not in new}
    for field, value in new.items():
        if (before := old.get(field)) == value:
            continue
        own_type = field_type(type_name, field)
        if isinstance(before, dict) and isinstance(value, dict):
            patch[field] = patch_between(before, value, own_type)
        elif isinstance(value, list) and merge_key(own_type):
            patch |= _list_patch(field, before or [], value, own_type)
        else:
            patch[field] = value
    return patch


def _list_patch(field: str, old: list[Any], new: list[Any], list_type: str) -> Json:
    key = merge_key(list_type)
    before, after = (_by_key(items, key) for items in (old, new))
    if len(before) < len(old) or len(after) < len(new):
        return {field: [{"$patch": "replace"}, *new]}
    items = [
        {key: name} | patch_between(before.get(name, {}), item, item_type(list_type))
        for name, item in after.items()
        if before.get(name) != item
    ]
    patch = {field: items + [{key: name, "$patch": "delete"} for name in before if name not in after]}
    if len(after) > 1:
        patch[f"$setElementOrder/{field}"] = [{key: name} for name in after]
    return patch


def _by_key(items: list[Any], key: str) -> dict[object, Json]:
    return {item[key]: item for item in items if isinstance(item, dict) and key in item}
