"""Writes a new pod's own values for `matchLabelKeys` into its selectors, where a later change of labels leaves them.

Upstream this is no plugin, but a step between those that change a pod and those that judge it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from twin.kube.podspec import PodAffinity, PodAffinityTerm, PodSpec, TopologySpreadConstraint
from twin.kube.releases.release import Release
from twin.kube.selectors import Labels, Requirement, own_values

Rule = TypeVar("Rule", PodAffinityTerm, TopologySpreadConstraint)


def with_label_keys_merged(release: Release, labels: Labels, spec: PodSpec) -> PodSpec:
    if release.has("MatchLabelKeysInPodTopologySpreadSelectorMerge"):
        constraints = tuple(_merged(labels, each) for each in spec.topology_spread_constraints)
        spec = replace(spec, topology_spread_constraints=constraints)
    affinity = replace(
        spec.affinity,
        pod_affinity=_merged_terms(labels, spec.affinity.pod_affinity),
        pod_anti_affinity=_merged_terms(labels, spec.affinity.pod_anti_affinity),
    )
    return (
        spec
        if affinity == spec.affinity or not release.has("MatchLabelKeysInPodAffinity")
        else replace(spec, affinity=affinity)
    )


def _merged_terms(labels: Labels, rules: PodAffinity) -> PodAffinity:
    return PodAffinity(
        required=tuple(_merged(labels, term) for term in rules.required),
        preferred=tuple(
            replace(each, pod_affinity_term=_merged(labels, each.pod_affinity_term)) for each in rules.preferred
        ),
    )


def _merged(labels: Labels, rule: Rule) -> Rule:
    added: tuple[Requirement, ...] = own_values(
        labels, rule.match_label_keys, rule.mismatch_label_keys if isinstance(rule, PodAffinityTerm) else ()
    )
    if rule.label_selector is None or not added:
        return rule
    # An owner that was made up from a pod has that pod's values in its template.
    kept: Iterable[Requirement] = (
        each
        for each in rule.label_selector.match_expressions
        if each not in added and not (each.operator == "In" and each.key in rule.match_label_keys)
    )
    return replace(rule, label_selector=replace(rule.label_selector, match_expressions=(*kept, *added)))
