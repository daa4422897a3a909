"""Rules for requests, limits and other lists of resources."""

from __future__ import annotations

from twin.kube.faults import shown, suggestion
from twin.kube.quantity import CPU, EPHEMERAL_STORAGE, MEMORY, PODS, thousandths
from twin.kube.shared import Json
from twin.kube.validation.report import Path, Report, entry
from twin.kube.validation.values import LABEL_KEY, items_of

_STANDARD = (CPU, MEMORY, EPHEMERAL_STORAGE)


def _is_extended(resource: str) -> bool:
    return "/" in resource and "kubernetes.io/" not in resource


def _is_huge_pages(resource: str) -> bool:
    return resource.startswith("hugepages-")


def _is_whole_pages(resource: str, value: str) -> bool:
    try:
        return thousandths(value) % thousandths(resource.removeprefix("hugepages-")) == 0
    except (ValueError, ZeroDivisionError):
        return False


def check_amounts(amounts: Json, path: Path, report: Report) -> None:
    for resource, value in amounts.items():
        if (number := thousandths(value)) < 0:
            report.refuse(entry(path, resource), f"must be at least 0, not {value}")
        elif number % 1000 and (resource == PODS or _is_extended(resource)):
            report.refuse_new(entry(path, resource), f"must be a whole number, not {value}")


def check_container_amounts(amounts: Json, path: Path, report: Report) -> None:
    check_amounts(amounts, path, report)
    for resource, value in amounts.items():
        if resource in _STANDARD:
            continue
        if problem := LABEL_KEY.problem(resource):
            report.refuse_new(entry(path, resource), problem)
        elif _is_huge_pages(resource):
            if not _is_whole_pages(resource, value):
                report.refuse_new(
                    entry(path, resource), "must be a multiple of the page size, as in hugepages-2Mi: 4Mi"
                )
        elif resource.startswith("requests.") or "/" not in resource:
            hint = suggestion(resource, _STANDARD) or "; others need a domain, as in nvidia.com/gpu"
            report.refuse(entry(path, resource), f"{shown(resource)} is not cpu, memory or ephemeral-storage{hint}")


def check_requirements(resources: Json, path: Path, report: Report) -> None:
    requests, limits = resources.get("requests", {}), resources.get("limits", {})
    check_container_amounts(requests, (path, "requests"), report)
    if limits:
        check_container_amounts(limits, (path, "limits"), report)
    if report.stored:
        return
    for resource, request in requests.items():
        limit = limits.get(resource)
        exact = resource not in _STANDARD and (_is_extended(resource) or _is_huge_pages(resource))
        if limit is None:
            if exact:
                report.refuse_new(
                    entry((path, "limits"), resource), f"is required, and must equal the request, {request}"
                )
        elif thousandths(request) > thousandths(limit) or (exact and thousandths(request) != thousandths(limit)):
            relation = "equal" if exact else "not exceed"
            report.refuse_new(entry((path, "requests"), resource), f"{request} must {relation} the limit, {limit}")
    named = requests.keys() | limits.keys()
    if CPU not in named and MEMORY not in named and any(map(_is_huge_pages, named)):
        report.refuse_new(path, "huge pages need a cpu or memory request beside them")


def _requests(resources: Json, report: Report) -> Json:
    """Limits stand in for missing requests in a Pod, but not yet in a template."""
    return {**(resources.get("limits", {}) if report.kind == "Pod" else {}), **resources.get("requests", {})}


def check_pod_level(spec: Json, path: Path, report: Report) -> None:
    """`spec.resources` bounds what the containers ask for together."""
    resources, at = spec["resources"], (path, "resources")
    for side in ("requests", "limits"):
        for resource in resources.get(side, ()):
            if resource not in (CPU, MEMORY) and not _is_huge_pages(resource):
                report.refuse_new(
                    entry((at, side), resource), "only cpu, memory and huge pages can be set for a whole pod"
                )
    containers = [(container.get("resources", {}), p) for container, p in items_of(spec, "containers", path)]
    for resource, amount in _requests(resources, report).items():
        if sum(thousandths(_requests(own, report).get(resource, 0)) for own, _ in containers) > thousandths(amount):
            report.refuse_new(entry((at, "requests"), resource), "is less than the containers' requests together")
    for resource, limit in resources.get("limits", {}).items():
        for own, container_path in containers:
            if thousandths(own.get("limits", {}).get(resource, 0)) > thousandths(limit):
                where = entry(((container_path, "resources"), "limits"), resource)
                report.refuse_new(where, f"must not exceed the pod's limit, {limit}")
