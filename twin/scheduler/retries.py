"""What a refused pod waits for."""

from __future__ import annotations

from typing import NamedTuple

from twin.cluster.objects import Pod
from twin.kube.selectors import Selector
from twin.scheduler.plan import Plan
from twin.scheduler.plugin import ClusterEvent
from twin.scheduler.preemption import could_preempt

# After one of these, a pod may have to give up waiting for its victims, and preempt on another node.
_NOMINATION_LOST = (ClusterEvent.NODE_REMOVED, ClusterEvent.NODE_LABELS, ClusterEvent.ALLOCATABLE)


class Triggers(NamedTuple):
    """The fields of the same names in `UnschedulableGroup`."""

    retry_on: tuple[ClusterEvent, ...]
    retry_late_on: tuple[ClusterEvent, ...]
    counts: tuple[Selector, ...]
    counts_late: tuple[Selector, ...]


def triggers(plan: Plan, pod: Pod, refusing: frozenset[str]) -> Triggers:
    """The events that are worth another attempt, for a pod that these plugins refused."""
    cache, active = plan.request.cache, refusing
    # With victims to choose from, any filter may be what stands between the pod and a node.
    if could_preempt(cache, plan.profile, pod):
        active |= {name for name, prepared in plan.filters if name not in refusing and not prepared.is_idle(cache)}
    case = refusing, active, bool(pod.nominated_node)
    if case not in plan.known_triggers:
        plan.known_triggers[case] = _triggers(plan, *case)
    found: Triggers = plan.known_triggers[case]
    return found


def _triggers(plan: Plan, refusing: frozenset[str], active: frozenset[str], is_nominated: bool) -> Triggers:
    prompt, late = set(plan.rejected.retry_on if plan.rejected else ()), set(_NOMINATION_LOST if is_nominated else ())
    counts, counts_late = set[Selector](), set[Selector]()
    for name, prepared in plan.filters:
        if name in refusing:
            prompt.update(prepared.retry_on)
            counts.update(prepared.counts)
        if name in active:
            late.update(prepared.retry_on, prepared.retry_late_on)
            counts_late.update(prepared.counts)
    if is_nominated or ClusterEvent.TAINTS in late:
        prompt.add(ClusterEvent.TAINTS)  # upstream's filters hear of any change of taints, on any node
    return Triggers(
        tuple(sorted(prompt)), tuple(sorted(late - prompt)), tuple(sorted(counts)), tuple(sorted(counts_late - counts))
    )
