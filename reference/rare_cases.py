"""Seeded cases for what random_cases.py leaves out: `generate(seed)` adds rare features to one of its cases."""

from __future__ import annotations

import random
from collections.abc import Callable

import random_cases
from case_parts import DISK, GPU, HOST, PREFERRED, REQUIRED, ZONE, Json, manifest, plugin_args


def _without(point: str, *plugins: str) -> Json:
    return {"plugins": {point: {"disabled": [{"name": name} for name in plugins]}}}


_FOUR = [{"name": name, "weight": 1} for name in ("cpu", "memory", DISK, GPU)]
PROFILES = {
    name: {"schedulerName": name, **body}
    for name, body in {
        "balanced-four": plugin_args("NodeResourcesBalancedAllocation", resources=_FOUR),
        "least-four": plugin_args("NodeResourcesFit", scoringStrategy={"type": "LeastAllocated", "resources": _FOUR}),
        "ignored-gpu": plugin_args("NodeResourcesFit", ignoredResources=[GPU]),
        "ignored-group": plugin_args("NodeResourcesFit", ignoredResourceGroups=["example.com"]),
        "hard-weight": plugin_args("InterPodAffinity", hardPodAffinityWeight=60),
        "no-hard-weight": plugin_args("InterPodAffinity", hardPodAffinityWeight=0),
        "own-terms-only": plugin_args("InterPodAffinity", ignorePreferredTermsOfExistingPods=True),
        "no-default-spread": plugin_args("PodTopologySpread", defaultingType="List"),
        "no-preemption": _without("postFilter", "DefaultPreemption"),
        "no-post-filters": _without("postFilter", "*"),
        "no-claims": _without("multiPoint", "DynamicResources"),
        "no-taints": _without("multiPoint", "TaintToleration", "NodePorts"),
        "no-affinity": _without("multiPoint", "NodeAffinity", "VolumeRestrictions"),
    }.items()
}


def _of_kind(case: Json, kind: str) -> list[Json]:
    return [item for item in case["objects"] if item["kind"] == kind]


def _profile(case: Json, rng: random.Random) -> None:
    name = case["pod"]["spec"]["schedulerName"] = rng.choice(list(PROFILES))
    header = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
    case["schedulerConfig"] = {**header, "profiles": [PROFILES[name]]}


def _overhead(case: Json, rng: random.Random) -> None:
    fixed = rng.choice([{"cpu": "250m"}, {"cpu": "1", "memory": "1Gi"}, {"memory": "120Mi"}])
    body: Json = {"handler": "sandbox", "overhead": {"podFixed": fixed}}
    if rng.random() < 0.4:
        body["scheduling"] = {
            "nodeSelector": {"generation": "4"},
            "tolerations": [{"key": "spot", "operator": "Exists"}],
        }
    name = case["pod"]["spec"]["runtimeClassName"] = f"sandbox-{case['name']}"
    case["objects"].append(manifest("node.k8s.io/v1", "RuntimeClass", name, **body))


def _pod_level_resources(case: Json, rng: random.Random) -> None:
    for pod in [case["pod"], *_of_kind(case, "Pod")]:
        if pod is case["pod"] or rng.random() < 0.4:
            first, *others = pod["spec"]["containers"] + pod["spec"].get("initContainers", [])
            for container in (first, *others):
                container.pop("resources", None)
            if rng.random() < 0.6:
                first["resources"] = {"requests": rng.choice([{"cpu": "10m"}, {"memory": "16Mi"}])}
            amounts = rng.choice([{"cpu": "150m"}, {"memory": "96Mi"}, {"cpu": "50m", "memory": "64Mi"}])
            pod["spec"]["resources"] = {rng.choice(["requests", "limits"]): amounts}


def _claim(case: Json, name: str, mode: str = "ReadWriteOnce", size: str = "10Gi", **spec: object) -> Json:
    pod = case["pod"]
    pod["spec"].setdefault("volumes", []).append({"name": name, "persistentVolumeClaim": {"claimName": name}})
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": size}}, **spec}
    claim = manifest("v1", "PersistentVolumeClaim", name, pod["metadata"]["namespace"], spec=spec)
    if "volumeName" in spec:
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        claim["status"] = {"phase": "Bound"}
    case["objects"].append(claim)
    return claim


