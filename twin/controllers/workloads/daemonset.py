"""Keeps one pod of each DaemonSet on every node that should have one, and rolls them."""

from __future__ import annotations

import heapq
from functools import lru_cache

from msgspec.structs import replace

from twin.apiserver.deletion import delete_pod
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster, by_ordinal
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Workload
from twin.controllers.nodes.rejections import Rejection
from twin.controllers.workloads.availability import Poll, is_available, min_ready_ms, next_available_ms, noticed_ms
from twin.controllers.workloads.daemon_index import DaemonIndex, Survey, changed_daemon_pods, concerns_daemons
from twin.controllers.workloads.owner import PodOwner
from twin.kube.manifests.revisions import REVISION_HASH
from twin.kube.objects import scaled
from twin.kube.podspec import PodSpec, unpinned
from twin.kube.taints import (
    NO_EXECUTE,
    NO_SCHEDULE,
    NOT_READY,
    UNREACHABLE,
    UNSCHEDULABLE,
    Toleration,
    is_tolerated,
    repels,
)
from twin.kube.template import PodTemplate
from twin.kube.workloads import RollingUpdate

_PRESSURES = tuple(f"node.kubernetes.io/{what}-pressure" for what in ("disk", "memory", "pid"))
_TOLERATED = (
    *(Toleration(key=key, operator="Exists", effect=NO_EXECUTE) for key in (NOT_READY, UNREACHABLE)),
    *(Toleration(key=key, operator="Exists", effect=NO_SCHEDULE) for key in (*_PRESSURES, UNSCHEDULABLE)),
)
_NO_NETWORK = Toleration(key="node.kubernetes.io/network-unavailable", operator="Exists", effect=NO_SCHEDULE)


def daemon_tolerations(spec: PodSpec) -> tuple[Toleration, ...]:
    return _with_tolerated(spec.tolerations, spec.host_network)


@lru_cache(maxsize=256)
def _with_tolerated(tolerations: tuple[Toleration, ...], host_network: bool) -> tuple[Toleration, ...]:
    added = (*_TOLERATED, _NO_NETWORK) if host_network else _TOLERATED
    return (*(own for own in tolerations if replace(own, toleration_seconds=None) not in added), *added)


def runs_on(template: PodTemplate, node: Node) -> bool:
    """Whether a DaemonSet with this template wants a pod on the node."""
    return _matches(template, node) and not (node.taints and repels(node.taints, daemon_tolerations(template.spec)))


def _matches(template: PodTemplate, node: Node) -> bool:
    return template.spec.node_name in ("", node.name) and template.accepts_node(node.name, node.labels)


def _may_stay(template: PodTemplate, node: Node) -> bool:
    tolerations = daemon_tolerations(template.spec)
    evicting = (taint for taint in node.taints if taint.effect == NO_EXECUTE)
    return _matches(template, node) and all(is_tolerated(taint, tolerations) for taint in evicting)


