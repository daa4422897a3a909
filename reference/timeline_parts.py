"""The workloads and ordinary events of a random timeline; random_timelines.py adds the features.

Two real runs, and the twin, must be able to agree. So only node affinity scores, each workload ranks the nodes in an
order of its own and has a namespace to itself, and events keep clear of each other and of the 15 s beat of HPAs.
"""

from __future__ import annotations

import copy
import random

from controlplane import HOST
from stand_in import Json

API_VERSIONS = {
    "apps/v1": ("Deployment", "StatefulSet", "DaemonSet"),
    "batch/v1": ("Job", "CronJob"),
    "policy/v1": ("PodDisruptionBudget",),
    "autoscaling/v2": ("HorizontalPodAutoscaler",),
    "scheduling.k8s.io/v1": ("PriorityClass",),
    "storage.k8s.io/v1": ("CSIDriver", "CSINode", "StorageClass"),
}
ONLY_AFFINITY_SCORES = {
    "profiles": [{"plugins": {"score": {"disabled": [{"name": "*"}], "enabled": [{"name": "NodeAffinity"}]}}}]
}
EVENT_TIMES = (7, 10, 19, 22, 25, 34, 37, 40, 49, 52)
FAILURE_AT, AFTER_FAILURE = 23, 82  # when a node fails, and when the node controller is surely done with it


def manifest(kind: str, name: str, namespace: str | None = None, **fields: object) -> Json:
    version = next((version for version, kinds in API_VERSIONS.items() if kind in kinds), "v1")
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def template_of(workload: Json) -> Json:
    return workload["spec"].get("jobTemplate", workload)["spec"]["template"]


def pod_of(workload: Json) -> Json:
    return template_of(workload)["spec"]


def target(workload: Json) -> Json:
    """The fields with which an event or a probe names the workload."""
    name = workload["metadata"]["name"]
    return {"workload": f"{workload['kind'].lower()}/{name}", "namespace": name}


