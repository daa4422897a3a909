"""How a custom resource takes over the pods and ReplicaSets that a dump shows it to have."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.deletion import dependents_of
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource, Workload
from twin.controllers.workloads.adoption import adopt_pod
from twin.controllers.workloads.deployment import new_replica_set
from twin.kube.manifests.revisions import fingerprint_of
from twin.kube.operators.description import Behaviour, Child
from twin.kube.operators.rollouts import ROLLOUT_HASH
from twin.kube.workloads import CONTROLLER_KINDS


def as_dumped(cluster: Cluster, resource: Resource, child: Child) -> Child | None:
    """A custom workload as the built-in one that the real operator made in its place, if it did.

    None if it made several, since nothing tells which of them a change is for.
    """
    if child.custom is None or child.acts_as == "Rollout":
        return child
    made = [
        found
        for found in dependents_of(cluster, resource.kind, resource.namespace, resource.name)
        if isinstance(found, Workload) and found.kind in ("Deployment", "StatefulSet")
    ]
    if child.acts_as == "PodSet":
        made = [found for found in made if found.name == child.name]
    else:
        made = [found for found in made if found.kind == child.kind] or made
    if len(made) != 1:
        return None if made else child
    spec = {field: value for field, value in child.spec.items() if field in ("replicas", "selector", "template")}
    if not child.is_exact:
        pod = spec["template"]["spec"]
        main = pod["containers"][0] | {"name": made[0].template.spec.containers[0].name}
        spec["template"] = spec["template"] | {"spec": pod | {"containers": [main, *pod["containers"][1:]]}}
    return Child(made[0].kind, made[0].name, spec)


def behaviour_for(cluster: Cluster, stand_in: Workload, wanted: Behaviour) -> Behaviour:
    """What a stand-in can act as. A StatefulSet would not count pods that are not numbered, and make them again."""
    pods = cluster.workload_pods(stand_in.namespace, stand_in.reference)
    return "" if wanted in ("StatefulSet", "PodSet") and not all(pod.has_fixed_name for pod in pods) else wanted


def known_revisions(cluster: Cluster, stand_in: Workload) -> dict[str, str]:
    """The revisions of its ReplicaSets, by the fingerprints of the templates that they were made from."""
    known = {}
    for found in cluster.workloads_of(stand_in.namespace, stand_in.reference):
        template = found.manifest.json()["spec"]["template"]
        template.get("metadata", {}).get("labels", {}).pop(ROLLOUT_HASH, None)
        known[fingerprint_of(template)] = found.revision
    return known


def gather_pods(cluster: Cluster, workload: Workload) -> None:
    """Puts the pods that a workload owns itself into a ReplicaSet, through which a Deployment counts them."""
    pods = cluster.pods_of(workload.namespace, workload.reference)
    if pods and workload.kind not in CONTROLLER_KINDS:
        fresh = new_replica_set(cluster, workload)
        replica_set = store(cluster, replace(fresh, replicas=workload.replicas, selector=workload.selector))
        for pod in pods:
            adopt_pod(cluster, pod, replica_set)
