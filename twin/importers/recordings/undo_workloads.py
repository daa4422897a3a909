"""A workload before some writes, going by the pods and ReplicaSets that it had then."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from twin.importers.recordings.implied import SIZE_NOTES, deployment_key, replica_set_of
from twin.importers.recordings.writes import Key, Remarks, Write, copied, dig, key_of, owner_key, with_fields
from twin.kube.manifests.revisions import REVISION_HASH, TEMPLATE_HASH
from twin.kube.shared import Json

Children = Mapping[Key | None, list[Json]]

_LABELS_OF_ONE_POD = (
    *(TEMPLATE_HASH, REVISION_HASH, "pod-template-generation"),
    *("statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"),
)
_PLACEMENT = ("nodeSelector", "topologySpreadConstraints", "priorityClassName")


def undo_workload(workload: Json, writes: list[Write], children: Children, remarks: Remarks) -> Json:
    key = key_of(workload)
    sets = [child for child in children.get(key, ()) if child["kind"] == "ReplicaSet"]
    pods = [pod for owner in (key, *map(key_of, sets)) for pod in children.get(owner, ()) if pod["kind"] == "Pod"]
    notes = workload["metadata"].get("annotations", {})
    notes = {note: text for note, text in notes.items() if note not in SIZE_NOTES and "template.generation" not in note}
    workload = with_fields(workload, "metadata", annotations=notes or None) | {"status": {}}
    if _may_have_set(writes, "replicas") and workload["spec"].get("replicas", len(pods)) != len(pods):
        if not owner_key(workload):
            remarks.guess(f"{len(pods)} replicas at the start, as many as there were pods", key)
        workload = with_fields(workload, "spec", replicas=len(pods))
    if key.kind != "ReplicaSet" and _may_have_set(writes, "template"):
        workload = with_fields(workload, "spec", template=_earlier_template(workload, sets, children, writes, remarks))
    return workload


def _may_have_set(writes: list[Write], field: str) -> bool:
    return any(
        field == "replicas"
        if write.verb == "scale"
        else write.verb == "update" or isinstance(write.request, list) or dig(write.request, "spec", field) is not None
        for write in writes
    )


def _earlier_template(
    workload: Json, sets: list[Json], children: Children, writes: list[Write], remarks: Remarks
) -> Json:
    key, template = key_of(workload), copied(workload["spec"]["template"])
    if in_use := [found for found in sets if children.get(key_of(found))]:
        newest = max(in_use, key=lambda found: found["metadata"].get("creationTimestamp", ""))
        remarks.guess(f"with the pod template of ReplicaSet {newest['metadata']['name']} at the start", key)
        return _without_own_labels(newest["spec"]["template"])
    pods = [child for child in children.get(key, ()) if child["kind"] == "Pod"]
    if not pods:
        remarks.guess("taken as they were after their first change in the log, which cannot be undone", key)
        return template
    remarks.guess("with the images, requests and placement rules of their pods at the start", key)
    _take_from_pod(template["spec"], pods[0]["spec"], ("affinity",) if key.kind != "DaemonSet" else ())
    for write in writes:
        if write.verb == "patch" and isinstance(notes := dig(write.request, "spec", "template", "metadata"), dict):
            for note in notes["annotations"] if isinstance(notes.get("annotations"), dict) else ():
                template.get("metadata", {}).get("annotations", {}).pop(note, None)
    return template


def _take_from_pod(spec: Json, pod_spec: Json, also: tuple[str, ...]) -> None:
    running = {container["name"]: container for container in pod_spec["containers"]}
    pairs = [
        (each, running[each["name"]], ("image", "resources")) for each in spec["containers"] if each["name"] in running
    ]
    for target, source, fields in (*pairs, (spec, pod_spec, (*_PLACEMENT, *also))):
        for field in fields:
            target.pop(field, None)
        target |= {field: source[field] for field in fields if field in source}


def _without_own_labels(template: Json) -> Json:
    labels = dig(template, "metadata", "labels") or {}
    return with_fields(template, "metadata", labels={k: v for k, v in labels.items() if k not in _LABELS_OF_ONE_POD})


def owners_from_pods(pods: list[Json], unseen: set[Key], objects: dict[Key, Json], remarks: Remarks) -> dict[Key, Json]:
    """Stand-ins for workloads that were deleted before anything showed what they were like."""
    made, families = dict[Key, Json](), defaultdict[Key, list[Json]](list)
    for pod in pods:
        if (owner := deployment_key(pod) or owner_key(pod)) and owner.kind in (
            "Deployment",
            "StatefulSet",
            "ReplicaSet",
        ):
            families[owner].append(pod)
        elif owner and owner.kind == "DaemonSet":
            families[owner].append(with_fields(pod, "spec", affinity=None))
    for key, family in families.items():
        if key in unseen and (stand_in := _stand_in(key, family)):
            remarks.guess("rebuilt from their pods, as nothing shows them before their deletion", key)
            made[key] = stand_in
        if key.kind == "Deployment" and (deployment := made.get(key) or objects.get(key)):
            for pod in family:
                if (owner := owner_key(pod)) and owner in unseen and owner not in made:
                    replica_set = replica_set_of(deployment, pod["metadata"]["labels"][TEMPLATE_HASH])
                    count = sum(owner_key(other) == owner for other in family)
                    made[owner] = with_fields(replica_set, "spec", replicas=count)
    return made


def _stand_in(key: Key, pods: list[Json]) -> Json | None:
    metadata = pods[0]["metadata"]
    spec = with_fields(pods[0], "spec", nodeName=None, hostname=None)["spec"]
    template = _without_own_labels({"metadata": {"labels": metadata.get("labels", {})}, "spec": spec})
    if not (labels := template["metadata"]["labels"]):
        return None
    count = {} if key.kind == "DaemonSet" else {"replicas": len(pods)}
    created = metadata.get("creationTimestamp", "1970-01-01T00:00:00Z")
    return {
        "apiVersion": "apps/v1",
        "kind": key.kind,
        "metadata": {"name": key.name, "namespace": key.namespace, "creationTimestamp": created},
        "spec": count | {"selector": {"matchLabels": labels}, "template": template},
    }
