"""Pods, from and to their manifests."""

from __future__ import annotations

from collections.abc import Callable
from typing import get_args

import msgspec
from msgspec.structs import replace

from twin.apiserver.finalizers import stopped
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Disruption, Pod, Workload
from twin.cluster.stamps import condition_of, controller_of, reference_to, time_of
from twin.kube.finalizers import holding
from twin.kube.kinds import is_custom_group
from twin.kube.manifests.revisions import REVISION_HASH, TEMPLATE_HASH
from twin.kube.podspec import PodSpec, unpinned
from twin.kube.shared import Document, Json
from twin.kube.template import PodTemplate
from twin.kube.workloads import CONFIG_SOURCE, CONTROLLER_KINDS, TEMPLATE_GENERATION, WorkloadView

_SHARED_METADATA = ("generateName", "ownerReferences", "finalizers")
_STARTING = (None, "ContainerCreating", "PodInitializing")
_CRASHES_IN_A_LOOP = 3
_STUCK_AFTER_MS = 600_000
DAEMON_GENERATION = "deprecated.daemonset.template.generation"

Completion = Callable[[Cluster, PodSpec], PodSpec]  # adds to a pod's spec before its template is made


def is_finished(manifest: Json) -> bool:
    """Whether a pod has succeeded or failed. Such a pod takes no room."""
    return manifest.get("status", {}).get("phase") in ("Succeeded", "Failed")


def has_record(manifest: Json) -> bool:
    """Whether a pod is kept. A finished one is only if it has been deleted and finalizers hold it."""
    metadata = manifest["metadata"]
    return not is_finished(manifest) or (
        "deletionTimestamp" in metadata and bool(holding(metadata.get("finalizers", ())))
    )


def owner_of(manifest: Json) -> Json:
    """A pod's controller, unless that is one that would not replace it."""
    controller = controller_of(manifest)
    kind, version = controller.get("kind"), controller.get("apiVersion", "")
    if kind in CONTROLLER_KINDS and is_custom_group(version):
        # OpenKruise and TiDB have a StatefulSet of their own, with other rules.
        return controller | {"kind": f"{kind}.{version.partition('/')[0]}"}
    return {} if kind in ("Node", "Pod") else controller


def daemon_node(manifest: Json) -> str | None:
    """Where a daemon pod is, or waits to be."""
    spec = manifest.get("spec", {})
    return spec.get("nodeName") or _pinned_node(msgspec.convert(spec, PodSpec))


def pod_from_manifest(
    cluster: Cluster, manifest: Json, epoch_ms: int | None = None, complete: Completion | None = None
) -> Pod:
    """A pod's record, to be stored at once, after its node and its owners. One with a node is already there."""
    metadata = manifest["metadata"]
    namespace, name = metadata["namespace"], metadata["name"]
    owner = reference_to(controller) if (controller := owner_of(manifest)) else ""
    template, pinned_node = _template(cluster, manifest, owner, complete)
    workload = cluster.workloads.get(f"{namespace}/{owner}")
    common = Pod(
        namespace=namespace,
        name=name,
        ordinal=0,
        template=template,
        workload=(workload.owner or owner) if workload else _implied_workload(name, owner, template),
        owner=owner,
        revision=_revision(workload, template) if workload else "",
        created_ms=0,
        pinned_node=pinned_node,
        manifest=shared_part(manifest, pinned_node),
    )
    return pod_like(cluster, common, manifest, epoch_ms)


