"""What a Deployment's progress deadline says of a rollout that has not completed."""

from __future__ import annotations

from twin.cluster.history import History
from twin.controllers.workloads.progress_deadline import DeploymentProgress
from twin.scenario.times import format_duration


def describe_deadline(history: History, deployment: str, at_ms: int) -> str:
    """A sentence on the rollout of the Deployment with this key, or nothing if no deadline is running."""
    versions = history.versions(DeploymentProgress, scope=deployment, from_ms=at_ms, to_ms=at_ms)
    rollout = next((version.record for version in versions if version.holds_at(at_ms)), None)
    if rollout is not None and rollout.timed_out:
        return f"The Deployment reports ProgressDeadlineExceeded, and rolls nothing back: {rollout.timed_out}"
    if rollout is None or rollout.due_ms is None:
        return ""
    return (
        f"Unless its rollout makes progress, the Deployment reports ProgressDeadlineExceeded at"
        f" {format_duration(rollout.due_ms)} (progressDeadlineSeconds)."
    )
