"""Builders of custom resources, and of what their operators leave in a dump."""

import copy

from tests.support.manifests import claim, deployment, pod, resource

DISKS = resource(
    "StorageClass",
    "disk",
    {"storageclass.kubernetes.io/is-default-class": "true"},
    provisioner="disk.example.com",
    volumeBindingMode="WaitForFirstConsumer",
)
API_VERSIONS = {
    "Rollout": "argoproj.io/v1alpha1",
    "Cluster": "postgresql.cnpg.io/v1",
    "StrimziPodSet": "core.strimzi.io/v1beta2",
    **dict.fromkeys(("Kafka", "KafkaNodePool"), "kafka.strimzi.io/v1beta2"),
    **dict.fromkeys(("Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"), "monitoring.coreos.com/v1"),
    **dict.fromkeys(("ReplicaSet", "StatefulSet"), "apps/v1"),
}


def custom(kind, name, **spec):
    return resource(kind, name, apiVersion=API_VERSIONS.get(kind, "example.com/v1"), spec=spec)


def rollout(replicas=4, **strategy):
    return custom("Rollout", "pay", **deployment("pay", replicas)["spec"], strategy=strategy or {"canary": {}})


def postgres(instances=3, **spec):
    return custom("Cluster", "pg", **{"instances": instances, "storage": {"size": "1Gi"}} | spec)


def node_pool(name, replicas=3, **spec):
    storage = {"type": "persistent-claim", "size": "1Gi"}
    pool = custom("KafkaNodePool", name, **{"replicas": replicas, "roles": ["broker"], "storage": storage} | spec)
    pool["metadata"]["labels"] = {"strimzi.io/cluster": "bus"}
    return pool


def dumped(manifest, owner=None, **fields):
    """An object as a server has it. `owner` is written `Kind/name`."""
    manifest = copy.deepcopy(manifest) | fields
    manifest["metadata"] |= {"uid": manifest["metadata"]["name"], "namespace": "default"}
    if owner:
        kind, name = owner.split("/")
        version = API_VERSIONS.get(kind, "example.com/v1")
        reference = {"apiVersion": version, "kind": kind, "name": name, "uid": name, "controller": True}
        manifest["metadata"]["ownerReferences"] = [reference]
    return manifest


def member(name, owner, node, labels, container="main", **claims):
    """A running pod with a sidecar that no description knows of, and its claims, given by volume name."""
    volumes = [{"name": volume, "persistentVolumeClaim": {"claimName": own}} for volume, own in claims.items()]
    manifest = pod(name, labels, nodeName=node, volumes=volumes)
    manifest["spec"]["containers"][0]["name"] = container
    manifest["spec"]["containers"].append({"name": "sidecar", "image": "sidecar:1"})
    return [dumped(manifest, owner, status={"phase": "Running"}), *(dumped(claim(own)) for own in claims.values())]


def change(seconds, kind, name, **spec):
    return {"at": seconds, "action": "patch", "kind": kind, "name": name, "type": "merge", "patch": {"spec": spec}}


def claims_in(run):
    return {found.name for found in run.cluster.resources("PersistentVolumeClaim")}


def budgets_in(run):
    found = run.cluster.resources("PodDisruptionBudget")
    return {each.name: each.manifest.json()["spec"]["minAvailable"] for each in found}


def fewest_ready(run, workload, start, end):
    """The lowest number of Ready pods at any whole second, running on to `end`."""
    counts = (sum(p.ready and not p.terminating for p in run.to(t).pods(workload)) for t in range(start, end))
    return min(counts)
