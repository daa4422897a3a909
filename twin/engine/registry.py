"""The controllers, in the order in which they take turns, and the action behind each event."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.scenario.events import BaseEvent

# An action returns True if the event goes on; a controller then ends it with `finish_event`.
Action = Callable[[Cluster, Any], bool | None]

CONTROLLERS: tuple[type[Controller], ...] = (
    # Nodes first, so that evictions and taints are in place before pods are made.
    # Then the workload controllers, owners before what they own.
    # Then the scheduler, and what acts on its results.
)

ACTIONS: dict[type[BaseEvent], Action] = {}
