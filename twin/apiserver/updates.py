"""A user's writes: create, patch and scale. Each is checked as the API server checks it, and warned of as a load is."""

from __future__ import annotations

from collections.abc import Callable
from sys import intern
from typing import Any, Literal

from msgspec.structs import replace

from twin.apiserver.admission import admit_change
from twin.apiserver.deletion import finish_deletion
from twin.apiserver.errors import Refused, invalid
from twin.apiserver.finalizers import finalizers_of, is_deleted, is_held
from twin.apiserver.ownership import as_loaded
from twin.apiserver.records.jobs import JobProgress
from twin.apiserver.records.pods import shared_part
from twin.apiserver.records.workloads import next_naming, workload_from_manifest
from twin.apiserver.registry import manifest_of, record_of
from twin.apiserver.writes import create, store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import ApiObject, Node, Pod, Resource, Workload
from twin.cluster.scales import resource_of, scale_path
from twin.kube.faults import Fault, InvalidInput
from twin.kube.finalizers import holding
from twin.kube.kinds import BUILT_IN, MODELLED, kind_of
from twin.kube.manifests.clean import describe, inspect_manifest
from twin.kube.manifests.omissions import Omissions
from twin.kube.manifests.patch import apply_patch
from twin.kube.manifests.redaction import hide_in_patch, hide_secrets
from twin.kube.manifests.revisions import RESTARTED_AT, revisions_of
from twin.kube.operators.description import Malformed, pod_count, set_at
from twin.kube.operators.registry import operators_with
from twin.kube.releases.defaults import with_defaults
from twin.kube.shared import Document, Json, canonical_json
from twin.kube.taints import is_managed
from twin.kube.template import PodTemplate
from twin.kube.validation.updates import update_faults
from twin.kube.workloads import CONTROLLER_KINDS, UNSCALED_KINDS
from twin.scenario.parsing.reading import timing_faults

PatchType = Literal["strategic", "merge", "json"]

Finish = Callable[[Any], Any]  # has the last word on a record before it is stored

_SET_BY_THE_SERVER = ("creationTimestamp", "generation")
_CHOICES_WITH_DEFAULTS = frozenset({"nodeAffinityPolicy", "nodeTaintsPolicy", "preemptionPolicy", "protocol"})


def _as_it_is(record: Any) -> Any:
    return record


def create_object(
    cluster: Cluster, manifest: Json, last_applied: Document | None = None, finish: Finish = _as_it_is
) -> None:
    """Creates an object from a clean manifest that has no status. Raises Refused."""
    omissions = Omissions(release=cluster.release)
    manifest = omissions.as_served(manifest)
    try:
        namespace = cluster.resource("Namespace", "", manifest["metadata"].get("namespace", ""))
        if namespace is not None and is_deleted(namespace):
            raise Refused(f"unable to create new content in namespace {namespace.name} because it is being terminated")
        record = replace(record_of(cluster, admit_change(cluster, None, manifest)), last_applied=last_applied)
        if isinstance(record, Pod):
            record = replace(record, running=False, ready=False, ready_ms=0)
        create(cluster, finish(within_limits(cluster, record) if isinstance(record, Workload) else record))
    except Refused as refusal:
        raise Refused(f"{describe(manifest)} was refused: {refusal}", refusal.reason, refusal.causes) from None
    omissions.review_in_cluster(manifest, cluster.settings.schedulers)
    _warn(cluster, omissions)


def patch_object(cluster: Cluster, old: ApiObject, patch: Any, patch_type: PatchType = "strategic") -> None:
    """Does what `kubectl patch` does. Raises Refused."""
    update_object(cluster, old, patcher(cluster, old, patch, patch_type), old.last_applied or as_loaded(old))


def restart_workload(cluster: Cluster, old: Workload, at: str) -> None:
    """Does what `kubectl rollout restart` does: it patches the time into an annotation of the template.

    No check or warning reads that annotation, so a template that is sure to be new goes without them.
    """
    mark = {RESTARTED_AT: at}
    written, family = canonical_json(mark)[1:-1], (old, *cluster.workloads_of(old.namespace, old.reference))
    if cluster.settings.store_secrets or any(written in each.manifest.encoded for each in family):
        patch_object(cluster, old, {"spec": {"template": {"metadata": {"annotations": mark}}}})
        return
    manifest = manifest_of(cluster, old)
    template = manifest["spec"]["template"]
    before = template["metadata"]
    template["metadata"] = before | {"annotations": before.get("annotations", {}) | mark}
    present, wanted = revisions_of(template.get("spec", {}), before, template["metadata"])
    _intern_choices(template.get("spec", {}))
    new = workload_from_manifest(cluster, manifest, naming=next_naming(old, present, wanted, {}))
    store(cluster, replace(new, last_applied=old.last_applied or as_loaded(old), managed=old.managed))