class TimelineBuilder:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.nodes = [f"node-{index}" for index in range(self.pick([2, 3, 3, 4]))]
        self.has_failure = self.chance(0.2)
        self.settings: Json = {"scheduler": ONLY_AFFINITY_SCORES}
        self.objects: list[Json] = []
        self.workloads: list[Json] = []
        self.events: list[Json] = []
        self._favourites: list[str] = []
        self._times = [at for at in EVENT_TIMES if at < FAILURE_AT or not self.has_failure]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def event(self, action: str, after: int = 0, **fields: object) -> int:
        """Adds an event at a free time later than `after`, if there is one, and returns that time."""
        free = [at for at in self._times if at > after]
        if not free:
            return max(EVENT_TIMES)
        at = self.pick(free[:5])
        self._times.remove(at)
        self.events.append({"at": at, "action": action, **copy.deepcopy(fields)})
        return at

    def template(self, name: str) -> Json:
        ranked = self.random.sample(self.nodes, len(self.nodes))
        self._favourites.append(ranked[0])
        preferences = [
            {"weight": 1, "preference": {"matchExpressions": [{"key": HOST, "operator": "In", "values": ranked[:top]}]}}
            for top in range(1, len(ranked))
        ]
        pod: Json = {
            "containers": [{"name": "main", "image": "app:1", "resources": {"requests": {"cpu": "200m"}}}],
            "affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferences}},
        }
        if self.has_failure and self.chance(0.85):
            toleration = {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"}
            pod["tolerations"] = [toleration | {"tolerationSeconds": self.pick([0, 5])}]
        template = {"metadata": {"labels": {"app": name}}, "spec": pod}
        if self.chance(0.3):
            self.slow_stop(template)
        if self.chance(0.2):
            self.slow_start(template)
        return template

    def slow_stop(self, template: Json) -> None:
        pod = template["spec"]
        pod["terminationGracePeriodSeconds"] = grace = self.pick([12, 20, 30])
        if self.chance(0.7):
            pod["containers"][0]["lifecycle"] = {"preStop": {"sleep": {"seconds": min(grace, self.pick([10, 16, 25]))}}}
        else:
            template["metadata"].setdefault("annotations", {})["cluster-twin/shutdown"] = self.pick(["11s", "40s"])

    def slow_start(self, template: Json) -> None:
        delay = self.pick([11, 12, 17])
        if probe := self.pick(["startupProbe", "readinessProbe", None]):
            template["spec"]["containers"][0][probe] = {"tcpSocket": {"port": 80}, "initialDelaySeconds": delay}
        else:
            template["metadata"].setdefault("annotations", {})["cluster-twin/startup"] = f"{delay}s"

    def add(self, workload: Json) -> Json:
        self.objects.append(workload)
        self.workloads.append(workload)
        return workload

    def server(self, name: str, kind: str | None = None, replicas: int | None = None) -> Json:
        """A Deployment or a StatefulSet, perhaps spread and perhaps under a budget."""
        kind, selector = kind or self.pick(["Deployment", "Deployment", "StatefulSet"]), {"matchLabels": {"app": name}}
        spec = {"replicas": replicas or self.pick([2, 3, 4]), "selector": selector, "template": self.template(name)}
        if kind == "StatefulSet":
            spec |= {"serviceName": name, "podManagementPolicy": self.pick(["OrderedReady", "Parallel"])}
        elif strategy := self.pick(
            [None, None, {"type": "Recreate"}, {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}]
        ):
            spec["strategy"] = strategy
        if self.chance(0.25):
            rule = {"maxSkew": 1, "topologyKey": HOST, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector}
            spec["template"]["spec"]["topologySpreadConstraints"] = [rule]
        if self.chance(0.35):
            self.budget(name)
        return self.add(manifest(kind, name, name, spec=spec))

    def budget(self, name: str) -> None:
        limit = self.pick([{"maxUnavailable": 1}, {"maxUnavailable": "50%"}, {"minAvailable": 1}, {"minAvailable": 2}])
        spec = {"selector": {"matchLabels": {"app": name}}, **limit}
        self.objects.append(manifest("PodDisruptionBudget", name, name, spec=spec))

    def disturb(self, workload: Json, *actions: str, after: int = 0) -> int:
        """One of the things that people do to a workload."""
        match action := self.pick(actions or ("scale", "restart", "apply", "delete")):
            case "scale":
                return self.event(action, after, **target(workload), replicas=self.pick([1, 4, 5, 6]))
            case "apply":
                changed = copy.deepcopy(workload)
                pod_of(changed)["containers"][0] |= {"image": "app:2", "resources": {"requests": {"cpu": "300m"}}}
                return self.event(action, after, objects=[changed])
            case "delete":
                namespace = workload["metadata"]["name"]
                return self.event(
                    action, after, kind="Pod", namespace=namespace, selector=f"app={namespace}", optional=True
                )
            case "crash":
                return self.event(action, after, **target(workload), **{"for": self.pick([13, 28])}, optional=True)
            case _:
                return self.event(action, after, **target(workload))

    def disturb_node(self) -> None:
        """One of the things that happen to a node, on one that some workload prefers."""
        node = self.pick(self._favourites)
        if self.has_failure:
            self.settings["nodeMonitorGracePeriod"] = 20
            self.events.append({"at": FAILURE_AT, "action": "fail", "node": node})
            self.events.append(
                {"at": AFTER_FAILURE}
                | self.pick(
                    [
                        {"action": "recover", "node": node},
                        {"action": "taint", "node": node, "add": ["node.kubernetes.io/out-of-service=yes:NoExecute"]},
                        {
                            "action": "delete",
                            "kind": "Pod",
                            "namespace": self.pick(self.workloads)["metadata"]["name"],
                            "node": node,
                            "force": True,
                            "optional": True,
                        },
                    ]
                )
            )
        elif (action := self.pick(["drain", "drain", "drain", "taint", "cordon"])) == "taint":
            at = self.event(action, 10, node=node, add=["repair=yes:NoExecute"])
            self.event(action, at + 12, node=node, remove=["repair"])
        else:
            at = self.event(action, 10, node=node)
            if self.chance(0.4):
                self.event("uncordon", at + 12, node=node)
