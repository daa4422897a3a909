"""Rolls a Deployment from one ReplicaSet to the next."""

from __future__ import annotations

from operator import attrgetter

import msgspec
from msgspec.structs import replace

from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster
from twin.cluster.listeners import About
from twin.cluster.objects import Pod, Workload
from twin.cluster.owner_counts import NO_PODS, OwnerCounts
from twin.controllers.backoff import RateLimit
from twin.controllers.workloads.availability import count_available, min_ready_ms, next_available_ms
from twin.controllers.workloads.deployment_sizes import is_recreated, max_surge, max_unavailable, proportional_sizes
from twin.controllers.workloads.owner import WorkloadController
from twin.kube.manifests.revisions import TEMPLATE_HASH
from twin.kube.selectors import Selector
from twin.kube.shared import Api, Document, Json
from twin.kube.workloads import CONTROLLER_KINDS

_replicas = attrgetter("replicas")


class _SourceSpec(Api, frozen=True):
    template: dict[str, msgspec.Raw]  # a pod's spec is most of a manifest, and is copied as it is
    selector: Json = {}


class _Source(Api, frozen=True):
    api_version: str
    spec: _SourceSpec


_decode_source = msgspec.json.Decoder(_Source).decode


class DeploymentController(WorkloadController):
    """Rolls and scales Deployments through their ReplicaSets.

    Each sync takes one step; the change to a ReplicaSet calls for the next. Also scales unknown owners.
    """

    name = "deployment"
    rate_limit = RateLimit(retries=15)
    may_handle = About.DEPLOYMENT | About.OTHER_WORKLOAD

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._counts = OwnerCounts.of(cluster)
        # Only a rollout under way cares what its pods do.
        self._rolling = cluster.scanned(
            "rolling",
            lambda: {
                key
                for key, found in cluster.workloads.items()
                if self.handles(found) and _rolls(found, *self._new_and_old(found))
            },
        )
        cluster.watch(Workload, self._replica_set_changed, About.REPLICA_SET | About.OTHER_WORKLOAD)
        cluster.watch(Pod, self._pod_changed, About.REMOVAL | About.READINESS | About.DELETION)

    def handles(self, workload: Workload) -> bool:
        if workload.kind in CONTROLLER_KINDS or workload.acts_as:
            return "Deployment" in (workload.kind, workload.acts_as)
        return bool(self.cluster.workloads_of(workload.namespace, workload.reference))

    def forget(self, key: str) -> None:
        self._rolling.discard(key)

    def sync(self, workload: Workload) -> int | None:
        cluster, spec = self.cluster, workload.spec
        new, old = self._new_and_old(workload)
        if new is not None:
            new = self._refreshed(workload, new)
        sets, head = [*old, new] if new else old, cluster.journal.head
        is_rescaled, awaited = False, []  # those whose Ready pods must wait to be available
        for found in sets:
            if found.replicas and found.sized_for and found.sized_for[0] != workload.replicas:
                is_rescaled = True
            if found.spec.min_ready_seconds:
                awaited.append(found)
        if spec.paused or is_rescaled:
            self._rescale(workload, new, old)
        elif is_recreated(workload):
            self._recreate(workload, new, old)
        else:
            self._roll(workload, new, old)
        after = (new, old) if cluster.journal.head == head else self._new_and_old(workload)
        if not _rolls(workload, *after):
            self._rolling.discard(workload.key)
            if len(old) > spec.revision_history_limit:
                self._prune_history(old[: len(old) - spec.revision_history_limit])
            return None
        self._rolling.add(workload.key)
        return self._next_available_ms(awaited) if awaited else None

    def _next_available_ms(self, sets: list[Workload]) -> int | None:
        times = (next_available_ms(self._pods(found), min_ready_ms(found), self.cluster.now_ms) for found in sets)
        return min((at_ms for at_ms in times if at_ms is not None), default=None)

    def _roll(self, deployment: Workload, new: Workload | None, old: list[Workload]) -> None:
        size, active = 0 if new is None else new.replicas, [found for found in old if found.replicas]
        wanted = deployment.replicas
        if size < wanted and active:
            room = wanted + max_surge(deployment) - size - sum(map(_replicas, active))
            wanted = min(wanted, size + room) if room > 0 else size
        if new is None or wanted != size:
            self._resize(deployment, new or new_replica_set(self.cluster, deployment), wanted)
        elif active:
            self._retire(deployment, new, active)

    def _retire(self, deployment: Workload, new: Workload, old: list[Workload]) -> None:
        """Old pods that are not available go first, then as many others as availability allows."""
        needed = deployment.replicas - max_unavailable(deployment)
        available_new = self._available(new)
        allowance = sum(map(_replicas, old)) + available_new - needed
        if allowance <= 0:
            return
        available = list(map(self._available, old))
        spare = max(0, available_new + sum(available) - needed)
        for found, healthy in zip(old, available, strict=True):
            sick = min(allowance, max(0, found.replicas - healthy))
            retired = min(spare, found.replicas - sick)
            allowance, spare = allowance - sick, spare - retired
            if sick or retired:
                self._resize(deployment, found, found.replicas - sick - retired)

    def _recreate(self, deployment: Workload, new: Workload | None, old: list[Workload]) -> None:
        for found in old:
            if found.replicas:
                self._resize(deployment, found, 0)
        if not any(found.replicas or self._pods(found) for found in old):
            self._resize(deployment, new or new_replica_set(self.cluster, deployment), deployment.replicas)

    def _rescale(self, deployment: Workload, new: Workload | None, old: list[Workload]) -> None:
        sets = [*old, new] if new else old
        active = [found for found in sets if found.replicas]
        if len(active) <= 1:
            for found in (active or sets)[-1:]:
                self._resize(deployment, found, deployment.replicas)
        elif new is not None and self._is_saturated(deployment, new):
            for found in old:
                self._resize(deployment, found, 0)
        else:
            for found, size in proportional_sizes(deployment, active):
                self._resize(deployment, found, size)

    def _is_saturated(self, deployment: Workload, new: Workload) -> bool:
        sized_for = new.sized_for[0] if new.sized_for else None
        return new.replicas == sized_for == deployment.replicas == self._available(new)

    def _resize(self, deployment: Workload, replica_set: Workload, replicas: int) -> None:
        sized_for = deployment.replicas, deployment.replicas + max_surge(deployment)
        resized = replace(replica_set, replicas=replicas, sized_for=sized_for)
        if resized.key in self.cluster.workloads:
            store(self.cluster, resized)
        else:
            self.backoff.create(resized)

    def _refreshed(self, deployment: Workload, new: Workload) -> Workload:
        """Hands on what may change without a rollout: `minReadySeconds`, and the twin's own annotations."""
        if deployment.kind != "Deployment" and deployment.acts_as != "Deployment":
            return new
        stored = new
        if new.template.annotations != (annotations := deployment.template.annotations):
            new = replace(new, template=new.template.of(new.template.labels, annotations, new.template.spec))
        if new.spec.min_ready_seconds != (seconds := deployment.spec.min_ready_seconds):
            manifest = new.manifest.json()
            manifest["spec"]["minReadySeconds"] = seconds
            new = replace(new, manifest=Document.of(manifest))
        return new if new is stored else store(self.cluster, new)

    def _prune_history(self, oldest: list[Workload]) -> None:
        for found in oldest:
            if not found.replicas and not self._pods(found):
                remove(self.cluster, found)

    def _new_and_old(self, deployment: Workload) -> tuple[Workload | None, list[Workload]]:
        sets = self.cluster.workloads_of(deployment.namespace, deployment.reference)
        new = current_replica_set(deployment, sets)
        return new, [found for found in sets if found is not new]

    def _pods(self, replica_set: Workload) -> list[Pod]:
        return self.cluster.pods_of(replica_set.namespace, replica_set.reference)

    def _available(self, replica_set: Workload) -> int:
        if replica_set.spec.min_ready_seconds:
            return count_available(self.cluster, replica_set, min_ready_ms(replica_set))
        return self._counts.get(replica_set.key, NO_PODS).ready

    def _replica_set_changed(self, old: Workload | None, new: Workload | None) -> None:
        changed = new or old
        if changed is not None and changed.owner and changed.kind == "ReplicaSet":
            self.enqueue(changed.scope)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if not self._rolling or old is None:
            return
        has_changed = new is None or old.ready != new.ready or old.deleted_ms != new.deleted_ms
        if has_changed and (scope := old.scope) in self._rolling:
            self.enqueue(scope)


