"""The cells that describe a scheduling decision."""

from __future__ import annotations

from twin.cli.output.terminal import Style, Styled
from twin.client import DecisionView
from twin.kube.wording import listed

_STYLES: dict[str, Style | None] = {"scheduled": None, "unschedulable": "bad"}


def decision_cells(decision: DecisionView) -> dict[str, Styled]:
    pod = decision.pod if decision.namespace == "default" else f"{decision.namespace}/{decision.pod}"
    if decision.outcome == "preempting":
        result = f"evicts {listed(decision.victims)} from {decision.nominated_node}"
    elif decision.node is None:
        result = decision.message or ""
    else:
        result = f"on {decision.node}" + "; the twin would have chosen another" * (decision.agrees is False)
    return {
        "POD": Styled(pod),
        "OUTCOME": Styled(decision.outcome, _STYLES.get(decision.outcome, "caution")),
        "RESULT": Styled(result),
    }
