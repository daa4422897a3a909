"""Learns from a dump how long each workload's pods take to become Ready."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from statistics import median_low

from twin.cluster.cluster import Cluster
from twin.cluster.stamps import condition_of, unix_ms
from twin.controllers.nodes.pod_timing import LearnedStartup
from twin.kube.kinds import of_kind
from twin.kube.shared import Json

# A pod that turned Ready later than this, and than its probes allow for, is taken to have been Ready before.
_LONGEST_MS = 900_000


def learn_startup_times(cluster: Cluster, objects: Iterable[Json], pods: Iterable[Json]) -> None:
    """Takes the median of each workload's pods. Flapping only lengthens a time, so of two the shorter counts."""
    nodes_ready_ms = {node["metadata"]["name"]: _since_ms(node, "Ready") for node in of_kind(objects, "Node")}
    samples = defaultdict(list)
    for manifest in pods:
        if (ready_ms := _since_ms(manifest, "Ready")) is None:
            continue
        began_ms = _since_ms(manifest, "PodScheduled") or unix_ms(manifest.get("status", {}).get("startTime", ""))
        if began_ms is None or ready_ms <= began_ms:
            continue
        pod = cluster.pods[f"{manifest['metadata']['namespace']}/{manifest['metadata']['name']}"]
        if not pod.ready or pod.restarts or not pod.owner or pod.owner.startswith("job/"):
            continue
        # A node that comes back, or comes up, makes its pods Ready then.
        waited_for_node = began_ms < (nodes_ready_ms.get(pod.node) or 0) <= ready_ms
        if not waited_for_node and ready_ms - began_ms <= _LONGEST_MS + _allowed_by_probes_ms(manifest["spec"]):
            samples[pod.scope].append(ready_ms - began_ms)
    for workload, times in samples.items():
        cluster.put(LearnedStartup(workload=workload, startup_ms=median_low(times)))


def _since_ms(manifest: Json, condition: str) -> int | None:
    found = condition_of(manifest, condition)
    return unix_ms(found.get("lastTransitionTime", "")) if found.get("status") == "True" else None


def _allowed_by_probes_ms(spec: Json) -> int:
    seconds = 0
    for container in (*spec.get("initContainers", ()), *spec.get("containers", ())):
        seconds += container.get("readinessProbe", {}).get("initialDelaySeconds", 0)
        if probe := container.get("startupProbe"):
            tries, period = probe.get("failureThreshold") or 3, probe.get("periodSeconds") or 10
            seconds += probe.get("initialDelaySeconds", 0) + tries * period
    return seconds * 1000
