"""One pass of the descheduler, and the strategies that need only a few lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod
from twin.controllers.descheduler.evictor import EvictionLimits, Evictor
from twin.controllers.descheduler.spread import rebalance
from twin.controllers.descheduler.survey import Survey
from twin.kube.taints import NO_SCHEDULE, PREFER_NO_SCHEDULE, Taint, is_tolerated
from twin.kube.template import PodTemplate
from twin.scenario import descheduler_policy as plugins


def run_pass(cluster: Cluster, policy: plugins.Policy) -> int | None:
    """Runs each strategy of a policy once.

    Returns the time at which a pod that was too young to evict no longer is, if there was one.
    """
    survey, tally = Survey(cluster, policy.scope.node_selector), EvictionLimits(policy.scope)
    if len(survey.nodes) < 2:
        return None
    steps = [(profile, strategy) for profile in policy.profiles for strategy in profile.deschedule]
    steps += [(profile, strategy) for profile in policy.profiles for strategy in profile.balance]
    for profile, strategy in steps:
        _STRATEGIES[type(strategy)](survey, Evictor(survey, tally, profile.evictor, strategy), strategy)
    return tally.matures_ms


def _duplicates(survey: Survey, evictor: Evictor, args: plugins.RemoveDuplicates) -> None:
    excluded = {kind.lower() for kind in args.exclude_owner_kinds}
    families = defaultdict[tuple[str, ...], list[Pod]](list)
    for pod in evictor.candidates():
        if pod.owner and pod.owner.partition("/")[0] not in excluded and evictor.has_somewhere_to_go(pod):
            images = sorted(container.image for container in pod.template.spec.containers)
            families[pod.namespace, pod.owner, *images].append(pod)
    for pods in families.values():
        by_node = defaultdict[str | None, list[Pod]](list)
        for pod in pods:
            by_node[pod.node].append(pod)
        if len(by_node) == len(pods) or (places := len(survey.eligible(pods[-1].template))) < 2:
            continue
        fair_share = -(-len(pods) // places)
        for together in by_node.values():
            for pod in together[fair_share:]:
                evictor.evict(pod, f"because {pod.node} held {len(together)} pods of {pod.owner}")


def _node_taints(survey: Survey, evictor: Evictor, args: plugins.RemovePodsViolatingNodeTaints) -> None:
    effects = (NO_SCHEDULE, PREFER_NO_SCHEDULE) if args.include_prefer_no_schedule else (NO_SCHEDULE,)

    def counts(taint: Taint) -> bool:
        names = {taint.key, f"{taint.key}={taint.value}"}
        included = not args.included_taints or not names.isdisjoint(args.included_taints)
        return taint.effect in effects and included and names.isdisjoint(args.excluded_taints)

    for pod in evictor.candidates():
        for taint in survey.node_of(pod).taints:
            if counts(taint) and not is_tolerated(taint, pod.template.spec.tolerations):
                evictor.evict(pod, f"because it does not tolerate {taint} on {pod.node}")
                break


def _node_affinity(survey: Survey, evictor: Evictor, args: plugins.RemovePodsViolatingNodeAffinity) -> None:
    @cache
    def best_weight(template: PodTemplate) -> int:
        return max(_weight(template, node) for node in survey.nodes.values())

    for affinity_type in args.node_affinity_type:
        for pod in evictor.candidates():
            node, template = survey.node_of(pod), pod.template
            affinity = template.spec.affinity.node_affinity
            if affinity_type.startswith("required"):
                misplaced = affinity.required is not None and not template.accepts_node(node.name, node.labels)
                why = f"because {node.name} no longer meets its node affinity"
            else:
                misplaced = bool(affinity.preferred) and best_weight(template) > _weight(template, node)
                why = f"because it prefers other nodes to {node.name}"
            if misplaced and any(survey.fits(pod, other) for other in survey.eligible(template)):
                evictor.evict(pod, why)


def _weight(template: PodTemplate, node: Node) -> int:
    preferred = template.spec.affinity.node_affinity.preferred
    return sum(term.weight for term in preferred if term.preference.matches(node.name, node.labels))


def _anti_affinity(survey: Survey, evictor: Evictor, _: plugins.RemovePodsViolatingInterPodAntiAffinity) -> None:
    for pod in sorted(evictor.candidates(), key=lambda pod: pod.template.priority):
        if survey.breaks_anti_affinity(pod, survey.node_of(pod)):
            evictor.evict(pod, f"because it breaks its anti-affinity on {pod.node}")


_STRATEGIES: dict[type[plugins.DeschedulerStrategy], Callable[[Survey, Evictor, Any], None]] = {
    plugins.RemovePodsViolatingTopologySpreadConstraint: rebalance,
    plugins.RemoveDuplicates: _duplicates,
    plugins.RemovePodsViolatingNodeTaints: _node_taints,
    plugins.RemovePodsViolatingNodeAffinity: _node_affinity,
    plugins.RemovePodsViolatingInterPodAntiAffinity: _anti_affinity,
}
