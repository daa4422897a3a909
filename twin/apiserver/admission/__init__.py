"""The API server's admission chain: what it adds to an object, and the objects that it refuses.

Each plugin has a module under its upstream name. As upstream, all that change an object run before any that judges it.
"""

from __future__ import annotations

import msgspec
from msgspec.structs import replace

from twin.apiserver.admission import istio, limit_ranger, pod_security, resource_quota
from twin.apiserver.admission.default_storage_class import with_default_class
from twin.apiserver.admission.default_toleration_seconds import with_default_tolerations
from twin.apiserver.admission.match_label_keys import with_label_keys_merged
from twin.apiserver.admission.mutating_admission_webhook import with_injected
from twin.apiserver.admission.persistent_volume_claim_resize import check_resize
from twin.apiserver.admission.pod_source import PodSource, source_of
from twin.apiserver.admission.priority import check_default_class, with_priority
from twin.apiserver.admission.runtime_class import with_runtime_class
from twin.cluster.cluster import Cluster
from twin.cluster.objects import AnyObject, ApiObject, Node, Pod, Resource, Workload
from twin.cluster.quotas import QuotaLedger
from twin.cluster.state import Assumption, Config
from twin.kube.kinds import kind_of
from twin.kube.objects import PersistentVolumeClaim
from twin.kube.podspec import PodSpec
from twin.kube.shared import Document, Json
from twin.kube.template import PodTemplate

ADMISSION_KINDS = ("PriorityClass", "RuntimeClass", "LimitRange", "Namespace")
_CLAIM = "PersistentVolumeClaim"


def admit(cluster: Cluster, new: AnyObject) -> AnyObject:
    """A new object as admission lets it in. Raises Refused."""
    new = mutate(cluster, new)
    validate(cluster, new)
    return new


def admits_alike(cluster: Cluster, admitted: Pod) -> bool:
    """Whether pods that differ from one just admitted only in name and `pinned_node` would get the same answer."""
    return not QuotaLedger.of(cluster).quotas(admitted.namespace)


def mutate(cluster: Cluster, new: AnyObject) -> AnyObject:
    """A new object with what admission adds. Raises Refused for a pod that cannot be given it, or a LimitRange bars."""
    if isinstance(new, Pod):
        workload = cluster.workloads.get(new.scope) if new.owner else None
        key = new.namespace, new.template, workload.injected if workload else None, source_of(cluster, new)
        return replace(new, template=_Mutated.of(cluster)[key])
    if isinstance(new, Resource) and new.kind == _CLAIM:
        return replace(new, manifest=with_default_class(cluster, new.manifest))
    return new


def validate(cluster: Cluster, new: ApiObject) -> None:
    """Judges a new object that has been through `mutate`. Raises Refused."""
    if isinstance(new, Pod):
        pod_security.check_pod(cluster, new)
    elif isinstance(new, Resource) and new.kind == _CLAIM:
        limit_ranger.check_claim(cluster, new.namespace, new.manifest.view(PersistentVolumeClaim))
    if not isinstance(new, Node):
        resource_quota.check(cluster, new)


def admit_change(cluster: Cluster, before: Json | None, after: Json) -> Json:
    """A manifest that a user writes, as admission lets it in. `before` is None for a new object. Raises Refused."""
    kind, metadata = kind_of(after), after["metadata"]
    if kind == "PriorityClass" and after.get("globalDefault"):
        check_default_class(cluster, metadata["name"])
    if before is None:
        return after
    if kind == "Pod":
        spec = with_default_tolerations(cluster, msgspec.convert(after["spec"], PodSpec))
        restored = {
            field: before["spec"][field] for field in ("priority", "preemptionPolicy") if field in before["spec"]
        }
        return after | {"spec": restored | after["spec"] | {"tolerations": msgspec.to_builtins(list(spec.tolerations))}}
    if kind == _CLAIM:
        old, new = (msgspec.convert(claim, PersistentVolumeClaim) for claim in (before, after))
        if new.metadata.deletion_timestamp is None:
            limit_ranger.check_claim(cluster, metadata["namespace"], new)
        check_resize(cluster, old, new)
    if kind in (_CLAIM, "Service") and (stored := cluster.resource(kind, metadata["namespace"], metadata["name"])):
        resource_quota.check(cluster, replace(stored, manifest=Document.of(after)), stored)
    return after


_Key = tuple[str, PodTemplate, PodTemplate | None, PodSource | None]  # with a namespace, and what a dump shows injected


class _Mutated(dict[_Key, PodTemplate]):
    """What admission makes of each template, for as long as nothing that it reads has changed."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        cluster.follow(Config, lambda old, new: self.clear())
        # A hit would not note again what was assumed in making the template.
        cluster.follow(Assumption, lambda old, new: None if new else self.clear())
        cluster.follow(Resource, self._resource_changed)
        cluster.follow(Workload, self._workload_changed)

    @classmethod
    def of(cls, cluster: Cluster) -> _Mutated:
        return cluster.companion(cls)

    def __missing__(self, key: _Key) -> PodTemplate:
        cluster, (namespace, template, injected, source) = self._cluster, key
        spec = istio.with_sidecar(cluster, namespace, template, with_injected(template, injected).spec, source)
        spec = limit_ranger.with_default_resources(cluster, namespace, spec)
        spec = with_default_tolerations(cluster, with_runtime_class(cluster, with_priority(cluster, spec)))
        if b"atchLabelKeys" in template.encoded:  # `matchLabelKeys` or `mismatchLabelKeys`
            spec = with_label_keys_merged(cluster.release, template.labels, spec)
        limit_ranger.check_pod(cluster, namespace, spec)
        self[key] = PodTemplate.of(template.labels, template.annotations, spec)
        return self[key]

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        if (resource := new or old) and resource.kind in ADMISSION_KINDS:
            self.clear()

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if istio.shows_cni(old) != istio.shows_cni(new):
            self.clear()
