"""Plays writes against the objects, doing what the API server did where the log does not show its reply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from twin.apiserver.records.pods import is_finished
from twin.cluster.indexes import Groups
from twin.importers.recordings.writes import (
    Cleaner,
    Key,
    Remarks,
    Snapshot,
    Write,
    dig,
    is_deleting,
    node_of,
    owner_key,
    with_fields,
)
from twin.kube.faults import InvalidInput
from twin.kube.manifests.patch import apply_patch
from twin.kube.selectors import parse_selector
from twin.kube.shared import Json
from twin.scenario.times import format_timestamp

_DEFAULT_GRACE_SECONDS = 30


class Transition(NamedTuple):
    """One object before and after a write. None stands for an object that does not exist."""

    write: Write
    before: Json | None
    after: Json | None


class Tracker:
    """The objects of a cluster, kept up to date as writes are played."""

    def __init__(self, start: Snapshot, remarks: Remarks) -> None:
        self.objects: dict[Key, Json] = {}
        self.active_pods = Counter[Key | None]()  # by owner
        self.active_on = Groups[str | None, Key]()  # by node
        self._versions = {key: seen.version for key, seen in start.items()}
        self._gone: set[str | None] = set()
        self._remarks, self._cleaner = remarks, Cleaner(remarks)
        for key, seen in start.items():
            self._store(key, seen.manifest)

    def play(self, write: Write) -> Iterator[Transition]:
        """The transitions that a write makes. Each has been made when it is yielded, and the next has not."""
        if write.verb == "delete all":
            for key in self._selected(write):
                yield from self.play(replace(write, key=key, verb="delete"))
            return
        before = self.objects.get(write.key)
        is_stale = 0 < write.version < self._versions.get(write.key, 0)
        if is_stale or (write.body is not None and write.body["metadata"].get("uid", "") in self._gone):
            return
        if before is not None and write.body is not None and _uid(before, write.body) != _uid(write.body, before):
            yield self.put(Write(write.at_ms, write.key, "gone", builtin=True), None)
            before = None
        after = self._outcome(write, before)
        if write.version:
            self._versions[write.key] = write.version
        if after is not None and (write.verb == "gone" or _has_left(write, after)):
            after = None
        if before is not None or after is not None:
            yield self.put(write, after)

    def put(self, write: Write, after: Json | None) -> Transition:
        before = self.objects.get(write.key)
        self._store(write.key, after)
        if after is None and before is not None:
            self._gone.add(before["metadata"].get("uid"))
        return Transition(write, before, after)

    def _store(self, key: Key, manifest: Json | None) -> None:
        if key.kind == "Pod":
            if (old := self.objects.get(key)) is not None and is_active(old):
                self.active_pods[owner_key(old)] -= 1
                self.active_on.discard(node_of(old), key)
            if manifest is not None and is_active(manifest):
                self.active_pods[owner_key(manifest)] += 1
                self.active_on.add(node_of(manifest), key)
        if manifest is None:
            self.objects.pop(key, None)
        else:
            self.objects[key] = manifest

    def _outcome(self, write: Write, before: Json | None) -> Json | None:
        if write.body is not None:
            return write.body if before is None or write.key.kind != "Pod" else _never_back(before, write.body)
        if write.verb == "gone":
            return None
        if write.verb == "create":
            stamp = format_timestamp(write.at_ms)
            return self._checked(write, _with_metadata(write.request, name=write.key.name, creationTimestamp=stamp))
        if before is None:
            if write.key not in self._versions:
                self._remarks.add(
                    "writes were skipped, since neither the snapshot nor the log has the object", write.key
                )
            return None
        if write.verb in ("delete", "evict"):
            return _deleted(before, write)
        return self._checked(write, _rewritten(before, write)) or before

    def _checked(self, write: Write, raw: Any) -> Json | None:
        if isinstance(raw, dict):
            return self._cleaner.clean(raw, write.key)
        self._remarks.add(
            "a write was skipped, since its request does not apply to the object as it is known", write.key
        )
        return None

    def _selected(self, write: Write) -> list[Key]:
        kind, namespace, _ = write.key
        try:
            selector = parse_selector(write.request["labelSelector"])
        except ValueError:
            self._remarks.add("a deletion was skipped, since its selector cannot be read", f"{kind} in {namespace}")
            return []
        return [
            key
            for key, manifest in self.objects.items()
            if (key.kind, key.namespace) == (kind, namespace)
            and selector.matches(manifest["metadata"].get("labels", {}))
            and _has_fields(manifest, write.request["fieldSelector"])
        ]


def is_active(pod: Json) -> bool:
    return not is_deleting(pod) and not is_finished(pod)


def _uid(manifest: Json, fallback: Json) -> object:
    return manifest["metadata"].get("uid") or fallback["metadata"].get("uid")


def _with_metadata(raw: Any, **fields: str) -> Json | None:
    return with_fields(raw, "metadata", **fields) if isinstance(dig(raw, "metadata"), dict) else None


def _never_back(before: Json, after: Json) -> Json:
    """`after`, without undoing a binding or an eviction. Those have no version, so an older reply may follow them."""
    if node_of(before) and not node_of(after):
        after = with_fields(after, "spec", nodeName=node_of(before))
    if is_deleting(before) and not is_deleting(after):
        marks = {field: before["metadata"].get(field) for field in ("deletionTimestamp", "deletionGracePeriodSeconds")}
        after = with_fields(after, "metadata", **marks)
    return after


def _has_left(write: Write, manifest: Json) -> bool:
    metadata = manifest["metadata"]
    if not is_deleting(manifest):
        return write.verb == "delete"
    lingers = metadata.get("finalizers") or dig(manifest, "spec", "finalizers")
    # A pod whose grace period is over holds nothing, even while a finalizer keeps its object.
    return metadata.get("deletionGracePeriodSeconds") == 0 if write.key.kind == "Pod" else not lingers


def _deleted(before: Json, write: Write) -> Json | None:
    if write.key.kind != "Pod" or not node_of(before) or is_finished(before):
        return None
    options = dig(write.request, "deleteOptions") or write.request
    grace = dig(options, "gracePeriodSeconds")
    if not isinstance(grace, int) or not 0 <= grace < 2**31:
        grace = 0 if write.by_kubelet else before["spec"].get("terminationGracePeriodSeconds", _DEFAULT_GRACE_SECONDS)
    if is_deleting(before) and grace:
        return before
    grace = min(max(grace, 0), 2**31)
    due = format_timestamp(write.at_ms + 1000 * grace)
    return with_fields(before, "metadata", deletionTimestamp=due, deletionGracePeriodSeconds=grace)


def _rewritten(before: Json, write: Write) -> Any:
    request = write.request
    if write.verb == "bind":
        bound = with_fields(before, "spec", nodeName=dig(request, "target", "name"))
        return with_fields(bound, "status", nominatedNodeName=None)
    if write.verb == "scale" and not isinstance(request, list):
        return with_fields(before, "spec", replicas=dig(request, "spec", "replicas") or 0)
    after = request if write.verb == "update" else _patched(before, request)
    if not isinstance(after, dict):
        return None
    if write.status_only:
        return before | {"status": after.get("status")}
    # The status of a workload speaks of its old spec, and with no reply there is no new generation to show that.
    status = before.get("status") if write.key.kind in ("Pod", "Node") else None
    identity = {field: before["metadata"].get(field) for field in ("uid", "creationTimestamp")}
    return _with_metadata(after | {"status": status}, **identity)


def _patched(before: Json, patch: Any) -> Json | None:
    """The object after a patch, whose type the log does not give."""
    is_json_patch = isinstance(patch, list) and all(isinstance(operation, dict) for operation in patch)
    for patch_type in ("json",) if is_json_patch else ("strategic", "merge"):
        with suppress(InvalidInput):
            return apply_patch(before, patch, patch_type)
    return None


def _has_fields(manifest: Json, selector: str) -> bool:
    for term in filter(None, selector.split(",")):
        path, _, value = term.replace("==", "=").partition("=")
        if ((dig(manifest, *path.removesuffix("!").split(".")) or "") == value) == path.endswith("!"):
            return False
    return True
