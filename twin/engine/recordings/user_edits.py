"""Remembers what a user changed in a fork, so as to say when a later recorded write overwrites it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from msgspec.structs import replace

from twin.apiserver.registry import find_object, manifest_of, stand_in_for
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Resource, Workload
from twin.cluster.record import Record
from twin.kube.shared import canonical_json, digest_of
from twin.scenario.events import Event
from twin.scenario.times import format_duration

_MOST_FIELDS = 5
_ITEM_NAMES = ("name", "key")


class UserEdit(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "user-edit"
    bookkeeping: ClassVar[bool] = True

    event: str
    kind: str
    namespace: str
    name: str
    fields: dict[str, str]  # path -> a digest of the value that it was given, or "" if it was removed

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.namespace}/{self.name}/{self.event}"


@contextmanager
def noting_edits(cluster: Cluster, event: Event) -> Iterator[None]:
    before = {(type(record), record.key): record for record in _editable(cluster)}
    yield
    _drop_overwritten(cluster)
    for new in _editable(cluster):
        if (old := before.get((type(new), new.key))) is not None and old is not new:
            was, now = _fields(cluster, old), _fields(cluster, new)
            if changed := {path: now.get(path, "") for path in sorted({*was, *now}) if was.get(path) != now.get(path)}:
                kind, namespace = ("Node", "") if isinstance(new, Node) else (new.kind, new.namespace)
                cluster.put(UserEdit(event=event.id, kind=kind, namespace=namespace, name=new.name, fields=changed))


def warn_of_undone_edits(cluster: Cluster, event: Event) -> None:
    for edit, paths in _drop_overwritten(cluster):
        target = f"{edit.kind} {edit.namespace}/{edit.name}" if edit.namespace else f"{edit.kind} {edit.name}"
        what = f"{', '.join(paths[:_MOST_FIELDS])} of {target}" if paths else f"{target}, by deleting it"
        cluster.warn(
            f"The recorded event {event.id} ({event.action} by {event.actor}) at {format_duration(cluster.now_ms)}"
            f" undoes what your event {edit.event} did to {what}. To keep your change, drop {event.id} from the fork."
        )


def _drop_overwritten(cluster: Cluster) -> list[tuple[UserEdit, list[str]]]:
    """Each edit that has lost some fields, with those; with none if its object is gone."""
    lost = []
    for _, edit in sorted(cluster.table(UserEdit).items()):
        identity = edit.kind, edit.namespace, edit.name
        record = stand_in_for(cluster, *identity) or find_object(cluster, *identity)
        if not isinstance(record, Node | Workload | Resource):
            cluster.remove(edit)
            lost.append((edit, list[str]()))
            continue
        now = _fields(cluster, record)
        if paths := [path for path, value in edit.fields.items() if now.get(path, "") != value]:
            lost.append((edit, paths))
            kept = {path: value for path, value in edit.fields.items() if path not in paths}
            if kept:
                cluster.put(replace(edit, fields=kept))
            else:
                cluster.remove(edit)
    return lost


def _editable(cluster: Cluster) -> list[Node | Workload | Resource]:
    return [*cluster.nodes.values(), *cluster.workloads.values(), *cluster.table(Resource).values()]


def _fields(cluster: Cluster, record: Node | Workload | Resource) -> dict[str, str]:
    manifest = manifest_of(cluster, record)
    manifest.pop("status", None)
    manifest["metadata"] = {"labels": manifest["metadata"].get("labels", {})}
    return dict(_leaves(manifest, ""))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for field, item in value.items():
            yield from _leaves(item, f"{path}.{field}" if path else field)
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        for place, item in enumerate(value):
            name = next((item[field] for field in _ITEM_NAMES if field in item), place)
            yield from _leaves(item, f"{path}[{name}]")
    else:
        yield path, digest_of(canonical_json(value))
