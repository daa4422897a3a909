"""Ends a deletion in the foreground, once nothing is left of what the object owned or held."""

from __future__ import annotations

from twin.apiserver.deletion import finish_foreground_deletion
from twin.apiserver.finalizers import awaits_dependents
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Pod, Resource, Workload


class GarbageCollector(Controller):
    """Subjects are the keys of workloads and namespaces that wait for their dependents."""

    name = "garbage-collector"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._watches_pods = False
        self._waiting = cluster.scanned("awaiting dependents", self._scan)
        cluster.watch(Workload, self._changed)
        cluster.watch(Resource, self._changed)
        if self._waiting:
            self._watch_pods()

    def resync(self) -> None:
        for key in self._waiting:
            self.enqueue(key)

    def reconcile(self, subject: str) -> None:
        self._watch_pods()
        if subject in self._waiting:
            found = self.cluster.workloads.get(subject) or self.cluster.table(Resource)[subject]
            finish_foreground_deletion(self.cluster, found)

    def _scan(self) -> dict[str, str]:
        owners: list[Workload | Resource] = [*self.cluster.workloads.values(), *self.cluster.resources("Namespace")]
        return {each.key: _namespace_of(each) for each in owners if awaits_dependents(each)}

    def _watch_pods(self) -> None:
        """Most runs delete nothing this way, and are spared a call for every write to a pod."""
        if not self._watches_pods:
            self._watches_pods = True
            self.cluster.watch(Pod, lambda old, new: self._went(old.namespace) if old and not new else None)

    def _changed(self, old: Workload | Resource | None, new: Workload | Resource | None) -> None:
        if old is not None and new is not None and old.manifest is new.manifest and not self._waiting:
            return
        if new is not None and (isinstance(new, Workload) or new.kind == "Namespace") and awaits_dependents(new):
            self._waiting[new.key] = _namespace_of(new)
            self.enqueue(new.key)
        elif old is not None and self._waiting:
            self._waiting.pop(old.key, None)
            self._went(old.namespace)

    def _went(self, namespace: str) -> None:
        for key, home in self._waiting.items():
            if home == namespace:
                self.enqueue(key)


def _namespace_of(owner: Workload | Resource) -> str:
    return owner.namespace or owner.name
