"""NodeAffinity: the node selector, and required and preferred node affinity, the pod's and the profile's."""

from __future__ import annotations

import numpy as np

from twin.cluster.objects import Pod
from twin.kube.selectors import Selector
from twin.scheduler.cache.columns import Ints, Mask, NodeColumns
from twin.scheduler.plugin import ClusterEvent, Filter, FixedFilter, PluginRequest, PreFilterFailure, Scorer, normalised


def acceptable_nodes(columns: NodeColumns, pod: Pod) -> Mask | None:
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
    """The only nodes that the scheduler looks at, if every required term names its nodes; otherwise None."""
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
    """The scheduler's error for a preferred term that the API server accepts, but that it cannot parse."""
    for place, term in enumerate(pod.template.spec.affinity.node_affinity.preferred):
        for requirement in term.preference.match_expressions:
            if not requirement.parses():
                return (
                    f'running PreScore plugin "NodeAffinity": preferred term {place} has values that are not valid'
                    f" for {requirement.key} {requirement.operator}: {list(requirement.values)}"
                )
    return None


def prepare_filter(request: PluginRequest) -> Filter | PreFilterFailure | None:
    if named_nodes(request.pod) == set():
        return PreFilterFailure("pod affinity terms conflict")
    columns, enforced = request.cache.columns, request.profile.node_affinity.added_affinity.required
    rules = []
    if enforced is not None:
        rules.append((columns.matching(enforced), "node(s) didn't match scheduler-enforced node affinity"))
    if (acceptable := acceptable_nodes(columns, request.pod)) is not None:
        rules.append((acceptable, "node(s) didn't match Pod's node affinity/selector"))
    return FixedFilter(rules, ClusterEvent.NODE_LABELS) if rules else None


def prepare_score(request: PluginRequest) -> Scorer | None:
    columns = request.cache.columns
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
    return lambda slots: normalised(slots, weights)
