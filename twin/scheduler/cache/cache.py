"""The scheduler cache, which follows every write to the cluster."""

from __future__ import annotations

from twin.cluster.cluster import Cluster, Cohort
from twin.cluster.indexes import SelectorIndex
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.kube.objects import Service
from twin.kube.selectors import Selector
from twin.scheduler.cache.columns import NodeColumns
from twin.scheduler.cache.nominees import Nominees
from twin.scheduler.cache.outlook import Outlook
from twin.scheduler.cache.pod_counts import PodCountIndex
from twin.scheduler.cache.residents import Residents
from twin.scheduler.cache.volume_counts import VolumeCounts

_OUTLOOKS = 64  # each holds an array for each resource


class SchedulerCache:
    """The nodes, pod counts, nominated pods and Services, in the forms that the plugins read."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.release = cluster, cluster.release
        self.columns = NodeColumns(cluster.nodes.values(), cluster.meter, self.release)
        self.pod_counts = PodCountIndex(cluster, self.columns)
        cluster.meter.caches.append(self._weight)
        self.nominated: dict[str, Pod] = {}
        self._nominees: Nominees | None = None
        self._outlooks: dict[tuple[int, bool, str], Outlook] = {}
        self._selection_version = self._storage_version = self._owners_version = 0
        self._volume_counts: VolumeCounts | None = None
        self._residents: Residents | None = None
        self._services = SelectorIndex[tuple[str, Selector]]()
        self._place_all()
        for service in cluster.resources("Service"):
            self._resource_changed(None, service)
        cluster.follow(Pod, self._pod_changed, About.MEMBERSHIP | About.PLACE | About.DELETION | About.UNBOUND_POD)
        cluster.follow(Node, self._node_changed)
        cluster.follow(Resource, self._resource_changed)
        cluster.follow(Workload, self._workload_changed)

    @property
    def version(self) -> int:
        """A number that rises with any change that may change some pod's `basis`."""
        return self.columns.version + self._selection_version + self._storage_version + self._owners_version

    def basis(self, pod: Pod) -> tuple[object, ...]:
        """What this pod's plan rests on, but for taints and the terms of other pods."""
        storage = self._storage_version if pod.template.spec.volumes else 0
        owner = self.cluster.workloads.get(f"{pod.namespace}/{pod.owner}")
        peers = owner.selector if owner else None  # the default spreading counts these
        return self.columns.version, self._selection_version, storage, peers

    def service_selectors(self, pod: Pod) -> list[Selector]:
        return [selector for _, selector in self._services.matching(pod.labels, pod.namespace)]

    def outlook(self, pod: Pod, *, preempting: bool = False) -> Outlook:
        """The nodes with the nominees that `pod` must leave room for, and if `preempting`, with no lesser pods."""
        priority, but = pod.template.priority, pod.key if pod.nominated_node else ""
        if (outlook := self._outlooks.get((priority, preempting, but))) is None:
            nominees, residents = self._placed_nominees(), self.residents() if preempting else None
            outlook = Outlook(self.columns, priority, nominees, residents, but)
            if len(self._outlooks) == _OUTLOOKS:
                self._outlooks.clear()
            self._outlooks[priority, preempting, but] = outlook
        return outlook

    def residents(self) -> Residents:
        """Kept from the first search for victims on."""
        if self._residents is None:
            self._residents = Residents(self.cluster, self.columns)
        return self._residents

    def volume_counts(self) -> VolumeCounts | None:
        """None until there is a CSINode, so that a cluster without any does not pay for counting."""
        if self._volume_counts is None and self.cluster.resources("CSINode"):
            self._volume_counts = VolumeCounts(self.cluster, self.columns)
        return self._volume_counts

    def _placed_nominees(self) -> Nominees | None:
        if self._nominees is None and self.nominated:
            self._nominees = Nominees(self.columns, self.cluster.meter)
            for pod in self.nominated.values():
                self._nominees.place(pod, 1)
        return self._nominees if self.nominated else None

    def _nominate(self, pod: Pod, sign: int) -> None:
        if sign > 0:
            self.nominated[pod.key] = pod
            self.pod_counts.held_terms(pod)  # so that plans know its terms before it is placed
        else:
            del self.nominated[pod.key]
        if self._nominees is not None:
            self._nominees.place(pod, sign)
        if (slot := self.columns.slots.get(pod.nominated_node or "")) is not None:
            self._touch(slot)

    def _touch(self, slot: int) -> None:
        self.columns.touch(slot)
        self._outlooks.clear()

    def _weight(self) -> int:
        kept = (self._residents, self._nominees)
        return self.pod_counts.weight() + sum(pods.demand.weight() for pods in kept if pods is not None)

    def _place_all(self) -> None:
        """Takes in the pods that are there at the start, alike ones together, which is several times as fast."""
        slots, alike = self.columns.slots, dict[Cohort, tuple[Pod, list[int]]]()
        for pod in self.cluster.pods.values():
            slot = slots.get(pod.node or "")
            if slot is None or pod.deleted_ms is not None or pod.template.spec.volumes:
                self._pod_changed(None, pod)
            else:
                alike.setdefault((pod.namespace, pod.template), (pod, []))[1].append(slot)
        self.columns.place_all([(pod.template, places) for pod, places in alike.values()])
        for pod, places in alike.values():
            self.pod_counts.place_alike(places, pod)

    def _place(self, pod: Pod, sign: int) -> None:
        slot = self.columns.slots.get(pod.node or "")
        if slot is not None:
            self.columns.place(slot, pod.template, sign)
            self.pod_counts.place(slot, pod, sign)
            if self._residents is not None:
                self._residents.place(slot, pod, sign)
            self._touch(slot)

    def _restate(self, old: Pod, new: Pod) -> None:
        """For a pod that still takes the same room on the same node."""
        if (slot := self.columns.slots.get(new.node or "")) is not None:
            if old.terminating != new.terminating:
                self.pod_counts.set_terminating(slot, new)
            if self._residents is not None:
                self._residents.restate(slot, new)
            self.columns.touch(slot)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is not None:
            if old.node is not None:
                is_same = new and old.node == new.node and old.template is new.template
                # A move to another fork can change when a pod was bound.
                if new and is_same:
                    if old.deleted_ms != new.deleted_ms or old.bound_ms != new.bound_ms:
                        self._restate(old, new)
                    return
                self._place(old, -1)
            elif old.nominated_node is not None:
                self._nominate(old, -1)
        if new is not None:
            if new.node is not None:
                self._place(new, 1)
            elif new.nominated_node is not None:
                self._nominate(new, 1)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        self._outlooks.clear()
        if old is not None and new is not None:
            self.columns.update(self.columns.slots[new.name], new)
            return
        self._nominees = None
        if new is not None:
            self.columns.add(new)
            if self._residents is not None and self._residents.size != self.columns.size:
                self._residents = None
            for pod in self.cluster.pods_on(new.name):
                self._place(pod, 1)
        elif old is not None:
            for pod in self.cluster.pods_on(old.name):
                self._place(pod, -1)
            self.columns.remove(old.name)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if old is None or new is None or old.selector != new.selector:
            self._owners_version += 1

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        for resource in filter(None, (old, new)):
            if resource.kind not in ("Namespace", "Service"):
                self._storage_version += 1
                continue
            self._selection_version += 1
            if resource.kind == "Namespace":
                self.pod_counts.forget_queries()
            else:
                selector = Selector.of(resource.manifest.view(Service).spec.selector)
                if resource is new:
                    self._services.add((resource.key, selector), selector, resource.namespace)
                else:
                    self._services.discard((resource.key, selector))
