"""The labels, amounts, namespaces, priority classes and profiles that recorded cases are made of."""

from __future__ import annotations

import math
import re
from collections import Counter
from fractions import Fraction
from typing import Any

Json = dict[str, Any]

HOST, ZONE, REGION = "kubernetes.io/hostname", "topology.kubernetes.io/zone", "topology.kubernetes.io/region"
RACK, GPU, DISK = "example.com/rack", "example.com/gpu", "ephemeral-storage"
CORDON = "node.kubernetes.io/unschedulable"
REQUIRED, PREFERRED = (f"{how}DuringSchedulingIgnoredDuringExecution" for how in ("required", "preferred"))
APPS = ["web", "api", "db"]
EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"]
TAINTS = [("dedicated", "batch"), ("dedicated", "infra"), ("spot", "true"), ("maintenance", "")]
# Image as a pod names it -> (names that a node reports, size in MB).
IMAGES = {
    "shop/web:1.4": (["shop/web@sha256:" + "ab" * 32, "shop/web:1.4"], 310),
    "shop/model:2": (["shop/model:2"], 2900),
    "shop/tools": (["shop/tools:latest"], 780),
    "postgres:16": (["postgres:16"], 430),
    "busybox:1.36": (["busybox:1.36"], 4),
    "redis:7": (["library/redis:7"], 520),
}
PLAIN: dict[str, list[object]] = {
    "cpu": ["50m", "100m", "250m", "300m", "500m", "750m", "1"],
    "memory": ["64Mi", "128Mi", "256Mi", "512Mi", "700Mi", "1Gi", "2Gi"],
    DISK: ["500Mi", "2Gi", "6Gi", "12Gi"],
}
ODD: dict[str, list[object]] = {
    "cpu": ["0.1", 0.25, ".5", 1, "1100m", "0.0005", "333333u", "2e-1", "0", "+0.35"],
    "memory": ["0.5Gi", "1.1Gi", "500M", "1G", "129e6", "1E9", 268435456, "300000Ki", "750000k", "400m", "0"],
    DISK: ["1.5G", "5e9", "0.01Ti"],
}
SUFFIXES: dict[str, Fraction | int] = {
    "u": Fraction(1, 10**6),
    "m": Fraction(1, 1000),
    "k": 10**3,
    "M": 10**6,
    "G": 10**9,
    "Ki": 2**10,
    "Mi": 2**20,
    "Gi": 2**30,
    "Ti": 2**40,
    "": 1,
}


def manifest(version: str, kind: str, name: str, namespace: str = "", labels: Json | None = None, **body: Any) -> Json:
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **body}


def plugin_args(plugin: str, **args: Any) -> Json:
    return {"pluginConfig": [{"name": plugin, "args": args}]}


def _weights(weights: dict[str, int]) -> list[Json]:
    return [{"name": name, "weight": weight} for name, weight in weights.items()]


def _ratio(points: list[tuple[int, int]], weights: dict[str, int]) -> Json:
    return plugin_args(
        "NodeResourcesFit",
        scoringStrategy={
            "type": "RequestedToCapacityRatio",
            "resources": _weights(weights),
            "requestedToCapacityRatio": {"shape": [{"utilization": u, "score": s} for u, s in points]},
        },
    )


def expression(key: str, operator: str, *values: str) -> Json:
    return {"key": key, "operator": operator, **({"values": list(values)} if values else {})}


# A namespace, priority class or profile means the same in every case that names it.
NAMESPACES = {
    name: manifest("v1", "Namespace", name, labels=labels)
    for name, labels in {
        "shop": {"team": "red", "env": "prod"},
        "billing": {"team": "blue", "env": "prod"},
        "staging": {"team": "red", "env": "test"},
        "scratch": {},
    }.items()
}
PRIORITIES = {
    name: manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value)
    for name, value in {
        "scavenger": -10,
        "low": 100,
        "medium": 1000,
        "high": 100000,
        "top": 1000000000,
        "patient": 500000,
    }.items()
}
PRIORITIES["patient"]["preemptionPolicy"] = "Never"
PROFILES = {
    name: {"schedulerName": name, **body}
    for name, body in {
        "most-allocated": plugin_args("NodeResourcesFit", scoringStrategy={"type": "MostAllocated"}),
        "most-allocated-weighted": plugin_args(
            "NodeResourcesFit",
            scoringStrategy={"type": "MostAllocated", "resources": _weights({"cpu": 3, "memory": 1, GPU: 5, DISK: 2})},
        ),
        "ratio-rising": _ratio([(0, 0), (100, 10)], {"cpu": 1, "memory": 2, GPU: 3}),
        "ratio-peaked": _ratio([(10, 0), (35, 10), (80, 3)], {"cpu": 3, "memory": 1}),
        "weights-score": {"plugins": {"score": {"enabled": _weights({"PodTopologySpread": 7, "NodeResourcesFit": 4})}}},
        "weights-multipoint": {
            "plugins": {
                "multiPoint": {
                    "enabled": [
                        *_weights({"NodeAffinity": 5, "NodeResourcesBalancedAllocation": 3}),
                        {"name": "TaintToleration"},
                    ]
                }
            }
        },
        "disabled-score": {
            "plugins": {
                "score": {"disabled": [{"name": "NodeResourcesBalancedAllocation"}, {"name": "TaintToleration"}]}
            }
        },
        "spread-list": plugin_args(
            "PodTopologySpread",
            defaultingType="List",
            defaultConstraints=[
                {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule"},
                {"maxSkew": 2, "topologyKey": RACK, "whenUnsatisfiable": "ScheduleAnyway"},
            ],
        ),
        "added-affinity": plugin_args(
            "NodeAffinity",
            addedAffinity={
                REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": [expression("disk", "NotIn", "hdd")]}]},
                PREFERRED: [{"weight": 30, "preference": {"matchExpressions": [expression("generation", "Gt", "3")]}}],
            },
        ),
    }.items()
}


def amount(resource: str, quantity: object) -> int:
    """A quantity in millicores for cpu and in whole units otherwise, rounded up."""
    number, suffix = re.findall(r"^(.*\d)([A-Za-z]*)$", str(quantity))[0]
    return math.ceil(Fraction(number) * SUFFIXES[suffix] * (1000 if resource == "cpu" else 1))


def demand(spec: Json) -> Counter[str]:
    """What a pod takes from its node."""

    def of(container: Json) -> Counter[str]:
        resources = container.get("resources", {})
        wanted = resources.get("limits", {}) | resources.get("requests", {})
        return Counter({name: amount(name, quantity) for name, quantity in wanted.items()})

    running, peak = Counter({"pods": 1}), Counter[str]()
    for container in spec.get("initContainers", []):
        peak |= running + of(container)
        if "restartPolicy" in container:
            running += of(container)
    return sum(map(of, spec["containers"]), running) | peak


def selected(pods: list[Json], namespace: str, selector: Json) -> list[Json]:
    """The pods of a namespace that a selector made of matchLabels picks."""
    return [
        pod
        for pod in pods
        if pod["metadata"]["namespace"] == namespace
        and selector.get("matchLabels", {}).items() <= pod["metadata"].get("labels", {}).items()
    ]
