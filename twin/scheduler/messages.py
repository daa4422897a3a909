"""kube-scheduler's wording for a pod that it cannot place."""

from __future__ import annotations

from collections.abc import Iterable

from twin.cluster.objects import Pod
from twin.kube.config.scheduler import Profile
from twin.scheduler.filtering import Rejection

NO_NODES = "no nodes available to schedule pods"
GATED = "Scheduling is blocked due to non-empty scheduling gates"
# The twin's own words, for the minutes in which a real pod would still show its last refusal.
AWAITING_RETRY = "a node would take this pod now, but nothing has made the scheduler try it again yet"
NOT_NAMED = "node(s) didn't satisfy plugin(s) [NodeAffinity]"
NOT_HELPFUL = "Preemption is not helpful for scheduling"
NEVER_PREEMPTS = "not eligible due to preemptionPolicy=Never."


def count_reasons(rejections: Iterable[Rejection]) -> dict[str, int]:
    reasons: dict[str, int] = {}
    for rejection in rejections:
        reasons[rejection.reason] = reasons.get(rejection.reason, 0) + rejection.nodes.bit_count()
    return reasons


def unavailable(nodes: int, reasons: dict[str, int]) -> str:
    """`0/3 nodes are available: ...`. Upstream sorts the entries as strings, count included."""
    entries = sorted([f"{count} {reason}" for reason, count in reasons.items() if count])
    return f"0/{nodes} nodes are available:" + (f" {', '.join(entries)}." if entries else "")


def post_filter_remarks(profile: Profile, preemption: str | None) -> str:
    """What each PostFilter plugin said. DynamicResources speaks even of a pod that has no claims."""
    said = {"DynamicResources": "no new claims to deallocate", "DefaultPreemption": f"preemption: {preemption}"}
    return ", ".join([said[name] for name in profile.post_filters])


def rejected_outright(nodes: int, reason: str, profile: Profile, pod: Pod) -> tuple[str, str]:
    """The gist and the PostFilter remarks for a pod that a PreFilter plugin refused."""
    message = f"0/{nodes} nodes are available: {reason}."
    if "DynamicResources" in profile.post_filters:
        return f"{message} not found", ""  # its PreFilter never ran, so it cannot find its own state
    if pod.template.spec.preemption_policy == "Never":
        return message, post_filter_remarks(profile, NEVER_PREEMPTS)
    return message, post_filter_remarks(profile, unavailable(nodes, {NOT_HELPFUL: nodes}))
