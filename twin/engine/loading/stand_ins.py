"""What a dump lacks, made up from the pods that it has, so that they are replaced as they would be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from twin.apiserver.admission.priority import SYSTEM_PRIORITIES
from twin.apiserver.records.pods import daemon_node, owner_of
from twin.apiserver.records.workloads import workload_from_manifest
from twin.apiserver.registry import find_object, load_object
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.cluster.scales import resource_of
from twin.cluster.stamps import reference_to
from twin.controllers.workloads.adoption import Deployments
from twin.controllers.workloads.daemonset import runs_on
from twin.controllers.workloads.statefulset import POD_INDEX, POD_NAME
from twin.kube.kinds import MODELLED, is_custom_group, kind_of
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.revisions import REVISION_HASH, TEMPLATE_HASH
from twin.kube.operators.registry import POD_SETS, operators_with
from twin.kube.operators.rollouts import ROLLOUT_HASH, ROLLOUT_KIND
from twin.kube.operators.strimzi import KAFKA_KIND, KAFKA_LABEL
from twin.kube.shared import Json
from twin.kube.template import PodTemplate
from twin.kube.wording import listed
from twin.kube.workloads import CONTROLLER_KINDS, STAND_IN_UID, TEMPLATE_GENERATION

_PER_POD_LABELS = (POD_NAME, POD_INDEX, REVISION_HASH, TEMPLATE_GENERATION)
_PARENTS = {
    TEMPLATE_HASH: {"apiVersion": "apps/v1", "kind": "Deployment"},
    ROLLOUT_HASH: {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"},
}
# Stand-ins count as accepted by a server, like the pods that they are made from.
_STAMP = {"uid": STAND_IN_UID}


def add_missing_classes(cluster: Cluster, pods: Iterable[Json]) -> None:
    """Adds the priority and runtime classes that admitted pods name, from what those pods show."""
    for pod in filter(is_from_server, pods):
        spec = pod.get("spec", {})
        if (name := spec.get("priorityClassName")) and name not in SYSTEM_PRIORITIES and "priority" in spec:
            policy = spec.get("preemptionPolicy", "PreemptLowerPriority")
            _add_class(cluster, "PriorityClass", name, {"value": spec["priority"], "preemptionPolicy": policy})
        if name := spec.get("runtimeClassName"):
            _add_class(cluster, "RuntimeClass", name, {"handler": name})


def with_implied_owners(cluster: Cluster, pods: list[Json]) -> list[Json]:
    """The pods, with the owners that their labels imply.

    A pod that has lost its owner reference, but has a Deployment's labels and hash, names its ReplicaSet by them.
    """

    def is_stray(pod: Json) -> bool:
        return "ownerReferences" not in pod["metadata"] and TEMPLATE_HASH in pod["metadata"].get("labels", ())

    def owned(pod: Json) -> Json:
        metadata = pod["metadata"]
        deployment = deployments.selecting(metadata["namespace"], metadata["labels"])
        if deployment is None:
            return pod
        name = f"{deployment.name}-{metadata['labels'][TEMPLATE_HASH]}"
        return pod | {
            "metadata": metadata | {"ownerReferences": [{"kind": "ReplicaSet", "name": name, "controller": True}]}
        }

    deployments = Deployments(cluster)
    return [owned(pod) if is_stray(pod) else pod for pod in pods]


def add_missing_owners(cluster: Cluster, pods: Iterable[Json]) -> list[Workload]:
    """Makes up the owners that pods name and the cluster lacks.

    For pods that are yet to be put, oldest first. Returns the stand-ins that are nobody's ReplicaSet.
    """
    groups: defaultdict[tuple[str, str, str], list[Json]] = defaultdict(list)
    for pod in pods:
        owner, namespace = owner_of(pod), pod["metadata"]["namespace"]
        missing = owner and f"{namespace}/{reference_to(owner)}" not in cluster.workloads
        # A member of a pod set comes back under its name once it has terminated.
        if missing and ("deletionTimestamp" not in pod["metadata"] or _qualified(owner) in POD_SETS):
            groups[namespace, owner.get("kind", ""), owner.get("name", "")].append(pod)
    added = [_add_owner(cluster, *identity, members) for identity, members in groups.items()]
    _match_deployments(cluster, [found for found in added if found.owner])
    added = [found for found in added if not found.owner] + _add_parents(cluster)
    _warn(cluster, added)
    return added


def note_members(cluster: Cluster, stand_ins: Iterable[Workload]) -> None:
    """Notes the templates of a custom owner's pods.

    Once the pods are there. An operator often gives each its own claim or labels, which its successor needs.
    """
    for owner in stand_ins:
        members = tuple(
            pod.template for pod in cluster.pods_of(owner.namespace, owner.reference) if not pod.terminating
        )
        if owner.kind not in CONTROLLER_KINDS and not owner.acts_as and len(set(members)) > 1:
            store(cluster, replace(owner, members=members))


def _add_class(cluster: Cluster, kind: str, name: str, fields: Json) -> None:
    if cluster.resource(kind, "", name) is None:
        load_object(
            cluster, {"apiVersion": MODELLED[kind].api_version, "kind": kind, "metadata": {"name": name}} | fields
        )


def _qualified(owner: Json) -> str:
    return kind_of({"kind": ""} | owner)


def _manifest(owner: Json, namespace: str, spec: Json) -> Json:
    kind, name, version = owner.get("kind", ""), owner.get("name", ""), owner.get("apiVersion", "")
    version = version if is_custom_group(version) else MODELLED[kind].api_version if kind in MODELLED else "v1"
    return {
        "apiVersion": version,
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace} | _STAMP,
        "spec": spec,
    }


def _add_owner(cluster: Cluster, namespace: str, kind: str, name: str, pods: list[Json]) -> Workload:
    newest, owner = pods[-1]["metadata"], owner_of(pods[-1])
    labels = {key: value for key, value in newest.get("labels", {}).items() if key not in _PER_POD_LABELS}
    shared = {k: v for k, v in labels.items() if all(pod["metadata"].get("labels", {}).get(k) == v for pod in pods)}
    pod_spec = {key: value for key, value in pods[-1].get("spec", {}).items() if key != "nodeName"}
    template = {"metadata": {"labels": labels, "annotations": newest.get("annotations", {})}, "spec": pod_spec}
    selector = shared if kind == "ReplicationController" else {"matchLabels": shared}
    manifest = _manifest(owner, namespace, {"replicas": len(pods), "selector": selector, "template": template})
    style = POD_SETS.get(_qualified(owner)) if all(_is_numbered(pod, name) for pod in pods) else None
    if kind == "ReplicaSet":
        for label, parent in _PARENTS.items():
            if name.endswith(suffix := f"-{labels.get(label)}"):
                reference = parent | {"name": name.removesuffix(suffix), "controller": True}
                manifest["metadata"]["ownerReferences"] = [reference | _STAMP]
    elif style is not None:
        manifest["spec"]["volumeClaimTemplates"] = _own_claims(cluster, newest, pod_spec, style.claim_name)
        return store(cluster, replace(workload_from_manifest(cluster, manifest), acts_as="PodSet"))
    elif kind == "StatefulSet" or _is_declared_stateful(cluster, owner, pods):
        manifest["spec"] |= _stateful_fields(cluster, pods, pod_spec)
        if kind != "StatefulSet":
            return store(cluster, replace(workload_from_manifest(cluster, manifest), acts_as="StatefulSet"))
    elif kind == "DaemonSet":
        _keep_to_its_nodes(cluster, pods, pod_spec)
        manifest["status"] = {"desiredNumberScheduled": len(pods)}
    elif kind == "Job":
        manifest["status"] = {"active": len(pods)}
        manifest["spec"] |= {"parallelism": len(pods), "manualSelector": True}
    return store(cluster, workload_from_manifest(cluster, manifest))


def _is_numbered(pod: Json, owner: str) -> bool:
    stem, _, index = pod["metadata"]["name"].rpartition("-")
    return bool(stem == owner and index.isdecimal())


def _is_declared_stateful(cluster: Cluster, owner: Json, pods: list[Json]) -> bool:
    """Whether `settings.kinds` calls it a StatefulSet, and its pods are numbered as those of one are."""
    declared = (each for each in cluster.settings.kinds if each.acts_as == "StatefulSet")
    return any(each.qualified in (_qualified(owner), owner.get("kind")) for each in declared) and all(
        _is_numbered(pod, owner.get("name", "")) for pod in pods
    )


def _own_claims(cluster: Cluster, newest: Json, pod_spec: Json, name_of: Callable[[str, str], str]) -> list[Json]:
    """Takes the newest pod's own claims out of `pod_spec`, as templates. A claim that the dump lacks is left out."""
    claims, volumes = [], []
    for volume in pod_spec.get("volumes", ()):
        claim_name = volume.get("persistentVolumeClaim", {}).get("claimName")
        if claim_name != name_of(volume.get("name", ""), newest["name"]):
            volumes.append(volume)
        elif claim := cluster.resource("PersistentVolumeClaim", newest["namespace"], claim_name):
            spec = {key: value for key, value in claim.manifest.json()["spec"].items() if key != "volumeName"}
            claims.append({"metadata": {"name": volume["name"]}, "spec": spec})
    pod_spec["volumes"] = volumes
    return claims


