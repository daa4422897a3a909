"""Checks many objects together: flattens lists, cleans each object, and finds objects that are defined twice."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from twin.kube.faults import MAX_FAULTS, Fault, InvalidInput
from twin.kube.kinds import BUILT_IN, MODELLED, is_custom_group, kind_of
from twin.kube.manifests.bulk import Slim, without_bulk
from twin.kube.manifests.clean import describe, inspect_manifest, is_modelled
from twin.kube.manifests.header import CUT_LIST, is_cut_list
from twin.kube.manifests.omissions import Omissions
from twin.kube.manifests.siblings import cleaned_like, common_part
from twin.kube.manifests.three_way import with_nulls
from twin.kube.manifests.yaml import TEMPLATE_ACTION, UNRENDERED
from twin.kube.memo import remember
from twin.kube.shared import Json, digest_of

_DEEPEST_LIST = 8
_STREAM = ". A watch can be replayed only if kubectl ran with --output-watch-events"


class Clean(list[Json]):
    """What a `check` returned, on its way into a scenario, where it needs no second one."""


class Found(NamedTuple):
    """An unchecked object, and the file that it came from."""

    manifest: Json
    source: str


class _Place(msgspec.Struct, gc=False):
    name: str
    separator: str

    def of(self, field: str) -> str:
        return f"{self.name}{self.separator}{field}" if field else self.name


# By kind, namespace and name: the clean manifest, its place, and how it was given.
_Defined = dict[tuple[str, str | None, str], tuple[Json, _Place, Json]]


def is_list(raw: Any) -> bool:
    """Whether it only holds other objects. A custom resource such as an AllowList has a name, and a list has none."""
    if not isinstance(raw, dict) or "items" not in raw or not (kind := str(raw.get("kind", "List"))).endswith("List"):
        return False
    is_named = isinstance(metadata := raw.get("metadata"), dict) and bool(metadata.get("name"))
    return not (is_named and kind != "List" and is_custom_group(str(raw.get("apiVersion"))))


def item_of_list(item: Any, list_kind: object, list_version: object) -> Any:
    """An item with the kind of its typed list, such as a PodList, whose items need not say what they are."""
    kind = str(list_kind or "").removesuffix("List")
    if not kind or not isinstance(item, dict) or (item.get("kind") and item.get("apiVersion")):
        return item
    version = list_version or (BUILT_IN[kind].api_version if kind in BUILT_IN else "v1")
    return item | {"kind": item.get("kind") or kind, "apiVersion": item.get("apiVersion") or version}


class ObjectChecker:
    """Gathers the faults and omissions of all the objects in one input."""

    def __init__(self, faults: list[Fault], further_faults: Callable[[Json], Iterable[Fault]] = lambda _: ()) -> None:
        self.faults, self._further_faults = faults, further_faults
        self.omissions, self.store_secrets = Omissions(), False
        self.on_checked: Callable[[Json, Json], None] = lambda raw, manifest: None  # sees what is hidden afterwards
        self._memo: dict[Any, Any] = {}
        self._generated_names = 0

    def check(self, raws: Iterable[Any], path: str, namespace: str = "default", *, applied: bool = False) -> list[Json]:
        """The clean manifests of `raws`, which are objects, lists of objects or `Found`.

        Those that are to be `applied` keep their nulls, each of which removes a field from the live object.
        """
        defined: _Defined = {}
        for raw, place in self._flatten(raws, path, 0):
            if len(self.faults) > MAX_FAULTS:
                break
            if manifest := self._check_once_for_siblings(raw, place, namespace):
                self.on_checked(raw, manifest)
                manifest = with_nulls(manifest, raw) if applied else manifest
                self._define(defined, manifest, place, raw)
        return [manifest for manifest, _, _ in defined.values()]

    def take_clean(self, manifests: list[Json]) -> list[Json]:
        """Notes what `check` would in manifests that an earlier `check` returned, without cleaning them again."""
        for manifest in manifests:
            self.omissions.review(manifest)
            self.on_checked(manifest, manifest)
        return manifests

    def _flatten(self, raws: Iterable[Any], path: str, depth: int) -> Iterator[tuple[Any, _Place]]:
        for index, raw in enumerate(raws):
            if isinstance(raw, Found):
                if is_list(raw.manifest):
                    yield from self._flatten([raw.manifest], raw.source, depth + 1)
                else:
                    yield raw.manifest, _Place(raw.source, ": ")
            elif not is_list(raw):
                if raw is not None:
                    yield raw, _Place(f"{path}[{index}]", ".")
            elif isinstance(raw["items"] or [], list) and depth < _DEEPEST_LIST:
                if is_cut_list(raw):
                    self.omissions.add(f"a list {CUT_LIST}", f"{path}[{index}]")
                items = (item_of_list(item, raw.get("kind"), raw.get("apiVersion")) for item in raw["items"] or ())
                yield from self._flatten(items, f"{path}[{index}].items", depth + 1)
            else:
                self.faults.append(Fault(f"{path}[{index}].items", "must be a list of objects"))

    def _check_once_for_siblings(self, raw: Any, place: _Place, namespace: str) -> Json | None:
        """A pod that was found to have nothing to report vouches for what its siblings have in common with it."""
        slim, common = raw, None
        if isinstance(raw, dict) and raw.get("kind") == "Pod" and raw.get("apiVersion") == "v1":
            common = raw.siblings if type(raw) is Slim else common_part(slim := without_bulk(raw))
            sibling = self._memo.get((common, namespace)) if common else None
            if sibling and (manifest := cleaned_like(sibling, slim, self._memo)):
                return manifest
        noted = self.omissions.noted
        if manifest := self._check_one(raw, place, namespace):
            self.omissions.review(manifest)
            if common and self.omissions.noted == noted:
                remember(self._memo, (common, namespace), manifest)
        return manifest

    def _check_one(self, raw: Any, place: _Place, namespace: str) -> Json | None:
        try:
            modelled = is_modelled(raw)
        except InvalidInput as refused:
            self.faults += (Fault(place.of(fault.path), fault.message) for fault in refused.faults)
            return None
        if _is_helm_test(raw):
            self.omissions.add("Helm test hooks are skipped", describe(raw, namespace))
            return None
        manifest, report = inspect_manifest(self._named(raw), namespace, self._memo, store_secrets=self.store_secrets)
        if modelled:
            for fault in self._further_faults(manifest):
                report.faults[fault.path] = fault.message
        if not (report.faults or report.unknown_fields) and raw.get("apiVersion") == manifest["apiVersion"]:
            return manifest
        subject = describe(raw, namespace)
        if report.faults and not modelled:
            field, why = next(iter(report.faults.items()))
            self.omissions.add(f"an object is left out, since {field} {why}", subject)
            self.omissions.review_unmodelled(raw, subject)
            return None
        self.faults += (Fault(place.of(field), f"{why} (in {subject})") for field, why in report.faults.items())
        if report.faults:
            if _holds_template(raw, depth=20):
                self.faults.append(Fault(place.name, UNRENDERED))
            return None
        self.omissions.add_unknown(report.unknown_fields, subject)
        if raw.get("apiVersion") not in (manifest["apiVersion"], "autoscaling/v1") and modelled and not report.stored:
            self.omissions.add(
                f"{raw['apiVersion']} is gone from Kubernetes; read as {manifest['apiVersion']}", subject
            )
        return manifest

    def _named(self, raw: Json) -> Json:
        metadata = raw.get("metadata")
        if not isinstance(metadata, dict) or metadata.get("name") or not isinstance(metadata.get("generateName"), str):
            return raw
        self._generated_names += 1
        suffix = digest_of(str(self._generated_names).encode())[:5]
        return raw | {"metadata": metadata | {"name": metadata["generateName"][:58] + suffix}}

    def _define(self, defined: _Defined, manifest: Json, place: _Place, raw: Json) -> None:
        kind, metadata, entry = kind_of(manifest), manifest["metadata"], (manifest, place, raw)
        key = kind, metadata.get("namespace"), metadata["name"]
        earlier, earlier_place, earlier_raw = defined.setdefault(key, entry)
        if earlier is manifest or earlier == manifest:
            return
        subject = describe(manifest)
        version, earlier_version = _resource_version(raw), _resource_version(earlier_raw)
        # Collectors such as must-gather save one live object several times, moments apart.
        uid = manifest["metadata"].get("uid")
        is_stream = place == earlier_place and version != earlier_version
        if uid and uid == earlier["metadata"].get("uid") and version != earlier_version:
            if is_stream:
                self.omissions.add(
                    f"{place.name} holds several versions of an object; the newest is kept{_STREAM}", subject
                )
            if version > earlier_version:
                defined[key] = entry
        elif kind not in MODELLED:
            self.omissions.add("an object is defined twice, differently; the last is kept", subject)
            defined[key] = entry
        else:
            twice = f"{subject} is defined twice, differently: also in {earlier_place.name}"
            self.faults.append(Fault(place.name, twice + (_STREAM if is_stream else "")))


def _resource_version(raw: Json) -> int:
    version = str(raw["metadata"].get("resourceVersion"))
    return int(version) if re.fullmatch("[0-9]{1,30}", version) else 0


def _is_helm_test(raw: Json) -> bool:
    metadata = raw.get("metadata")
    annotations = metadata.get("annotations") if isinstance(metadata, dict) else None
    return isinstance(annotations, dict) and "test" in str(annotations.get("helm.sh/hook", ""))


def _holds_template(value: Any, depth: int) -> bool:
    if isinstance(value, dict | list) and depth:
        return any(_holds_template(item, depth - 1) for item in (value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(TEMPLATE_ACTION.search(value))
