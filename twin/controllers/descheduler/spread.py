"""RemovePodsViolatingTopologySpreadConstraint: evicts the fewest pods that could bring each spread within maxSkew."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from twin.cluster.objects import Node, Pod
from twin.controllers.descheduler.evictor import Evictor
from twin.controllers.descheduler.survey import Survey
from twin.kube.selectors import Selector
from twin.scenario.descheduler_policy import RemovePodsViolatingTopologySpreadConstraint


class _Constraint(NamedTuple):
    namespace: str
    selector: Selector
    key: str
    max_skew: int
    nodes_id: int  # of the list of nodes that make domains, which the survey shares between like templates


def rebalance(survey: Survey, evictor: Evictor, args: RemovePodsViolatingTopologySpreadConstraint) -> None:
    """Evicts pods from the domains that hold too many.

    Only pods that could be evicted are counted, and only Ready nodes make domains.
    """
    candidates = {pod.key: pod for pod in evictor.candidates()}
    layouts: dict[tuple[int, str], dict[str, list[Node]]] = {}
    chosen: dict[str, str] = {}
    for constraint, nodes in _constraints(survey, list(candidates.values()), args).items():
        layout_key = constraint.nodes_id, constraint.key
        if layout_key not in layouts:
            layouts[layout_key] = _by_domain(nodes, constraint.key)
        layout = layouts[layout_key]
        occupied = defaultdict[str, list[Pod]](list)
        for pod in survey.cluster.select_pods(constraint.namespace, constraint.selector):
            if pod.key in candidates and constraint.key in (labels := survey.node_of(pod).labels):
                occupied[labels[constraint.key]].append(pod)
        sizes = [*map(len, occupied.values()), *([] if layout.keys() <= occupied.keys() else [0])]
        if not occupied or max(sizes) - min(sizes) <= constraint.max_skew:
            continue
        domains = {name: sorted(occupied.get(name, ()), key=_reluctance) for name in sorted({*layout, *occupied})}
        average = sum(sizes) / len(domains)
        roomy = [node for name, members in layout.items() if len(domains[name]) < average for node in members]
        for pod in _surplus(sorted(domains.values(), key=len), average, constraint.max_skew):
            if not args.topology_balance_node_fit or survey.fits_elsewhere(pod, roomy):
                chosen.setdefault(pod.key, constraint.key)
    for key, topology_key in chosen.items():
        evictor.evict(candidates[key], f"to even out the spread over {topology_key}")


def _constraints(
    survey: Survey, pods: list[Pod], args: RemovePodsViolatingTopologySpreadConstraint
) -> dict[_Constraint, list[Node]]:
    found = {}
    for namespace, template in dict.fromkeys((pod.namespace, pod.template) for pod in pods):
        for rule in template.spec.topology_spread_constraints:
            if rule.when_unsatisfiable in (args.constraints or ("DoNotSchedule",)):
                nodes = survey.eligible(
                    template, affinity=rule.node_affinity_policy == "Honor", taints=rule.node_taints_policy == "Honor"
                )
                selector = template.narrow(rule.label_selector, rule.match_label_keys)
                found[_Constraint(namespace, selector, rule.topology_key, rule.max_skew, id(nodes))] = nodes
    return found


def _by_domain(nodes: list[Node], key: str) -> dict[str, list[Node]]:
    domains: dict[str, list[Node]] = {}
    for node in nodes:
        if key in node.labels:
            domains.setdefault(node.labels[key], []).append(node)
    return domains


def _reluctance(pod: Pod) -> tuple[bool, int, int]:
    """The sort key for choosing pods to evict.

    Pods go from the end of a list in this order: those free to run anywhere, the least important, the newest.
    """
    spec = pod.template.spec
    is_choosy = spec.node_selector or spec.affinity.node_affinity.required or spec.affinity.node_affinity.preferred
    return not is_choosy, -pod.template.priority, pod.ordinal


def _surplus(domains: list[list[Pod]], average: float, max_skew: int) -> Iterator[Pod]:
    """The pods to move out of the fuller domains.

    Pairs the fullest domain with the emptiest, and takes neither past the average. `domains` is smallest first.
    """
    sizes = [len(pods) for pods in domains]
    low, high = 0, len(domains) - 1
    while low < high:
        if sizes[high] <= average:
            high -= 1
        excess = sizes[high] - sizes[low] - max_skew
        moved = math.ceil(min(sizes[high] - average, average - sizes[low], excess / 2))
        if moved <= 0:
            low += 1
            continue
        yield from domains[high][sizes[high] - moved : sizes[high]]
        sizes[high] -= moved
        sizes[low] += moved
