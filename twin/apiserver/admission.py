"""The API server's admission plugins: what they add to an object, and the objects that they refuse."""

from __future__ import annotations

import msgspec
from msgspec.structs import replace

from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.cluster.objects import AnyObject, Pod, Resource
from twin.cluster.state import Config
from twin.kube.faults import suggestion
from twin.kube.kinds import kind_of
from twin.kube.objects import PersistentVolumeClaim, StorageClass
from twin.kube.podspec import Container, PodSpec, Resources
from twin.kube.quantity import thousandths
from twin.kube.shared import Document, Json
from twin.kube.taints import NO_EXECUTE, NOT_READY, UNREACHABLE, Toleration
from twin.kube.template import PodTemplate
from twin.kube.workloads import Limit, LimitRange, PriorityClass, RuntimeClass

ADMISSION_KINDS = ("PriorityClass", "RuntimeClass", "LimitRange")
SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_DEFAULT_CLASS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")


def admit(cluster: Cluster, new: AnyObject) -> AnyObject:
    """An object as admission lets it in. Raises Refused."""
    if isinstance(new, Pod):
        workload = cluster.workloads.get(new.scope) if new.owner else None
        template = admit_template(cluster, new.namespace, new.template, workload.injected if workload else None)
        return replace(new, template=template)
    if isinstance(new, Resource) and new.kind == "PersistentVolumeClaim":
        return replace(new, manifest=with_default_class(cluster, new.manifest))
    return new


def admit_template(
    cluster: Cluster, namespace: str, template: PodTemplate, injected: PodTemplate | None = None
) -> PodTemplate:
    """The part of a pod's admission that gives the same for all pods that are alike. Raises Refused."""
    if _Admitted not in cluster.companions:
        cluster.companions[_Admitted] = _Admitted(cluster)
    known: _Admitted = cluster.companions[_Admitted]
    key = namespace, template, injected
    if key not in known:
        known[key] = _mutate(cluster, namespace, template if injected is None else with_injected(template, injected))
    return known[key]


def admit_change(cluster: Cluster, before: Json | None, after: Json) -> Json:
    """A manifest that a user writes, as admission lets it in. `before` is None for a new object. Raises Refused."""
    kind = kind_of(after)
    if kind == "PriorityClass" and after.get("globalDefault"):
        for other in cluster.resources(kind):
            if other.name != after["metadata"]["name"] and other.manifest.view(PriorityClass).global_default:
                raise Refused(f"PriorityClass {other.name} is already marked as default, and only one can be")
    elif kind == "PersistentVolumeClaim" and before is not None:
        _check_resize(cluster, *(msgspec.convert(claim, PersistentVolumeClaim) for claim in (before, after)))
    elif kind == "Pod" and before is not None:
        spec = with_default_tolerations(cluster, msgspec.convert(after["spec"], PodSpec))
        restored = {
            field: before["spec"][field] for field in ("priority", "preemptionPolicy") if field in before["spec"]
        }
        return after | {"spec": restored | after["spec"] | {"tolerations": msgspec.to_builtins(list(spec.tolerations))}}
    return after


class _Admitted(dict[tuple[str, PodTemplate, PodTemplate | None], PodTemplate]):
    """What `admit_template` has given, for as long as nothing that it reads has changed."""

    def __init__(self, cluster: Cluster) -> None:
        cluster.watch(Config, lambda old, new: self.clear())
        cluster.watch(Resource, self._resource_changed)

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        if (resource := new or old) and resource.kind in ADMISSION_KINDS:
            self.clear()


def _mutate(cluster: Cluster, namespace: str, template: PodTemplate) -> PodTemplate:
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


def _check_resize(cluster: Cluster, old: PersistentVolumeClaim, new: PersistentVolumeClaim) -> None:
    storage = cluster.view(StorageClass, "", old.storage_class)
    if new.size > old.size and old.spec.volume_name and not (storage and storage.allow_volume_expansion):
        raise Refused("a claim can be resized only if its StorageClass has allowVolumeExpansion")


def with_priority(cluster: Cluster, spec: PodSpec) -> PodSpec:
    """A pod's spec with the priority of its class. Raises Refused."""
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
    """The name of the default StorageClass: the newest, if several are marked."""
    for resource in reversed(cluster.resources("StorageClass")):
        annotations = resource.manifest.view(StorageClass).metadata.annotations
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
