"""Strimzi: a Kafka, with its KafkaNodePools or its own counts, becomes StrimziPodSets, budgets and Deployments."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from twin.kube.objects import Metadata
from twin.kube.operators.description import (
    PLACEMENT_FIELDS,
    UNKNOWN_IMAGE,
    Child,
    Labels,
    Malformed,
    Operator,
    PodSetStyle,
    Size,
    Source,
    budget,
    claim_template,
    picked,
    pod_template,
    read,
    value_at,
)
from twin.kube.podspec import Affinity
from twin.kube.shared import Api, Json

KAFKA_KIND, POOL_KIND = "Kafka.kafka.strimzi.io", "KafkaNodePool.kafka.strimzi.io"
KAFKA_LABEL, _NAME = "strimzi.io/cluster", "strimzi.io/name"
_POD_FIELDS = (*PLACEMENT_FIELDS, "securityContext", "terminationGracePeriodSeconds")
_RESTART_FOR = ("config", "jvmOptions", "listeners", "version")
_FIRST_PROBE_SECONDS = 15
_HELPERS = {"entityOperator": "entity-operator", "kafkaExporter": "kafka-exporter", "cruiseControl": "cruise-control"}

POD_SET = PodSetStyle(
    first_id=0,
    name_labels=("strimzi.io/pod-name", "statefulset.kubernetes.io/pod-name"),
    claim_name="{}-{}".format,
    family_label=_NAME,
)


class _Storage(Api, frozen=True):
    type: Literal["ephemeral", "persistent-claim", "jbod"]
    id: Size | None = None
    size: str | int | None = None
    storage_class: str | None = msgspec.field(default=None, name="class")
    delete_claim: bool = False
    selector: Labels = {}
    volumes: tuple[_Storage, ...] = ()


class _Budget(Api, frozen=True):
    max_unavailable: Size = 1


class _Template(Api, frozen=True):
    pod: Json = {}
    pod_disruption_budget: _Budget = _Budget()


class _Rack(Api, frozen=True):
    topology_key: str = ""


class _Component(Api, frozen=True):
    """`spec.kafka`, `spec.zookeeper`, a pool's spec, or one of the helpers."""

    replicas: Size | None = None
    roles: tuple[str, ...] = ("broker",)
    image: str = UNKNOWN_IMAGE
    resources: Json = {}
    storage: _Storage = _Storage(type="ephemeral")
    rack: _Rack = _Rack()
    readiness_probe: Json = {}
    template: _Template = _Template()


def _children(source: Source) -> Iterator[Child] | None:
    return None if source.annotations.get("strimzi.io/pause-reconciliation") == "true" else _components(source)


def _components(source: Source) -> Iterator[Child]:
    spec = read(source.manifest.get("spec", {}), dict[str, Any], "spec")
    kafka = read(spec.get("kafka"), dict[str, Any], "spec.kafka")
    pools = [pool for pool in source.inputs if _cluster_of(pool) == source.name]
    use_of_pools = source.annotations.get("strimzi.io/node-pools")
    if pools and use_of_pools != "disabled":
        yield from _nodes(source, "kafka", kafka, {pool["metadata"]["name"]: pool.get("spec") for pool in pools})
    elif "replicas" in kafka and use_of_pools != "enabled" and not value_at(source.manifest, "status.kafkaNodePools"):
        yield from _nodes(source, "kafka", kafka, {})
    else:
        source.warn("has no KafkaNodePool in the input, so no pods are made for it")
    if "zookeeper" in spec and source.annotations.get("strimzi.io/kraft") != "enabled":
        yield from _nodes(source, "zookeeper", spec["zookeeper"], {})
    for field in filter(spec.__contains__, _HELPERS):
        yield from _helper(source, _HELPERS[field], spec[field], f"spec.{field}")


def _nodes(source: Source, component: str, given: Any, pools: dict[str, Any]) -> Iterator[Child]:
    """A pod set for each pool, or one if there are none, and the budget over them all."""
    shared, total = read(given, _Component, f"spec.{component}"), 0
    for pool, own in (pools or {component: given}).items():
        path = f"KafkaNodePool {pool}: spec" if pools else f"spec.{component}"
        # A pool takes from the Kafka what it does not set, but never its size or its disks.
        inherited = {field: value for field, value in given.items() if field not in ("replicas", "storage")}
        merged = inherited | read(own, dict[str, Any], path)
        spec, name = read(merged, _Component, path), f"{source.name}-{pool}"
        if spec.replicas is None:
            raise Malformed(f"{path}.replicas is required")
        labels = {"strimzi.io/controller": "strimzipodset", "strimzi.io/controller-name": name}
        if component == "kafka":
            labels |= {f"strimzi.io/{role}-role": str(role in spec.roles).lower() for role in ("broker", "controller")}
            labels["strimzi.io/pool-name"] = pool
        probe = {"exec": {"command": ["ready"]}, "initialDelaySeconds": _FIRST_PROBE_SECONDS} | spec.readiness_probe
        container = {"name": component, "image": spec.image, "resources": spec.resources, "readinessProbe": probe}
        volumes, claims, owned = _disks(spec.storage, path)
        workload = _workload(source, component, spec, labels, {"containers": [container], "volumes": volumes}, merged)
        workload |= {"replicas": spec.replicas, "volumeClaimTemplates": claims}
        custom = "core.strimzi.io/v1beta2", "StrimziPodSet"
        yield Child("StatefulSet", name, workload, custom, "PodSet", {"ownedVolumes": owned})
        total += spec.replicas
    spared = shared.template.pod_disruption_budget.max_unavailable
    yield budget(f"{source.name}-{component}", _selector(source, component), max(0, total - spared))