def _stateful_fields(cluster: Cluster, pods: list[Json], pod_spec: Json) -> Json:
    claims = _own_claims(cluster, pods[-1]["metadata"], pod_spec, "{}-{}".format)
    indexes = [int(tail) for pod in pods if (tail := pod["metadata"]["name"].rpartition("-")[2]).isdecimal()] or [0]
    replicas = min(max(indexes) - min(indexes) + 1, 2 * len(pods))
    return {"replicas": replicas, "ordinals": {"start": min(indexes)}, "volumeClaimTemplates": claims}


def _keep_to_its_nodes(cluster: Cluster, pods: list[Json], pod_spec: Json) -> None:
    """Its pods do not show its node affinity, so one that is not everywhere is held to where it is."""
    affinity = dict(pod_spec.get("affinity", {}))
    affinity.pop("nodeAffinity", None)
    pod_spec["affinity"] = affinity
    template, nodes = PodTemplate.from_manifest({"spec": pod_spec}), set(map(daemon_node, pods))
    if any(runs_on(template, node) for node in cluster.nodes.values() if node.name not in nodes):
        term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": sorted(filter(None, nodes))}]}
        affinity["nodeAffinity"] = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}


def _match_deployments(cluster: Cluster, replica_sets: list[Workload]) -> None:
    """A Deployment that came without its ReplicaSets takes that of its newest pods for the current one."""
    for replica_set in reversed(replica_sets):
        deployment = cluster.workloads.get(replica_set.scope)
        siblings = cluster.workloads_of(replica_set.namespace, replica_set.owner)
        is_deployment = deployment is not None and deployment.kind == "Deployment"
        if deployment and is_deployment and all(found.revision != deployment.revision for found in siblings):
            template = deployment.template.with_labels({TEMPLATE_HASH: replica_set.template.labels[TEMPLATE_HASH]})
            store(cluster, replace(replica_set, template=template, revision=deployment.revision))