def _intern_choices(spec: Json) -> None:
    """As a check does. msgspec knows a default string by its identity, so a template's digest hangs on this."""
    containers = (*spec.get("containers", ()), *spec.get("initContainers", ()))
    ports = [port for container in containers for port in container.get("ports", ())]
    for part in (spec, *ports, *spec.get("topologySpreadConstraints", ())):
        for field in _CHOICES_WITH_DEFAULTS.intersection(part):
            part[field] = intern(part[field])


def patcher(cluster: Cluster, old: ApiObject, patch: Any, patch_type: PatchType) -> Callable[[Json], Json]:
    """The change that a patch makes, for `update_object`. Raises Refused if the object takes no such patch."""
    if isinstance(old, Workload) and old.kind not in CONTROLLER_KINDS:
        if old.acts_as:
            raise Refused(f"{old.reference} is known only by its pods; patch the custom resource that it is made from")
        raise Refused(f"the twin does not know what the controller of a {old.kind} would do; use scale, or delete pods")
    kind = "Node" if isinstance(old, Node) else "Pod" if isinstance(old, Pod) else old.kind
    if patch_type == "strategic" and kind not in BUILT_IN:
        raise Refused(f"a custom resource such as {kind} takes no strategic patch; use type: merge or type: json")
    if not cluster.settings.store_secrets:
        patch = hide_in_patch(patch, kind)
    return lambda live: apply_patch(live, patch, patch_type)


def scale_workload(cluster: Cluster, workload: Workload, replicas: int, finish: Finish = _as_it_is) -> None:
    """Does what the `scale` subresource does. Raises Refused."""
    if workload.kind in UNSCALED_KINDS:
        raise Refused(f"a {workload.kind} has no replicas to scale")
    scaled = within_limits(cluster, replace(workload, replicas=replicas))
    if workload.kind not in CONTROLLER_KINDS:
        kind, resource = workload.qualified_kind, resource_of(cluster, workload)
        if workload.acts_as and not _count_path(cluster, kind):
            raise Refused(f"a {workload.kind} has no scale; change the count in the resource that it is made from")
        if resource and _count_path(cluster, kind):
            scale_resource(cluster, resource, replicas)
    store(cluster, finish(scaled))


def scale_resource(cluster: Cluster, resource: Resource, replicas: int, finish: Finish = _as_it_is) -> None:
    """Sets the count behind a custom resource's `scale` subresource. Raises Refused."""
    manifest = resource.manifest.json()
    if not (path := _count_path(cluster, resource.kind)):
        raise Refused(f"a {manifest['kind']} has no scale; patch it instead")
    if (operator := operators_with(cluster.settings.kinds).get(resource.kind)) and replicas < operator.fewest:
        raise Refused(f"{describe(manifest)} cannot be scaled: {path} must be at least {operator.fewest}")
    try:
        set_at(manifest, path, replicas)
    except Malformed as fault:
        raise Refused(f"{describe(manifest)} cannot be scaled: {fault}") from None
    base = resource.last_applied or as_loaded(resource)
    scaled = replace(resource, manifest=Document.of(manifest), last_applied=base)
    store(cluster, finish(_resource_within_limits(cluster, scaled)))


def _count_path(cluster: Cluster, kind: str) -> str | None:
    operator = operators_with(cluster.settings.kinds).get(kind)
    return operator.scale if operator else scale_path(cluster, kind)


def update_object(
    cluster: Cluster, old: ApiObject, change: Callable[[Json], Json], last_applied: Document, finish: Finish = _as_it_is
) -> None:
    """Replaces an object with what `change` makes of its manifest. Raises Refused."""
    before, omissions = manifest_of(cluster, old), Omissions(cluster.settings.kinds, cluster.release)
    try:
        after = _checked(cluster, before, change(before), omissions)
        progress = cluster.table(JobProgress).get(old.key)
        compared = (_as_compared(cluster, manifest) for manifest in (before, after))
        _refuse(update_faults(*compared, has_started=bool(progress and progress.has_started)), before)
    except InvalidInput as error:
        raise Refused(str(error), "Invalid", error.faults) from None
    record = finish(replace(_updated_record(cluster, old, after), last_applied=last_applied, managed=old.managed))
    if is_deleted(old) and (added := set(finalizers_of(record)) - set(finalizers_of(old))):
        message = f"no new finalizers can be added to {describe(before)}, which is being deleted: {min(added)}"
        raise Refused(message, "Invalid", [Fault("metadata.finalizers", message)])
    store(cluster, record)
    if is_held(old) and not is_held(record):
        finish_deletion(cluster, record)
    omissions.review(after, describe(after), before=before)
    omissions.review_in_cluster(after, cluster.settings.schedulers, before=before)
    _warn(cluster, omissions)


def _as_compared(cluster: Cluster, manifest: Json) -> Json:
    """A scenario that stores secrets may start from an import, which hid them. A value must equal its own digest."""
    kind = kind_of(manifest)
    # A hidden Secret keeps no digest to compare.
    return hide_secrets(manifest, kind) if cluster.settings.store_secrets and kind != "Secret" else manifest


