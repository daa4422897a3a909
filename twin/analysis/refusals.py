"""What the API server was refusing a workload at some time."""

from __future__ import annotations

from twin.cluster.failed_creates import FailedCreate
from twin.cluster.history import History
from twin.cluster.record import Version


def refusals_at(history: History, at_ms: int, scope: str | None = None) -> dict[str, Version[FailedCreate]]:
    """The newest refusal of each workload, or of one, by `namespace/workload`."""
    versions = history.versions(FailedCreate, scope=scope, from_ms=at_ms, to_ms=at_ms)
    return {version.record.scope: version for version in versions if version.holds_at(at_ms)}
