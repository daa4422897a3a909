"""`deschedule`: one pass of the descheduler."""

from __future__ import annotations

from twin.cluster.cluster import Cluster
from twin.controllers.descheduler.strategies import run_pass
from twin.scenario.descheduler_policy import parse_policy
from twin.scenario.events import Deschedule


def deschedule(cluster: Cluster, event: Deschedule) -> None:
    run_pass(cluster, parse_policy(event.policy))