def pod_like(cluster: Cluster, sibling: Pod, manifest: Json, epoch_ms: int | None) -> Pod:
    """A pod's record, given that of a sibling."""
    metadata, node = manifest["metadata"], manifest.get("spec", {}).get("nodeName") or None
    old = cluster.pods.get(f"{sibling.namespace}/{metadata['name']}")
    pod = Pod(
        namespace=sibling.namespace,
        name=metadata["name"],
        ordinal=old.ordinal if old else cluster.next_ordinal(),
        template=sibling.template,
        workload=sibling.workload,
        owner=sibling.owner,
        revision=sibling.revision,
        created_ms=time_of(cluster, metadata.get("creationTimestamp"), epoch_ms),
        nominated_node=None if node else manifest.get("status", {}).get("nominatedNodeName") or None,
        pinned_node=sibling.pinned_node and (node or sibling.pinned_node),
        manifest=sibling.manifest,
        uid=metadata.get("uid", ""),
        annotations=metadata.get("annotations") or None,
        finalizers=holding(metadata["finalizers"]) if "finalizers" in metadata else (),
    )
    if "deletionTimestamp" in metadata:
        if old is not None and old.terminating:
            pod = replace(pod, deleted_ms=old.deleted_ms, deletion_reason=old.deletion_reason, ending=old.ending)
        else:
            pod = replace(pod, deleted_ms=cluster.now_ms, deletion_reason="being deleted when it was recorded")
            if (reason := condition_of(manifest, "DisruptionTarget").get("reason")) in get_args(Disruption):
                pod = replace(pod, ending=reason)
        if pod.finalizers and (node is None or is_finished(manifest)):
            return stopped(replace(pod, node=node))
    return _placed(cluster, pod, node, manifest, epoch_ms) if node else pod


def shared_part(manifest: Json, pinned_node: str | None) -> Document:
    """What a pod's manifest holds besides its record's own fields."""
    spec = dict(manifest.get("spec", ()))
    spec.pop("nodeName", None)
    if pinned_node and "affinity" in spec:
        spec["affinity"] = {field: value for field, value in spec["affinity"].items() if field != "nodeAffinity"}
    metadata = {field: value for field, value in manifest["metadata"].items() if field in _SHARED_METADATA}
    return Document.of({"metadata": metadata, "spec": spec})


def pod_manifest(cluster: Cluster, pod: Pod) -> Json:
    """The pod as it was given, or as its owner's template has it, with what admission and the scheduler added."""
    return pod_as_made_by(cluster.workloads.get(f"{pod.namespace}/{pod.owner}"), pod)


def pod_as_made_by(owner: Workload | None, pod: Pod) -> Json:
    """`pod_manifest`, given the pod's owner as it is or as it was."""
    if pod.manifest is not None:
        given, annotations = pod.manifest.json(), pod.annotations or {}
    else:
        given = owner.manifest.json()["spec"].get("template", {}) if owner and owner.revision == pod.revision else {}
        annotations = given.pop("metadata", {}).get("annotations", {})
    own = msgspec.json.decode(
        msgspec.json.encode(replace(pod.template.spec, node_name=pod.node or pod.stopped_on or ""))
    )
    spec = {"preemptionPolicy": pod.template.spec.preemption_policy} | given.get("spec", {}) | own
    for field in own.keys() & {"containers", "initContainers"}:
        whole = {item["name"]: item for item in given.get("spec", {}).get(field, ())}
        spec[field] = [_admitted_container(item, whole.get(item["name"], {})) for item in own[field]]
    if "volumes" in own:
        volumes = (*own["volumes"], *given.get("spec", {}).get("volumes", ()))
        order = (*given.get("spec", {}).get("volumes", ()), *own["volumes"])
        by_name = {volume["name"]: volume for volume in volumes}
        spec["volumes"] = [by_name[name] for name in dict.fromkeys(volume["name"] for volume in order)]
    metadata = given.get("metadata", {}) | {"name": pod.name, "namespace": pod.namespace, "labels": dict(pod.labels)}
    metadata |= {"annotations": annotations | pod.template.annotations} | ({"uid": pod.uid} if pod.uid else {})
    if pod.finalizers:
        metadata.setdefault("finalizers", list(pod.finalizers))
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def _admitted_container(admitted: Json, whole: Json) -> Json:
    """Admission sets a container's resources, and the record keeps only a part of its other fields."""
    resources = whole.get("resources", {}) | admitted.get("resources", {})
    return admitted | whole | {"resources": resources}


