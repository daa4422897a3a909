"""Which cloud a cluster is on, as its nodes show it."""

from __future__ import annotations

from collections.abc import Iterable

from twin.kube.clouds.cloud import NodeSigns
from twin.kube.clouds.tables import CLOUDS, CloudName
from twin.kube.kinds import of_kind
from twin.kube.shared import Json

# No managed cloud shows its control plane's nodes.
_CONTROL_PLANE = tuple(f"node-role.kubernetes.io/{role}" for role in ("control-plane", "controlplane", "master"))
_OTHER_DISTRIBUTIONS = (
    *("kops.k8s.io/", "node.openshift.io/", "worker.gardener.cloud/", "cluster.x-k8s.io/", "microk8s.io/"),
    *("node.k0sproject.io/", "extensions.talos.dev/", "rke.cattle.io/"),
)


def cloud_of_nodes(objects: Iterable[Json]) -> CloudName | None:
    """The one managed cloud that the Nodes among these clean manifests show; None for a self-managed cluster."""
    nodes = of_kind(objects, "Node")
    if any(map(_is_self_managed, nodes)):
        return None
    shown = [name for name, cloud in CLOUDS.items() if any(_shows(node, cloud.signs) for node in nodes)]
    return shown[0] if len(shown) == 1 else None


def _version(node: Json) -> str:
    return str(node.get("status", {}).get("nodeInfo", {}).get("kubeletVersion", ""))


def _is_self_managed(node: Json) -> bool:
    marks = (*node["metadata"].get("labels", ()), *node["metadata"].get("annotations", ()))
    # k3s, RKE2 and k0s put their name after a plus.
    return "+" in _version(node) or any(key in _CONTROL_PLANE or key.startswith(_OTHER_DISTRIBUTIONS) for key in marks)


def _shows(node: Json, signs: NodeSigns) -> bool:
    provider_id, version = node.get("spec", {}).get("providerID", ""), _version(node)
    # The clouds' own distributions also run on premises, with the same versions.
    if provider_id and not provider_id.startswith(signs.provider_ids):
        return False
    if any(key.startswith(signs.label_prefixes) for key in node["metadata"].get("labels", ())):
        return True
    return signs.version_mark in version if version and signs.version_mark else bool(provider_id)
