"""Sorts the values of an input into objects, audit entries and watch events."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from twin.kube.faults import refusal
from twin.kube.kinds import BYSTANDERS, MODELLED, canonical_kind, is_custom_group
from twin.kube.manifests.bulk import is_from_server, without_bulk
from twin.kube.manifests.collection import Found, is_list, item_of_list
from twin.kube.shared import Json

_WATCH_TYPES = ("ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR")
# How CloudWatch, Azure Monitor and log shippers wrap their content. Other keys are searched for audit entries only.
_WRAPPERS = ("events", "logEvents", "results", "records", "message", "@message", "properties", "log")
_DEEPEST_WRAPPING = 8
# The columns of Azure's tables AKSAudit and AKSAuditAdmin.
_AKS_TEXTS = {
    "AuditId": "auditID",
    "Stage": "stage",
    "Verb": "verb",
    "RequestUri": "requestURI",
    "UserAgent": "userAgent",
    "RequestReceivedTime": "requestReceivedTimestamp",
}
_AKS_DOCUMENTS = ("User", "ObjectRef", "ResponseStatus", "RequestObject", "ResponseObject")
_REPEATED_PARTS = {
    "metadata": ("labels", "ownerReferences", "annotations"),
    "spec": ("containers", "initContainers", "tolerations", "volumes", "affinity", "topologySpreadConstraints"),
    "status": ("conditions",),
}
_MOST_SHARED_PARTS = 50_000
_AUDITED = frozenset({"bindings", *(kind.plural for kind in MODELLED.values())})
_IRRELEVANT_ENTRY = {"auditID": "", "verb": "get"}


@dataclass
class Content:
    objects: list[Found] = field(default_factory=list)
    """Unchecked, without their bulk. Equal parts are shared, so none may be changed in place."""
    audit: list[Json] = field(default_factory=list)
    watch: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    listed_kinds: set[str] = field(default_factory=set)
    """Kinds that were asked for, even if there were none."""

    def size(self) -> int:
        return len(self.objects) + len(self.audit) + len(self.watch) + len(self.listed_kinds)


class _Shrunk(dict[str, Any]):
    """Marks an item that was shrunk while its list was still being read."""


class Sorter:
    def __init__(self, content: Content) -> None:
        self.content = content
        self.damaged_entries = 0
        self._parts: dict[bytes, Any] = {}

    def add(self, value: Any, source: str, depth: int = 0) -> None:
        """Whatever is none of the three is passed over."""
        if depth > _DEEPEST_WRAPPING:
            return
        if isinstance(value, dict):
            self._add_mapping(value, source, depth)
        elif isinstance(value, list):
            for item in value:
                self.add(item, source, depth + 1)
        elif _is_entry_as_text(value):
            try:
                self.add(msgspec.json.decode(value), source, depth + 1)
            except (msgspec.DecodeError, RecursionError, UnicodeError):
                self.damaged_entries += 1

    def _add_mapping(self, value: Json, source: str, depth: int) -> None:
        if "auditID" in value or (value.get("kind") == "Event" and "verb" in value):
            self.content.audit.append(unless_irrelevant(value))
        elif "AuditId" in value and "Verb" in value:
            self.content.audit.append(unless_irrelevant(_from_aks_row(value)))
        elif value.get("type") in _WATCH_TYPES and isinstance(value.get("object"), dict):
            self.content.watch.append(value)
        elif is_list(value) and isinstance(value["items"] or [], list):
            self._add_list(value, source, depth)
        elif _is_object(value):
            self.content.objects.append(Found(self.shrink(_with_kind(value, source)), source))
        elif "protoPayload" in value:
            raise refusal("", "holds Google Cloud audit logs, whose format is not read; capture with `twin record`")
        else:
            for key, wrapped in value.items():
                for inner in (wrapped,) if key in _WRAPPERS else _audit_entries_in(wrapped, depth + 1):
                    self.add(inner, source, depth + 1)

    def _add_list(self, value: Json, source: str, depth: int) -> None:
        kind, version, items = value.get("kind"), value.get("apiVersion"), value["items"] or []
        listed = str(kind or "").removesuffix("List") or (_kind_from_path(source) if not items else None)
        if listed in MODELLED and not is_custom_group(str(version)):
            self.content.listed_kinds.add(listed)
        for item in items:
            self.add(item_of_list(item, kind, version), source, depth + 1)

    def shrink(self, item: Any) -> Any:
        """Keeps a dump of 150,000 pods within memory."""
        if type(item) is not dict or not isinstance(item.get("metadata"), dict) or "auditID" in item:
            return item
        if not isinstance(kind := item.get("kind") or _guess_kind(item), str):
            return item
        if kind in BYSTANDERS and not is_custom_group(str(item.get("apiVersion"))):
            return {
                "apiVersion": item.get("apiVersion"),
                "kind": kind,
                "metadata": {"name": item["metadata"].get("name")},
            }
        slim = without_bulk(item | {"kind": kind})
        if kind == "Pod":
            for section, names in _REPEATED_PARTS.items():
                if isinstance(parts := slim.get(section), dict):
                    slim[section] = parts | {name: self._shared(parts[name]) for name in names if name in parts}
        return _Shrunk(slim)

    def _shared(self, part: Any) -> Any:
        if len(self._parts) > _MOST_SHARED_PARTS:
            self._parts.clear()
        try:
            return self._parts.setdefault(msgspec.json.encode(part), part)
        except (UnicodeError, RecursionError):
            raise refusal("", "holds a value that is not valid Unicode, or is nested too deep") from None


def unless_irrelevant(value: Any) -> Any:
    """Nearly all of a real audit log is reads, leases and events. One small entry stands in for each of those."""
    if not isinstance(value, dict) or "auditID" not in value:
        return value
    target = value.get("objectRef")
    is_read = value.get("verb") in ("get", "list", "watch")
    return (
        _IRRELEVANT_ENTRY
        if is_read or not isinstance(target, dict) or str(target.get("resource")) not in _AUDITED
        else value
    )


def _from_aks_row(row: Json) -> Json:
    """Documents come as they are, as text, or as a note that they were too large."""
    entry = {name: row[column] for column, name in _AKS_TEXTS.items() if row.get(column)}
    for column in _AKS_DOCUMENTS:
        if isinstance(document := row.get(column), str):
            with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
                document = msgspec.json.decode(document)
        if isinstance(document, dict | list):
            entry[column[0].lower() + column[1:]] = document
    return entry | {"auditID": row["AuditId"]}


def is_beside_the_point(source: str) -> bool:
    """Whether a collector's name for the file says that it holds nothing that bears on placement."""
    return source.endswith(".json") and ("/custom-resources/" in source or _kind_from_path(source) in BYSTANDERS)


