"""LimitRanger: gives containers default resources, and bounds containers, whole pods and claims."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.kube.demand import pod_totals
from twin.kube.objects import PersistentVolumeClaim
from twin.kube.podspec import Container, PodSpec, Resources
from twin.kube.quantity import CPU, MEMORY, Quantity, format_thousandths, thousandths
from twin.kube.workloads import Limit, LimitRange

Amounts = Mapping[str, int]  # in thousandths


def with_default_resources(cluster: Cluster, namespace: str, spec: PodSpec) -> PodSpec:
    """Where ranges disagree, the oldest one's default holds. On a real server any one's may."""
    ranges = _ranges(cluster, namespace)
    if ranges and spec.resources and spec.resources.limits:
        # The whole pod's requests have got their defaults before the containers get theirs.
        totals = pod_totals(spec)[0]
        implied = {name: format_thousandths(name, totals[name]) for name in (CPU, MEMORY) if name in totals}
        spec = replace(spec, resources=replace(spec.resources, requests={**implied, **spec.resources.requests}))
    for limits in ranges:
        for limit in limits:
            if limit.type == "Container":
                spec = replace(
                    spec,
                    containers=tuple(_with_defaults(limit, each) for each in spec.containers),
                    init_containers=tuple(_with_defaults(limit, each) for each in spec.init_containers),
                )
    return spec


def check_pod(cluster: Cluster, namespace: str, spec: PodSpec) -> None:
    """Judges a pod that has its defaults. Raises Refused."""
    ranges = _ranges(cluster, namespace)
    if ranges:
        _refuse((*_requests_above_limits(spec), *_containers_above_pod(spec)))
    for limits in ranges:
        _refuse(fault for limit in limits for sizes in _sizes(limit.type, spec) for fault in _faults(limit, *sizes))


def check_claim(cluster: Cluster, namespace: str, claim: PersistentVolumeClaim) -> None:
    """Raises Refused."""
    requests = _amounts(claim.spec.resources.requests if claim.spec.resources else {})
    for limits in _ranges(cluster, namespace):
        _refuse(
            fault for each in limits if each.type == "PersistentVolumeClaim" for fault in _faults(each, requests, {})
        )


def _ranges(cluster: Cluster, namespace: str) -> list[tuple[Limit, ...]]:
    return [found.manifest.view(LimitRange).spec.limits for found in cluster.resources("LimitRange", namespace)]


def _with_defaults(limit: Limit, container: Container) -> Container:
    own = container.resources or Resources()
    default_limits = limit.max | limit.default
    # A container's own limit has become its request before admission sees it.
    requests = limit.min | default_limits | limit.default_request | own.limits | own.requests
    resources = Resources(requests=requests, limits=default_limits | own.limits)
    return replace(container, resources=resources) if requests else container


def _amounts(quantities: Mapping[str, Quantity]) -> Amounts:
    return {name: thousandths(value) for name, value in sorted(quantities.items())}


def _of_container(container: Container) -> tuple[Amounts, Amounts]:
    own = container.resources or Resources()
    return _amounts(own.limits | own.requests), _amounts(own.limits)


def _sizes(limit_type: str, spec: PodSpec) -> list[tuple[Amounts, Amounts]]:
    """The requests and limits of each thing that a type of limit is about."""
    if limit_type == "Container":
        return [_of_container(each) for each in (*spec.containers, *spec.init_containers)]
    return [pod_totals(spec)] if limit_type == "Pod" else []


def _requests_above_limits(spec: PodSpec) -> Iterator[str]:
    """A default limit can make a pod invalid that was valid as written."""
    for field, containers in (("containers", spec.containers), ("initContainers", spec.init_containers)):
        for index, container in enumerate(containers):
            requests, limits = _of_container(container)
            for name, request in requests.items():
                if request > limits.get(name, request):
                    wanted, most = (format_thousandths(name, amount) for amount in (request, limits[name]))
                    yield (
                        f'spec.{field}[{index}].resources.requests: Invalid value: "{wanted}":'
                        f" must be less than or equal to {name} limit of {most}"
                    )


def _containers_above_pod(spec: PodSpec) -> Iterator[str]:
    if spec.resources is None:
        return
    together = pod_totals(replace(spec, resources=None))[0]
    for name, request in _amounts(spec.resources.requests).items():
        if together.get(name, 0) > request:
            yield (
                f'spec.resources.requests[{name}]: Invalid value: "{format_thousandths(name, request)}": must be'
                f" greater than or equal to aggregate container requests of {format_thousandths(name, together[name])}"
            )
    for index, container in enumerate(spec.containers):
        for name, most in _amounts(spec.resources.limits).items():
            if (own := _of_container(container)[1].get(name, 0)) > most:
                yield (
                    f"spec.resources.containers[{index}][{name}].limits: Invalid value:"
                    f' "{format_thousandths(name, own)}": must be less than or equal to pod limits of'
                    f" {format_thousandths(name, most)}"
                )


def _faults(limit: Limit, requests: Amounts, limits: Amounts) -> Iterator[str]:
    sides = {"request": requests, "limit": limits}
    is_claim = limit.type == "PersistentVolumeClaim"
    bounds = (
        ("minimum", limit.min, -1, ("request", "limit")),
        ("maximum", limit.max, 1, ("request",) if is_claim else ("limit", "request")),
    )
    for word, amounts, beyond, checked in bounds:
        for name, bound in _amounts(amounts).items():
            rule = f"{word} {name} usage per {limit.type} is {format_thousandths(name, bound)}"
            if name not in sides[checked[0]]:
                yield f"{rule}.  No {checked[0]} is specified"
            elif side := next((s for s in checked if (sides[s].get(name, bound) - bound) * beyond > 0), None):
                yield f"{rule}, but {side} is {format_thousandths(name, sides[side][name])}"
    for name, ratio in _amounts({} if is_claim else limit.max_limit_request_ratio).items():
        rule = f"{name} max limit to request ratio per {limit.type} is {format_thousandths('', ratio)}"
        if side := next((side for side, amounts in sides.items() if not amounts.get(name)), None):
            yield f"{rule}, but no {side} is specified or {side} is 0"
        elif limits[name] * 1000 > ratio * requests[name]:
            yield f"{rule}, but provided ratio is {limits[name] / requests[name]:f}"


def _refuse(faults: Iterable[str]) -> None:
    if distinct := list(dict.fromkeys(faults)):
        raise Refused(distinct[0] if len(distinct) == 1 else f"[{', '.join(distinct)}]")
