"""The live cluster: its records, and the ways to look them up."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from hashlib import blake2b
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, TypeVar, cast

from twin.cluster.control_plane import ControlPlane
from twin.cluster.indexes import Groups, LabelIndex
from twin.cluster.listeners import About
from twin.cluster.meter import Meter
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.cluster.record import Record, Version
from twin.cluster.state import Assumption, Config, Counter, Notice
from twin.cluster.tables import Tables
from twin.kube.objects import Object
from twin.kube.releases.release import Release
from twin.kube.selectors import NAMESPACE_NAME, Labels, Selector
from twin.kube.template import PodTemplate
from twin.scenario.limits import DEFAULT_LIMITS, Limits
from twin.scenario.model import Settings

View = TypeVar("View")
Cohort = tuple[str, PodTemplate]  # the pods of one namespace that are alike
Companion = TypeVar("Companion")

by_ordinal = attrgetter("ordinal")
_family = attrgetter("namespace", "owner", "template")


class Cluster(Tables):
    """The live state of a simulated cluster. Look-ups return objects in creation order, also after a restore."""

    def __init__(
        self, versions: Iterable[Version[Record]] = (), now_ms: int = 0, head: int = 0, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        super().__init__(versions, now_ms, head)
        self.nodes = self.table(Node)
        self.pods = self.table(Pod)
        self.workloads = self.table(Workload)
        self.limits = limits  # of the process that runs it, so not a record
        self.meter = Meter(self)
        self.companions: dict[type, Any] = {}  # indexes and caches that other parts keep, and that `follow` it
        self._configs = self.table(Config)
        self._resources = self.table(Resource)
        self._pods_by_node = Groups[str | None, str]()
        self._stopped_pods = Groups[str, str]()
        self._pods_by_owner = Groups[tuple[str, str], str]()
        self._pods_by_cohort = Groups[Cohort, str]()
        self._cohorts = Groups[str, Cohort]()  # by namespace
        self._labelled: dict[str | None, LabelIndex[Cohort]] = {}  # for each namespace, or for all, once asked
        self._workloads_by_owner: dict[tuple[str, str], dict[str, Workload]] = {}
        self._resources_by_kind = Groups[str, str]()
        self._index_all_pods()
        for workload in self.workloads.values():
            self._index_workload(None, workload)
        for resource in self._resources.values():
            self._index_resource(None, resource)
        self.follow(Pod, self._index_pod, About.MEMBERSHIP | About.PLACE, self._index_siblings)
        self.follow(Workload, self._index_workload)
        self.follow(Resource, self._index_resource)

    def companion(self, kind: type[Companion]) -> Companion:
        """The cluster's one instance of `kind`, which is made from the cluster on first use."""
        found: Companion | None = self.companions.get(kind)
        if found is None:
            found = self.companions[kind] = cast("Callable[[Cluster], Companion]", kind)(self)
        return found

    def copy(self) -> Cluster:
        return Cluster(self.versions(), self.now_ms, self.journal.head, self.limits)

    @property
    def config(self) -> Config:
        return self._configs[""]

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def release(self) -> Release:
        return self.config.settings.release

    @property
    def controllers_started_ms(self) -> int:
        """When the control plane last came back. Its controllers count no time from before."""
        plane = self.table(ControlPlane).get("")
        return plane.started_ms if plane else 0

    def pods_on(self, node: str | None) -> list[Pod]:
        """The pods on a node, even one that is gone. With None, the pods that wait for a node."""
        pods = self._sorted_pods(self._pods_by_node[node])
        return [pod for pod in pods if pod.stopped_on is None] if node is None else pods

    def pods_listed_on(self, node: str) -> list[Pod]:
        """The pods that a client finds on a node: also those that have stopped there, and that finalizers keep."""
        return self._sorted_pods((*self._pods_by_node[node], *self._stopped_pods[node]))

    def pods_of(self, namespace: str, owner: str) -> list[Pod]:
        """The pods that `owner` (`replicaset/web-5d4f`) controls itself; with "", those that have no owner."""
        return self._sorted_pods(self._pods_by_owner[namespace, owner])

    def active_pods_of(self, namespace: str, owner: str) -> list[Pod]:
        """Those of `pods_of` that are not Terminating, in no particular order."""
        pods = self.pods
        return [pod for key in self._pods_by_owner[namespace, owner] if (pod := pods[key]).deleted_ms is None]

    def workloads_of(self, namespace: str, owner: str) -> list[Workload]:
        owned = self._workloads_by_owner.get((namespace, owner))
        return sorted(owned.values(), key=by_ordinal) if owned else []

    def workload_pods(self, namespace: str, workload: str) -> list[Pod]:
        """The pods of a workload as users name it: a Deployment's are those of its ReplicaSets."""
        if workload.startswith("pod/"):
            pod = self.pods.get(f"{namespace}/{workload.removeprefix('pod/')}")
            return [pod] if pod is not None and pod.workload == workload else []
        owners = (workload, *(child.reference for child in self.workloads_of(namespace, workload)))
        return self._sorted_pods(key for owner in owners for key in self._pods_by_owner[namespace, owner])

    def select_pods(self, namespace: str | None, selector: Selector, *, ordered: bool = True) -> list[Pod]:
        """The pods that match a selector in a namespace or, with None, in all."""
        if (labelled := self._labelled.get(namespace)) is None:
            labelled = self._labelled[namespace] = LabelIndex()
            for cohort in self._pods_by_cohort if namespace is None else self._cohorts[namespace]:
                labelled.add(cohort, cohort[1].labels)
        pods = [self.pods[key] for cohort in labelled.select(selector) for key in self._pods_by_cohort[cohort]]
        return sorted(pods, key=by_ordinal) if ordered else pods

    def resource(self, kind: str, namespace: str, name: str) -> Resource | None:
        """One object by its qualified kind. `namespace` is "" for a kind that has none."""
        return self._resources.get(f"{kind}/{namespace}/{name}")

    def resources(self, kind: str, namespace: str | None = None) -> list[Resource]:
        if not (keys := self._resources_by_kind[kind]):
            return []
        found = map(self._resources.__getitem__, keys)
        return sorted([resource for resource in found if namespace in (None, resource.namespace)], key=by_ordinal)

    def resource_kinds(self) -> list[str]:
        return sorted(self._resources_by_kind)

    def view(self, shape: type[View], namespace: str, name: str) -> View | None:
        """The resource whose kind is the name of `shape`, as that type."""
        resource = self._resources.get(f"{shape.__name__}/{namespace}/{name}")
        return None if resource is None else resource.manifest.view(shape)

    def namespace_labels(self, name: str) -> Labels:
        declared = self.resource("Namespace", "", name)
        return {**(declared.manifest.view(Object).metadata.labels if declared else {}), NAMESPACE_NAME: name}

    def warn(self, text: str) -> None:
        self.put(Notice(text=text))

    def assume(self, text: str) -> None:
        """Notes, for the verdict, an assumption that has just decided something. Not for watchers, since it writes."""
        if text not in self._records[Assumption]:
            self.put(Assumption(text=text))

    def count(self, name: str, step: int = 1) -> int:
        """Adds to a lasting counter, and returns what it was before."""
        counter = self.table(Counter).get(name)
        before = counter.value if counter else 0
        self.put(Counter(name=name, value=before + step))
        return before

    def draw(self, purpose: str, subject: str, turn: int = 0) -> int:
        """64 random bits that depend on the seed and the arguments alone, so one workload never reshuffles another."""
        text = f"{self._configs[''].seed}\0{purpose}\0{subject}\0{turn}"
        return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())

    def _sorted_pods(self, keys: Iterable[str]) -> list[Pod]:
        return sorted(map(self.pods.__getitem__, keys), key=by_ordinal)

    def _index_all_pods(self) -> None:
        """Does what `_index_pod` does for each, but for a run of siblings at a time."""
        keys = iter(self.pods)
        for (namespace, owner, template), siblings in groupby(self.pods.values(), _family):
            own = dict.fromkeys(islice(keys, len(list(siblings))))
            self._pods_by_owner.add_all((namespace, owner), own)
            self._pods_by_cohort.add_all((namespace, template), own)
            self._cohorts.add(namespace, (namespace, template))
        for key, pod in self.pods.items():
            self._pods_by_node.add(pod.node, key)
            if pod.stopped_on:
                self._stopped_pods.add(pod.stopped_on, key)

    def _index_siblings(self, siblings: dict[str, Pod]) -> None:
        pod, keys = next(iter(siblings.values())), dict.fromkeys(siblings)
        self._pods_by_node.add_all(None, keys)
        self._pods_by_owner.add_all((pod.namespace, pod.owner), keys)
        self._pods_by_cohort.add_all((pod.namespace, pod.template), keys)

    def _index_pod(self, old: Pod | None, new: Pod | None) -> None:
        if old is not None and old.stopped_on:
            self._stopped_pods.discard(old.stopped_on, old.key)
        if new is not None and new.stopped_on:
            self._stopped_pods.add(new.stopped_on, new.key)
        if old is not None and new is not None and old.template is new.template and old.owner == new.owner:
            if old.node != new.node:
                key = new.key
                self._pods_by_node.discard(old.node, key)
                self._pods_by_node.add(new.node, key)
            return
        if old is not None:
            key, cohort = old.key, (old.namespace, old.template)
            self._pods_by_node.discard(old.node, key)
            self._pods_by_owner.discard((old.namespace, old.owner), key)
            if self._pods_by_cohort.discard(cohort, key):
                self._cohorts.discard(old.namespace, cohort)
                for labelled in self._label_indexes(old.namespace):
                    labelled.remove(cohort)
        if new is not None:
            key, cohort = new.key, (new.namespace, new.template)
            self._pods_by_node.add(new.node, key)
            self._pods_by_owner.add((new.namespace, new.owner), key)
            if self._pods_by_cohort.add(cohort, key):
                self._cohorts.add(new.namespace, cohort)
                for labelled in self._label_indexes(new.namespace):
                    labelled.add(cohort, new.labels)

    def _label_indexes(self, namespace: str) -> list[LabelIndex[Cohort]]:
        return [self._labelled[reach] for reach in (namespace, None) if reach in self._labelled]

    def _index_workload(self, old: Workload | None, new: Workload | None) -> None:
        by_owner = self._workloads_by_owner
        if old is not None and (new is None or new.owner != old.owner):
            del by_owner[old.namespace, old.owner][old.key]
            if not by_owner[old.namespace, old.owner]:
                del by_owner[old.namespace, old.owner]
        if new is not None:
            by_owner.setdefault((new.namespace, new.owner), {})[new.key] = new

    def _index_resource(self, old: Resource | None, new: Resource | None) -> None:
        if new is not None:
            self._resources_by_kind.add(new.kind, new.key)
        elif old is not None:
            self._resources_by_kind.discard(old.kind, old.key)
