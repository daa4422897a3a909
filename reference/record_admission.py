"""Records the real API server's verdicts under Pod Security, LimitRanges and ResourceQuotas.

    KUBE_BIN=... python record_admission.py --out ../tests/cases/admission.jsonl.gz

A case is a namespace with its `policies`, and `trials`: objects, each with the server's `error` or null. Trials are dry
runs, except under a quota, where they add up. Pods that are invalid whatever the policy are left out.
"""

from __future__ import annotations

import argparse
import gzip
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from controlplane import ControlPlane, path_of

Json = dict[str, Any]

PREFIX = "pod-security.kubernetes.io/"
VERSIONS = (None, "latest", *(f"v1.{minor}" for minor in (0, 7, 8, 18, 19, 22, 23, 24, 25, 27, 29, 31, 32, 33, 34, 99)))
PROFILES = ({"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "own"})
SELINUX = ({"type": "container_t"}, {"type": "spc_t", "user": "u"}, {"type": "container_engine_t"}, {"role": "r"})
EITHER_CONTEXT = {
    "runAsNonRoot": (True, False, None),
    "runAsUser": (0, 1000),
    "seccompProfile": (*PROFILES, None),
    "appArmorProfile": PROFILES,
    "seLinuxOptions": SELINUX,
}
SYSCTLS = (
    "kernel.msgmax",
    *(f"net.ipv4.{name}" for name in ("tcp_rmem", "tcp_fin_timeout", "ip_local_reserved_ports")),
)
POD_CONTEXT = EITHER_CONTEXT | {"sysctls": [[{"name": name, "value": "1"}] for name in SYSCTLS]}
CONTAINER_CONTEXT = EITHER_CONTEXT | {
    "privileged": (True, False),
    "allowPrivilegeEscalation": (True, None),
    "procMount": ("Unmasked", "Default"),
    "capabilities": (
        None,
        {"add": ["CHOWN"]},
        {"add": ["SYS_ADMIN", "KILL"]},
        {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]},
    ),
}
CONTAINER = {
    "ports": ([{"containerPort": 80}], [{"containerPort": 80, "hostPort": 80}, {"containerPort": 81, "hostPort": 81}]),
    "livenessProbe": ({"tcpSocket": {"port": 80}}, {"tcpSocket": {"port": 80, "host": "a.example"}}),
    "lifecycle": ({"preStop": {"httpGet": {"port": 80, "host": "b.example"}}},),
}
VOLUMES = (
    {"hostPath": {"path": "/"}},
    {"nfs": {"server": "s", "path": "/"}},
    {"emptyDir": {}},
    {"configMap": {"name": "c"}},
    {},
)
POD = {
    **dict.fromkeys(("hostNetwork", "hostPID", "hostIPC"), (True,)),
    "volumes": [[{"name": "a"} | one, {"name": "b"} | other] for one in VOLUMES for other in VOLUMES],
}
ANNOTATIONS = {
    "container.apparmor.security.beta.kubernetes.io/main": ("unconfined", "runtime/default", "localhost/own"),
    "seccomp.security.alpha.kubernetes.io/pod": ("unconfined", "runtime/default"),
}
AMOUNTS = {
    "cpu": ("100m", "250m", "500m", "1", "1500m", "2", "4"),
    "memory": ("64Mi", "128Mi", "256Mi", "512Mi", "1Gi", "2Gi", "4Gi"),
}
STORAGE = ("1Gi", "2Gi", "5Gi", "10Gi")
POD_QUOTAS = {
    "pods": ("2", "4"),
    "count/pods": ("3",),
    **{side + name: values[3:] for side in ("", "requests.", "limits.") for name, values in AMOUNTS.items()},
    "requests.example.com/gpu": ("0", "2"),
}
OTHER_QUOTAS = {
    "ephemeral-storage": STORAGE,
    "limits.ephemeral-storage": STORAGE,
    "requests.storage": STORAGE[2:],
    "persistentvolumeclaims": ("2",),
    "fast.storageclass.storage.k8s.io/requests.storage": STORAGE,
    "fast.storageclass.storage.k8s.io/persistentvolumeclaims": ("1",),
    **dict.fromkeys(("services", "services.nodeports", "services.loadbalancers", "count/deployments.apps"), ("0", "1")),
}
SCOPES = ("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity")
ELSEWHERE = {"topologyKey": "zone", "labelSelector": {}, "namespaces": ["other"]}
SCOPED_POD = {
    "activeDeadlineSeconds": (600,),
    "priorityClassName": ("system-cluster-critical", "system-node-critical"),
    "affinity": ({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [ELSEWHERE]}},),
}


