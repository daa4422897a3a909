"""From the count that the metrics propose to the count that is set: stabilization windows and rate limits."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from twin.kube.autoscalers import AutoscalerSpec, ScalingPolicy, ScalingRules

_DOWN_WINDOW_S = 300
_EVERYTHING = ScalingPolicy(type="Percent", value=100, period_seconds=15)
_FOUR_PODS = ScalingPolicy(type="Pods", value=4, period_seconds=15)


class Sample(NamedTuple):
    """A proposal and when it was last made, or a change to the count and when it was made."""

    at_ms: int
    replicas: int


Samples = tuple[Sample, ...]


class Pace:
    """An autoscaler's rules for how fast it moves, with their defaults."""

    def __init__(self, spec: AutoscalerSpec) -> None:
        self._spec = spec
        self._up = spec.behavior.scale_up if spec.behavior else ScalingRules()
        self._down = spec.behavior.scale_down if spec.behavior else ScalingRules()
        self._up_window_ms = _window_ms(self._up, 0)
        self._down_window_ms = _window_ms(self._down, _DOWN_WINDOW_S)
        self._up_policies = self._up.policies or (_FOUR_PODS, _EVERYTHING)
        self._down_policies = self._down.policies or (_EVERYTHING,)

    def next_count(self, current: int, proposal: int, proposals: Samples, changes: Samples, now_ms: int) -> int:
        """The count to set, given the earlier proposals and changes."""
        highest = max((proposal, *(each.replicas for each in _within(proposals, self._down_window_ms, now_ms))))
        if self._spec.behavior is None:
            # Without `behavior` an earlier, higher proposal also raises the count.
            return self._spec.bounded(min(highest, max(2 * current, 4)))
        lowest = min((proposal, *(each.replicas for each in _within(proposals, self._up_window_ms, now_ms))))
        if lowest > current:
            room = _allowed(self._up, self._up_policies, 1, current, changes, now_ms)
            return self._spec.bounded(min(lowest, current + room))
        room = _allowed(self._down, self._down_policies, -1, current, changes, now_ms)
        return self._spec.bounded(max(min(highest, current), current - room))

    def has_arrived(self, current: int, proposal: int) -> bool:
        """Whether the count stays as it is for as long as this is proposed."""
        goal = self._spec.bounded(proposal)
        return goal == current or (self._up if goal > current else self._down).select_policy == "Disabled"

    def expiry_times(self, proposal: int, proposals: Samples, changes: Samples) -> list[int]:
        """When each thing that may hold a proposal back leaves a window or a policy's period."""
        windows = self._up_window_ms, self._down_window_ms
        times = [each.at_ms + window for each in proposals if each.replicas != proposal for window in windows]
        return times + [each.at_ms + period for each in changes for period in self._periods_ms()]

    def recent_proposals(self, proposals: Samples, now_ms: int) -> Samples:
        """Those that are still in a window, with only the latest of each count."""
        recent = _within(proposals, max(self._up_window_ms, self._down_window_ms), now_ms)
        return tuple(sorted({each.replicas: each for each in sorted(recent)}.values()))

    def recent_changes(self, changes: Samples, now_ms: int) -> Samples:
        return tuple(_within(changes, max(self._periods_ms()), now_ms)) if self._spec.behavior else ()

    def _periods_ms(self) -> list[int]:
        return [policy.period_seconds * 1000 for policy in (*self._up_policies, *self._down_policies)]


def _window_ms(rules: ScalingRules, default_s: int) -> int:
    return (default_s if rules.stabilization_window_seconds is None else rules.stabilization_window_seconds) * 1000


def _within(samples: Samples, span_ms: int, now_ms: int) -> Iterator[Sample]:
    # A real sync comes a little after its beat, so a sample that is exactly that old has expired.
    return (each for each in samples if now_ms - each.at_ms < span_ms)


def _allowed(
    rules: ScalingRules, policies: tuple[ScalingPolicy, ...], sign: int, current: int, changes: Samples, now_ms: int
) -> int:
    """How many pods may be added (`sign` 1) or removed (-1) at this sync."""
    if rules.select_policy == "Disabled":
        return 0
    steps = []
    for policy in policies:
        start = current - sum(each.replicas for each in _within(changes, policy.period_seconds * 1000, now_ms))
        if policy.type == "Pods":
            limit = start + sign * policy.value
        else:
            share = start * (1 + sign * policy.value / 100)
            limit = math.ceil(share) if sign > 0 else int(share)
        steps.append(sign * (limit - current))
    return max(0, min(steps) if rules.select_policy == "Min" else max(steps))
