"""NodeAffinity: the node selector, and required and preferred node affinity, the pod's and the profile's."""

from __future__ import annotations

import numpy as np

from twin.cluster.objects import Pod
from twin.kube.selectors import Selector
from twin.scheduler.cache.columns import Columns, Ints, Mask
from twin.scheduler.plugin import Change, Filter, FixedFilter, Rejected, Request, Scorer, normalised


def acceptable_nodes(columns: Columns, pod: Pod) -> Mask | None:
    """The nodes that meet the pod's own selector and required affinity; None if it has neither."""
    spec = pod.template.spec
    required, mask = spec.affinity.node_affinity.required, None
    if pod.pinned_node is not None:
        mask = columns.named([pod.pinned_node])
    elif required is not None:
        mask = columns.matching(required)
    for requirement in Selector.of(spec.node_selector).requirements if spec.node_selector else ():
        meeting = columns.cached(requirement, lambda: columns.meeting(requirement))  # noqa: B023 (called at once)
        mask = meeting if mask is None else mask & meeting
    return mask


def named_nodes(pod: Pod) -> set[str] | None:
    """When every required term names its nodes, the scheduler looks at no others."""
    if pod.pinned_node is not None:
        return {pod.pinned_node}
    required = pod.template.spec.affinity.node_affinity.required
    if required is None or not required.node_selector_terms:
        return None
    names: set[str] = set()
    for term in required.node_selector_terms:
        listed = [set(field.values) for field in term.match_fields if field.operator == "In"]
        if not listed:
            return None
        names |= set.intersection(*listed)
    return names


def unreadable_preference(pod: Pod) -> str | None:
    """The API server accepts preferred terms that the scheduler cannot parse, and then fails on at every attempt."""
    for place, term in enumerate(pod.template.spec.affinity.node_affinity.preferred):
        for requirement in term.preference.match_expressions:
            if not requirement.parses():
                return (
                    f'running PreScore plugin "NodeAffinity": preferred term {place} has values that are not valid'
                    f" for {requirement.key} {requirement.operator}: {list(requirement.values)}"
                )
    return None


def prepare_filter(request: Request) -> Filter | Rejected | None:
    if named_nodes(request.pod) == set():
        return Rejected("pod affinity terms conflict")
    columns, enforced = request.snapshot.columns, request.profile.node_affinity.added_affinity.required
    rules = []
    if enforced is not None:
        rules.append((columns.matching(enforced), "node(s) didn't match scheduler-enforced node affinity"))
    if (acceptable := acceptable_nodes(columns, request.pod)) is not None:
        rules.append((acceptable, "node(s) didn't match Pod's node affinity/selector"))
    return FixedFilter(rules, Change.NODE_LABELS) if rules else None


def prepare_score(request: Request) -> Scorer | None:
    columns = request.snapshot.columns
    own = request.pod.template.spec.affinity.node_affinity.preferred
    preferred = (*request.profile.node_affinity.added_affinity.preferred, *own)
    if not preferred:
        return None

    def sum_weights() -> Ints:
        weights = np.zeros(columns.size, dtype=np.int64)
        for term in preferred:
            weights += term.weight * columns.matching_term(term.preference)
        return weights

    weights = columns.cached(preferred, sum_weights)
    return lambda slots: normalised(weights[slots])
