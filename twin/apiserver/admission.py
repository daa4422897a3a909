"""What the API server's admission plugins add to a pod or a claim, and the pods that they refuse."""

from __future__ import annotations

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.kube.faults import suggestion
from twin.kube.objects import Object, PersistentVolumeClaim
from twin.kube.podspec import Container, PodSpec, Resources
from twin.kube.quantity import thousandths
from twin.kube.shared import Document, Json
from twin.kube.taints import NO_EXECUTE, NOT_READY, UNREACHABLE, Toleration
from twin.kube.template import PodTemplate
from twin.kube.workloads import Limit, LimitRange, PriorityClass, RuntimeClass

ADMISSION_KINDS = ("PriorityClass", "RuntimeClass", "LimitRange")
SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_DEFAULT_CLASS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")


class Refused(Exception):
    """The API server would not create the pod."""


def admit(cluster: Cluster, namespace: str, template: PodTemplate) -> PodTemplate:
    """Raises Refused."""
    spec = template.spec
    for limit_range in cluster.resources("LimitRange", namespace):
        for limit in limit_range.manifest.view(LimitRange).spec.limits:
            if limit.type == "Container":
                spec = replace(
                    spec,
                    containers=tuple(_within(limit, container) for container in spec.containers),
                    init_containers=tuple(_within(limit, container) for container in spec.init_containers),
                )
    spec = with_default_tolerations(cluster, _with_runtime_class(cluster, with_priority(cluster, spec)))
    return PodTemplate.of(template.labels, template.annotations, spec)


def with_priority(cluster: Cluster, spec: PodSpec) -> PodSpec:
    """Raises Refused."""
    name = spec.priority_class_name
    if name in SYSTEM_PRIORITIES:
        return replace(spec, priority=SYSTEM_PRIORITIES[name])
    if name:
        chosen = cluster.view(PriorityClass, "", name)
    else:
        classes = (resource.manifest.view(PriorityClass) for resource in cluster.resources("PriorityClass"))
        chosen = min((found for found in classes if found.global_default), key=lambda found: found.value, default=None)
    if chosen is not None:
        return replace(
            spec,
            priority_class_name=chosen.metadata.name,
            priority=chosen.value,
            preemption_policy=chosen.preemption_policy,
        )
    if name and spec.priority is None:
        known = [*SYSTEM_PRIORITIES, *(resource.name for resource in cluster.resources("PriorityClass"))]
        raise Refused(f"no PriorityClass with name {name} was found{suggestion(name, known)}")
    return replace(spec, priority=spec.priority or 0)


def with_default_tolerations(cluster: Cluster, spec: PodSpec) -> PodSpec:
    settings = cluster.settings
    added = tuple(
        Toleration(key=key, operator="Exists", effect=NO_EXECUTE, toleration_seconds=seconds)
        for key, seconds in (
            (NOT_READY, settings.default_not_ready_toleration_seconds),
            (UNREACHABLE, settings.default_unreachable_toleration_seconds),
        )
        if not any(own.key in ("", key) and own.effect in ("", NO_EXECUTE) for own in spec.tolerations)
    )
    return replace(spec, tolerations=spec.tolerations + added) if added else spec


def injected_into(pod: PodTemplate, source: PodTemplate) -> PodTemplate | None:
    """What a real cluster's webhooks added to a pod that was made from `source`, such as a mesh's proxy."""
    # Tolerations of Kubernetes' own taints are the twin's to add.
    tolerations = tuple(found for found in pod.spec.tolerations if not found.key.startswith("node.kubernetes.io/"))
    added = _lacking(source.spec, replace(pod.spec, tolerations=tolerations))
    return PodTemplate.of({}, {}, added) if added != PodSpec() else None


def with_injected(template: PodTemplate, injected: PodTemplate) -> PodTemplate:
    own, added = template.spec, _lacking(template.spec, injected.spec)
    return template.with_spec(
        containers=own.containers + added.containers,
        init_containers=added.init_containers + own.init_containers,
        tolerations=own.tolerations + added.tolerations,
    )


def _lacking(own: PodSpec, other: PodSpec) -> PodSpec:
    names = {container.name for container in (*own.containers, *own.init_containers)}
    return PodSpec(
        containers=tuple(found for found in other.containers if found.name not in names),
        init_containers=tuple(found for found in other.init_containers if found.name not in names),
        tolerations=tuple(found for found in other.tolerations if found not in own.tolerations),
    )


def default_storage_class(cluster: Cluster) -> str | None:
    """The newest, if several are marked."""
    for resource in reversed(cluster.resources("StorageClass")):
        annotations = resource.manifest.view(Object).metadata.annotations
        if any(annotations.get(key) == "true" for key in _DEFAULT_CLASS):
            return resource.name
    return None


def with_default_class(cluster: Cluster, claim: Document) -> Document:
    view = claim.view(PersistentVolumeClaim)
    if view.spec.storage_class_name is not None or view.storage_class or view.spec.volume_name:
        return claim
    if (name := default_storage_class(cluster)) is None:
        return claim
    manifest: Json = claim.json()
    manifest.setdefault("spec", {})["storageClassName"] = name
    return Document.of(manifest)


def _with_runtime_class(cluster: Cluster, spec: PodSpec) -> PodSpec:
    name = spec.runtime_class_name
    if not name:
        return spec
    runtime = cluster.view(RuntimeClass, "", name)
    if runtime is None:
        raise Refused(f'RuntimeClass "{name}" not found')
    for key, value in runtime.scheduling.node_selector.items():
        if spec.node_selector.get(key, value) != value:
            raise Refused(f'its nodeSelector for {key} conflicts with that of RuntimeClass "{name}"')
    return replace(
        spec,
        overhead=runtime.overhead.pod_fixed or spec.overhead,
        node_selector=spec.node_selector | runtime.scheduling.node_selector,
        tolerations=tuple(dict.fromkeys(spec.tolerations + runtime.scheduling.tolerations)),
    )


def _within(limit: Limit, container: Container) -> Container:
    own = container.resources or Resources()
    default_limits = limit.max | limit.default
    limits = default_limits | own.limits
    # A container's own limit has become its request before admission sees it.
    requests = limit.min | default_limits | limit.default_request | own.limits | own.requests
    for name, request in requests.items():
        wanted, most = thousandths(request), limits.get(name, request)
        about = f"container {container.name}"
        if wanted > thousandths(most):
            raise Refused(f"{about} requests {request} of {name}, above the limit of {most} that a LimitRange gives it")
        if name in limit.min and wanted < thousandths(limit.min[name]):
            raise Refused(f"minimum {name} usage per Container is {limit.min[name]}, but {about} requests {request}")
        if name in limit.max and thousandths(most) > thousandths(limit.max[name]):
            raise Refused(f"maximum {name} usage per Container is {limit.max[name]}, but {about} has a limit of {most}")
    return replace(container, resources=Resources(requests=requests, limits=limits)) if requests else container