class DaemonSetController(PodOwner):
    name = "daemonset"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._index = cluster.companion(DaemonIndex)
        cluster.watch(Pod, self._pod_changed, About.DAEMON_POD)
        cluster.watch(Node, self._node_changed)

    def handles(self, workload: Workload) -> bool:
        return workload.kind == "DaemonSet"

    def resync(self) -> None:
        self._index.surveys.clear()
        super().resync()

    def forget(self, key: str) -> None:
        self.cluster.remove(Poll(owner=key))
        self._index.surveys.pop(key, None)

    def sync(self, workload: Workload) -> int | None:
        cluster, key = self.cluster, workload.key
        survey = self._index.survey(workload)
        changed, survey.changed = survey.changed, set()
        if self.backoff.holds(key):
            changed |= survey.unsettled
        self.cluster.meter.step(len(changed))
        for name in changed:
            if name in cluster.nodes and runs_on(workload.template, cluster.nodes[name]):
                survey.wanted.add(name)
            else:
                survey.wanted.discard(name)
        workload = store(cluster, replace(workload, replicas=len(survey.wanted)))
        surge, unavailable = _allowances(workload)
        self._create(workload, [name for name in sorted(changed) if self._tend(workload, survey, name, surge > 0)])
        for name in changed | survey.changed:
            self._classify(workload, survey, name)
        if workload.spec.update_strategy.type == "OnDelete":
            return None
        wait_ms = min_ready_ms(workload)
        if not (survey.outdated or survey.with_old or wait_ms):
            return None
        for name in list(survey.unsettled):
            self._classify(workload, survey, name)
        if surge:
            self._surge(workload, survey, surge)
        else:
            self._replace(workload, survey, unavailable)
        if not wait_ms:
            return None
        pods = (pod for name in survey.unsettled for pod in self._active(workload, name))
        available_ms = next_available_ms(pods, wait_ms, cluster.now_ms)
        return noticed_ms(cluster, workload, available_ms, polling=available_ms is not None)

    def _tend(self, daemons: Workload, survey: Survey, name: str, surging: bool) -> bool:
        """Deletes the pods that should not be on a node, and says whether one is missing."""
        cluster, node, pods = self.cluster, self.cluster.nodes.get(name), self._active(daemons, name)
        if not pods:
            # Without a surge, the next pod waits until the last is gone.
            return name in survey.wanted and (surging or not self._is_leaving(daemons, name))
        if node is None:
            extra, why = [pod for pod in pods if pod.node is None], "its node was gone"
        elif name not in survey.wanted and not _may_stay(daemons.template, node):
            extra, why = pods, f"{name} no longer suits it"
        else:
            old, new = _by_age(daemons, pods) if surging else ([], pods)
            extra, why = old[1:] + new[1:], f"{name} had another of its pods"
        for pod in extra:
            delete_pod(cluster, pod, f"removed by {daemons.reference} because {why}")
        return False

    def _classify(self, daemons: Workload, survey: Survey, name: str) -> None:
        survey.outdated.pop(name, None)
        survey.unsettled.discard(name)
        survey.with_old.discard(name)
        pods = self._active(daemons, name) if name in self.cluster.nodes else []
        if len(pods) == 1 and self._is_available(daemons, pods[0]):
            if pods[0].revision != daemons.revision:
                survey.outdated[name] = self.cluster.draw("daemon rollout", pods[0].key)
        elif pods or name in survey.wanted:
            survey.unsettled.add(name)
            if any(pod.revision != daemons.revision for pod in pods):
                survey.with_old.add(name)

    def _replace(self, daemons: Workload, survey: Survey, unavailable: int) -> None:
        """An old pod that is not available anyway goes at once."""
        spent = len(survey.unsettled)
        if not self.cluster.release.counts_unavailable_old_daemon_pods:
            spent -= len(survey.with_old)
        for name in (*sorted(survey.with_old), *_next_in_line(survey, unavailable - spent)):
            self._retire(daemons, name)

    def _surge(self, daemons: Workload, survey: Survey, surge: int) -> None:
        starting = []
        for name in sorted(survey.with_old):
            old, new = _by_age(daemons, self._active(daemons, name))
            if not new:
                starting.append(name)
            elif self._is_available(daemons, new[0]) or not old[0].ready:
                self._retire(daemons, name)
            else:
                surge -= 1
        for name in sorted({*starting, *survey.outdated} - survey.wanted):
            self._retire(daemons, name)
        self._create(daemons, [name for name in (*starting, *_next_in_line(survey, surge)) if name in survey.wanted])

    def _retire(self, daemons: Workload, name: str) -> None:
        for pod in _by_age(daemons, self._active(daemons, name))[0]:
            delete_pod(self.cluster, pod, f"replaced in the rollout of {daemons.reference}")

    def _create(self, daemons: Workload, nodes: list[str]) -> None:
        if not nodes:
            return
        spec = replace(unpinned(daemons.template.spec), tolerations=daemon_tolerations(daemons.template.spec))
        labels = daemons.template.labels | {REVISION_HASH: daemons.real_hashes.get(daemons.revision, daemons.revision)}
        template = PodTemplate.of(labels, daemons.template.annotations, spec)
        self.create_pods(daemons, template, self.new_names(daemons, len(nodes)), pinned_nodes=nodes)

    def _active(self, daemons: Workload, node: str) -> list[Pod]:
        """A DaemonSet's pods on one node that are not terminating, oldest first."""
        if not (keys := self._index.pods[daemons.key][node]):
            return []
        pods = [pod for key in keys if (pod := self.cluster.pods[key]).deleted_ms is None]
        return pods if len(pods) < 2 else sorted(pods, key=lambda pod: (pod.node is None, by_ordinal(pod)))

    def _is_leaving(self, daemons: Workload, node: str) -> bool:
        """Whether the node has a terminating pod, other than one of an earlier DaemonSet of the same name."""
        if not (keys := self._index.pods[daemons.key][node]):
            return False
        pods = map(self.cluster.pods.__getitem__, keys)
        return any(pod.ordinal > daemons.ordinal or (pod.deleted_ms or 0) > daemons.created_ms for pod in pods)

    def _is_available(self, daemons: Workload, pod: Pod) -> bool:
        return pod.ready and is_available(pod, min_ready_ms(daemons), self.cluster.now_ms)

    def retry(self, rejection: Rejection) -> None:
        self._index.touch(rejection.owner, rejection.node)
        self.enqueue(rejection.owner)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        for pod in changed_daemon_pods(old, new):
            if pod is not None:
                self.enqueue(pod.scope)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if concerns_daemons(old, new):
            self.cluster.meter.step(len(self._index.keys))
            for key in self._index.keys:
                self.enqueue(key)


def _by_age(daemons: Workload, pods: list[Pod]) -> tuple[list[Pod], list[Pod]]:
    """Those of an old revision, and those of the new one."""
    return [p for p in pods if p.revision != daemons.revision], [p for p in pods if p.revision == daemons.revision]


def _next_in_line(survey: Survey, count: int) -> list[str]:
    return heapq.nsmallest(count, survey.outdated, key=survey.outdated.__getitem__) if count > 0 else []


def _allowances(daemons: Workload) -> tuple[int, int]:
    """How many nodes may have an extra pod, and how many may be without one."""
    strategy = daemons.spec.update_strategy
    rolling = strategy.rolling_update or RollingUpdate()
    surge = 0 if strategy.type == "OnDelete" else scaled(rolling.max_surge or 0, daemons.replicas, "up")
    return surge, max(1, scaled(rolling.max_unavailable or 1, daemons.replicas, "up"))