def _template(
    cluster: Cluster, manifest: Json, owner: str, complete: Completion | None
) -> tuple[PodTemplate, str | None]:
    """The pod's template, and the node that it is pinned to. That, or its own node, would keep pods from sharing it."""
    metadata, spec = manifest["metadata"], msgspec.convert(manifest.get("spec", {}), PodSpec)
    labels, annotations = metadata.get("labels", {}), metadata.get("annotations", {})
    node, pinned_node = spec.node_name or None, None
    spec = replace(spec, node_name="")
    if owner.startswith("daemonset/"):
        pinned_node = node or _pinned_node(spec)
        spec = unpinned(spec) if pinned_node else spec
    if "kubernetes.io/config.mirror" in annotations or controller_of(manifest).get("kind") == "Node":
        annotations = {CONFIG_SOURCE: "file"} | annotations
    return PodTemplate.of(labels, annotations, complete(cluster, spec) if complete else spec), pinned_node


def _pinned_node(spec: PodSpec) -> str | None:
    required = spec.affinity.node_affinity.required
    fields = [field for term in required.node_selector_terms for field in term.match_fields] if required else []
    return next((field.values[0] for field in fields if field.operator == "In" and len(field.values) == 1), None)


def _implied_workload(name: str, owner: str, template: PodTemplate) -> str:
    suffix = f"-{template.labels.get(TEMPLATE_HASH)}"
    if owner.startswith("replicaset/") and owner.endswith(suffix):
        return f"deployment/{owner.removeprefix('replicaset/').removesuffix(suffix)}"
    return owner or f"pod/{name}"


def _revision(owner: Workload, template: PodTemplate) -> str:
    """The revision that a pod was made from.

    A pod that is out of date keeps Kubernetes' own hash, which equals no revision of the twin's.
    """
    real = template.labels.get(REVISION_HASH)
    if real is None or owner.kind not in ("StatefulSet", "DaemonSet"):
        return owner.revision
    known = next((revision for revision, label in owner.real_hashes.items() if label == real), None)
    if owner.kind == "StatefulSet":
        return known or (real if owner.revision in owner.real_hashes else owner.revision)
    own = template.labels.get(TEMPLATE_GENERATION)
    wanted = owner.manifest.view(WorkloadView).metadata.annotations.get(DAEMON_GENERATION)
    return owner.revision if own is None or wanted in (None, own) else known or real


def _placed(cluster: Cluster, pod: Pod, node: str, manifest: Json, epoch_ms: int | None) -> Pod:
    status, readiness = manifest.get("status", {}), condition_of(manifest, "Ready")
    containers = (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ()))
    crashing = bool(containers) and any(map(_is_crashing, containers))
    started = status.get("phase") != "Pending"
    if readiness:
        ready = readiness.get("status") == "True"
    else:
        ready = started and not crashing and all(c.get("ready", True) for c in status.get("containerStatuses", ()))
    bound = status.get("startTime") or condition_of(manifest, "PodScheduled").get("lastTransitionTime")
    bound_ms = time_of(cluster, bound, epoch_ms) if bound else pod.created_ms
    changed_ms = (
        time_of(cluster, readiness["lastTransitionTime"], epoch_ms) if "lastTransitionTime" in readiness else None
    )
    cut_off = node in cluster.nodes and not cluster.nodes[node].ready
    stuck = not cut_off and changed_ms is not None and cluster.now_ms - changed_ms > _STUCK_AFTER_MS
    return replace(
        pod,
        node=node,
        bound_ms=bound_ms,
        running=ready or (started and (cut_off or crashing)),
        ready=ready,
        ready_ms=0 if not ready else bound_ms if changed_ms is None else changed_ms,
        broken=not ready and (crashing or stuck),
        restarts=max(container.get("restartCount", 0) for container in containers) if containers else 0,
    )


def _is_crashing(container: Json) -> bool:
    """Whether a container is crash-looping. Between crashes it is not waiting, and only its restarts give it away."""
    waiting = container.get("state", {}).get("waiting", {}).get("reason") not in _STARTING
    return not container.get("ready") and (waiting or container.get("restartCount", 0) >= _CRASHES_IN_A_LOOP)
