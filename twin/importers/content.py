"""What the inputs hold, and the sorting of their values into objects, audit entries and watch events."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import msgspec

from twin.importers.formats import audit_entries, dumps, watch_events
from twin.importers.formats.cloudwatch import TRUNCATED
from twin.importers.formats.registry import LOG_STORES, LogStore, store_of
from twin.importers.gaps import Page
from twin.kube.faults import MAX_FAULTS, Fault, shown
from twin.kube.manifests.bulk import Slim, is_from_server
from twin.kube.manifests.collection import Found, is_list, item_of_list
from twin.kube.manifests.header import header_problem, is_meant_as_object, is_plain_object
from twin.kube.shared import Json

# A warning that objects are missing from the input begins with the first of these, or holds the second.
PARTIAL_DUMP, SKIPPED = "partial dump", "was skipped"

_WRAPPERS = frozenset(key for store in LOG_STORES for key in store.wrappers)
_DEEPEST_WRAPPING = 8


@dataclass
class Content:
    """All that was read from some inputs."""

    objects: list[Found] = field(default_factory=list)
    """Unchecked, without their bulk. Equal parts are shared, so none may be changed in place."""
    audit: list[Json] = field(default_factory=list)
    watch: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    listed_kinds: set[str] = field(default_factory=set)
    """Kinds that were asked for, even if there were none."""
    skipped: list[Fault] = field(default_factory=list)
    """Documents that may have been meant as objects. `warnings` tells of them too."""
    namespace: str | None = None
    """The one that the user gave for objects that name none."""
    store_secrets: bool = False
    pages: list[Page] = field(default_factory=list)
    empty_logs: list[Fault] = field(default_factory=list)
    """Files that the user named, and that a log store exported with no audit entry in them."""
    possible_logs: list[str] = field(default_factory=list)
    """Other inputs that gave nothing, and may have been meant as logs."""

    def size(self) -> int:
        return len(self.objects) + len(self.audit) + len(self.watch) + len(self.listed_kinds)


class Sorter:
    """Sorts the values of one file into a Content. What is plainly none of its business is passed over."""

    def __init__(self, content: Content, shrinker: dumps.Shrinker, source: str, named: bool) -> None:
        self._content, self._shrinker, self._source, self._named = content, shrinker, source, named
        self.faults: list[Fault] = []
        self.damaged_entries, self.cut_marker = 0, ""
        self.store: LogStore | None = None  # that exported the file
        self.rows = 0  # the entries that were converted, or unwrapped from text

    def sort(self, documents: list[Any]) -> None:
        content, objects_before, strays = self._content, len(self._content.objects), []
        for number, document in enumerate(documents, 1):
            if not self._add(document, f"document {number}", 0) and isinstance(document, dict) and document:
                strays.append((document, f"document {number}"))
        # Beside manifests, any other mapping is most likely the half of one that a stray --- cut off.
        for document, place in strays[:MAX_FAULTS] if len(content.objects) > objects_before else ():
            if problem := header_problem(document):
                content.skipped.append(self._fault(document, place, problem))

    def _add(self, value: Any, place: str, depth: int) -> bool:
        """Takes in a value, and says whether anything came of it."""
        if depth > _DEEPEST_WRAPPING:
            return False
        if isinstance(value, dict):
            return self._add_mapping(value, place, depth)
        if isinstance(value, list):
            return sum(self._add(item, f"{place}[{index}]", depth + 1) for index, item in enumerate(value)) > 0
        if audit_entries.is_entry_as_text(value):
            self.rows += 1
            try:
                return self._add(msgspec.json.decode(value), place, depth + 1)
            except (msgspec.DecodeError, RecursionError, UnicodeError):
                if audit_entries.may_have_mattered(value):
                    self.damaged_entries += 1
                    self.cut_marker = TRUNCATED if TRUNCATED in value[-100:] else self.cut_marker
        return False

    def _add_mapping(self, value: Json, place: str, depth: int) -> bool:
        if is_plain_object(value):
            self._content.objects.append(Found(self._shrinker.shrink(value), self._source))
        elif (entry := _audit_entry(value)) == audit_entries.DAMAGED:
            self.damaged_entries += 1
        elif entry:
            self.rows += entry is not value
            self._content.audit.append(audit_entries.unless_irrelevant(entry))
        elif watch_events.is_event(value):
            self._content.watch.append(value)
        elif is_list(value) and isinstance(value["items"] or [], list):
            self._add_list(value, place, depth)
        elif is_meant_as_object(value) or is_from_server(value):
            self._add_object(value, place)
        else:
            return self._add_wrapped(value, place, depth)
        return True

    def _add_wrapped(self, value: Json, place: str, depth: int) -> bool:
        # A reply is a whole document, or one of a list of pages.
        store = store_of(value) if depth < 2 else None
        self.store, entries_before, levels = (
            self.store or store,
            len(self._content.audit),
            _DEEPEST_WRAPPING - depth - 1,
        )
        wrapped = [("rows", row) for row in store.rows(value)] if store else []
        wrapped = wrapped or [
            (key, inner)
            for key, held in value.items()
            for inner in ((held,) if key in _WRAPPERS else audit_entries.entries_in(held, levels))
        ]
        is_of_use = sum(self._add(inner, f"{place}, {key}", depth + 1) for key, inner in wrapped) > 0
        if page := store and store.page(value):
            times = list(filter(None, map(audit_entries.time_of, self._content.audit[entries_before:])))
            self._content.pages.append(
                page._replace(source=self._source, span=(times[0], times[-1]) if times else None)
            )
        return is_of_use

    def _add_list(self, listing: Json, place: str, depth: int) -> None:
        if listed := dumps.listed_kind(listing, self._source):
            self._content.listed_kinds.add(listed)
        if page := dumps.page(listing):
            self._content.pages.append(page._replace(source=self._source))
        kind, version = listing.get("kind"), listing.get("apiVersion")
        for index, item in enumerate(listing["items"] or ()):
            if type(item) is Slim and is_plain_object(item) and depth < _DEEPEST_WRAPPING:  # nearly all of a large dump
                self._content.objects.append(Found(item, self._source))
                continue
            item, at = item_of_list(item, kind, version), f"{place}, items[{index}]"
            if not self._add(item, at, depth + 1) and kind == "List" and isinstance(item, dict) and item:
                self._add_object(item, at)

    def _add_object(self, value: Json, place: str) -> None:
        manifest = dumps.with_kind(value, self._source)
        if (problem := header_problem(manifest)) is None:
            self._content.objects.append(Found(self._shrinker.shrink(manifest), self._source))
        elif self._named or any(key.lower() in ("kind", "apiversion") for key in value):
            self.faults.append(self._fault(value, place, problem))
        else:  # in a folder, it may be a patch, or an item of a kind that a support bundle does not name
            self._content.skipped.append(self._fault(value, place, problem))

    def _fault(self, value: Json, place: str, problem: str) -> Fault:
        name = metadata.get("name") if isinstance(metadata := value.get("metadata"), dict) else None
        return Fault(f"{self._source}: {place}" + (f" ({shown(name)})" if name else ""), problem)


def _audit_entry(value: Json) -> Json | None:
    if audit_entries.is_entry(value):
        return value
    return next(filter(None, (store.audit_entry(value) for store in LOG_STORES)), None)
