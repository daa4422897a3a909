"""Where a dump's objects tell of more than it holds, or of causes that the twin cannot see."""

from __future__ import annotations

from collections import Counter

from twin.cluster.cluster import Cluster
from twin.cluster.stamps import condition_of
from twin.controllers.nodes.pod_gc import UnlistedNode
from twin.kube.manifests.bulk import is_from_server
from twin.kube.shared import Json
from twin.kube.wording import listed


def note_gaps(cluster: Cluster, workloads: list[Json], pods: list[Json]) -> None:
    """Warns of what a dump lacks, once all its objects are stored."""
    pods = [pod for pod in pods if is_from_server(pod)]
    _keep_pods_of_unlisted_nodes(cluster, pods)
    if pods:
        _warn_of_missing_pods(cluster, workloads)
    if refused := [_name(pod) for pod in pods if condition_of(pod, "PodScheduled").get("reason") == "Unschedulable"]:
        cluster.warn(
            "Pods that the real scheduler could not place are tried again, and may land here if the cause is not"
            f" in the dump or not modelled: {listed(refused, 5)}."
        )


def _name(manifest: Json) -> str:
    return f"{manifest['metadata']['namespace']}/{manifest['metadata']['name']}"


def _keep_pods_of_unlisted_nodes(cluster: Cluster, pods: list[Json]) -> None:
    ready = (pod for manifest in pods if (pod := cluster.pods[_name(manifest)]).ready)
    unlisted = sorted({pod.node for pod in ready if pod.node and pod.node not in cluster.nodes})
    for name in unlisted:
        cluster.put(UnlistedNode(node=name))
    if unlisted:
        cluster.warn(
            "Ready pods are on nodes that the dump lacks. They stay there, but are in no zone and do not count as"
            f" serving: {listed(unlisted, 5)}."
        )


def _warn_of_missing_pods(cluster: Cluster, workloads: list[Json]) -> None:
    present = Counter(pod.scope for pod in cluster.pods.values())
    absent, refused = list[str](), list[str]()
    for manifest in filter(is_from_server, workloads):
        metadata, status = manifest["metadata"], manifest.get("status", {})
        workload = cluster.workloads[f"{metadata['namespace']}/{manifest['kind'].lower()}/{metadata['name']}"]
        if condition_of(manifest, "ReplicaFailure").get("status") == "True":
            refused.append(workload.scope)
        elif not workload.owner and status.get("readyReplicas", status.get("numberReady", 0)) > present[workload.key]:
            absent.append(workload.key)
    if absent:
        cluster.warn(
            "Workloads report Ready pods that the dump lacks, so those are placed anew. Was it taken without -A?"
            f" {listed(absent, 5)}."
        )
    if refused:
        cluster.warn(
            "The real cluster refused to create pods, for a quota or a webhook perhaps, and the twin does create them:"
            f" {listed(sorted(set(refused)), 5)}."
        )
