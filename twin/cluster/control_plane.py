"""A control plane that runs on the cluster's own nodes, and so can fail with them."""

from __future__ import annotations

from typing import ClassVar

from twin.cluster.record import Record


class ControlPlane(Record, frozen=True, kw_only=True):
    """Where its components run, and whether it works. A cluster with a managed one has no such record."""

    stored_as: ClassVar[str] = "control-plane"

    members: dict[str, tuple[str, ...]] = {}  # component -> its nodes
    lost: tuple[str, ...] = ()  # nodes that were deleted while they were down
    outage: str = ""  # what is missing, for people; empty while it works
    started_ms: int = 0  # when it last came back

    @property
    def key(self) -> str:
        return ""
