"""What a pod takes from its node: resources and host ports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from typing import NamedTuple

from twin.kube.podspec import Container, PodSpec, Resources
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


def pod_requests(spec: PodSpec) -> dict[str, int]:
    """Non-zero requests, in the scheduler's units."""
    return _with_overhead(spec, {**_peak_of_containers(spec, {}), **_pod_level_requests(spec)})


def requests_as_newcomer(spec: PodSpec) -> dict[str, int]:
    """What NodeResourcesFit scores the pod being placed by. It overlooks pod-level resources."""
    return _with_overhead(spec, _peak_of_containers(spec, SCORING_DEFAULTS))


def requests_as_resident(spec: PodSpec) -> dict[str, int]:
    """What NodeResourcesFit scores a node's pods by."""
    own = _pod_level_requests(spec)
    named = {*own, *_peak_of_containers(spec, {})} if own else ()
    defaults = {name: amount for name, amount in SCORING_DEFAULTS.items() if name not in named}
    return _with_overhead(spec, {**_peak_of_containers(spec, defaults), **own})


def needs_no_scoring_defaults(spec: PodSpec) -> bool:
    """Whether every container requests what has a default, so that the pod is scored by its `pod_requests`."""
    for container in (*spec.containers, *spec.init_containers):
        if container.resources is None or not container.resources.requests.keys() >= SCORING_DEFAULTS.keys():
            return False
    return True


def pod_totals(spec: PodSpec) -> tuple[dict[str, int], dict[str, int]]:
    """A pod's requests and its limits as admission adds them up: in thousandths, and without the overhead."""
    limits = _peak(spec, lambda container: _limits(container.resources))
    return {**_peak_of_containers(spec, {}), **_pod_level_requests(spec)}, {**limits, **_limits(spec.resources)}


def _limits(resources: Resources | None) -> dict[str, int]:
    return {name: thousandths(value) for name, value in resources.limits.items()} if resources else {}


def requests_with_sidecars_as_init(spec: PodSpec) -> dict[str, int]:
    """What older releases score a node's pods by: as if the sidecars ended before the containers start."""
    defaults = {name: thousandths(amount) for name, amount in SCORING_DEFAULTS.items()}
    sidecars, peak = Counter[str](), Counter[str]()
    for container in spec.containers:
        peak.update(_container_requests(container, SCORING_DEFAULTS))
    for container in spec.init_containers:
        together = sidecars.copy()
        together.update(_container_requests(container, {}))
        peak |= Counter(defaults | together)
        if container.is_sidecar:
            sidecars = together
    return _with_overhead(spec, peak)


def _pod_level_requests(spec: PodSpec) -> dict[str, int]:
    """With limits alone, the API server fills in what the containers ask for, or else the limit."""
    if spec.resources is None:
        return {}
    requests = _limits(spec.resources)
    if requests:
        requests |= {name: value for name, value in _peak_of_containers(spec, {}).items() if name in (CPU, MEMORY)}
    return requests | {name: thousandths(request) for name, request in spec.resources.requests.items()}


def _with_overhead(spec: PodSpec, requests: Mapping[str, int]) -> dict[str, int]:
    total = dict(requests)
    for name, value in spec.overhead.items():
        total[name] = total.get(name, 0) + thousandths(value)
    return {name: from_thousandths(name, value) for name, value in sorted(total.items()) if value > 0}


def _peak_of_containers(spec: PodSpec, defaults: Mapping[str, Quantity]) -> dict[str, int]:
    return _peak(spec, lambda container: _container_requests(container, defaults))


def _peak(spec: PodSpec, amounts_of: Callable[[Container], dict[str, int]]) -> dict[str, int]:
    """Init containers run one at a time, each beside the sidecars that were started before it."""
    running: dict[str, int] = {}
    peak: dict[str, int] = {}
    for container in spec.init_containers:
        together = _added(running, amounts_of(container))
        peak |= {name: value for name, value in together.items() if value > peak.get(name, 0)}
        if container.is_sidecar:
            running = together
    for container in spec.containers:
        running = _added(running, amounts_of(container))
    return running | {name: value for name, value in peak.items() if value > running.get(name, 0)}


def _added(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    return first | {name: first.get(name, 0) + value for name, value in second.items()} if first else second


def _container_requests(container: Container, defaults: Mapping[str, Quantity]) -> dict[str, int]:
    resources = container.resources
    wanted = defaults if resources is None else {**defaults, **resources.limits, **resources.requests}
    return {name: thousandths(value) for name, value in wanted.items()}


def host_ports(spec: PodSpec, *, with_sidecars: bool = True) -> tuple[HostPort, ...]:
    lasting = (*(each for each in spec.init_containers if each.is_sidecar and with_sidecars), *spec.containers)
    return tuple(
        HostPort(port.protocol or "TCP", number, port.host_ip or ANY_ADDRESS)
        for container in lasting
        for port in container.ports
        if (number := port.host_port or (port.container_port if spec.host_network else 0)) > 0
    )


def measured_request(spec: PodSpec, resource: str, container: str = "") -> int:
    """The request that an autoscaler measures use against, in thousandths: a pod's, or one container's.

    Raises LookupError with the name of a container that has none.
    """
    if not container and resource in (own := _pod_level_requests(spec)):
        return own[resource]
    total = 0
    for each in (*spec.containers, *(found for found in spec.init_containers if found.is_sidecar)):
        if container in ("", each.name):
            if (request := _container_requests(each, {}).get(resource)) is None:
                raise LookupError(each.name)
            total += request
    return total


def qos_rank(spec: PodSpec) -> int:
    """0 for BestEffort, 1 for Burstable and 2 for Guaranteed."""
    parts = [spec.resources] if spec.resources else [c.resources for c in (*spec.init_containers, *spec.containers)]
    amounts = [
        (thousandths((part.limits | part.requests).get(name, 0)), thousandths(part.limits.get(name, 0)))
        if part
        else (0, 0)
        for part in parts
        for name in (CPU, MEMORY)
    ]
    return 2 if all(request == limit > 0 for request, limit in amounts) else int(any(map(any, amounts)))
