"""`kubectl patch` in its three types."""

from __future__ import annotations

from typing import Any

from twin.kube.faults import refusal, shown
from twin.kube.kinds import kind_of
from twin.kube.manifests.clean import describe
from twin.kube.releases.schema import field_type, item_type, merge_key
from twin.kube.shared import Json

_DEEPEST_OBJECT, _MOST_VALUES, _LONGEST_MERGED_LIST = 100, 100_000, 1000
REPLACED_WHOLE = ("PodDisruptionBudgetSpec", "selector")  # the one mapping that a strategic patch does not merge
_OVERGROWN = "makes the object larger or deeper than an API server would take"


def apply_patch(manifest: Json, patch: Any, patch_type: str = "strategic") -> Json:
    """A patched copy, which is yet to be checked. Raises InvalidInput when the patch does not apply."""
    if patch_type == "json":
        patched = _json_patch(manifest, patch)
    elif not isinstance(patch, dict):
        raise refusal("patch", f"a {patch_type} patch is a mapping; a list of operations needs type: json")
    else:
        patched = _merge(_unshared(manifest), _unshared(patch), kind_of(manifest), patch_type == "strategic")
    if not isinstance(patched, dict):
        raise refusal("patch", "leaves no object")
    return patched


def _json_patch(manifest: Json, operations: Any) -> Any:
    import jsonpatch
    import jsonpointer

    patched = _unshared(manifest)
    for index, operation in enumerate(operations):
        try:
            try:
                patched = jsonpatch.apply_patch(patched, [_unshared(operation)], in_place=True)
            except jsonpatch.JsonPatchConflict:
                if operation["op"] != "replace":
                    raise
                # The API server lets `replace` add a field.
                patched = jsonpatch.apply_patch(patched, [_unshared(operation) | {"op": "add"}], in_place=True)
        except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError, LookupError) as error:
            why = "the test failed" if isinstance(error, jsonpatch.JsonPatchTestFailed) else "the path is not there"
            message = f"cannot {operation.get('op')} {shown(operation.get('path'))} in {describe(manifest)}: {why}"
            raise refusal(f"patch[{index}]", message) from None
        except RecursionError:
            raise refusal(f"patch[{index}]", _OVERGROWN) from None
        # Each copy can double the object, in size and in depth.
        if (operation["op"] in ("copy", "move") or index == len(operations) - 1) and _is_overgrown(patched):
            raise refusal(f"patch[{index}]", _OVERGROWN)
    return patched


def _is_overgrown(value: Any) -> bool:
    level, values = [value], 0
    for _ in range(_DEEPEST_OBJECT):
        containers = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)
        )
        level = [child for children in containers for child in children]
        values += len(level)
    return bool(level) or values > _MOST_VALUES


def _unshared(value: Any) -> Any:
    """A deep copy in which, unlike in `copy.deepcopy`, parts that were one object come apart."""
    if isinstance(value, dict):
        return {key: _unshared(item) for key, item in value.items()}
    return [_unshared(item) for item in value] if isinstance(value, list) else value


def _merge(target: Any, patch: Any, type_name: str, strategic: bool) -> Any:
    if isinstance(patch, list) and strategic:
        return _merge_list(target, patch, type_name)
    if not isinstance(patch, dict):
        return patch
    directives = {key: patch.pop(key) for key in list(patch) if strategic and key.startswith("$")}
    if directives.get("$patch", "merge") not in ("merge", "replace", "delete"):
        raise refusal("patch", f"$patch must be merge, replace or delete, not {shown(directives['$patch'])}")
    if directives.get("$patch") == "delete":
        return {}
    merged = target if isinstance(target, dict) and directives.get("$patch") != "replace" else {}
    before = dict(merged)
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        elif strategic and (type_name, key) == REPLACED_WHOLE:
            merged[key] = _merge(None, value, "", strategic)
        else:
            merged[key] = _merge(merged.get(key), value, field_type(type_name, key), strategic)
    for directive, argument in directives.items():
        if isinstance(argument, list):
            _follow(directive, argument, before, merged, type_name)
    return merged


def _follow(directive: str, argument: list[Any], before: Json, merged: Json, type_name: str) -> None:
    name, _, field = directive.partition("/")
    if name == "$retainKeys":
        for key in [key for key in merged if key not in argument]:
            del merged[key]
    elif name == "$deleteFromPrimitiveList" and isinstance(merged.get(field), list):
        merged[field] = [item for item in merged[field] if item not in argument]
    elif name == "$setElementOrder" and isinstance(merged.get(field), list):
        key = merge_key(field_type(type_name, field))
        order = [_identity(item, key) for item in argument]
        named = sorted(
            (item for item in merged[field] if _identity(item, key) in order),
            key=lambda item: order.index(_identity(item, key)),
        )
        merged[field] = _interleave(before.get(field) or [], merged[field], named)


def _is_directive(item: Any) -> bool:
    return isinstance(item, dict) and item.get("$patch") in ("replace", "delete")


def _identity(item: Any, key: str) -> Any:
    return item.get(key) if isinstance(item, dict) else item


def _merge_list(target: Any, patch: list[Any], list_type: str) -> list[Any]:
    key, element = merge_key(list_type), item_type(list_type)
    if not key or not isinstance(target, list) or {"$patch": "replace"} in patch:
        return [_merge(None, item, element, True) for item in patch if not _is_directive(item)]
    if len(patch) > _LONGEST_MERGED_LIST:
        raise refusal("patch", f"merges more than {_LONGEST_MERGED_LIST} items into one list; use type: merge")
    kept, changed = list(target), list[Any]()
    for item in patch:
        identity = _identity(item, key)
        if identity is None:
            raise refusal("patch", f"each {element} in a strategic patch needs its {key}, by which the list is merged")
        if isinstance(item, dict) and item.get("$patch") == "delete":
            kept = [old for old in kept if _identity(old, key) != identity]
            continue
        # As on the server, a second item with the same key lands on the first.
        known = next((old for old in (*changed, *kept) if _identity(old, key) == identity), None)
        merged = _merge(known, item, element, True)
        if not any(merged is other or merged == other for other in changed):
            changed.append(merged)
    return _interleave(target, kept, changed)


def _interleave(original: list[Any], kept: list[Any], changed: list[Any]) -> list[Any]:
    """The patch's items keep the patch's order, and go first unless the original had an untouched item before them."""
    untouched = [item for item in kept if item not in changed]
    result = []
    for item in changed:
        while untouched and item in original and original.index(untouched[0]) < original.index(item):
            result.append(untouched.pop(0))
        result.append(item)
    return result + untouched
