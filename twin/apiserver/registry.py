"""Any modelled object, from and to its clean manifest."""

from __future__ import annotations

from twin.apiserver.admission import with_default_class
from twin.apiserver.records.jobs import put_progress
from twin.apiserver.records.nodes import node_from_manifest, node_manifest
from twin.apiserver.records.pods import is_finished, pod_from_manifest, pod_manifest
from twin.apiserver.records.workloads import workload_from_manifest, workload_manifest
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.kube.kinds import MODELLED, is_namespaced
from twin.kube.shared import Document, Json
from twin.kube.workloads import CONTROLLER_KINDS

Stored = Node | Pod | Workload | Resource


def put_manifest(cluster: Cluster, manifest: Json, epoch_ms: int | None = None) -> Stored | None:
    """Makes the object be as the manifest says, status and all. A finished pod is removed, and gives None.

    Put objects in `loading_order`. `epoch_ms` is as for `time_of`. Raises Refused for a pod.
    """
    kind, metadata = manifest["kind"], manifest["metadata"]
    if kind == "Node":
        return cluster.put(node_from_manifest(cluster, manifest, epoch_ms))
    if kind in CONTROLLER_KINDS:
        workload = cluster.put(workload_from_manifest(cluster, manifest, epoch_ms))
        if kind == "Job":
            put_progress(cluster, workload, manifest.get("status", {}))
        return workload
    if kind != "Pod":
        return cluster.put(resource_from_manifest(cluster, manifest))
    if not is_finished(manifest):
        return cluster.put(pod_from_manifest(cluster, manifest, epoch_ms))
    if finished := find_object(cluster, kind, metadata["namespace"], metadata["name"]):
        cluster.remove(finished)
    return None


def resource_from_manifest(cluster: Cluster, manifest: Json) -> Resource:
    kind, metadata = manifest["kind"], manifest["metadata"]
    namespace, name = metadata.get("namespace", ""), metadata["name"]
    old, document = cluster.resource(kind, namespace, name), Document.of(manifest)
    return Resource(
        kind=kind,
        namespace=namespace,
        name=name,
        ordinal=old.ordinal if old else cluster.next_ordinal(),
        manifest=with_default_class(cluster, document) if kind == "PersistentVolumeClaim" else document,
    )


def manifest_of(record: Stored) -> Json:
    """A new copy, which the caller may change."""
    match record:
        case Node():
            return node_manifest(record)
        case Pod():
            return pod_manifest(record)
        case Workload():
            return workload_manifest(record)
    return record.manifest.json()


def find_object(cluster: Cluster, kind: str, namespace: str, name: str) -> Stored | None:
    """`namespace` is ignored for a kind that has none. A kind that is not modelled may be a custom owner."""
    if kind == "Node":
        return cluster.nodes.get(name)
    if kind == "Pod":
        return cluster.pods.get(f"{namespace}/{name}")
    if kind in CONTROLLER_KINDS or kind not in MODELLED:
        return cluster.workloads.get(f"{namespace}/{kind.lower()}/{name}")
    return cluster.resource(kind, namespace if is_namespaced(kind) else "", name)


def objects_of(cluster: Cluster, kind: str, namespace: str) -> list[Stored]:
    """In order of creation."""
    if kind == "Node":
        return list(cluster.nodes.values())
    if kind == "Pod":
        return [pod for pod in cluster.pods.values() if pod.namespace == namespace]
    if kind in CONTROLLER_KINDS or kind not in MODELLED:
        prefix = f"{namespace}/{kind.lower()}/"
        return [workload for key, workload in cluster.workloads.items() if key.startswith(prefix)]
    return list(cluster.resources(kind, namespace if is_namespaced(kind) else None))


def loading_order(manifest: Json) -> int:
    """A sort key that puts each object after those that it is admitted or understood by."""
    kind = manifest["kind"]
    if kind in CONTROLLER_KINDS:
        return 2
    return {"PersistentVolumeClaim": 1, "Pod": 3}.get(kind, 0)
