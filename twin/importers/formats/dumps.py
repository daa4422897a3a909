"""The objects in a dump or a support bundle, whose kind may show only in their list, their fields or their path."""

from __future__ import annotations

import re
from typing import Any

import msgspec

from twin.importers.gaps import Page, token_in
from twin.kube.faults import refusal
from twin.kube.kinds import BUILT_IN, BYSTANDERS, MODELLED, canonical_kind, is_custom_group
from twin.kube.manifests.bulk import Slim, is_from_server, without_bulk
from twin.kube.manifests.siblings import common_part, with_own_fields
from twin.kube.memo import remember
from twin.kube.shared import Json

_REPEATED_PARTS = {
    "metadata": ("labels", "ownerReferences", "annotations"),
    "spec": ("containers", "initContainers", "tolerations", "volumes", "affinity", "topologySpreadConstraints"),
}
_encode = msgspec.json.Encoder().encode


class Shrinker:
    """Keeps a dump of 150,000 pods within memory: it drops objects' bulk, and lets pods share their equal parts."""

    def __init__(self) -> None:
        self._parts: dict[bytes, Any] = {}
        self._first_pods: dict[bytes, tuple[Json, object]] = {}  # by their common part

    def shrink(self, item: Any) -> Any:
        if type(item) is not dict or not isinstance(item.get("metadata"), dict) or "auditID" in item:
            return item
        if not isinstance(kind := item.get("kind") or _kind_from_fields(item), str):
            return item
        slim, siblings = without_bulk(item if item.get("kind") else item | {"kind": kind}), None
        if kind == "Pod":
            try:
                slim, siblings = self._shared_pod(slim)
            except (UnicodeError, RecursionError):
                raise refusal("", "holds a value that is not valid Unicode, or is nested too deep") from None
        marked = Slim(slim)
        marked.siblings = siblings
        return marked

    def _shared_pod(self, pod: Json) -> tuple[Json, object]:
        """The pod with the parts of earlier ones, and what stands for it and its siblings."""
        if "status" in pod:
            pod["status"] = self._shared(pod["status"])
        if (common := common_part(pod)) and (first := self._first_pods.get(common)):
            return with_own_fields(first[0], pod), first[1]
        for section, names in _REPEATED_PARTS.items():
            if isinstance(parts := pod.get(section), dict):
                pod[section] = parts | {name: self._shared(parts[name]) for name in names if name in parts}
        return remember(self._first_pods, common, (pod, object())) if common else (pod, None)

    def _shared(self, part: Any) -> Any:
        known, key = self._parts, _encode(part)
        return known[key] if key in known else remember(known, key, part)


def listed_kind(listing: Json, source: str) -> str | None:
    """The modelled kind that a list was asked for, if it shows."""
    kind = str(listing.get("kind") or "").removesuffix("List") or (not listing["items"] and _kind_from_path(source))
    return kind if kind and kind in MODELLED and not is_custom_group(str(listing.get("apiVersion"))) else None


def page(listing: Json) -> Page | None:
    """The page that a list from the API server is, unless its kind has no bearing on placement."""
    metadata, items = listing.get("metadata"), listing["items"] or []
    first_kind = items[0].get("kind") if items and isinstance(items[0], dict) else None
    kind = str(listing.get("kind") or "").removesuffix("List") or str(first_kind)
    if not isinstance(metadata, dict) or kind in BYSTANDERS:
        return None
    left = metadata.get("remainingItemCount")
    total = (f'"remainingItemCount" is {left}', len(items) + left) if isinstance(left, int) and left > 0 else None
    remedy = "Add the other pages, or take the dump with `kubectl get`, which fetches them all"
    # All pages of a list are read at one resource version.
    return Page((kind, str(metadata.get("resourceVersion"))), len(items), remedy, token_in(metadata, "continue"), total)


def with_kind(value: Json, source: str) -> Json:
    """An item of a bare list, as older support bundles hold in `pods/default.json`, with its kind if that shows."""
    if (value.get("kind") and value.get("apiVersion")) or not is_from_server(value):
        return value
    if not (kind := str(value.get("kind") or _kind_from_fields(value) or _kind_from_path(source) or "")):
        return value
    version = value.get("apiVersion") or (BUILT_IN[kind].api_version if kind in BUILT_IN else "v1")
    return value | {"kind": kind, "apiVersion": version}


def is_beside_the_point(source: str) -> bool:
    """Whether a collector's name for the file says that it holds nothing that bears on placement."""
    return source.endswith(".json") and ("/custom-resources/" in source or _kind_from_path(source) in BYSTANDERS)


def _kind_from_fields(item: Json) -> str | None:
    """`Pod` for what can only be one. A typed list may name its kind after its items, too late to shrink them."""
    spec, status = item.get("spec"), item.get("status")
    is_pod = isinstance(spec, dict) and "containers" in spec and isinstance(status, dict) and "phase" in status
    return "Pod" if is_pod and "apiVersion" not in item else None


def _kind_from_path(source: str) -> str | None:
    *folders, file = re.split(r"[/\\]", source)
    for word in (*folders[-1:], file.partition(".")[0]):
        word = word.replace("-", "")
        for spelling in (word, word.removesuffix("s"), word.removesuffix("es")):
            if (kind := canonical_kind(spelling)) in MODELLED or kind in BYSTANDERS:
                return kind
    return None
