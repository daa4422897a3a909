"""Refuses, before anything is built, an input that plainly asks for more than the limits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from twin.kube.kinds import WORKLOAD_KINDS, kind_of
from twin.kube.manifests.omissions import pod_spec_of
from twin.kube.manifests.three_way import without_nulls
from twin.kube.operators.description import Operator, pod_count
from twin.kube.shared import Json
from twin.kube.template import PodTemplate
from twin.scenario import events
from twin.scenario.events import Event
from twin.scenario.limits import weigh
from twin.scenario.model import ClusterSpec
from twin.scenario.parsing.reading import Reading

_COUNTED = frozenset({*WORKLOAD_KINDS, "Node", "HorizontalPodAutoscaler"})
_BYTES_PER_DAEMON_NODE = 100  # a DaemonSet keeps track of every node, also of those that it does not select


def _counted(cluster: ClusterSpec, timeline: list[Event]) -> Iterator[Json]:
    """The manifests that stand for nodes or pods, in the cluster and in what events apply."""
    yield from (each for each in cluster.objects if each["kind"] in _COUNTED and kind_of(each) in _COUNTED)
    for event in timeline:
        if isinstance(event, events.Apply):
            yield from (without_nulls(manifest) for manifest in event.objects if kind_of(manifest) in _COUNTED)


def check_size(cluster: ClusterSpec, timeline: list[Event], path: str, reading: Reading) -> None:
    """Notes a fault for each limit that the input passes. Each object counts at its largest."""
    nodes = sum(max(group.count, group.autoscale.max if group.autoscale else 0) for group in cluster.node_groups)
    nodes += sum(event.count for event in timeline if isinstance(event, events.AddNodes))
    objects = list(_counted(cluster, timeline))
    nodes += len({each["metadata"]["name"] for each in objects if each["kind"] == "Node"})
    largest: dict[tuple[str, str], int] = {}
    for key, count in _sizes(objects, timeline, nodes):
        if count >= largest.get(key, 0):
            largest[key] = count
    # A dump has an operator's pods too, under other names, so the larger of the two sums counts.
    operated = _operated_pods(cluster, timeline, reading.checker.omissions.operators)
    limits, pods = reading.limits, max(sum(largest.values()), operated)
    if nodes > limits.nodes:
        reading.over_limit(path, nodes, "nodes")
    if pods > limits.pods:
        reading.over_limit(path, pods, "pods")
    if reading.faults:
        return
    if (weights := _products(cluster, objects, timeline, nodes, largest)).total() > limits.memory_bytes:
        ((heaviest, weight),) = weights.most_common(1)
        reading.refuse(path, f"would pass {limits.named('memory_bytes')}; {heaviest} would take about {weight:,}")


def _products(
    cluster: ClusterSpec, objects: list[Json], timeline: list[Event], nodes: int, replicas: dict[tuple[str, str], int]
) -> Counter[str]:
    """The bytes of what is written once and built many times. The cluster's meter finds whatever this misses."""
    weights, added = Counter[str](), Counter[str | None]()
    for event in timeline:
        if isinstance(event, events.AddNodes):
            added[event.group] += event.count
    for group in cluster.node_groups:
        count = max(group.count + added[group.name], group.autoscale.max if group.autoscale else 0)
        shape = msgspec.json.encode((group.labels, group.taints, group.resources))
        weights[f"the {count:,} nodes of the group {group.name}"] = count * weigh(shape)
    daemon_sets = set()
    for manifest in (each for each in objects if each["kind"] in ("DaemonSet", "StatefulSet")):
        metadata = manifest["metadata"]
        key = metadata.get("namespace", ""), f"{manifest['kind'].lower()}/{metadata['name']}"
        if manifest["kind"] == "DaemonSet":
            daemon_sets.add(key)
        elif pod_spec_of(manifest):
            # Each pod has a label with its own name, and so a template of its own.
            spec, count = manifest["spec"], replicas.get(key, 0)
            each = weigh(PodTemplate.from_manifest(spec["template"]).encoded)
            each += weigh(msgspec.json.encode(spec.get("volumeClaimTemplates")))
            weights[f"the {count:,} pods of {'/'.join(key)}"] = count * each
    weights[f"{len(daemon_sets):,} DaemonSets on {nodes:,} nodes"] = len(daemon_sets) * nodes * _BYTES_PER_DAEMON_NODE
    return weights


def _sizes(objects: list[Json], timeline: list[Event], nodes: int) -> Iterator[tuple[tuple[str, str], int]]:
    for manifest in objects:
        kind, metadata = manifest["kind"], manifest["metadata"]
        # A dump has the same pods in a Deployment, in its ReplicaSet and one by one: they count under their owner.
        owners = metadata.get("ownerReferences") if kind in ("Pod", "ReplicaSet") else None
        owner: Json = owners[0] if owners else {}
        key = (
            metadata.get("namespace", ""),
            f"{str(owner.get('kind', kind)).lower()}/{owner.get('name', metadata['name'])}",
        )
        if kind == "DaemonSet":
            yield key, nodes if pod_spec_of(manifest).keys().isdisjoint(("nodeSelector", "affinity")) else 0
        else:
            yield key, 1 if kind == "Pod" else _pod_count(manifest.get("spec"))
    for event in timeline:
        if isinstance(event, events.Scale):
            yield (event.namespace, event.workload), event.replicas
        elif isinstance(event, events.Patch):
            yield (event.namespace, f"{event.kind.lower()}/{event.name}"), _patched_count(event.patch)


def _operated_pods(cluster: ClusterSpec, timeline: list[Event], operators: Mapping[str, Operator]) -> int:
    applied = (manifest for event in timeline if isinstance(event, events.Apply) for manifest in event.objects)
    largest, names = Counter[tuple[str, str, str]](), {kind.partition(".")[0] for kind in operators}
    for manifest in (*cluster.objects, *applied):
        if manifest["kind"] in names and (operator := operators.get(kind := kind_of(manifest))):
            key = kind, manifest["metadata"].get("namespace", ""), manifest["metadata"]["name"]
            largest[key] = max(largest[key], pod_count(operator, manifest))
    return largest.total()


def _pod_count(spec: Any) -> int:
    most = 0
    for field in ("replicas", "parallelism", "minReplicas") if isinstance(spec, dict) else ():
        if field in spec and isinstance(count := spec[field], int | float):
            most = max(most, int(count))
    return most


def _patched_count(patch: Json | list[Any]) -> int:
    if isinstance(patch, dict):
        return _pod_count(patch.get("spec"))
    specs = (
        each.get("value") if each["path"] == "/spec" else {each["path"].removeprefix("/spec/"): each.get("value")}
        for each in patch
    )
    return max(map(_pod_count, specs), default=0)
