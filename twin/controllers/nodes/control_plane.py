"""Finds a control plane among the cluster's own pods and nodes, and follows whether it can work."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.control_plane import ControlPlane
from twin.cluster.controller import Controller
from twin.cluster.objects import Node
from twin.controllers.nodes.taint_eviction import Countdowns
from twin.kube.wording import listed
from twin.scenario.times import format_duration

ETCD, API_SERVER = "etcd", "kube-apiserver"

_COMPONENTS = (ETCD, API_SERVER, "kube-controller-manager", "kube-scheduler")
# By the names that kubeadm, RKE2, Talos, kOps and OpenShift give them.
_NAMED_BY = ("component", "k8s-app", "app")
_COMPONENT_OF = {name: component for component in _COMPONENTS for name in (component, f"openshift-{component}")}
_COMPONENT_OF["etcd-manager-main"] = ETCD
_NAMESPACES = ("kube-system", *(f"openshift-{component}" for component in _COMPONENTS))
_ROLE = "node-role.kubernetes.io/"
_CONTROL_PLANE_ROLES = (f"{_ROLE}control-plane", f"{_ROLE}controlplane", f"{_ROLE}master")


class ControlPlaneHealth(Controller):
    """Keeps the ControlPlane record true. The engine stops the other controllers for as long as that has an outage."""

    name = "control-plane"
    needs_control_plane = False

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._planes = cluster.table(ControlPlane)
        self._deleted_while_down: set[str] = set()  # in this instant
        cluster.watch(Node, self._node_changed)

    def resync(self) -> None:
        self.enqueue("")

    def reconcile(self, subject: str) -> None:
        cluster, old = self.cluster, self._planes.get("")
        if old is None:
            self._discover()
            return
        plane = replace(old, lost=tuple(sorted({*old.lost, *self._deleted_while_down} - cluster.nodes.keys())))
        self._deleted_while_down.clear()
        if any(name not in cluster.nodes and name not in plane.lost for name in _hosts(plane)):
            cluster.assume("A control-plane node that is deleted while it is healthy has handed over to a successor.")
        plane = cluster.put(replace(plane, outage=_outage(cluster, plane)))
        if plane.outage and not old.outage:
            cluster.warn(
                f"At {format_duration(cluster.now_ms)} the control plane is lost: {plane.outage}. Until it is back,"
                " running pods go on, and nothing is noticed, evicted or scheduled."
            )
        elif old.outage and not plane.outage:
            self._restart(plane)

    def _discover(self) -> None:
        cluster = self.cluster
        plane = ControlPlane(members=_members(cluster))
        # The input came from an API server that answered, so an outage at the start means that members are not in it.
        if plane.members and not _outage(cluster, plane):
            cluster.put(plane)
            return
        hosts = [node for node in cluster.nodes.values() if _has_role(node)]
        if 2 * sum(node.failed_ms is not None for node in hosts) >= len(hosts) > 0:
            cluster.warn(
                "Half or more of the control-plane nodes are down. The input does not show where etcd and the API"
                " server run, so the control plane is taken to stay up. Add the pods of kube-system to model it."
            )

    def _restart(self, plane: ControlPlane) -> None:
        """The controller manager has lost its lease and starts afresh, without the countdowns that it held."""
        cluster = self.cluster
        cluster.put(replace(plane, started_ms=cluster.now_ms))
        for _, countdowns in sorted(cluster.table(Countdowns).items()):
            cluster.remove(countdowns)
        cluster.assume("A control plane works again as soon as enough of its nodes are back; this was not recorded.")

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is None or (new is not None and old.failed_ms == new.failed_ms):
            if old is None and new is not None and (plane := self._planes.get("")) and new.name in plane.lost:
                self.enqueue("")
            return
        plane = self._planes.get("")
        if plane is not None and old.name in _hosts(plane):
            if new is None and old.failed_ms is not None:
                self._deleted_while_down.add(old.name)
            self.enqueue("")
        elif plane is None and _has_role(old):
            self.enqueue("")


def _has_role(node: Node) -> bool:
    return not node.labels.keys().isdisjoint(_CONTROL_PLANE_ROLES)


def _hosts(plane: ControlPlane) -> set[str]:
    return {name for names in plane.members.values() for name in names}


def _members(cluster: Cluster) -> dict[str, tuple[str, ...]]:
    found = defaultdict[str, set[str]](set)
    for component, node in _placed_components(cluster):
        found[component].add(node)
    return {component: tuple(sorted(found[component])) for component in _COMPONENTS if component in found}


def _placed_components(cluster: Cluster) -> Iterator[tuple[str, str]]:
    for namespace in _NAMESPACES:
        for pod in cluster.pods_of(namespace, ""):
            component = next(filter(None, (_COMPONENT_OF.get(pod.labels.get(key, "")) for key in _NAMED_BY)), None)
            if component and pod.node and pod.node in cluster.nodes and not pod.broken:
                yield component, pod.node
    # k3s and RKE run them outside any pod, and say so in the nodes' roles.
    members = [node.name for node in cluster.nodes.values() if node.labels.get(f"{_ROLE}etcd") == "true"]
    yield from ((ETCD, name) for name in members)
    for node in filter(_has_role, cluster.nodes.values()):
        if members or (node.manifest and "+k3s" in str(node.manifest.json()["status"].get("nodeInfo"))):
            yield API_SERVER, node.name


def _outage(cluster: Cluster, plane: ControlPlane) -> str:
    """What the control plane lacks in order to work; empty if nothing."""
    lacking = []
    for component, names in plane.members.items():
        up = sum(
            cluster.nodes[name].failed_ms is None if name in cluster.nodes else name not in plane.lost for name in names
        )
        if component == ETCD and 2 * up <= len(names):
            lacking.append(f"etcd has no quorum ({up} of {len(names)} members)")
        elif not up:
            lacking.append(f"no {component} is up")
    return listed(lacking)
