"""RuntimeClass: adds the overhead, node selector and tolerations of a pod's class."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.kube.podspec import PodSpec
from twin.kube.workloads import RuntimeClass


def with_runtime_class(cluster: Cluster, spec: PodSpec) -> PodSpec:
    name = spec.runtime_class_name
    if not name:
        return spec
    runtime = cluster.view(RuntimeClass, "", name)
    if runtime is None:
        raise Refused(f'RuntimeClass "{name}" not found')
    for key, value in runtime.scheduling.node_selector.items():
        if spec.node_selector.get(key, value) != value:
            raise Refused(f'its nodeSelector for {key} conflicts with that of RuntimeClass "{name}"')
    return replace(
        spec,
        overhead=runtime.overhead.pod_fixed or spec.overhead,
        node_selector=spec.node_selector | runtime.scheduling.node_selector,
        tolerations=tuple(dict.fromkeys(spec.tolerations + runtime.scheduling.tolerations)),
    )
