"""Which fields of a loaded object count as its author's, so that an apply that leaves them out removes them."""

from __future__ import annotations

from twin.cluster.objects import ApiObject, Node, Pod, Workload
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.revisions import RESTARTED_AT
from twin.kube.objects import SELECTED_NODE
from twin.kube.shared import Document, Json
from twin.kube.workloads import JOB_NAME, UNSCALED_KINDS

_Path = tuple[str, ...]

SERVER_METADATA = (
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
)

_RESTARTED: _Path = ("spec", "template", "metadata", "annotations", RESTARTED_AT)
_JOB_LABELS = ("controller-uid", "batch.kubernetes.io/controller-uid", "job-name", JOB_NAME)
_ALLOCATED = ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort")

# The twin's own controllers and actions write these.
_BY_CONTROLLERS: dict[str, tuple[_Path, ...]] = {
    "PersistentVolumeClaim": (
        ("spec", "volumeName"),
        ("spec", "storageClassName"),
        ("metadata", "annotations", SELECTED_NODE),
    ),
    "PersistentVolume": (("spec", "claimRef"),),
    **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet"), (_RESTARTED,)),
}
# In an object from a real server, these are likely to be from somebody else than its author, too.
_BY_OTHERS: dict[str, tuple[_Path, ...]] = {
    "Deployment": (("spec", "paused"),),
    "Job": (("spec", "selector"), *(("spec", "template", "metadata", "labels", label) for label in _JOB_LABELS)),
    "CronJob": (("spec", "suspend"),),
    "Pod": (("spec",),),
    "Service": tuple(("spec", field) for field in (*_ALLOCATED, "loadBalancerClass")),
}


def as_loaded(record: ApiObject) -> Document:
    """The base of the first apply to an object: what it was loaded with, less what others write."""
    if isinstance(record, Node) or record.manifest is None:
        return Document.of({})  # a node is registered by its kubelet, and is in nobody's file
    manifest = record.manifest.json()
    if isinstance(record, Pod):
        manifest["metadata"] |= {"labels": record.labels, "annotations": record.annotations or {}, "uid": record.uid}
    elif isinstance(record, Workload) and record.kind not in UNSCALED_KINDS and not record.replicas_left_out:
        manifest["spec"]["replicas"] = record.replicas
    kind = "Pod" if isinstance(record, Pod) else record.kind
    paths = [("status",), *(("metadata", field) for field in SERVER_METADATA), *_BY_CONTROLLERS.get(kind, ())]
    if is_from_server(manifest):
        paths += [
            *_BY_OTHERS.get(kind, ()),
            *(("metadata", f) for f in ("annotations", "finalizers", "ownerReferences")),
        ]
    for path in paths:
        _drop(manifest, path)
    return Document.of(manifest)


def _drop(holder: Json, path: _Path) -> None:
    """Removes a field, and the mappings that held nothing else."""
    if len(path) == 1:
        holder.pop(path[0], None)
    elif isinstance(inner := holder.get(path[0]), dict) and inner:
        _drop(inner, path[1:])
        if not inner:
            del holder[path[0]]
