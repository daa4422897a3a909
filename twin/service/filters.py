"""The filters that queries share. A filter that is None keeps everything."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import get_args

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod
from twin.cluster.record import Version
from twin.cluster.state import Decision
from twin.kube.faults import refusal, shown, suggestion
from twin.kube.kinds import parse_workload
from twin.kube.objects import Object
from twin.kube.selectors import Labels, Selector, parse_selector
from twin.service.requests import read_field
from twin.service.stored import StoredScenario


def read_workload(text: str | None) -> str | None:
    return None if text is None else read_field("workload", parse_workload, text)


def read_selector(text: str | None) -> Selector | None:
    return None if text is None else read_field("selector", parse_selector, text)


def check_choice(path: str, given: str | None, literal: object) -> None:
    if given is not None and given not in (known := get_args(literal)):
        raise refusal(path, f"{shown(given)} is not one of {', '.join(known)}{suggestion(given, known)}")


def is_named(name: str, *wanted: str | None) -> bool:
    return all(each in (None, name) for each in wanted)


def workload_filter(
    stored: StoredScenario,
    at_ms: int,
    *,
    workload: str | None,
    name: str | None,
    selector: str | None,
    node: str | None = None,
) -> Callable[[str, str], bool]:
    """A test of a namespace and a `kind/name`. `selector` and `node` go by the cluster at that time."""
    workload, labels, scopes = read_workload(workload), read_selector(selector), None
    if labels is not None or node is not None:
        with stored.cluster_at(at_ms) as cluster:
            scopes = {scope for scope, own in _workload_labels(cluster).items() if not labels or labels.matches(own)}
            if node is not None:
                scopes &= {pod.scope for pod in cluster.pods_on(node)}
    return lambda namespace, reference: (
        is_named(reference, workload)
        and is_named(reference.partition("/")[2], name)
        and (scopes is None or f"{namespace}/{reference}" in scopes)
    )


def decision_filter(stored: StoredScenario, selector: Selector, namespace: str | None) -> Callable[[Decision], bool]:
    """A test of whether a decision's pod matched the selector when the decision was made."""
    matches = cache(lambda template: selector.matches(template.labels))
    spans: defaultdict[str, list[Version[Pod]]] = defaultdict(list)
    for version in stored.history.versions(Pod, namespace=namespace):
        spans[version.record.key].append(version)

    def wanted(decision: Decision) -> bool:
        versions = spans[f"{decision.namespace}/{decision.pod}"]
        # A recorded pod may be first seen with its binding, and so be stored just after the decision.
        held = next((each for each in versions if each.until is None or each.until > decision.change), None)
        return held is not None and matches(held.record.template)

    return wanted


def _workload_labels(cluster: Cluster) -> dict[str, Labels]:
    """Each workload's own labels, with those of its pod template laid over them. A bare pod has just its own."""
    found: dict[str, Labels] = {pod.scope: pod.labels for pod in cluster.pods.values()}
    for workload in cluster.workloads.values():
        if not workload.owner:
            found[workload.scope] = {**workload.manifest.view(Object).metadata.labels, **workload.template.labels}
    return found
