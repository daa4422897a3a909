"""Keeps the pod count of ReplicaSets and ReplicationControllers, and of custom owners, whose own logic is unknown."""

from __future__ import annotations

from collections import Counter
from operator import itemgetter

from twin.apiserver.deletion import delete_pod
from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.listeners import About, told_by_the_first
from twin.cluster.objects import Pod, Workload
from twin.cluster.owner_counts import NO_PODS, OwnerCounts
from twin.cluster.state import TIES
from twin.controllers.workloads.owner import PodOwner
from twin.kube.template import PodTemplate
from twin.kube.workloads import CONTROLLER_KINDS, REPLICA_KINDS

_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"


class ReplicaSetController(PodOwner):
    name = "replicaset"
    may_handle = About.REPLICA_SET | About.OTHER_WORKLOAD

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._counts = OwnerCounts.of(cluster)
        self._syncing: str | None = None
        cluster.watch(Pod, self._pod_changed, About.MEMBERSHIP | About.DELETION, told_by_the_first)

    def handles(self, workload: Workload) -> bool:
        if workload.kind in CONTROLLER_KINDS or workload.acts_as:
            return workload.kind in REPLICA_KINDS
        return not self.cluster.workloads_of(workload.namespace, workload.reference)

    def sync(self, workload: Workload) -> None:
        self._syncing = key = workload.key
        missing = workload.replicas - self._counts.get(key, NO_PODS).active
        if missing > 0:
            for wanted, count in self._missing_templates(workload, missing).items():
                self.create_pods(workload, wanted, self.new_names(workload, count))
        elif missing < 0:
            reason = self._why_fewer(workload)
            for pod in self._first_to_go(workload, -missing):
                delete_pod(self.cluster, pod, reason)
        self._syncing = None

    def _missing_templates(self, workload: Workload, missing: int) -> dict[PodTemplate, int]:
        if not workload.members:
            return {workload.template: missing}
        pods = self.cluster.active_pods_of(workload.namespace, workload.reference)
        lost = Counter(workload.members) - Counter(pod.template for pod in pods)
        return Counter([*lost.elements(), *[workload.template] * missing][:missing])

    def _why_fewer(self, workload: Workload) -> str:
        parent = self.cluster.workloads.get(workload.scope, workload)
        if parent.revision != workload.revision:
            return f"replaced in the rollout of {parent.reference}"
        return f"removed when {parent.reference} was scaled down to {parent.replicas}"

    def _first_to_go(self, workload: Workload, count: int) -> list[Pod]:
        """Upstream's ranking. Pods that share a node are counted once, before any goes, and only under a Deployment."""
        cluster, now_ms = self.cluster, self.cluster.now_ms
        pods = sorted(cluster.active_pods_of(workload.namespace, workload.reference), key=by_ordinal)
        if not workload.replicas:
            return pods[:count]
        cluster.assume(TIES)
        neighbours: dict[str | None, int] = {}
        for sibling in cluster.workloads_of(workload.namespace, workload.owner) if workload.owner else ():
            for pod in cluster.active_pods_of(sibling.namespace, sibling.reference):
                neighbours[pod.node] = neighbours.get(pod.node, 0) + 1
        # Ages within the same power of two, in nanoseconds, count as equal.
        ranks = [
            (
                pod.node is not None,
                pod.running,
                pod.ready,
                _deletion_cost(pod) if pod.template.annotations else 0,
                -neighbours.get(pod.node, 0),
                ((now_ms - pod.ready_ms) * 1_000_000).bit_length() if pod.ready else 0,
                -pod.restarts,
                ((now_ms - pod.created_ms) * 1_000_000).bit_length(),
            )
            for pod in pods
        ]
        last = sorted(ranks)[count - 1]
        drawn = [
            (rank, cluster.draw("scale down", pod.key), pod)
            for rank, pod in zip(ranks, pods, strict=True)
            if rank <= last
        ]
        return [pod for _, _, pod in sorted(drawn, key=itemgetter(0, 1))[:count]]

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is not None and new is not None and old.deleted_ms == new.deleted_ms and old.owner == new.owner:
            return
        for pod in (old, new):
            if pod is None or pod.deleted_ms is not None or (key := f"{pod.namespace}/{pod.owner}") == self._syncing:
                continue
            if (owner := self.cluster.workloads.get(key)) and self.handles(owner):
                self.enqueue(key)


def _deletion_cost(pod: Pod) -> int:
    try:
        return int(pod.template.annotations.get(_DELETION_COST, 0))
    except ValueError:
        return 0
