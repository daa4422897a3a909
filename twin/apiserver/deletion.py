"""Cascading deletes: what an object owns goes in the same instant."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource, Workload
from twin.kube.objects import PersistentVolume, PersistentVolumeClaim
from twin.kube.shared import Document
from twin.scenario.times import format_timestamp

# How the reason begins when a pod is plainly deleted, which a Job's podFailurePolicy tells from a disruption.
DELETED = "deleted by "


def delete_workload(cluster: Cluster, workload: Workload, reason: str | None = None) -> None:
    reason = reason or f"{DELETED}the garbage collector, along with {workload.reference}"
    cluster.remove(workload)
    for child in cluster.workloads_of(workload.namespace, workload.reference):
        delete_workload(cluster, child, reason)
    for pod in cluster.pods_of(workload.namespace, workload.reference):
        cluster.delete_pod(pod, reason)
    spec = workload.spec
    if spec.persistent_volume_claim_retention_policy.when_deleted == "Delete":
        stems = {f"{claim.get('metadata', {}).get('name')}-{workload.name}" for claim in spec.volume_claim_templates}
        for claim in cluster.resources("PersistentVolumeClaim", workload.namespace):
            if claim.name.rpartition("-")[0] in stems:
                delete_claim(cluster, claim.namespace, claim.name)


def delete_resource(cluster: Cluster, resource: Resource) -> None:
    if resource.kind == "PersistentVolumeClaim":
        delete_claim(cluster, resource.namespace, resource.name)
    elif resource.kind == "PersistentVolume":
        delete_volume(cluster, resource)
    else:
        cluster.remove(resource)


def delete_namespace(cluster: Cluster, name: str) -> None:
    reason = f"{DELETED}the namespace controller, along with namespace {name}"
    for workload in cluster.workloads_of(name, ""):
        delete_workload(cluster, workload, reason)
    for pod in [pod for pod in cluster.pods.values() if pod.namespace == name]:
        cluster.delete_pod(pod, reason)
    for resource in [resource for resource in cluster.table(Resource).values() if resource.namespace == name]:
        delete_resource(cluster, resource)
    if declared := cluster.resource("Namespace", "", name):
        cluster.remove(declared)


def delete_claim(cluster: Cluster, namespace: str, name: str) -> None:
    if claim := cluster.resource("PersistentVolumeClaim", namespace, name):
        _mark_deleted(cluster, claim)


def delete_volume(cluster: Cluster, volume: Resource) -> None:
    """One that is bound goes when its claim does."""
    holder = volume.manifest.view(PersistentVolume).spec.claim_ref
    claim = holder and cluster.view(PersistentVolumeClaim, holder.namespace, holder.name)
    if claim and claim.spec.volume_name == volume.name:
        _mark_deleted(cluster, volume)
    else:
        cluster.remove(volume)


def _mark_deleted(cluster: Cluster, resource: Resource) -> None:
    manifest = resource.manifest.json()
    manifest["metadata"].setdefault("deletionTimestamp", format_timestamp(cluster.now_ms))
    cluster.put(replace(resource, manifest=Document.of(manifest)))
