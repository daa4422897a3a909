"""The Prometheus operator: a Prometheus, PrometheusAgent, Alertmanager or ThanosRuler becomes StatefulSets."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple

from twin.kube.manifests.patch import apply_patch
from twin.kube.objects import Metadata
from twin.kube.operators.description import (
    NO_PRIVILEGES,
    PLACEMENT_FIELDS,
    UNKNOWN_IMAGE,
    Child,
    Labels,
    Operator,
    Size,
    Source,
    claim_template,
    picked,
    pod_template,
    read,
)
from twin.kube.shared import Api, Json

_POD_FIELDS = (*PLACEMENT_FIELDS, "hostNetwork", "securityContext", "terminationGracePeriodSeconds")
_SET_FIELDS = ("minReadySeconds", "persistentVolumeClaimRetentionPolicy", "podManagementPolicy", "updateStrategy")
# These become flags or mounts. Rules and scrape settings are reloaded in place.
_RESTART_FOR = (
    *("additionalArgs", "baseImage", "configMaps", "enableAdminAPI", "enableFeatures", "externalUrl", "logFormat"),
    *("logLevel", "retention", "retentionSize", "routePrefix", "secrets", "tag", "thanos", "version", "volumeMounts"),
)
_RELOADER = {"cpu": "10m", "memory": "50Mi"}


class _Product(NamedTuple):
    prefix: str
    app: str
    container: str
    grace_seconds: int
    volume_suffix: str = "db"
    default_memory: str = ""
    has_shards: bool = False


class _Claim(Api, frozen=True):
    metadata: Metadata = Metadata()
    spec: Json = {}


class _Storage(Api, frozen=True):
    empty_dir: Json | None = None
    ephemeral: Json | None = None
    volume_claim_template: _Claim = _Claim()


class _Resources(Api, frozen=True):
    requests: Json = {}
    limits: Json = {}


class _Container(Api, frozen=True):
    name: str


class _Spec(Api, frozen=True):
    replicas: Size = 1
    shards: Size = 1
    paused: bool = False
    mode: Literal["StatefulSet", "DaemonSet"] = "StatefulSet"
    image: str = UNKNOWN_IMAGE
    version: str = ""
    resources: _Resources = _Resources()
    pod_metadata: Metadata = Metadata()
    storage: _Storage = _Storage(empty_dir={})
    thanos: Json | None = None
    volumes: list[Json] = []
    containers: list[_Container] = []
    init_containers: list[_Container] = []


def _children(product: _Product, source: Source) -> Iterator[Child] | None:
    spec = read(source.manifest.get("spec", {}), _Spec, "spec")
    return None if spec.paused else _sets(product, source, spec)


def _sets(product: _Product, source: Source, spec: _Spec) -> Iterator[Child]:
    given, stem = source.manifest.get("spec", {}), f"{product.prefix}-{source.name}"
    source.leave_out(given, {"shardingStrategy": "shards are not held to zones"})
    pod, claims = _pod(product, spec, given, f"{stem}-{product.volume_suffix}")
    version = {"app.kubernetes.io/version": spec.version.removeprefix("v")} if spec.version else {}
    for shard in range(max(1, spec.shards) if product.has_shards else 1):
        selector = _selector(product, source.name, shard)
        labels = version | spec.pod_metadata.labels | selector
        template = pod_template(labels, spec.pod_metadata.annotations, pod, picked(given, _RESTART_FOR))
        common = {"selector": {"matchLabels": selector}, "template": template}
        if spec.mode == "DaemonSet":
            yield Child("DaemonSet", stem, common)
            return
        own = {"replicas": spec.replicas, "podManagementPolicy": "Parallel", "volumeClaimTemplates": claims}
        yield Child(
            "StatefulSet", f"{stem}-shard-{shard}" if shard else stem, common | own | picked(given, _SET_FIELDS)
        )


def _selector(product: _Product, name: str, shard: int) -> Labels:
    labels = {
        "app.kubernetes.io/name": product.app,
        "app.kubernetes.io/instance": name,
        "app.kubernetes.io/managed-by": "prometheus-operator",
    }
    if product.has_shards:
        labels |= {"operator.prometheus.io/name": name, "operator.prometheus.io/shard": str(shard)}
    return labels if product.app == "prometheus-agent" else labels | {product.app: name}


def _pod(product: _Product, spec: _Spec, given: Json, volume: str) -> tuple[Json, list[Json]]:
    """The spec of the pods, and the templates of their claims."""
    requests = ({"memory": product.default_memory} if product.default_memory else {}) | spec.resources.requests
    containers = [_container(product.container, spec.image, {"requests": requests, "limits": spec.resources.limits})]
    reloader = {"requests": _RELOADER, "limits": _RELOADER}
    containers.append(_container("config-reloader", UNKNOWN_IMAGE, reloader))
    if spec.thanos is not None:
        image, resources = spec.thanos.get("image", UNKNOWN_IMAGE), spec.thanos.get("resources", {})
        containers.append(_container("thanos-sidecar", image, resources))
    storage, volumes, claims = spec.storage, list(spec.volumes), []
    if storage.empty_dir is not None:
        volumes.append({"name": volume, "emptyDir": storage.empty_dir})
    elif storage.ephemeral is not None:
        volumes.append({"name": volume, "ephemeral": storage.ephemeral})
    else:
        claim = storage.volume_claim_template
        claims.append(claim_template(claim.metadata.name or volume, claim.spec))
    pod = {"containers": containers, "volumes": volumes, "terminationGracePeriodSeconds": product.grace_seconds}
    # The user's containers are merged into the operator's by name.
    own = {"spec": picked(given, ("containers", "initContainers"))}
    merged = apply_patch({"apiVersion": "v1", "kind": "Pod", "spec": pod | picked(given, _POD_FIELDS)}, own)["spec"]
    for container in (*merged["containers"], *merged.get("initContainers", ())):
        container.setdefault("image", UNKNOWN_IMAGE)
        container.pop("volumeMounts", None)  # they may name the operator's own volumes, which are left out
    return merged, claims


def _container(name: str, image: str, resources: Json) -> Json:
    return {"name": name, "image": image, "resources": resources, "securityContext": NO_PRIVILEGES}


def _operator(product: _Product, scale: str) -> Operator:
    return Operator(partial(_children, product), ("spec.replicas",), "spec.shards", scale)


PROMETHEUS = _operator(_Product("prometheus", "prometheus", "prometheus", 600, has_shards=True), "spec.shards")
AGENT = _operator(_Product("prom-agent", "prometheus-agent", "prometheus", 600, has_shards=True), "spec.shards")
ALERTMANAGER = _operator(_Product("alertmanager", "alertmanager", "alertmanager", 120, "db", "200Mi"), "spec.replicas")
THANOS_RULER = _operator(_Product("thanos-ruler", "thanos-ruler", "thanos-ruler", 120, "data", "200Mi"), "")
