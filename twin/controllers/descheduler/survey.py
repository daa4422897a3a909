"""The cluster as one pass sees it, with the descheduler's own test of fit, which is rougher than the scheduler's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod
from twin.controllers.cloud.machines import requested_on
from twin.kube.quantity import PODS
from twin.kube.selectors import parse_selector
from twin.kube.taints import repels
from twin.kube.template import AffinityTerm, PodTemplate


def ready_nodes(cluster: Cluster, selector: str) -> dict[str, Node]:
    wanted = parse_selector(selector)
    return {name: node for name, node in cluster.nodes.items() if node.ready and wanted.matches(node.labels)}


class Survey:
    def __init__(self, cluster: Cluster, node_selector: str) -> None:
        self.cluster = cluster
        self.nodes = ready_nodes(cluster, node_selector)
        self.pods = [pod for pod in cluster.pods.values() if pod.node in self.nodes and not pod.terminating]
        self._requested: dict[str, Counter[str]] = {}
        self._eligible: dict[bytes, list[Node]] = {}
        self._rivals: dict[tuple[str, AffinityTerm], dict[str | None, list[str]]] = {}

    def node_of(self, pod: Pod) -> Node:
        return self.nodes[pod.node or ""]

    def eligible(self, template: PodTemplate, *, affinity: bool = True, taints: bool = True) -> list[Node]:
        """The nodes that a pod's node affinity accepts and whose taints it tolerates."""
        spec = template.spec
        rules = affinity and (spec.node_selector, spec.affinity.node_affinity.required), taints and spec.tolerations
        key = msgspec.json.encode(rules)
        if key not in self._eligible:
            self._eligible[key] = [
                node
                for node in self.nodes.values()
                if (not affinity or template.accepts_node(node.name, node.labels))
                and not (taints and repels(node.taints, spec.tolerations))
            ]
        return self._eligible[key]

    def fits_elsewhere(self, pod: Pod, nodes: Iterable[Node]) -> bool:
        return any(node.name != pod.node and self.fits(pod, node) for node in nodes)

    def fits(self, pod: Pod, node: Node) -> bool:
        template = pod.template
        return (
            not node.unschedulable
            and template.accepts_node(node.name, node.labels)
            and not repels(node.taints, template.spec.tolerations)
            and (node.name == pod.node or self._has_room(node, template))
            and not self.breaks_anti_affinity(pod, node)
        )

    def breaks_anti_affinity(self, pod: Pod, node: Node) -> bool:
        """Whether a pod would have a neighbour that it must not have.

        By the pod's own required terms. A pod that this pass has evicted is in the way no longer.
        """
        pods = self.cluster.pods
        return any(
            key != pod.key and key in pods and not pods[key].terminating
            for term in pod.template.affinity_terms
            if term.anti and not term.weight and term.topology_key in node.labels
            for key in self._rivals_by_domain(pod.namespace, term).get(node.labels[term.topology_key], ())
        )

    def _rivals_by_domain(self, namespace: str, term: AffinityTerm) -> dict[str | None, list[str]]:
        if (namespace, term) not in self._rivals:
            domains = self._rivals[namespace, term] = defaultdict(list)
            for each in term.namespaces or (namespace,):
                for rival in self.cluster.select_pods(each, term.selector):
                    if rival.node in self.nodes:
                        domains[self.node_of(rival).labels.get(term.topology_key)].append(rival.key)
        return self._rivals[namespace, term]

    def _has_room(self, node: Node, template: PodTemplate) -> bool:
        if node.name not in self._requested:
            self._requested[node.name] = requested_on(self.cluster.pods_on(node.name))
        requested = self._requested[node.name]
        wanted = {**template.requests, PODS: 1}
        return all(requested[name] + value <= node.allocatable.get(name, 0) for name, value in wanted.items())
