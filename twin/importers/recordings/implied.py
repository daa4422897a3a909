"""Objects that a capture does not show, but its pods imply. Without them a fork would undo what the pods had got to."""

from __future__ import annotations

from collections.abc import Iterator

from twin.importers.recordings.tracker import Tracker, Transition
from twin.importers.recordings.writes import Key, Write, copied, dig, owner_key, with_fields
from twin.kube.manifests.revisions import TEMPLATE_HASH
from twin.kube.shared import Json
from twin.scenario.times import format_timestamp

SIZE_NOTES = DESIRED, _MOST = tuple(f"deployment.kubernetes.io/{size}-replicas" for size in ("desired", "max"))


def deployment_key(pod: Json) -> Key | None:
    """A pod's Deployment, going by the names that the Deployment controller gives."""
    owner, suffix = owner_key(pod), f"-{dig(pod, 'metadata', 'labels', TEMPLATE_HASH)}"
    if owner is None or owner.kind != "ReplicaSet" or not owner.name.endswith(suffix):
        return None
    return Key("Deployment", owner.namespace, owner.name.removesuffix(suffix))


def replica_set_of(deployment: Json, template_hash: str) -> Json:
    metadata, spec, own = deployment["metadata"], copied(deployment["spec"]), {TEMPLATE_HASH: template_hash}
    labels = spec["template"].get("metadata", {}).get("labels", {}) | own
    selector = spec["selector"] | {"matchLabels": spec["selector"].get("matchLabels", {}) | own}
    name, uid = f"{metadata['name']}-{template_hash}", metadata.get("uid", "unknown")
    owner = {"apiVersion": "apps/v1", "kind": "Deployment", "name": metadata["name"], "uid": uid, "controller": True}
    identity = {"name": name, "namespace": metadata["namespace"], "uid": f"{uid}-{template_hash}"}
    return {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": identity | {"labels": labels, "ownerReferences": [owner]},
        "spec": {"selector": selector, "template": with_fields(spec["template"], "metadata", labels=labels)},
    }


def implied_changes(tracker: Tracker, change: Transition, captured_kinds: set[str]) -> Iterator[Transition]:
    if "ReplicaSet" not in captured_kinds:
        yield from _replica_sets(tracker, change)
    if "PersistentVolumeClaim" not in captured_kinds and change.write.key.kind == "Pod" and change.before is None:
        yield from _claims(tracker, change.write, change.after or {})


def _claims(tracker: Tracker, write: Write, pod: Json) -> Iterator[Transition]:
    owner = tracker.objects.get(owner_key(pod) or write.key, {})
    for template in dig(owner, "spec", "volumeClaimTemplates") or ():
        key = Key("PersistentVolumeClaim", write.key.namespace, f"{dig(template, 'metadata', 'name')}-{write.key.name}")
        if key not in tracker.objects:
            metadata = {
                "name": key.name,
                "namespace": key.namespace,
                "creationTimestamp": format_timestamp(write.at_ms),
            }
            claim = {"apiVersion": "v1", "kind": key.kind, "metadata": metadata, "spec": template.get("spec", {})}
            yield tracker.put(Write(write.at_ms, key, "create", builtin=True), claim)


def _replica_sets(tracker: Tracker, change: Transition) -> Iterator[Transition]:
    key, at_ms = change.write.key, change.write.at_ms
    if key.kind == "Deployment" and change.after is None:
        for own in [own for own, found in tracker.objects.items() if own.kind != "Pod" and owner_key(found) == key]:
            yield tracker.put(Write(at_ms, own, "gone", builtin=True), None)
    pod = change.after or change.before
    if key.kind != "Pod" or pod is None or (parent := deployment_key(pod)) not in tracker.objects:
        return
    owner, deployment = owner_key(pod), tracker.objects[parent]
    if owner is None or (owner not in tracker.objects and change.before is not None):
        return
    old = tracker.objects.get(owner) or replica_set_of(deployment, pod["metadata"]["labels"][TEMPLATE_HASH])
    if old["spec"].get("replicas") != tracker.active_pods[owner]:
        new = _sized_for(with_fields(old, "spec", replicas=tracker.active_pods[owner]), deployment)
        yield tracker.put(Write(at_ms, owner, "update", builtin=True), new)


def _sized_for(replica_set: Json, deployment: Json) -> Json:
    notes, desired = replica_set["metadata"].get("annotations", {}), deployment["spec"].get("replicas", 1)
    if not all(notes.get(note, "").isdecimal() and len(notes[note]) <= 10 for note in SIZE_NOTES):
        return replica_set
    surge = int(notes[_MOST]) - int(notes[DESIRED])
    return with_fields(
        replica_set, "metadata", annotations=notes | {DESIRED: str(desired), _MOST: str(desired + surge)}
    )