def _checked(cluster: Cluster, before: Json, wanted: Json, omissions: Omissions) -> Json:
    """The manifest to store. As on a server, an update is not refused for what was so before."""
    if not isinstance(wanted.get("metadata"), dict):
        raise invalid(describe(before), [Fault("metadata", "is required")])
    _refuse(
        [Fault(field, "cannot be changed") for field in ("apiVersion", "kind") if wanted.get(field) != before[field]],
        before,
    )
    namespace, keep = before["metadata"].get("namespace", ""), cluster.settings.store_secrets
    after, report = inspect_manifest(_with_server_fields(before, wanted), namespace, store_secrets=keep, strict=True)
    known = inspect_manifest(before, namespace, strict=True)[1].faults if report.faults else {}
    _refuse([Fault(path, why) for path, why in report.faults.items() if known.get(path) != why], before)
    if kind_of(after) in MODELLED:
        _refuse([fault for fault in timing_faults(after) if fault not in timing_faults(before)], before)
    omissions.add_unknown(report.unknown_fields, describe(after))
    after = omissions.as_served(after, before)
    return with_defaults(admit_change(cluster, before, after), kind_of(after))


def _with_server_fields(before: Json, wanted: Json) -> Json:
    """Only its controller writes an object's status. A node's is the exception, since a scenario has no kubelets."""
    own = {field: value for field, value in wanted["metadata"].items() if field not in _SET_BY_THE_SERVER}
    kept = {field: value for field, value in before["metadata"].items() if field in (*_SET_BY_THE_SERVER, "uid")}
    wanted = wanted | {"metadata": kept | own}
    if kind_of(before) == "Node":
        return wanted
    return {key: value for key, value in wanted.items() if key != "status"} | {
        k: before[k] for k in before.keys() & {"status"}
    }


def _refuse(faults: list[Fault], manifest: Json) -> None:
    if faults:
        raise invalid(describe(manifest), faults)


def _updated_record(cluster: Cluster, old: ApiObject, manifest: Json) -> ApiObject:
    """The record for a changed manifest, with the state that no manifest holds."""
    if isinstance(old, Pod):
        return _updated_pod(old, manifest)
    new: ApiObject = record_of(cluster, manifest)
    if isinstance(old, Node) and isinstance(new, Node):
        managed = (taint for taint in old.taints if is_managed(taint) and taint not in new.taints)
        failed_ms = old.failed_ms if new.condition == old.condition else new.failed_ms
        return replace(new, taints=(*new.taints, *managed), failed_ms=failed_ms)
    if isinstance(old, Workload) and isinstance(new, Workload):
        return within_limits(cluster, replace(new, sized_for=old.sized_for))
    return _resource_within_limits(cluster, new) if isinstance(new, Resource) else new


def _updated_pod(pod: Pod, manifest: Json) -> Pod:
    old, wanted = pod.template.spec, PodTemplate.from_manifest(manifest)
    images = {each.name: each.image for each in (*wanted.spec.containers, *wanted.spec.init_containers)}
    spec = replace(
        old,
        containers=tuple(replace(each, image=images[each.name]) for each in old.containers),
        init_containers=tuple(replace(each, image=images[each.name]) for each in old.init_containers),
        tolerations=wanted.spec.tolerations,
        active_deadline_seconds=wanted.spec.active_deadline_seconds,
    )
    if old.scheduling_gates:
        gated = {field: getattr(wanted.spec, field) for field in ("scheduling_gates", "node_selector", "affinity")}
        spec = replace(spec, **gated)
    return replace(
        pod,
        template=PodTemplate.of(wanted.labels, wanted.annotations, spec),
        manifest=shared_part(manifest, pod.pinned_node),
        annotations=manifest["metadata"].get("annotations") or None,
        finalizers=holding(manifest["metadata"].get("finalizers", ())),
    )


def within_limits(cluster: Cluster, workload: Workload) -> Workload:
    """Raises Refused if the cluster would want more pods than a scenario may have."""
    spec, old = workload.spec, cluster.workloads.get(workload.key)
    wanted = workload.replicas
    if workload.kind == "Job":
        wanted = min(count for count in (spec.parallelism or 1, spec.completions) if count is not None)
    more, most = wanted - (old.replicas if old else 0), cluster.limits.pods
    if more > 0 and len(cluster.pods) + more > most:
        raise Refused(f"{wanted} pods of {workload.reference} would pass {cluster.limits.named('pods')}")
    return workload


def _resource_within_limits(cluster: Cluster, resource: Resource) -> Resource:
    operator = operators_with(cluster.settings.kinds).get(resource.kind)
    if operator and (count := pod_count(operator, resource.manifest.json())) > cluster.limits.pods:
        raise Refused(f"{count} pods of {resource.kind} {resource.name} would pass {cluster.limits.named('pods')}")
    return resource


def _warn(cluster: Cluster, omissions: Omissions) -> None:
    for line in omissions.about_placement():
        cluster.warn(line)
