"""The cluster as it was when a log began, from a snapshot of any age.

An object that the snapshot shows from before its first write is taken as it is. Any other is taken from the earliest
copy there is, and the writes up to that copy are undone. A log does not say what a write replaced, so that is a guess.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from twin.importers.recordings.tracker import is_active
from twin.importers.recordings.undo_nodes import node_like, undo_node
from twin.importers.recordings.undo_pods import undo_pod
from twin.importers.recordings.undo_workloads import owners_from_pods, undo_workload
from twin.importers.recordings.writes import Key, Remarks, Seen, Snapshot, Write, dig, moment_ms, owner_key, with_fields
from twin.kube.shared import Json
from twin.kube.workloads import CONTROLLER_KINDS

_STAMP_LAG_MS = 2000  # stamps are whole seconds, and are made before the request that carries them


def rewind(snapshot: Snapshot, writes: list[Write], remarks: Remarks) -> tuple[Snapshot, list[Write]]:
    """The start, and the writes, with a creation added for each object that the log should have shown one of."""
    if not writes:
        return snapshot, writes
    began_ms, ended_ms = writes[0].at_ms, writes[-1].at_ms
    start, undone, unseen = dict(snapshot), dict[Key, list[Write]](), list[Key]()
    histories = _histories(writes)
    is_earlier = _is_earlier(snapshot, histories)
    for key, (earlier_version, own) in histories.items():
        if key in snapshot and (is_earlier or snapshot[key].version <= earlier_version):
            continue
        later = start.pop(key, None)
        life = list(takewhile(lambda write: write.verb != "create", own))
        first_copy = next((place for place, write in enumerate(life) if write.body is not None), len(life))
        if life and (copy := life[first_copy].body if life[first_copy:] else later.manifest if later else None):
            start[key], undone[key] = Seen(copy, 0), life[: first_copy + 1]
        elif life:
            unseen.append(key)
    created = list(_unlogged_creations(start, set(histories), began_ms, ended_ms, remarks))
    objects = {key: seen.manifest for key, seen in start.items()}
    _undo_pods_and_nodes(objects, undone, unseen, (began_ms - _STAMP_LAG_MS, ended_ms + _STAMP_LAG_MS), remarks)
    _undo_the_rest(objects, undone, unseen, remarks)
    start = {key: Seen(manifest, start[key].version if key in start else 0) for key, manifest in objects.items()}
    return start, sorted([*created, *writes], key=lambda write: write.at_ms)


def _histories(writes: list[Write]) -> dict[Key, tuple[int, list[Write]]]:
    """Each object's writes, with the last version of the cluster that is known to be from before them."""
    histories: dict[Key, tuple[int, list[Write]]] = {}
    version = next((write.version - 1 for write in writes if write.version), 0)
    for write in writes:
        if write.verb != "delete all":
            histories.setdefault(write.key, (write.version - 1 if write.version else version, []))[1].append(write)
        version = max(version, write.version)
    return histories


def _is_earlier(snapshot: Snapshot, histories: dict[Key, tuple[int, list[Write]]]) -> bool:
    """Whether the whole snapshot is from before the log. Equal versions prove nothing: a write may be idle."""
    leads = [
        snapshot[key].version - own[0].version + (own[0].verb == "create")
        for key, (_, own) in histories.items()
        if key in snapshot and own[0].version
    ]
    if not leads:
        return not any(write.version for _, own in histories.values() for write in own)
    return min(leads) < 0 and max(leads) <= 0


def _unlogged_creations(
    start: Snapshot, logged: set[Key], began_ms: int, ended_ms: int, remarks: Remarks
) -> Iterator[Write]:
    for key in [key for key in start if key not in logged]:
        created_ms = moment_ms(start[key].manifest["metadata"].get("creationTimestamp")) or 0
        if created_ms > ended_ms:
            del start[key]
            remarks.guess("left out, as created after the log ends; anything that they replaced is missing too", key)
        elif created_ms > began_ms:
            yield Write(created_ms, key, "create", start.pop(key).manifest)
            remarks.guess("created during the log, which does not show it, just as the snapshot has them", key)


def _undo_pods_and_nodes(
    objects: dict[Key, Json], undone: dict[Key, list[Write]], unseen: list[Key], span: tuple[int, int], remarks: Remarks
) -> None:
    nodes = [manifest for key, manifest in objects.items() if key.kind == "Node"]
    for key, manifest in objects.items():
        # With no write to undo, only what was stamped after the log's end is out of place.
        own, since_ms = (undone[key], span[0]) if key in undone else ([], span[1])
        if key.kind == "Pod":
            objects[key] = undo_pod(manifest, own, since_ms, remarks)
        elif key.kind == "Node":
            objects[key] = undo_node(manifest, own, since_ms, nodes, remarks)
    nodes = [manifest for key, manifest in objects.items() if key.kind == "Node"]
    objects |= {key: node_like(key, nodes, remarks) for key in unseen if key.kind == "Node" and nodes}


def _undo_the_rest(
    objects: dict[Key, Json], undone: dict[Key, list[Write]], unseen: list[Key], remarks: Remarks
) -> None:
    pods = [manifest for key, manifest in objects.items() if key.kind == "Pod" and is_active(manifest)]
    objects |= owners_from_pods(pods, set(unseen), objects, remarks)
    children = defaultdict[Key | None, list[Json]](list)
    for key, manifest in objects.items():
        if key.kind != "Pod" or is_active(manifest):
            children[owner_key(manifest)].append(manifest)
    for key, own in undone.items():
        changes = [write for write in own if not write.status_only and write.verb not in ("delete", "gone")]
        if key.kind in ("Pod", "Node"):
            continue
        metadata = {field: value for field, value in objects[key]["metadata"].items() if "deletion" not in field}
        if own[-1].verb == "delete":
            objects[key] = objects[key] | {"metadata": metadata}
        if changes and key.kind in CONTROLLER_KINDS:
            objects[key] = undo_workload(objects[key], changes, children, remarks)
        elif changes and key.kind == "PersistentVolume" and _is_claimed_later(objects[key], objects):
            objects[key] = with_fields(objects[key], "spec", claimRef=None) | {"status": {"phase": "Available"}}
        elif changes:
            remarks.guess("taken as they were after their first change in the log, which cannot be undone", key)


def _is_claimed_later(volume: Json, objects: dict[Key, Json]) -> bool:
    claim = dig(volume, "spec", "claimRef") or {}
    key = Key("PersistentVolumeClaim", claim.get("namespace", ""), claim.get("name", ""))
    return bool(claim) and key not in objects and dig(volume, "status", "phase") != "Released"
