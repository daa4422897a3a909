"""The writes that bind a pod to a node, and a claim to a volume."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.writes import edit, store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Resource
from twin.kube.objects import SELECTED_NODE
from twin.kube.shared import Json


def bind_pod(cluster: Cluster, pod: Pod, node: str) -> None:
    store(cluster, replace(pod, node=node, bound_ms=cluster.now_ms, refusal="", nominated_node=None))


def bind_claim(cluster: Cluster, claim: Resource, volume: Resource) -> None:
    def take(manifest: Json) -> None:
        manifest.setdefault("spec", {})["claimRef"] = {"namespace": claim.namespace, "name": claim.name}
        if "status" in manifest:
            manifest["status"]["phase"] = "Bound"

    edit(cluster, volume, take)
    edit(cluster, claim, lambda manifest: manifest.setdefault("spec", {}).update(volumeName=volume.name))


def select_node(cluster: Cluster, claim: Resource, node: str) -> None:
    """Asks for a claim's volume to be provisioned where this node can reach it."""
    edit(
        cluster,
        claim,
        lambda manifest: manifest["metadata"].setdefault("annotations", {}).update({SELECTED_NODE: node}),
    )
