"""Which record holds each kind, and how an object is found, read and loaded."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from twin.apiserver.admission import mutate, validate
from twin.apiserver.admission.default_toleration_seconds import with_default_tolerations
from twin.apiserver.admission.priority import with_priority
from twin.apiserver.errors import Refused
from twin.apiserver.records.jobs import put_status
from twin.apiserver.records.nodes import node_from_manifest, node_manifest
from twin.apiserver.records.pods import has_record, pod_from_manifest, pod_manifest
from twin.apiserver.records.resources import resource_from_manifest, resource_manifest
from twin.apiserver.records.workloads import workload_from_manifest, workload_manifest
from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import ApiObject, Node, Pod, Resource, Workload
from twin.kube.faults import suggestion
from twin.kube.kinds import BUILT_IN, is_namespaced, is_spelling_of, kind_of
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.clean import describe
from twin.kube.manifests.redaction import hide_secrets
from twin.kube.objects import Object
from twin.kube.operators.registry import OPERATORS, operators_with
from twin.kube.podspec import PodSpec
from twin.kube.releases.defaults import with_defaults
from twin.kube.selectors import NAMESPACE_NAME, Labels
from twin.kube.shared import Json
from twin.kube.workloads import CONTROLLER_KINDS

SYSTEM_NAMESPACES = ("default", "kube-system", "kube-public", "kube-node-lease")


class Storage(NamedTuple):
    """How the objects of some kinds are kept."""

    record: type[ApiObject]
    key: Callable[[str, str, str], str]  # from the kind, the namespace and the name
    from_manifest: Callable[[Cluster, Json, int | None], Any]
    to_manifest: Callable[[Cluster, Any], Json]
    loading_order: int  # each object comes after those that it is admitted or understood by


_RESOURCES = Storage(Resource, "{}/{}/{}".format, resource_from_manifest, resource_manifest, 0)
_WORKLOADS = Storage(
    Workload,
    lambda kind, namespace, name: f"{namespace}/{kind.lower()}/{name}",
    workload_from_manifest,
    workload_manifest,
    2,
)
_STORAGE = {
    "Node": Storage(Node, "{2}".format, node_from_manifest, node_manifest, 0),
    "PersistentVolumeClaim": _RESOURCES._replace(loading_order=1),
    **dict.fromkeys(CONTROLLER_KINDS, _WORKLOADS),
    "Pod": Storage(Pod, "{1}/{2}".format, pod_from_manifest, pod_manifest, 3),
}
_BY_RECORD = {storage.record: storage for storage in (*_STORAGE.values(), _RESOURCES)}


def loading_order(manifest: Json) -> int:
    return _STORAGE.get(kind_of(manifest), _RESOURCES).loading_order


def record_of(cluster: Cluster, manifest: Json, epoch_ms: int | None = None) -> Any:
    """The record of a clean manifest, before admission. `epoch_ms` is as for `time_of`."""
    return _STORAGE.get(kind_of(manifest), _RESOURCES).from_manifest(cluster, manifest, epoch_ms)


def loaded_record(cluster: Cluster, manifest: Json, epoch_ms: int | None = None) -> Any:
    """The record of an object that exists already. Raises Refused, but never for what a real server has admitted."""
    return _loaded_record(cluster, manifest, kind_of(manifest), is_from_server(manifest), epoch_ms)


def _loaded_record(cluster: Cluster, manifest: Json, kind: str, is_admitted: bool, epoch_ms: int | None) -> Any:
    if kind == "Pod" and is_admitted:
        return pod_from_manifest(cluster, manifest, epoch_ms, _as_any_server_admits)
    return mutate(cluster, _STORAGE.get(kind, _RESOURCES).from_manifest(cluster, manifest, epoch_ms))


def _as_any_server_admits(cluster: Cluster, spec: PodSpec) -> PodSpec:
    if spec.priority is None:
        with suppress(Refused):
            spec = with_priority(cluster, spec)
    return with_default_tolerations(cluster, spec)


def load_object(cluster: Cluster, manifest: Json, epoch_ms: int | None = None) -> ApiObject | None:
    """Makes an object be as its manifest says, status and all. A finished pod is removed, and gives None."""
    kind, metadata = kind_of(manifest), manifest["metadata"]
    if kind == "Pod" and not has_record(manifest):
        if finished := find_object(cluster, kind, metadata["namespace"], metadata["name"]):
            remove(cluster, finished)
        return None
    is_admitted = is_from_server(manifest)
    record: ApiObject = _loaded_record(cluster, manifest, kind, is_admitted, epoch_ms)
    if not is_admitted and record.key not in cluster.table(type(record)):
        try:
            validate(cluster, record)
        except Refused as refusal:
            cluster.warn(f"{describe(manifest)} is taken to exist already; a new one would be refused: {refusal}.")
    store(cluster, record)  # type: ignore[type-var]
    if isinstance(record, Workload):
        put_status(cluster, record, manifest.get("status", {}), epoch_ms)
    return record


def manifest_of(cluster: Cluster, record: ApiObject) -> Json:
    """An object as a client reads it, with its defaults. The caller may change this copy."""
    return as_read(cluster, _BY_RECORD[type(record)].to_manifest(cluster, record))


def as_read(cluster: Cluster, manifest: Json) -> Json:
    """A copy of a stored manifest with its defaults, and without the secrets that the scenario does not keep."""
    kind = kind_of(manifest)
    # What an earlier release stored may hold secrets that a new manifest has hidden.
    return with_defaults(manifest if cluster.settings.store_secrets else hide_secrets(manifest, kind), kind)


def labels_of(record: ApiObject) -> Labels:
    if isinstance(record, Node | Pod):
        return record.labels
    labels = record.manifest.view(Object).metadata.labels
    return labels | {NAMESPACE_NAME: record.name} if record.kind == "Namespace" else labels


def find_object(cluster: Cluster, kind: str, namespace: str, name: str) -> ApiObject | None:
    """An object by its qualified kind. `namespace` is ignored for a kind that has none."""
    storage = _STORAGE.get(kind, _RESOURCES)
    table = cluster.table(storage.record)
    for home in (namespace, "") if is_namespaced(kind) else ("",):
        if found := table.get(storage.key(kind, home, name)):
            return found
    return _undeclared_namespace(cluster, name) if kind == "Namespace" and name in namespaces_of(cluster) else None


def objects_of(cluster: Cluster, kind: str, namespace: str | None) -> list[ApiObject]:
    """The objects of a qualified kind, in order of creation. With None, those of every namespace."""
    found: Iterable[ApiObject]
    if kind == "Namespace":
        return [
            cluster.resource(kind, "", name) or _undeclared_namespace(cluster, name) for name in namespaces_of(cluster)
        ]
    if kind not in _STORAGE or _STORAGE[kind].record is Resource:
        found = cluster.resources(kind)
    else:
        found = (each for each in cluster.table(_STORAGE[kind].record).values() if getattr(each, "kind", kind) == kind)
    return [each for each in found if namespace is None or getattr(each, "namespace", "") in ("", namespace)]


def namespaces_of(cluster: Cluster) -> list[str]:
    """Those that are declared, those that hold something, and those that every cluster has."""
    names = {*SYSTEM_NAMESPACES, *(found.name for found in cluster.resources("Namespace"))}
    for table in (cluster.pods, cluster.workloads, cluster.table(Resource)):
        names.update(found.namespace for found in table.values())
    return sorted(names - {""})


def resolve_kind(cluster: Cluster, spelling: str) -> str:
    """The qualified name of a custom kind, from `rollout`, `Rollout` or `rollouts.argoproj.io`. Others stay."""
    if spelling in BUILT_IN:
        return spelling
    kinds = (kind for kind in cluster.resource_kinds() if kind not in BUILT_IN and is_spelling_of(spelling, kind))
    # Many operators have a Cluster. The one that is modelled is the likeliest to be meant.
    return min(kinds, key=lambda kind: kind not in OPERATORS, default=spelling)


def stand_in_for(cluster: Cluster, kind: str, namespace: str, name: str) -> Workload | None:
    """The workload that stands for a custom resource that owns pods or ReplicaSets."""
    if kind in BUILT_IN:
        return None
    short, _, group = kind.partition(".")
    found = cluster.workloads.get(_WORKLOADS.key(kind if short in CONTROLLER_KINDS else short, namespace, name))
    own_group = found.qualified_kind.partition(".")[2] if found else ""
    return None if group and own_group and not group.endswith(own_group) else found


def get_object(cluster: Cluster, spelling: str, namespace: str, name: str) -> ApiObject:
    """An object that a user names. Raises Refused, with what they may have meant."""
    kind = resolve_kind(cluster, spelling)
    stand_in, found = stand_in_for(cluster, kind, namespace, name), find_object(cluster, kind, namespace, name)
    if found and (stand_in is None or kind in operators_with(cluster.settings.kinds)):
        return found
    if stand_in:
        return stand_in
    others = (
        *objects_of(cluster, kind, None),
        *(found for found in cluster.workloads.values() if found.kind == spelling),
    )
    known = [(getattr(other, "namespace", ""), other.name) for other in others]
    raise Refused(not_found(spelling, namespace if is_namespaced(kind) else "", name, known), "NotFound")


def _undeclared_namespace(cluster: Cluster, name: str) -> Resource:
    return resource_from_manifest(cluster, {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})


def not_found(what: str, namespace: str, name: str, known: list[tuple[str, str]]) -> str:
    """The message for a missing object. `known` holds the namespace and name of each that there is."""
    message = f'there is no {what} "{name}"' + (f" in namespace {namespace}" if namespace else "")
    if elsewhere := sorted(home for home, other in known if other == name):
        return f"{message}; there is one in namespace {elsewhere[0]}"
    neighbours = [other for home, other in known if home == namespace]
    # A generated pod name is nearer to its stem than any measure of spelling can tell.
    longer = [other for other in neighbours if other.startswith(f"{name}-")][:1] if what == "Pod" else []
    return message + (f'; did you mean "{longer[0]}"?' if longer else suggestion(name, neighbours[:2000]))
