"""Workloads take in the ownerless pods that their selector matches, and let go of those that it matches no more."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from msgspec.structs import replace

from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.controller import Controller
from twin.cluster.indexes import Groups, SelectorIndex
from twin.cluster.listeners import About
from twin.cluster.objects import Pod, Workload
from twin.kube.objects import Object
from twin.kube.selectors import Labels
from twin.kube.workloads import CONTROLLER_KINDS


def adopt_pod(cluster: Cluster, pod: Pod, owner: Workload) -> None:
    workload = owner.owner or owner.reference
    # A pod that its owner's deletion left behind still shows which template it was made from.
    kept = pod.revision if not pod.owner and owner.kind in ("StatefulSet", "DaemonSet") else ""
    store(cluster, replace(pod, owner=owner.reference, workload=workload, revision=kept or owner.revision))


class Deployments:
    """The Deployments of one moment, found by the labels that they select."""

    def __init__(self, cluster: Cluster) -> None:
        self._workloads = cluster.workloads

    def selecting(self, namespace: str, labels: Labels) -> Workload | None:
        return min(
            map(self._workloads.__getitem__, self._index.matching(labels, namespace)), key=by_ordinal, default=None
        )

    @cached_property
    def _index(self) -> SelectorIndex[str]:
        index = SelectorIndex[str]()
        for key, workload in self._workloads.items():
            if workload.kind == "Deployment":
                index.add(key, workload.selector, workload.namespace)
        return index


def adopt_replica_sets(cluster: Cluster) -> None:
    """Gives each ReplicaSet that has no owner to the Deployment whose selector matches it."""
    deployments = Deployments(cluster)
    for orphan in [found for found in cluster.workloads.values() if found.kind == "ReplicaSet" and not found.owner]:
        if deployment := deployments.selecting(orphan.namespace, orphan.manifest.view(Object).metadata.labels):
            replica_set = store(cluster, replace(orphan, owner=deployment.reference))
            for pod in cluster.pods_of(orphan.namespace, orphan.reference):
                adopt_pod(cluster, pod, replica_set)


class Adoption(Controller):
    """Matches ownerless pods with workloads.

    Subjects are the keys of pods. It takes its turn before the owners do, so that they start no duplicates.
    """

    name = "adoption"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._owners: dict[str, SelectorIndex[str]] = {}  # by namespace, built when first needed
        self._orphans = Groups[str, str]()
        for pod in cluster.scanned("orphans", lambda: [each for each in cluster.pods.values() if not each.owner]):
            self._orphans.add(pod.namespace, pod.key)
        cluster.watch(Pod, self._pod_changed, About.OTHER_POD | About.IDENTITY)
        cluster.watch(Workload, self._workload_changed, About.MEMBERSHIP)

    def resync(self) -> None:
        for namespace in self._orphans:
            for key in self._orphans[namespace]:
                self.enqueue(key)

    def order(self, subject: str) -> Any:
        pod = self.cluster.pods.get(subject)
        return 0 if pod is None else pod.ordinal

    def reconcile(self, subject: str) -> None:
        cluster, pod = self.cluster, self.cluster.pods.get(subject)
        if pod is None or pod.terminating or pod.is_static:
            return
        if pod.owner:
            owner = cluster.workloads.get(f"{pod.namespace}/{pod.owner}")
            if owner is None or not _owns_by_label(owner) or owner.selector.matches(pod.labels):
                return
            pod = store(cluster, replace(pod, owner="", workload=f"pod/{pod.name}", revision=""))
        suitors = map(cluster.workloads.__getitem__, self._index(pod.namespace).matching(pod.labels))
        if owner := min((found for found in suitors if _name_fits(found, pod)), key=by_ordinal, default=None):
            adopt_pod(cluster, pod, owner)

    def _index(self, namespace: str) -> SelectorIndex[str]:
        if namespace not in self._owners:
            index = self._owners[namespace] = SelectorIndex[str]()
            for top in self.cluster.workloads_of(namespace, ""):
                for found in filter(_owns_by_label, (top, *self.cluster.workloads_of(namespace, top.reference))):
                    index.add(found.key, found.selector)
        return self._owners[namespace]

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is not None and new is not None and old.template is new.template and old.owner == new.owner:
            return
        if old is not None and not old.owner:
            self._orphans.discard(old.namespace, old.key)
        if new is not None and not new.owner:
            self._orphans.add(new.namespace, new.key)
        if new is not None and (not new.owner or (old is not None and old.labels != new.labels)):
            self.enqueue(new.key)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if old is not None and new is not None and old.selector == new.selector:
            return
        if old is not None and old.namespace in self._owners:
            self._owners[old.namespace].discard(old.key)
        if new is None or not _owns_by_label(new):
            return
        if new.namespace in self._owners:
            self._owners[new.namespace].add(new.key, new.selector)
        if self._orphans[new.namespace]:
            for pod in self.cluster.select_pods(new.namespace, new.selector):
                if not pod.owner:
                    self.enqueue(pod.key)


def _owns_by_label(workload: Workload) -> bool:
    return workload.kind in CONTROLLER_KINDS and workload.kind not in ("Deployment", "CronJob")


def _name_fits(owner: Workload, pod: Pod) -> bool:
    stem, _, index = pod.name.rpartition("-")
    return owner.kind != "StatefulSet" or (stem == owner.name and index.isdecimal())
