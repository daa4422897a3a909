"""Each DaemonSet's pods by node, and the nodes that its controller must look at again."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from operator import attrgetter

from twin.cluster.cluster import Cluster
from twin.cluster.indexes import Groups
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.state import Config
from twin.controllers.workloads.availability import min_ready_ms

_PREFIX = "daemonset/"

_standing = attrgetter("owner", "revision", "ready", "ready_ms", "deleted_ms", "stopped_on")


@dataclass
class Survey:
    """Where one DaemonSet stands, by node name. It is a cache: looking at every node again gives the same."""

    of: Workload
    changed: set[str]
    at_ms: int = 0
    wanted: set[str] = field(default_factory=set)
    outdated: dict[str, int] = field(default_factory=dict)  # just one available old pod; with its place in line
    unsettled: set[str] = field(default_factory=set)  # neither that nor just one available new pod
    with_old: set[str] = field(default_factory=set)  # of the unsettled, those that have an old pod


class DaemonIndex:
    """A companion of the cluster, so that a trial need not look at every node."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.keys = {key for key, workload in cluster.workloads.items() if workload.kind == "DaemonSet"}
        self.pods = defaultdict[str, Groups[str, str]](Groups)  # DaemonSet -> node -> pods
        self.surveys: dict[str, Survey] = {}
        for pod in cluster.pods.values():
            if pod.owner[:10] == _PREFIX and pod.stopped_on is None:
                self.pods[pod.scope].add(_node_of(pod), pod.key)
        cluster.follow(Pod, self._pod_changed, About.DAEMON_POD)
        cluster.follow(Node, self._node_changed)
        cluster.follow(Workload, self._workload_changed, About.OTHER_WORKLOAD)
        cluster.follow(Config, lambda old, new: self.surveys.clear())  # the seed gives the places in line

    def survey(self, daemons: Workload) -> Survey:
        """The one to bring up to date."""
        now_ms, survey = self._cluster.now_ms, self.surveys.get(daemons.key)
        # After a rewind, a pod that has been Ready for long enough may no longer have been.
        is_ahead = survey is not None and survey.at_ms > now_ms and min_ready_ms(daemons)
        if survey is None or is_ahead or (survey.of.manifest, survey.of.ordinal) != (daemons.manifest, daemons.ordinal):
            survey = self.surveys[daemons.key] = Survey(daemons, {*self._cluster.nodes, *self.pods[daemons.key]})
        survey.at_ms = now_ms
        return survey

    def touch(self, key: str, node: str) -> None:
        if survey := self.surveys.get(key):
            survey.changed.add(node)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        old, new = changed_daemon_pods(old, new)
        if old is not None:
            self.pods[scope := old.scope].discard(node := _node_of(old), old.key)
            self.touch(scope, node)
        if new is not None:
            self.pods[scope := new.scope].add(node := _node_of(new), new.key)
            self.touch(scope, node)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if (node := new or old) and concerns_daemons(old, new):
            for survey in self.surveys.values():
                survey.changed.add(node.name)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        if new is not None and new.kind == "DaemonSet":
            self.keys.add(new.key)
        elif old is not None and old.kind == "DaemonSet":
            self.keys.discard(old.key)


def changed_daemon_pods(old: Pod | None, new: Pod | None) -> tuple[Pod | None, Pod | None]:
    """The two sides of a write, each only if it is a daemon pod and the change matters to its DaemonSet."""
    if old is not None and not old.owner.startswith(_PREFIX):
        old = None
    if new is not None and (not new.owner.startswith(_PREFIX) or new.stopped_on is not None):
        new = None
    if old is not None and new is not None and _standing(old) == _standing(new) and _node_of(old) == _node_of(new):
        return None, None
    return old, new


def concerns_daemons(old: Node | None, new: Node | None) -> bool:
    return old is None or new is None or (old.labels, old.taints) != (new.labels, new.taints)


def _node_of(pod: Pod) -> str:
    return pod.node or pod.pinned_node or ""