def _is_object(value: Json) -> bool:
    """Also true of one that lacks its kind or its metadata, so that the check can say so."""
    if "kind" in value and "apiVersion" in value:
        return "metadata" in value or "spec" in value or str(value["kind"]) in MODELLED
    return "metadata" in value and ("kind" in value or "apiVersion" in value or is_from_server(value))


def _guess_kind(item: Json) -> str | None:
    """The kind of a typed list may come after its items, and pods are worth shrinking before then."""
    spec, status = item.get("spec"), item.get("status")
    is_pod = isinstance(spec, dict) and "containers" in spec and isinstance(status, dict) and "phase" in status
    return "Pod" if is_pod and "apiVersion" not in item else None


def _with_kind(value: Json, source: str) -> Json:
    """Older support bundles hold bare lists of items, in files such as `pods/default.json` and `nodes.json`."""
    if (value.get("kind") and value.get("apiVersion")) or not is_from_server(value):
        return value
    kind = str(value.get("kind") or _guess_kind(value) or _kind_from_path(source) or "object of unknown kind")
    return value | {"kind": kind, "apiVersion": MODELLED[kind].api_version if kind in MODELLED else "v1"}


def _kind_from_path(source: str) -> str | None:
    *folders, file = re.split(r"[/\\]", source)
    for word in (*folders[-1:], file.partition(".")[0]):
        word = word.replace("-", "")
        for spelling in (word, word.removesuffix("s"), word.removesuffix("es")):
            if (kind := canonical_kind(spelling)) in MODELLED or kind in BYSTANDERS:
                return kind
    return None


def _is_entry_as_text(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("{") and '"auditID"' in value


def _audit_entries_in(value: Any, depth: int) -> Iterator[Any]:
    if _is_entry_as_text(value) or (isinstance(value, dict) and "auditID" in value and "verb" in value):
        yield value
    elif isinstance(value, dict | list) and depth < _DEEPEST_WRAPPING:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _audit_entries_in(inner, depth + 1)