def _add_parents(cluster: Cluster) -> list[Workload]:
    orphaned = {found.scope: found for found in cluster.workloads.values() if found.scope not in cluster.workloads}
    added = []
    for last in orphaned.values():
        sets = cluster.workloads_of(last.namespace, last.owner)
        active = [found for found in sets if found.replicas]
        source = (active or sets)[-1].manifest.json()
        owner, spec = owner_of(source), source["spec"]
        for labels in (spec["template"].get("metadata", {}).get("labels", {}), spec["selector"].get("matchLabels", {})):
            for label in _PARENTS:
                labels.pop(label, None)
        spec["replicas"] = sum(found.replicas for found in active)
        if len(active) > 1:
            spec |= {"paused": True, "strategy": {"rollingUpdate": {"maxSurge": 0}}}
        parent = workload_from_manifest(cluster, _manifest(owner, last.namespace, spec))
        # Without its steps, a Rollout that is in the middle of an update can only stay there.
        if parent.qualified_kind == ROLLOUT_KIND and len(active) <= 1:
            parent = replace(parent, acts_as="Rollout")
        added.append(store(cluster, replace(parent, revision=(active or sets)[-1].revision)))
    return added


def _warn(cluster: Cluster, stand_ins: list[Workload]) -> None:
    operators, by_kind = operators_with(cluster.settings.kinds), defaultdict[tuple[str, bool], list[str]](list)
    for found in stand_ins:
        kind = found.qualified_kind
        if not _has_resource(cluster, found) or (kind not in operators and not found.acts_as):
            is_known = found.kind in CONTROLLER_KINDS or bool(found.acts_as) or kind == ROLLOUT_KIND
            by_kind[found.kind, is_known].append(f"{found.namespace}/{found.name}")
    for (kind, is_known), members in sorted(by_kind.items()):
        names = listed(members, 5)
        if is_known:
            cluster.warn(f"Pods belong to a {kind} that is missing, so it is made up from them: {names}.")
        else:
            cluster.warn(f"The twin does not know the controller {kind}, and takes it to keep its pod count: {names}.")


def _has_resource(cluster: Cluster, stand_in: Workload) -> bool:
    """Whether the input has the custom resource that a stand-in's pods come from."""
    if stand_in.kind == "StrimziPodSet":
        return bool(find_object(cluster, KAFKA_KIND, stand_in.namespace, stand_in.template.labels.get(KAFKA_LABEL, "")))
    return bool(resource_of(cluster, stand_in))
