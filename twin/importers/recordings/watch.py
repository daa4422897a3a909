"""The writes in watch streams, which say neither when nor who: both are read off the objects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from twin.importers.recordings.timing import Clue, estimate_times, newest_stamp_ms
from twin.importers.recordings.writes import (
    RECORDED_KINDS,
    Cleaner,
    Key,
    Remarks,
    Seen,
    Snapshot,
    Verb,
    Write,
    dig,
    is_deleting,
    moment_ms,
    node_of,
    owner_key,
    version_of,
)
from twin.kube.kinds import MODELLED, is_custom_group
from twin.kube.manifests.revisions import REVISION_HASH
from twin.kube.shared import Json

_OWN_MANAGERS = ("kube-controller-manager", "kube-scheduler", "kubelet")
_REPLACED_WITHIN_MS = 3000
# In versions. A workload's change reaches its pods by way of other objects, which may not have been watched.
_ANSWERED_WITHIN = {"Node": 2}


class _Line(NamedTuple):
    type: str
    key: Key
    version: int
    raw: Json
    body: Json
    time_ms: int | None  # `twin record` notes it
    listed: bool | None  # and whether the object was there already


class _Place(NamedTuple):
    """What a pod shares with the one that replaces it."""

    owner: Key | None
    revision: str | None
    slot: str | None


class Watched(NamedTuple):
    writes: list[Write]
    kinds: set[str]
    began_ms: int | None


def watch_writes(raws: list[Json], snapshot: Snapshot, from_ms: int | None, remarks: Remarks) -> Watched:
    """The writes in watch events. What a watch first lists goes into `snapshot`, unless that has it from earlier."""
    lines = list(_lines(raws, remarks))
    previous: dict[Key, _Line] = {}
    changes = {}
    for line, listed in zip(lines, _listings(lines, snapshot, from_ms), strict=True):
        if listed and (line.key not in snapshot or line.version <= snapshot[line.key].version):
            snapshot[line.key], previous[line.key] = Seen(line.body, line.version), line
        else:
            changes[line.version, line.key, line.type == "DELETED"] = line
    writes, clues = [], []
    for _, line in sorted(changes.items(), key=lambda pair: pair[0]):
        before = previous.get(line.key)
        known = before.body if before else snapshot[line.key].manifest if line.key in snapshot else None
        is_newer = before is not None or line.key not in snapshot or snapshot[line.key].version < line.version
        writes.append(_write(line, before, known if is_newer else None))
        clues.append(_clue(line, before, writes[-1]))
        previous[line.key] = line
    if (times := estimate_times(clues)) is None:
        remarks.add("changes were left out, since nothing in the watch streams tells their time", len(writes))
        writes, times = [], []
    for write, at_ms in zip(writes, times, strict=True):
        write.at_ms = at_ms
    _tell_deletions_apart(writes)
    kinds = {line.key.kind for line in lines}
    return Watched(writes, kinds, min((line.time_ms for line in lines if line.listed and line.time_ms), default=None))


def _lines(raws: list[Json], remarks: Remarks) -> Iterator[_Line]:
    cleaner = Cleaner(remarks)
    for number, raw in enumerate(raws, 1):
        found, kind = raw["object"], str(raw["object"].get("kind"))
        if raw["type"] == "ERROR":
            remarks.add("a watch broke off with an error, so changes may be missing", f"event {number}")
        if raw["type"] == "BOOKMARK" or kind not in RECORDED_KINDS or is_custom_group(str(found.get("apiVersion"))):
            continue
        namespace = str(dig(found, "metadata", "namespace") or "default") if MODELLED[kind].namespaced else ""
        key = Key(kind, namespace, str(dig(found, "metadata", "name")))
        if not version_of(found):
            remarks.add("watch events were skipped, since they have no resourceVersion", key)
        elif body := cleaner.clean(found, key):
            listed = bool(raw.get("listed")) if "time" in raw or "listed" in raw else None
            yield _Line(raw["type"], key, version_of(found), found, body, moment_ms(raw.get("time")), listed)


def _listings(lines: list[_Line], snapshot: Snapshot, from_ms: int | None) -> list[bool]:
    """Which lines show an object that was there when its watch began; kubectl prints those as ADDED too."""
    first_change = min((line.version for line in lines if line.type != "ADDED"), default=None)
    newest = max((seen.version for seen in snapshot.values()), default=0)
    snapshot_kinds, listings = {key.kind for key in snapshot}, []
    for line in lines:
        created_ms = moment_ms(line.body["metadata"].get("creationTimestamp")) or 0
        is_new = (
            (line.key.kind == "Pod" and not node_of(line.body) and not dig(line.raw, "status", "conditions"))
            or (first_change is not None and line.version > first_change)
            or (line.key.kind in snapshot_kinds and line.key not in snapshot and line.version > newest > 0)
            or (from_ms is not None and created_ms >= from_ms)
        )
        listings.append(line.type == "ADDED" and not is_new if line.listed is None else line.listed)
    return listings


def _write(line: _Line, before: _Line | None, known: Json | None) -> Write:
    is_known = known is not None and known["metadata"].get("uid") == line.body["metadata"].get("uid")
    verb: Verb = "gone" if line.type == "DELETED" else "create" if line.type == "ADDED" and not is_known else "update"
    status_only = verb == "update" and known is not None and _intent(known) == _intent(line.body)
    actor = None if verb == "gone" else _manager(line, before, status_only)
    builtin = None if actor is None else actor in _OWN_MANAGERS
    return Write(0, line.key, verb, line.body, None, line.version, status_only, actor, builtin)


def _intent(manifest: Json) -> object:
    return manifest.get("spec"), manifest["metadata"].get("labels"), is_deleting(manifest)


def _managers(raw: Json) -> list[tuple[str, str, str]]:
    entries: Any = dig(raw, "metadata", "managedFields")
    return [
        (str(entry.get("time", "")), str(entry.get("manager", "")), str(entry.get("subresource", "")))
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict)
    ]


def _manager(line: _Line, before: _Line | None, status_only: bool) -> str | None:
    """The field manager whose entry is new. That of a scale has no time, so it looks new only once."""
    entries = _managers(line.raw)
    fresh = set(entries) - set(_managers(before.raw) if before else ())
    if before and dig(before.body, "spec", "replicas") != dig(line.body, "spec", "replicas"):
        fresh = fresh or {entry for entry in entries if entry[2] == "scale"}
    fitting = [entry for entry in fresh if (entry[2] == "status") == status_only]
    return max(fitting)[1][:253] or None if fitting else None


def _clue(line: _Line, before: _Line | None, write: Write) -> Clue:
    stamp_ms = newest_stamp_ms(line.raw)
    if before is not None and stamp_ms is not None and stamp_ms <= (newest_stamp_ms(before.raw) or 0):
        stamp_ms = None
    if write.verb == "gone" and not is_deleting(line.body):
        stamp_ms = None
    # What happens to a pod without leaving a stamp follows at once on something else.
    stands_alone = line.key.kind != "Pod" and not write.status_only and not write.builtin
    return Clue(line.version, line.time_ms or stamp_ms, stands_alone, _ANSWERED_WITHIN.get(line.key.kind, 5))


def _tell_deletions_apart(writes: list[Write]) -> None:
    """Tells a controller's deletions from others': a controller that deletes a pod wants no like one in its place."""
    waiting = defaultdict[object, list[Write]](list)
    vacant_ms: dict[object, int] = {}  # a ReplicaSet replaces a pod at once, the others when it is gone
    for write in writes:
        if write.key.kind != "Pod" or (pod := write.body) is None:
            continue
        if write.verb == "create":
            queue = waiting[_place(pod)]
            queue[:] = [old for old in queue if write.at_ms - vacant_ms[_identity(old)] <= _REPLACED_WITHIN_MS]
            if queue:
                queue.pop(0).builtin = False
        elif write.verb == "gone" or is_deleting(pod):
            place = _place(pod)
            if _identity(write) not in vacant_ms:
                write.actor, write.builtin = None, owner_key(pod) is not None
                waiting[place].append(write)
            elif not place.slot:
                continue
            vacant_ms[_identity(write)] = write.at_ms


def _identity(write: Write) -> object:
    return write.key, dig(write.body, "metadata", "uid")


def _place(pod: Json) -> _Place:
    owner, slot = owner_key(pod), None
    if owner is not None and owner.kind == "StatefulSet":
        slot = pod["metadata"]["name"]
    elif owner is not None and owner.kind == "DaemonSet":
        slot = str(dig(pod, "spec", "affinity", "nodeAffinity"))
    return _Place(owner, dig(pod, "metadata", "labels", REVISION_HASH), slot)
