"""What a pod takes from its node: resources and host ports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from twin.kube.podspec import Container, PodSpec
from twin.kube.quantity import CPU, MEMORY, Quantity, from_thousandths, thousandths

ANY_ADDRESS = "0.0.0.0"

# What scoring assumes for a container that asks for nothing, so that such pods do not pile up on one node.
SCORING_DEFAULTS: Mapping[str, Quantity] = {CPU: "100m", MEMORY: "200Mi"}


class HostPort(NamedTuple):
    protocol: str
    port: int
    address: str

    def clashes_with(self, other: HostPort) -> bool:
        return self[:2] == other[:2] and (self.address == other.address or ANY_ADDRESS in (self.address, other.address))


def pod_requests(spec: PodSpec, defaults: Mapping[str, Quantity]) -> dict[str, int]:
    """Non-zero requests in the scheduler's units; `defaults` stand in for those that a container leaves out."""
    total = _peak_of_containers(spec, defaults)
    if spec.resources is not None:
        asked = _peak_of_containers(spec, {})
        for name, limit in spec.resources.limits.items():
            total[name] = asked[name] if name in asked and not name.startswith("hugepages-") else thousandths(limit)
        for name, request in spec.resources.requests.items():
            total[name] = thousandths(request)
    total.update({name: thousandths(value) for name, value in spec.overhead.items()})
    return {name: from_thousandths(name, value) for name, value in sorted(total.items()) if value > 0}


def _peak_of_containers(spec: PodSpec, defaults: Mapping[str, Quantity]) -> Counter[str]:
    """Init containers run one at a time, each beside the sidecars that were started before it."""
    running, peak = Counter[str](), Counter[str]()
    for container in spec.init_containers:
        wanted = _container_requests(container, defaults)
        peak |= running + Counter(wanted)
        if container.is_sidecar:
            running.update(wanted)
    for container in spec.containers:
        running.update(_container_requests(container, defaults))
    for name, value in peak.items():
        running[name] = max(running[name], value)
    return running


def _container_requests(container: Container, defaults: Mapping[str, Quantity]) -> dict[str, int]:
    resources = container.resources
    wanted = defaults if resources is None else {**defaults, **resources.limits, **resources.requests}
    return {name: thousandths(value) for name, value in wanted.items()}


def host_ports(spec: PodSpec) -> tuple[HostPort, ...]:
    lasting = (*(container for container in spec.init_containers if container.is_sidecar), *spec.containers)
    return tuple(
        HostPort(port.protocol or "TCP", number, port.host_ip or ANY_ADDRESS)
        for container in lasting
        for port in container.ports
        if (number := port.host_port or (port.container_port if spec.host_network else 0)) > 0
    )
