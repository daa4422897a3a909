"""Seeded nodes, and pods that fit on them."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from case_parts import (
    APPS,
    CORDON,
    DISK,
    EFFECTS,
    GPU,
    HOST,
    IMAGES,
    NAMESPACES,
    ODD,
    PLAIN,
    PROFILES,
    RACK,
    REGION,
    TAINTS,
    ZONE,
    Json,
    amount,
    demand,
    manifest,
)

T = TypeVar("T")


class ClusterBuilder:
    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)
        self.tags: set[str] = set()
        self.nodes: list[Json] = []
        self.bound: list[Json] = []
        self.others: list[Json] = []
        self.free: dict[str, Counter[str]] = {}
        self.ports: set[tuple[str, int, str]] = set()
        self.namespaces = self.some(["default", *NAMESPACES], self.pick([1, 1, 2, 3]))
        self.app = self.pick(APPS)
        self.profile = self.pick([*PROFILES, "spread-list", "added-affinity"]) if self.chance(0.08) else ""
        rates = {
            "spread": 0.47,
            "node-selector": 0.1,
            "node-affinity": 0.25,
            "pod-affinity": 0.25,
            "existing-pod-terms": 0.2,
            "taints": 0.3,
            "unschedulable-node": 0.12,
            "missing-topology-key": 0.25,
            "ephemeral-storage": 0.1,
            "extended-resource": 0.1,
            "pod-count": 0.08,
            "init-containers": 0.2,
            "quantity-spellings": 0.25,
            "host-ports": 0.1,
            "images": 0.15,
            "volume": 0.08,
            "service": 0.09,
        }
        density = self.pick([0.3, 1, 1, 1.5])
        self.on = {name for name, rate in rates.items() if self.chance(rate * (1 if name == "spread" else density))}
        if self.chance(0.04) or self.profile == "spread-list":
            self.on = self.on - {"spread"} | {"service"}
        if self.profile in ("most-allocated-weighted", "ratio-rising") and self.chance(0.5):
            self.on |= {"extended-resource", "ephemeral-storage"}
        self.tags |= self.on

    def chance(self, rate: float, tag: str = "") -> bool:
        hit = self.random.random() < rate
        if hit and tag:
            self.tags.add(tag)
        return hit

    def pick(self, options: Sequence[T], tag: str = "") -> T:
        choice = self.random.choice(options)
        if tag:
            self.tags.add(f"{tag}:{choice}")
        return choice

    def some(self, options: Sequence[T], count: int) -> list[T]:
        return self.random.sample(options, min(count, len(options)))

    def add_node(self, index: int, zones: str, small: bool) -> None:
        name, zone = f"node-{index}", zones[index % len(zones)] if self.chance(0.6) else self.pick(zones)
        labels = {
            HOST: name,
            ZONE: f"zone-{zone}",
            REGION: "east" if zone < "c" else "west",
            RACK: f"rack-{self.pick('1234')}",
            "disk": self.pick(["ssd", "ssd", "ssd", "hdd", ""]),
            "generation": self.pick(["2", "3", "4", "5", "10", "next", ""]),
        }
        if "missing-topology-key" in self.on and (index == 1 or self.chance(0.2)):
            del labels[self.pick([ZONE, ZONE, ZONE, RACK, HOST])]
        size = {
            "cpu": self.pick(["2", "3920m", "4", "4"] + ["7910m", "8", "16"] * (not small)),
            "memory": self.pick(["4Gi", "7620Mi", "8Gi"] + ["16G", "16Gi", "31792604Ki"] * (not small)),
            "pods": self.pick(["2", "3", "5", "110"]) if "pod-count" in self.on and not small else "110",
        }
        if "ephemeral-storage" in self.on and self.chance(0.9):
            size[DISK] = self.pick(["10Gi", "20Gi", "50G", "100Gi"])
        if "extended-resource" in self.on and self.chance(0.75):
            size[GPU] = self.pick("1248")
        status: Json = {
            "capacity": size,
            "allocatable": dict(size),
            "conditions": [{"type": "Ready", "status": "True"}],
        }
        if self.chance(0.3):
            status["capacity"] = size | {"cpu": "16", "memory": "32Gi"}
        if "images" in self.on and self.chance(0.8):
            status["images"] = [
                {"names": names, "sizeBytes": megabytes * 10**6}
                for names, megabytes in self.some(list(IMAGES.values()), self.pick([1, 2, 3, 5]))
            ]
        node = manifest("v1", "Node", name, labels={k: v for k, v in labels.items() if v}, status=status)
        if "taints" in self.on and (index == 0 or self.chance(0.35)):
            for key, value in self.some(TAINTS[self.pick([0, 1]) :], self.pick([1, 1, 2, 3])):
                self.taint(node, key, value, self.pick([*EFFECTS, "PreferNoSchedule"], "taint"))
        if "unschedulable-node" in self.on and (index == 1 or self.chance(0.1)):
            self.taint(node, CORDON, "", "NoSchedule")
            node["spec"]["unschedulable"] = True
        self.nodes.append(node)
        self.free[name] = Counter({resource: amount(resource, quantity) for resource, quantity in size.items()})

    def taint(self, node: Json, key: str, value: str, effect: str) -> None:
        taints = node.setdefault("spec", {}).setdefault("taints", [])
        if not any((taint["key"], taint["effect"]) == (key, effect) for taint in taints):
            taints.append({"key": key, **({"value": value} if value else {}), "effect": effect})

    def container(self, name: str, incoming: bool) -> Json:
        table = ODD if "quantity-spellings" in self.on and self.chance(0.8) else PLAIN
        names = [resource for resource in ("cpu", "memory") if self.chance(0.9)]
        names += [DISK] if "ephemeral-storage" in self.on and self.chance(0.7) else []
        wanted = {resource: self.pick(table[resource]) for resource in names}
        style = self.pick(["requests"] * 5 + ["guaranteed", "limits-only", "no-requests"], "resources" * incoming)
        resources = (
            {
                "requests": {"requests": wanted},
                "limits-only": {"limits": wanted},
                "no-requests": {},
                "guaranteed": {"requests": wanted, "limits": dict(wanted)},
            }[style]
            if wanted
            else {}
        )
        if "extended-resource" in self.on and name == "main" and self.chance(0.8 if incoming else 0.3):
            resources.setdefault("limits", {})[GPU] = self.pick([1, "1", "2"])
        return {"name": name, "image": self.pick(list(IMAGES)), **({"resources": resources} if resources else {})}

    def pod(self, name: str, incoming: bool = False) -> Json:
        app = self.app if incoming or self.chance(0.4) else self.pick(APPS)
        labels = {"app": app, "version": self.pick(["v1", "v2"]) if self.chance(0.9) else ""}
        spec: Json = {"containers": [self.container(n, incoming) for n in ["main", "aux"][: self.pick([1, 1, 1, 2])]]}
        if "init-containers" in self.on and (incoming or self.chance(0.3)):
            spec["initContainers"] = [self.container(f"init-{i}", incoming) for i in range(self.pick([1, 2, 3]))]
            for container in spec["initContainers"]:
                if self.chance(0.45, "sidecar" * incoming):
                    container["restartPolicy"] = "Always"
        if "host-ports" in self.on and (incoming or self.chance(0.4)):
            number = self.pick([80, 80, 80, 9100])
            port: Json = {"containerPort": number, "hostPort": number}
            port |= self.pick([{}, {}, {"protocol": "UDP"}, {"hostIP": "10.0.0.1"}, {"hostIP": "10.0.0.2"}])
            if self.chance(0.15, "host-network" * incoming):
                spec["hostNetwork"], port = True, {"containerPort": number}
            self.pick(spec["containers"] + spec.get("initContainers", []))["ports"] = [port]
        namespace = self.namespaces[0] if incoming or self.chance(0.5) else self.pick(self.namespaces)
        labels = {k: v for k, v in labels.items() if v} if incoming or self.chance(0.96) else {}
        return manifest("v1", "Pod", name, namespace, labels, spec=spec)

    def bind(self, pod: Json, node: Json) -> None:
        """Put the pod on the node if it fits there."""
        name, spec = node["metadata"]["name"], pod["spec"]
        needs = demand(spec)
        ports = {
            (name, port["containerPort"], port.get("protocol", "TCP"))
            for c in spec["containers"] + spec.get("initContainers", [])
            for port in c.get("ports", [])
        }
        if len(self.bound) == 30 or ports & self.ports or not needs <= self.free[name]:
            return
        self.free[name] -= needs
        self.ports |= ports
        spec["nodeName"] = name
        evicting = [taint for taint in node.get("spec", {}).get("taints", []) if taint["effect"] == "NoExecute"]
        if evicting:
            spec["tolerations"] = [{"key": t["key"], "operator": "Exists", "effect": "NoExecute"} for t in evicting]
        pod["metadata"]["name"] = f"pod-{len(self.bound)}"
        self.bound.append(pod)