def _rolls(deployment: Workload, new: Workload | None, old: list[Workload]) -> bool:
    return new is None or new.replicas != deployment.replicas or any(map(_replicas, old))


def new_replica_set(cluster: Cluster, deployment: Workload, hash_label: str = TEMPLATE_HASH) -> Workload:
    """An empty ReplicaSet for the template of a Deployment, or of a custom workload. It is yet to be stored."""
    label = deployment.revision
    while f"{deployment.namespace}/replicaset/{deployment.name}-{label}" in cluster.workloads:
        label += "b"
    name, own, source = f"{deployment.name}-{label}", {hash_label: label}, _decode_source(deployment.manifest.encoded)
    template, selector = source.spec.template, source.spec.selector
    pod_metadata = msgspec.json.decode(template.get("metadata", b"{}"))
    labels = pod_metadata["labels"] = pod_metadata.get("labels", {}) | own
    selector["matchLabels"] = selector.get("matchLabels", {}) | own
    owner = {"apiVersion": source.api_version, "kind": deployment.kind, "name": deployment.name}
    metadata = {"name": name, "namespace": deployment.namespace, "labels": labels}
    manifest = {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": metadata | {"ownerReferences": [owner | {"controller": True, "uid": deployment.name}]},
        "spec": {
            "selector": selector,
            "template": template | {"metadata": pod_metadata},
            "minReadySeconds": deployment.spec.min_ready_seconds,
        },
    }
    return Workload(
        kind="ReplicaSet",
        namespace=deployment.namespace,
        name=name,
        ordinal=cluster.next_ordinal(),
        replicas=0,
        selector=Selector.of(own, deployment.selector.requirements),
        template=deployment.template.with_labels(own),
        revision=deployment.revision,
        manifest=Document.of(manifest),
        owner=deployment.reference,
        created_ms=cluster.now_ms,
    )


def current_replica_set(deployment: Workload, sets: list[Workload]) -> Workload | None:
    """The ReplicaSet that has a Deployment's template.

    A dump may hold several with the same template, from before a server changed its defaults.
    """
    current = None
    for found in sets:
        if found.revision == deployment.revision and (current is None or found.replicas or not current.replicas):
            current = found
    return current