def _helper(source: Source, component: str, given: Any, path: str) -> Iterator[Child]:
    spec = read(given, _Component, path)
    parts = {component: spec}
    if component == "entity-operator":
        fields = {f"{role}-operator": f"{role}Operator" for role in ("topic", "user") if f"{role}Operator" in given}
        parts = {name: read(given[field], _Component, f"{path}.{field}") for name, field in fields.items()}
    if containers := [{"name": name, "image": part.image, "resources": part.resources} for name, part in parts.items()]:
        workload = _workload(source, component, spec, {}, {"containers": containers}, given)
        strategy = {"type": "Recreate" if component == "entity-operator" else "RollingUpdate"}
        yield Child("Deployment", f"{source.name}-{component}", workload | {"replicas": 1, "strategy": strategy})


def _workload(source: Source, component: str, spec: _Component, labels: Labels, pod: Json, given: Json) -> Json:
    metadata = read(spec.template.pod.get("metadata", {}), Metadata, "template.pod.metadata")
    selector = _selector(source, component)
    common = {
        "app.kubernetes.io/name": component,
        "app.kubernetes.io/instance": source.name,
        "app.kubernetes.io/part-of": f"strimzi-{source.name}"[:63].rstrip("-."),
        "app.kubernetes.io/managed-by": "strimzi-cluster-operator",
        "strimzi.io/component-type": component,
    }
    pod = pod | picked(spec.template.pod, _POD_FIELDS)
    if spec.rack.topology_key and "broker" in spec.roles:
        pod["affinity"] = _needing_label(pod.get("affinity", {}), spec.rack.topology_key)
    labels = source.labels | common | metadata.labels | selector | labels
    template = pod_template(labels, metadata.annotations, pod, picked(given, _RESTART_FOR))
    return {"selector": {"matchLabels": selector}, "template": template}


def _selector(source: Source, component: str) -> Labels:
    return {KAFKA_LABEL: source.name, "strimzi.io/kind": "Kafka", _NAME: f"{source.name}-{component}"}


def _needing_label(affinity: Json, key: str) -> Json:
    """A rack only keeps brokers to the nodes that have its label. It spreads nothing."""
    read(affinity, Affinity, "template.pod.affinity")
    field, nodes = "requiredDuringSchedulingIgnoredDuringExecution", affinity.get("nodeAffinity", {})
    exists = {"key": key, "operator": "Exists"}
    terms = [
        term | {"matchExpressions": [*term.get("matchExpressions", ()), exists]}
        for term in nodes.get(field, {}).get("nodeSelectorTerms") or [{}]
    ]
    return affinity | {"nodeAffinity": nodes | {field: {"nodeSelectorTerms": terms}}}


def _disks(storage: _Storage, path: str) -> tuple[list[Json], list[Json], list[str]]:
    """The pod's own volumes, the templates of its claims, and the volumes whose claims go with their node."""
    volumes, claims, owned = list[Json](), list[Json](), list[str]()
    for disk in storage.volumes if storage.type == "jbod" else (storage,):
        name = f"data-{disk.id or 0}" if storage.type == "jbod" else "data"
        if disk.type != "persistent-claim":
            volumes.append({"name": name, "emptyDir": {}})
        elif disk.size is None:
            raise Malformed(f"{path}.storage: a persistent-claim needs a size")
        else:
            selector = {"selector": {"matchLabels": disk.selector}} if disk.selector else {}
            claims.append(claim_template(name, selector, disk.size, disk.storage_class))
            owned += [name] * disk.delete_claim
    return volumes, claims, owned


def _cluster_of(pool: Json) -> str:
    return str(pool["metadata"].get("labels", {}).get(KAFKA_LABEL, ""))


def _check_pool(source: Source) -> list[Child]:
    if not any(value_at(kafka, "metadata.name") == _cluster_of(source.manifest) for kafka in source.inputs):
        source.warn(f"has no effect: its label {KAFKA_LABEL} names no Kafka in the input")
    return []


KAFKA = Operator(_children, ("spec.kafka.replicas", "spec.zookeeper.replicas"), reads=lambda _: (POOL_KIND, ""))
NODE_POOL = Operator(
    _check_pool, ("spec.replicas",), scale="spec.replicas", reads=lambda pool: (KAFKA_KIND, _cluster_of(pool))
)
