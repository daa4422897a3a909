"""The only nodes that the scheduler looks at for a pod, where PreFilter plugins name them."""

from __future__ import annotations

from twin.kube.objects import PersistentVolume, PersistentVolumeClaim
from twin.kube.selectors import HOSTNAME
from twin.scheduler.plugin import PluginRequest, PreFilterFailure


def narrowed_nodes(request: PluginRequest, named: set[str] | None) -> set[str] | PreFilterFailure | None:
    """The nodes' names, or None for all nodes. `named` are those that NodeAffinity leaves."""
    if not (request.release.narrows_to_local_volumes and "VolumeBinding" in request.profile.filters):
        return named
    if not (hosts := _hosts_of_volumes(request)):
        return named
    plugins = "plugin VolumeBinding" if named is None else "plugin(s) [NodeAffinity VolumeBinding] simultaneously"
    common = set.intersection(*hosts, *([] if named is None else [named]))
    return common or PreFilterFailure(f"node(s) didn't satisfy {plugins}")


def _hosts_of_volumes(request: PluginRequest) -> list[set[str]]:
    """For each of the pod's bound volumes that lists hosts, their nodes' names."""
    cluster, columns, pod, found = request.cache.cluster, request.cache.columns, request.pod, []
    for name in pod.template.claim_names(pod.name):
        claim = cluster.view(PersistentVolumeClaim, pod.namespace, name)
        volume = claim and cluster.view(PersistentVolume, "", claim.spec.volume_name)
        required = volume.spec.node_affinity.required if volume else None
        hosts: set[str] = set()
        for term in required.node_selector_terms if required else ():
            listed = [set(r.values) for r in term.match_expressions if (r.key, r.operator) == (HOSTNAME, "In")]
            hosts |= set.intersection(*listed) if listed else set()
        if hosts:
            # Early patches took a hostname for the node's name. Later ones find the node, so this does too.
            (slots,) = columns.label(HOSTNAME).among(hosts).nonzero()
            found.append(hosts | {columns.node(slot).name for slot in slots.tolist()})
    return found
