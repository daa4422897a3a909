"""Runs a scenario in memory, and builds the manifests that many tests need."""

from collections import Counter

from twin.cluster.cluster import Cluster
from twin.cluster.history import MemoryHistory
from twin.cluster.record import KINDS
from twin.engine.engine import Engine, Goal
from twin.scenario.parsing.scenario import parse_scenario

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"


class Sim:
    def __init__(self, scenario):
        self.engine = Engine.create(parse_scenario(scenario).scenario)
        self.cluster = self.engine.cluster
        self.history = MemoryHistory()

    def to(self, seconds):
        self._advance(Goal(to_ms=round(seconds * 1000)))
        return self

    def settle(self):
        return self._advance(Goal())

    def pods(self, workload, namespace="default"):
        return self.cluster.workload_pods(namespace, workload)

    def placed(self, workload, namespace="default"):
        """Node -> pods that are not terminating; None counts those with no node."""
        return dict(Counter(pod.node for pod in self.pods(workload, namespace) if not pod.terminating))

    def cluster_before(self, decision):
        change = decision.change
        versions = (version for kind in KINDS.values() for version in self.history.versions(kind))
        held = [v for v in versions if v.since <= change and (v.until is None or change < v.until)]
        return Cluster(held, decision.at_ms, change)

    def _advance(self, goal):
        stop = self.engine.advance(goal)
        self.history.add(self.cluster.journal.take(), self.engine.now_ms)
        return stop


def pod_spec(cpu="100m", **fields):
    container = {"name": "main", "image": "app:1", "resources": {"requests": {"cpu": cpu, "memory": "128Mi"}}}
    return {"containers": [container], **fields}


def pod(name, labels=None, **spec):
    metadata = {"name": name, "labels": labels or {"app": name}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec(**spec)}


def deployment(name, replicas, **spec):
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(**spec)}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
    }


def spread(app, key=ZONE, when="DoNotSchedule", **fields):
    selector = {"matchLabels": {"app": app}}
    return {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when, "labelSelector": selector, **fields}