def _waiting_claims(case: Json, rng: random.Random) -> None:
    storage: Json = {"provisioner": rng.choice(["kubernetes.io/no-provisioner", "disk.example.com"])}
    if rng.random() < 0.7:
        zones = rng.sample(["zone-a", "zone-b", "zone-c", "zone-z"], rng.choice([1, 2]))
        storage["allowedTopologies"] = [{"matchLabelExpressions": [{"key": ZONE, "values": zones}]}]
    mode = "WaitForFirstConsumer"
    case["objects"].append(manifest("storage.k8s.io/v1", "StorageClass", "late", volumeBindingMode=mode, **storage))
    for index in range(rng.choice([0, 2, 5, 9])):
        host = {"key": HOST, "operator": "In", "values": [rng.choice(_of_kind(case, "Node"))["metadata"]["name"]]}
        spec = {
            "accessModes": [rng.choice(["ReadWriteOnce"] * 5 + ["ReadOnlyMany"])],
            "capacity": {"storage": rng.choice(["5Gi", "10Gi", "50Gi"])},
            "storageClassName": rng.choice(["late"] * 6 + ["other"]),
            "local": {"path": "/mnt/disk"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [host]}]}},
        }
        case["objects"].append(
            manifest("v1", "PersistentVolume", f"disk-{index}", spec=spec, status={"phase": "Available"})
        )
    for index in range(rng.choice([1, 1, 2])):
        _claim(case, f"late-{index}", size=rng.choice(["5Gi", "10Gi", "20Gi"]), storageClassName="late")


def _unusable_claim(case: Json, rng: random.Random) -> None:
    _claim(
        case, "stuck", **rng.choice([{"storageClassName": "absent"}, {"storageClassName": ""}, {"volumeName": "lost"}])
    )


def _exclusive_claim(case: Json, rng: random.Random) -> None:
    namespace = case["pod"]["metadata"]["namespace"]
    _claim(case, "solo", "ReadWriteOncePod", volumeName="solo", storageClassName="")
    spec = {
        "accessModes": ["ReadWriteOncePod"],
        "capacity": {"storage": "10Gi"},
        "claimRef": {"namespace": namespace, "name": "solo"},
        "csi": {"driver": "disk", "volumeHandle": "solo"},
    }
    case["objects"].append(manifest("v1", "PersistentVolume", "solo", spec=spec, status={"phase": "Bound"}))
    neighbours = [pod for pod in _of_kind(case, "Pod") if pod["metadata"]["namespace"] == namespace]
    if neighbours and rng.random() < 0.8:
        rng.choice(neighbours)["spec"]["volumes"] = [{"name": "solo", "persistentVolumeClaim": {"claimName": "solo"}}]


def _unreadable_term(case: Json, rng: random.Random) -> None:
    """The API server accepts these, and the scheduler cannot parse them."""
    affinity = case["pod"]["spec"].setdefault("affinity", {}).setdefault("nodeAffinity", {})
    not_a_number = {"matchExpressions": [{"key": "generation", "operator": "Gt", "values": ["next"]}]}
    not_a_label = {"matchExpressions": [{"key": "disk", "operator": "In", "values": ["ssd", "fast ssd"]}]}
    if rng.random() < 0.4:
        affinity.setdefault(REQUIRED, {"nodeSelectorTerms": []})["nodeSelectorTerms"].append(not_a_number)
    else:
        affinity.setdefault(PREFERRED, []).append({"weight": 5, "preference": rng.choice([not_a_number, not_a_label])})


FEATURES: dict[Callable[[Json, random.Random], None], int] = {
    _profile: 10,
    _overhead: 2,
    _pod_level_resources: 3,
    _waiting_claims: 4,
    _unusable_claim: 1,
    _exclusive_claim: 2,
    _unreadable_term: 1,
}


def generate(seed: int) -> Json:
    case, rng = random_cases.generate(seed), random.Random(f"rare {seed}")
    case["name"] = f"rare-{seed}"
    for feature in dict.fromkeys(rng.choices(list(FEATURES), list(FEATURES.values()), k=rng.choice([1, 2]))):
        feature(case, rng)
        case["tags"].append(feature.__name__.strip("_").replace("_", "-"))
    return case