def some(rng: random.Random, choices: Json, chance: float, base: Json | None = None) -> Json:
    """`base` with some fields set at random. None takes a field away."""
    drawn = (base or {}) | {field: rng.choice(values) for field, values in choices.items() if rng.random() < chance}
    return {field: value for field, value in drawn.items() if value is not None}


def manifest(kind: str, spec: Json, **metadata: Any) -> Json:
    version = "apps/v1" if kind == "Deployment" else "v1"
    return {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}


def containers(rng: random.Random) -> Json:
    def named(name: str) -> Json:
        return {"name": name, "image": "app:1"}

    first = rng.sample([named("setup"), named("proxy") | {"restartPolicy": "Always"}], rng.choice((0, 0, 1, 2)))
    return {"containers": [named("main"), named("helper")][: rng.choice((1, 1, 2))], "initContainers": first}


def secured_pod(rng: random.Random) -> Json:
    """A pod that meets `restricted`, a Windows pod or a plain one, with a few changes."""
    chance, style = rng.choice((0.03, 0.1, 0.25)), rng.choice(("restricted",) * 4 + ("plain", "windows"))
    is_tight, spec = style == "restricted", some(rng, POD, chance) | containers(rng)
    own = {"runAsNonRoot": True, "seccompProfile": PROFILES[0]} if is_tight else {}
    spec["securityContext"] = some(rng, POD_CONTEXT, chance, own)
    for container in (*spec["containers"], *spec["initContainers"]):
        own = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}} if is_tight else {}
        container |= some(rng, CONTAINER, chance) | {"securityContext": some(rng, CONTAINER_CONTEXT, chance, own)}
        if container["securityContext"].get("privileged"):
            container["securityContext"].pop("allowPrivilegeEscalation", None)
        if container["securityContext"].get("procMount") == "Unmasked":
            spec["hostUsers"] = False
    if style == "windows":
        options = rng.choice(({}, {"windowsOptions": {"hostProcess": True}}))
        spec |= {"os": {"name": "windows"}, "securityContext": {"runAsNonRoot": True} | options}
        spec |= {"hostNetwork": True} if options else {}
    return manifest("Pod", spec, annotations=some(rng, ANNOTATIONS, chance))


def sized_pod(rng: random.Random) -> Json:
    def resources(chance: float) -> Json:
        found: Json = {"requests": {}, "limits": {}}
        for name, values in AMOUNTS.items():
            for side, index in zip(found, sorted(rng.choices(range(5), k=2)), strict=True):
                found[side] |= {name: values[index]} if rng.random() < chance else {}
        return found

    spec, chance = containers(rng) | some(rng, SCOPED_POD, 0.4), rng.choice((0, 0.6, 1, 1))
    for container in (*spec["containers"], *spec["initContainers"]):
        container["resources"] = resources(chance)
        container["resources"]["limits"] |= some(rng, {"example.com/gpu": ("1",), "ephemeral-storage": STORAGE}, 0.15)
    return manifest("Pod", spec | ({"resources": resources(0.7)} if rng.random() < 0.15 else {}))


def claim(rng: random.Random) -> Json:
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": rng.choice(STORAGE)}}}
    return manifest("PersistentVolumeClaim", spec | {"storageClassName": rng.choice(("fast", "slow"))})


def bystander(rng: random.Random) -> Json:
    if rng.random() < 0.6:
        return manifest(
            "Service", {"type": rng.choice(("ClusterIP", "NodePort", "LoadBalancer")), "ports": [{"port": 80}]}
        )
    template = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "main", "image": "app:1"}]}}
    return manifest("Deployment", {"replicas": 0, "selector": {"matchLabels": {"app": "a"}}, "template": template})


