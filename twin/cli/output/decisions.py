"""The cells that describe a scheduling decision."""

from __future__ import annotations

from twin.analysis.wording import listed
from twin.cli.output.terminal import Styled
from twin.client import DecisionView


def pod_name(decision: DecisionView) -> str:
    return decision.pod if decision.namespace == "default" else f"{decision.namespace}/{decision.pod}"


def outcome_cell(decision: DecisionView) -> Styled:
    if decision.outcome == "scheduled":
        return Styled(decision.outcome, None)
    return Styled(decision.outcome, "bad" if decision.outcome == "unschedulable" else "caution")


def result_cell(decision: DecisionView) -> str:
    if decision.outcome == "preempting":
        return f"evicts {listed(decision.victims)} from {decision.nominated_node}"
    if decision.node is None:
        return decision.message or ""
    return f"on {decision.node}" + ("; the twin would have chosen another" if decision.agrees is False else "")
