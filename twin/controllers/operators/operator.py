"""Keeps the workloads and budgets of each custom resource as its operator's description has them."""

from __future__ import annotations

from typing import Any, ClassVar

from msgspec.structs import replace

from twin.apiserver.deletion import delete_object
from twin.apiserver.errors import Refused
from twin.apiserver.records.workloads import workload_from_manifest, workload_manifest
from twin.apiserver.registry import find_object, manifest_of, objects_of, record_of, stand_in_for
from twin.apiserver.updates import within_limits
from twin.apiserver.writes import create, store
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.indexes import Groups
from twin.cluster.objects import ApiObject, Resource, Workload
from twin.cluster.record import Record
from twin.controllers.operators.children import main_container_differs, manifest_for, with_change
from twin.controllers.operators.takeover import as_dumped, behaviour_for, gather_pods, known_revisions
from twin.kube.faults import InvalidInput
from twin.kube.kinds import kind_of
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.clean import describe
from twin.kube.manifests.revisions import RESTARTED_AT, fingerprint_of
from twin.kube.manifests.three_way import without_nulls
from twin.kube.operators.description import Child, Malformed, Operator, Source, picked, pod_count, value_at
from twin.kube.operators.registry import operators_with
from twin.kube.operators.rollouts import ROLLOUT_HASH
from twin.kube.shared import Document, Json
from twin.kube.workloads import CONTROLLER_KINDS, STAND_IN_UID

_DEFAULT = "default"  # where the children of a resource with no namespace go
_POD_PARTS = ("template", "volumeClaimTemplates")


class Operand(Record, frozen=True, kw_only=True):
    """An object that an operator keeps for a custom resource."""

    stored_as: ClassVar[str] = "operand"
    bookkeeping: ClassVar[bool] = True

    source: str  # the resource's key
    kind: str  # qualified
    namespace: str
    name: str
    described: Document  # what the description last gave, so that only a change in that is applied
    kept: Document | None = None  # the spec to which a built-in object is put back

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.namespace}/{self.name}"


def live_object(cluster: Cluster, kind: str, namespace: str, name: str) -> ApiObject | None:
    """An operand's record. That of a custom kind is the workload, and not the resource of the same name."""
    return stand_in_for(cluster, kind, namespace, name) if "." in kind else find_object(cluster, kind, namespace, name)


def workloads_kept_for(cluster: Cluster, resource: Resource) -> list[Workload]:
    own = (operand for _, operand in sorted(cluster.table(Operand).items()) if operand.source == resource.key)
    found = (live_object(cluster, operand.kind, operand.namespace, operand.name) for operand in own)
    return [each for each in found if isinstance(each, Workload)]