def limit_range(rng: random.Random) -> Json:
    limits = []
    for kind in rng.sample(("Container", "Pod"), rng.choice((1, 2))):
        fields = ("min", "defaultRequest", "default", "max") if kind == "Container" else ("min", "max")
        limit: Json = {
            "type": kind,
            "maxLimitRequestRatio": some(rng, dict.fromkeys(AMOUNTS, ("2", "2500m", "500m")), 0.2),
        }
        for name, values in AMOUNTS.items():
            for field, index in zip(fields, sorted(rng.sample(range(7), len(fields))), strict=True):
                if rng.random() < 0.35:
                    limit.setdefault(field, {})[name] = values[index]
        limits.append(limit)
    bounds = some(rng, {"min": ({"storage": "2Gi"},), "max": ({"storage": "5Gi"},)}, 0.8)
    return manifest("LimitRange", {"limits": [*limits, {"type": "PersistentVolumeClaim"} | bounds]}, name="range")


def quota(rng: random.Random) -> Json:
    spec: Json = {"hard": some(rng, POD_QUOTAS, 0.2, {"pods": "6"})}
    style = rng.choice(("plain", "scopes", "selector"))
    if style == "plain" or rng.random() < 0.15:
        spec["hard"] |= some(rng, OTHER_QUOTAS | {"gpu": ("1",) if rng.random() < 0.2 else (None,)}, 0.4)
    if style == "scopes":
        spec["scopes"] = rng.sample(SCOPES, rng.choice((1, 1, 2)))
    elif style == "selector":
        operator = rng.choice(("In", "NotIn", "Exists", "DoesNotExist"))
        wanted = {"scopeName": rng.choice((*SCOPES, *["PriorityClass"] * 10)), "operator": operator}
        values = {"values": ["system-node-critical"]} if operator.endswith("In") else {}
        spec["scopeSelector"] = {"matchExpressions": [wanted | values]}
    return manifest("ResourceQuota", spec, name="team")


def cases(rng: random.Random) -> Iterator[tuple[Json, list[Json], list[Json]]]:
    """A namespace's labels, its policies, and the objects to try."""
    for level in ("baseline", "restricted"):
        for version in VERSIONS:
            labels = {f"{PREFIX}enforce": level} | ({f"{PREFIX}enforce-version": version} if version else {})
            yield labels, [], [secured_pod(rng) for _ in range(30)]
    for name, value in (("warn", "strict"), ("audit-version", "1.30"), ("enforce-version", "v1.01"), ("enforced", "x")):
        yield {PREFIX + name: value}, [], []
    for _ in range(60):
        yield {}, [limit_range(rng)], [*(sized_pod(rng) for _ in range(10)), claim(rng), claim(rng)]
    for _ in range(80):
        yield {}, [quota(rng)], [make(rng) for make in (*[sized_pod] * 10, *[claim] * 3, *[bystander] * 3)]


def error_of(plane: ControlPlane, found: Json, namespace: str, *, dry: bool = False) -> str | None:
    reply = plane.api.post(path_of(found["kind"], namespace), json=found, params={"dryRun": "All"} if dry else {})
    return None if reply.is_success else reply.json()["message"]


def record(plane: ControlPlane, name: str, labels: Json, policies: list[Json], objects: list[Json]) -> Json:
    policies = [manifest("Namespace", {}, name=name, labels=labels), *policies]
    case: Json = {"name": name, "policies": policies, "error": None, "trials": []}
    for policy in policies:
        if error := error_of(plane, policy, name):
            return case | {"error": error}
    adds_up = policies[-1]["kind"] == "ResourceQuota"
    while adds_up and not plane.api.get(path_of("ResourceQuota", name, "team")).json()["status"].get("used"):
        time.sleep(0.05)
    time.sleep(0.2)  # admission reads its policies from a cache
    for index, found in enumerate(objects):
        found["metadata"]["name"] = f"trial-{index}"
        if error_of(plane, found, "default", dry=True) is None:
            case["trials"].append({"object": found, "error": error_of(plane, found, name, dry=not adds_up)})
    return case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with ControlPlane(["--allow-privileged"]) as plane:
        plane.start_controllers("--controllers=resourcequota")
        drawn = enumerate(cases(random.Random(arguments.seed)))
        lines = [json.dumps(record(plane, f"case-{index}", *case)) + "\n" for index, case in drawn]
    arguments.out.write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
