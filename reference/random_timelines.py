"""Seeded timelines: `generate(seed)` gives a small cluster in which three features meet ordinary events."""

from __future__ import annotations

import copy
from typing import NamedTuple

from controlplane import HOST
from stand_in import Json
from timeline_parts import TimelineBuilder, manifest, pod_of, target, template_of

DRIVER = "disk.example.com"
CLAIM = {"accessModes": ["ReadWriteOnce"], "storageClassName": "disk", "resources": {"requests": {"storage": "1Gi"}}}
START = "2026-03-02T09:00:45Z"  # so that CronJobs are due at 15 s and 75 s
WITH_VOLUMES = ("disk", "members")
ENFORCE = "pod-security.kubernetes.io/enforce"


class Timeline(NamedTuple):
    features: list[str]
    scenario: Json
    duration: int


class _Builder(TimelineBuilder):
    """Each feature is a method that takes the name of its workload and namespace."""

    def _driver(self) -> None:
        if any(item["kind"] == "CSIDriver" for item in self.objects):
            return
        self.objects.append(manifest("CSIDriver", DRIVER, spec={"attachRequired": True}))
        self.objects.append(
            manifest("StorageClass", "disk", provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer")
        )
        if self.chance(0.4):
            self.settings["volumeAttach"] = 6

    def disk(self, name: str) -> None:
        self._driver()
        self.objects.append(manifest("PersistentVolumeClaim", "data", name, spec=CLAIM))
        workload = self.server(name, "Deployment", 1)
        pod_of(workload)["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
        self.disturb(workload)

    def members(self, name: str) -> None:
        self._driver()
        workload = self.server(name, "StatefulSet", self.pick([2, 3]))
        workload["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": CLAIM}]
        if self.chance(0.7):
            limit = {"count": self.pick([1, 2])}
            for node in self.nodes:
                drivers = [{"name": DRIVER, "nodeID": node, "allocatable": limit}]
                self.objects.append(manifest("CSINode", node, spec={"drivers": drivers}))
        self.disturb(workload, "scale", "restart", "delete")

    def slow(self, name: str) -> None:
        workload = self.server(name)
        self.slow_stop(template_of(workload))
        if self.chance(0.5):
            self.slow_start(template_of(workload))
        self.disturb(workload, "restart", "apply", "delete", "crash")

    def finalizer(self, name: str) -> None:
        workload = self.server(name, replicas=2)
        template_of(workload)["metadata"]["finalizers"] = ["example.com/hold"]
        at = self.disturb(workload)
        if workload["kind"] == "StatefulSet":
            release = {"metadata": {"finalizers": None}}
            self.event(
                "patch",
                at + 9,
                kind="Pod",
                namespace=name,
                name=f"{name}-1",
                type="merge",
                patch=release,
                optional=True,
            )

    def quota(self, name: str) -> None:
        workload = self.server(name)
        room = workload["spec"]["replicas"] + self.pick([-1, 0, 0, 1])
        hard = self.pick([{"pods": str(room)}, {"requests.cpu": f"{200 * room}m"}, {"count/pods": str(room)}])
        self.objects.append(manifest("ResourceQuota", name, name, spec={"hard": hard}))
        at = self.disturb(workload)
        if self.chance(0.4):
            raised = {"spec": {"hard": dict.fromkeys(hard, "10")}}
            self.event("patch", at, kind="ResourceQuota", namespace=name, name=name, patch=raised)

    def limits(self, name: str) -> None:
        workload = self.server(name)
        limit = self.pick(
            [
                {"type": "Container", "max": {"cpu": "250m"}},
                {"type": "Container", "default": {"cpu": "500m"}, "maxLimitRequestRatio": {"cpu": "2"}},
                {"type": "Container", "defaultRequest": {"memory": "7Gi"}},
                {"type": "Container", "min": {"cpu": "250m"}},
                {"type": "Pod", "max": {"cpu": "1"}},
            ]
        )
        limit_range, at = manifest("LimitRange", name, name, spec={"limits": [limit]}), 0
        if self.chance(0.5):
            self.objects.append(limit_range)
        else:
            at = self.event("apply", objects=[limit_range])
        self.disturb(workload, "apply", "apply", "scale", "delete", after=at)

    def security(self, name: str) -> None:
        workload = self.server(name)
        pod, container = pod_of(workload), pod_of(workload)["containers"][0]
        if self.chance(0.6):
            pod["securityContext"] = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
            container["securityContext"] = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        pod |= self.pick([{}, {}, {"hostPID": True}, {"volumes": [{"name": "logs", "hostPath": {"path": "/var/log"}}]}])
        self.objects.insert(0, manifest("Namespace", name))

        def enforce(level: str, after: int) -> int:
            return self.event(
                "patch", after, kind="Namespace", name=name, patch={"metadata": {"labels": {ENFORCE: level}}}
            )

        at = self.disturb(workload, after=enforce(self.pick(["baseline", "restricted"]), 0))
        if self.chance(0.4):
            enforce("privileged", at)

    def autoscaled(self, name: str, behavior: Json | None = None) -> None:
        workload = self.server(name, replicas=self.pick([2, 3]))
        utilization = {"type": "Utilization", "averageUtilization": self.pick([50, 80])}
        external = {"metric": {"name": "queue"}, "target": {"type": "AverageValue", "averageValue": "100"}}
        by_cpu = self.chance(0.75)
        spec = {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": workload["kind"], "name": name},
            "minReplicas": self.pick([1, 2, 3]),
            "maxReplicas": self.pick([6, 9]),
            "metrics": [
                {"type": "Resource", "resource": {"name": "cpu", "target": utilization}}
                if by_cpu
                else {"type": "External", "external": external}
            ],
        }
        self.objects.append(
            manifest("HorizontalPodAutoscaler", name, name, spec=spec | ({"behavior": behavior} if behavior else {}))
        )
        at = 0
        for total in (self.pick([340, 560, 870]), self.pick([60, 170, 1100])):
            load = {"cpu": f"{total}m"} if by_cpu else {"metrics": {"queue": total}}
            at = self.event("load", at, **target(workload), **load) + 9
        if self.chance(0.4):
            self.disturb(workload, "scale", "restart", "crash")

    def behavior(self, name: str) -> None:
        def rules() -> Json:
            kinds = self.random.sample([("Pods", 1), ("Pods", 2), ("Percent", 50)], self.pick([1, 2]))
            return {
                "stabilizationWindowSeconds": self.pick([0, 0, 20]),
                "selectPolicy": self.pick(["Max", "Max", "Min"]),
                "policies": [
                    {"type": kind, "value": value, "periodSeconds": self.pick([10, 20])} for kind, value in kinds
                ],
            }

        self.autoscaled(name, {"scaleDown": rules()} | ({"scaleUp": rules()} if self.chance(0.7) else {}))

    def _job_spec(self, name: str, run_time: int) -> Json:
        template = self.template(name)
        template["metadata"].setdefault("annotations", {})["cluster-twin/run-time"] = f"{run_time}s"
        template["spec"]["restartPolicy"] = "Never"
        return {"template": template}

    def cron(self, name: str) -> None:
        spec = {
            "schedule": "* * * * *",
            "concurrencyPolicy": self.pick(["Allow", "Forbid", "Replace"]),
            "jobTemplate": {"spec": self._job_spec(name, self.pick([22, 70, 70, 200]))},
        }
        if self.chance(0.3):
            spec["startingDeadlineSeconds"] = 12
        self.add(manifest("CronJob", name, name, spec=spec))
        if self.chance(0.4):
            spec["suspend"] = True
            self.event("patch", 15, kind="CronJob", namespace=name, name=name, patch={"spec": {"suspend": False}})

    def job(self, name: str) -> None:
        spec = self._job_spec(name, self.pick([26, 41, 200])) | {
            "parallelism": self.pick([1, 2]),
            "completions": self.pick([2, 4]),
        }
        if self.chance(0.5):
            spec["completionMode"] = "Indexed"
        per_index = "completionMode" in spec and self.chance(0.6)
        spec["backoffLimitPerIndex" if per_index else "backoffLimit"] = self.pick([0, 1] if per_index else [0, 2, 6])
        killed = {"onExitCodes": {"operator": "In", "values": [137, 143]}}
        spec |= self.pick(
            [
                {},
                {"podReplacementPolicy": "Failed"},
                {"activeDeadlineSeconds": 45},
                {
                    "podFailurePolicy": {
                        "rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]
                    }
                },
                {
                    "podFailurePolicy": {
                        "rules": [{"action": self.pick(["Ignore", "FailIndex" if per_index else "FailJob"]), **killed}]
                    }
                },
            ]
        )
        if self.chance(0.2):
            self.budget(name)
        self.disturb(self.add(manifest("Job", name, name, spec=spec)), "delete")

    def priority(self, name: str) -> None:
        """A pod that needs nearly all of one node."""
        workload = self.server(name, "Deployment", 1)
        workload["spec"]["replicas"] = 0
        pod_of(workload)["nodeSelector"] = {HOST: self.pick(self._favourites)}
        pod_of(workload)["containers"][0]["resources"]["requests"]["cpu"] = self.pick(["3700m", "3900m"])
        for rank, each in enumerate(self.workloads, 1):
            pod_of(each)["priorityClassName"] = f"rank-{rank}"
            self.objects.insert(0, manifest("PriorityClass", f"rank-{rank}", value=100 * rank))
        self.event("scale", **target(workload), replicas=1)


FEATURES = (
    "disk",
    "members",
    "slow",
    "finalizer",
    "quota",
    "limits",
    "security",
    "autoscaled",
    "behavior",
    "cron",
    "job",
    "priority",
)


def generate(seed: int) -> Timeline:
    """Any twelve seeds in a row have every feature. Priorities come last, since they rank the other workloads."""
    builder, first = _Builder(seed), FEATURES[seed % len(FEATURES)]
    features = [first, *builder.random.sample([name for name in FEATURES if name != first], 2)]
    features.sort(key=lambda name: name == "priority")
    for name in features:
        getattr(builder, name)(name)
    builder.disturb_node()
    group = {"name": "node", "count": len(builder.nodes), "zones": builder.pick([["a"], ["a"], ["a", "b"]])}
    scenario = {
        "name": f"random-{seed:03}",
        "start": START,
        "settings": builder.settings,
        "cluster": {"nodeGroups": [group], "objects": builder.objects},
        "timeline": sorted(builder.events, key=lambda event: event["at"]),
    }
    return Timeline(features, copy.deepcopy(scenario), 120 if builder.has_failure else 95 if "cron" in features else 68)