class OperatorController(Controller):
    """Stands in for every operator that has a description. Its subjects are the keys of custom resources."""

    name = "operators"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._operators = operators_with(cluster.settings.kinds)
        self._resources, self._operands = cluster.table(Resource), cluster.table(Operand)
        self._by_source = Groups[str, str]()
        self._readers = Groups[tuple[str, str, str], str]()
        for operand in self._operands.values():
            self._operand_changed(None, operand)
        for resource in self._described():
            self._index(None, resource)
        cluster.watch(Operand, self._operand_changed)
        cluster.watch(Resource, self._resource_changed)
        cluster.watch(Workload, self._workload_changed)

    def resync(self) -> None:
        for resource in self._described():
            self.enqueue(resource.key)

    def order(self, subject: str) -> Any:
        resource = self._resources.get(subject)
        return (0, subject) if resource is None else (resource.ordinal, "")

    def reconcile(self, subject: str) -> None:
        resource = self._resources.get(subject)
        if resource is None:
            self._drop_all_but(subject, set())
        elif resource.kind in self._operators:
            manifest = without_nulls(resource.manifest.json())
            title = describe(manifest)
            try:
                self._keep(resource, manifest, title)
            except (Malformed, InvalidInput) as fault:
                self.cluster.warn(f"{title} has no effect as it stands, and its pods are not made or changed: {fault}.")
            except Refused as refusal:
                self.cluster.warn(f"{title} lacks some or all of what its operator would make or change: {refusal}.")

    def _keep(self, resource: Resource, manifest: Json, title: str) -> None:
        cluster, operator = self.cluster, self._operators[resource.kind]
        if (count := pod_count(operator, manifest)) > cluster.limits.pods:
            raise Refused(f"{count:,} pods would pass {cluster.limits.named('pods')}")
        source = Source(manifest, self._inputs(operator, resource), lambda text: cluster.warn(f"{title} {text}."))
        if "deletionTimestamp" in manifest["metadata"] or (children := operator.children(source)) is None:
            source.warn("is paused or being deleted, so its operator makes and changes nothing for it")
            return
        # All are checked before any is written.
        checked = [(child, manifest_for(cluster, source, child)) for child in children]
        kept = set()
        for child, wanted in checked:
            is_settled = f"{_kind_of(child)}/{wanted['metadata']['namespace']}/{child.name}" in self._operands
            real = child if is_settled else as_dumped(cluster, resource, child)
            if real is None:
                source.warn("owns several workloads, which stay as they are whatever is done to it")
                continue
            wanted = wanted if real is child else manifest_for(cluster, source, real)
            kept.add(self._keep_child(resource, source, real, wanted))
        self._drop_all_but(resource.key, kept)

    def _keep_child(self, resource: Resource, source: Source, child: Child, wanted: Json) -> str:
        """Writes one child, and returns the key of its Operand."""
        kind, namespace = _kind_of(child), wanted["metadata"]["namespace"]
        operand = Operand(
            source=resource.key, kind=kind, namespace=namespace, name=child.name, described=Document.of(wanted)
        )
        known, live = self._operands.get(operand.key), live_object(self.cluster, kind, namespace, child.name)
        if known and known.source != resource.key:
            raise Refused(f"{child.kind} {child.name} belongs to another resource")
        if child.custom is None:
            operand = replace(operand, kept=self._keep_built_in(source, wanted, known, live))
        else:
            self._keep_custom(source, child, wanted, known, live if isinstance(live, Workload) else None)
        return self.cluster.put(operand).key

    def _keep_built_in(self, source: Source, wanted: Json, known: Operand | None, live: ApiObject | None) -> Document:
        cluster = self.cluster
        now = manifest_of(cluster, live) if live else wanted
        if known and known.kept:
            spec = _with_restart_of(now["spec"], known.kept.json())
            if live and spec != now["spec"]:
                source.warn(f"has its operator undo a change to {describe(now)}; change the {source.manifest['kind']}")
            spec = with_change(spec, known.described.json(), wanted)
        else:
            spec = self._first_spec(source, now["spec"], wanted) if live else wanted["spec"]
        if live is None or spec != now["spec"]:
            record = record_of(cluster, now | {"spec": spec})
            record = within_limits(cluster, record) if isinstance(record, Workload) else record
            live = store(cluster, replace(record, last_applied=live.last_applied)) if live else create(cluster, record)
        return Document.of(manifest_of(cluster, live)["spec"])

    def _keep_custom(
        self, source: Source, child: Child, wanted: Json, known: Operand | None, live: Workload | None
    ) -> None:
        assert child.custom is not None
        cluster, (version, kind) = self.cluster, child.custom
        if kind in CONTROLLER_KINDS:  # such as OpenKruise's StatefulSet, whose name would be that of the built-in one
            kind = _kind_of(child)
        spec, acts_as = wanted["spec"], child.acts_as
        if live is None and f"{wanted['metadata']['namespace']}/{kind.lower()}/{child.name}" in cluster.workloads:
            raise Refused(f"a resource of another group has the workload {kind.lower()}/{child.name}")
        if live is not None:
            now = workload_manifest(cluster, live)["spec"]
            if known:
                changed = with_change(now, known.described.json(), wanted)
            else:
                changed = self._first_spec(source, now, wanted)
            spec = spec | picked(changed, ("replicas",) if child.is_exact else ("replicas", *_POD_PARTS))
            spec = _with_restart_of(now, spec)
            acts_as = live.acts_as if known else behaviour_for(cluster, live, acts_as)
        manifest = wanted | {"apiVersion": version, "kind": kind, "spec": spec | {"rules": child.rules or {}}}
        workload = replace(workload_from_manifest(cluster, manifest), acts_as=acts_as)
        if live is not None and known is None:
            workload = self._taken_over(source, child, live, workload)
        store(cluster, within_limits(cluster, replace(workload, members=()) if acts_as else workload))
        if acts_as == "Deployment" and known is None:
            gather_pods(cluster, workload)

    def _first_spec(self, source: Source, live: Json, wanted: Json) -> Json:
        """The spec of an object that was there before the twin's operator first looked."""
        if is_from_server(source.manifest):
            # After a recording, the resource is older than what was seen of its workload.
            return live | picked(wanted["spec"], ("replicas",)) if self.cluster.now_ms == 0 else live
        if "template" not in wanted["spec"]:
            return dict(wanted["spec"])
        if main_container_differs(live, wanted["spec"]):
            return with_change(live, {"spec": {}}, wanted) | picked(live, ("selector",))
        source.warn("is new to pods that have its image and size, and they are taken to be up to date")
        return live | picked(wanted["spec"], ("replicas",))

    def _taken_over(self, source: Source, child: Child, stand_in: Workload, workload: Workload) -> Workload:
        """A workload that goes by the revision names of its stand-in, so that its pods are not replaced."""
        if not child.is_exact:
            return replace(workload, members=stand_in.members)
        cluster, spec = self.cluster, workload_manifest(self.cluster, workload)["spec"]
        sets = cluster.workloads_of(stand_in.namespace, stand_in.reference)
        known, fingerprint = known_revisions(cluster, stand_in), fingerprint_of(spec["template"])
        current = value_at(source.manifest, "status.currentPodHash")
        named = (found.revision for found in sets if current and found.template.labels.get(ROLLOUT_HASH) == current)
        revision = next(named, None) or known.get(fingerprint)
        if revision is None:
            is_guessed = all(found.manifest.json()["metadata"].get("uid") == STAND_IN_UID for found in sets)
            old = workload_manifest(cluster, stand_in)["spec"]
            is_same = is_from_server(source.manifest) or (is_guessed and not main_container_differs(old, spec))
            revision = stand_in.revision if is_same else workload.revision
        return replace(workload, revision=revision, renamed_revisions=known, members=stand_in.members)

    def _drop_all_but(self, source: str, kept: set[str]) -> None:
        for key in sorted(set(self._by_source[source]) - kept):
            operand = self._operands[key]
            self.cluster.remove(operand)
            if live := live_object(self.cluster, operand.kind, operand.namespace, operand.name):
                delete_object(self.cluster, live, "its operator")

    def _described(self) -> list[Resource]:
        return [resource for kind in self._operators for resource in self.cluster.resources(kind)]

    def _inputs(self, operator: Operator, resource: Resource) -> list[Json]:
        if (read := operator.reads(resource.manifest.json())) is None:
            return []
        (kind, name), cluster, namespace = read, self.cluster, resource.namespace or _DEFAULT
        if name:
            found = list(filter(None, [find_object(cluster, kind, namespace, name)]))
        else:
            found = sorted(objects_of(cluster, kind, namespace), key=lambda each: each.name)
        return [without_nulls(each.manifest.json()) for each in found if each.manifest]

    def _index(self, old: Resource | None, new: Resource | None) -> None:
        for resource, change in ((old, self._readers.discard), (new, self._readers.add)):
            if resource and (read := self._operators[resource.kind].reads(resource.manifest.json())):
                change((read[0], resource.namespace or _DEFAULT, read[1]), resource.key)

    def _operand_changed(self, old: Operand | None, new: Operand | None) -> None:
        if old is not None:
            self._by_source.discard(old.source, old.key)
        if new is not None:
            self._by_source.add(new.source, new.key)

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        if (resource := new or old) is None:
            return
        if resource.kind in self._operators:
            self._index(old, new)
            self.enqueue(resource.key)
        self._touch(resource.kind, resource.namespace or _DEFAULT, resource.name)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if (self._operands or self._readers) and (workload := new or old):
            self._touch(workload.qualified_kind, workload.namespace, workload.name)

    def _touch(self, kind: str, namespace: str, name: str) -> None:
        if operand := self._operands.get(f"{kind}/{namespace}/{name}"):
            self.enqueue(operand.source)
        for reader in (*self._readers[kind, namespace, name], *self._readers[kind, namespace, ""]):
            self.enqueue(reader)


def _kind_of(child: Child) -> str:
    return kind_of({"apiVersion": child.custom[0], "kind": child.custom[1]}) if child.custom else child.kind


def _with_restart_of(live: Json, spec: Json) -> Json:
    """A spec with the mark that a restart left on `live`, which operators let be."""
    mark = live.get("template", {}).get("metadata", {}).get("annotations", {}).get(RESTARTED_AT)
    if mark is None:
        return spec
    metadata = spec["template"].get("metadata", {})
    annotations = metadata.get("annotations", {}) | {RESTARTED_AT: mark}
    return spec | {"template": spec["template"] | {"metadata": metadata | {"annotations": annotations}}}
