"""The operators that are modelled, by the qualified names of their kinds."""

from __future__ import annotations

from collections.abc import Iterable

from twin.kube.operators import cloudnative_pg, prometheus, rollouts, strimzi
from twin.kube.operators.declared import CustomKind
from twin.kube.operators.description import Operator, PodSetStyle

OPERATORS: dict[str, Operator] = {
    rollouts.ROLLOUT_KIND: rollouts.ROLLOUT,
    "Prometheus.monitoring.coreos.com": prometheus.PROMETHEUS,
    "PrometheusAgent.monitoring.coreos.com": prometheus.AGENT,
    "Alertmanager.monitoring.coreos.com": prometheus.ALERTMANAGER,
    "ThanosRuler.monitoring.coreos.com": prometheus.THANOS_RULER,
    strimzi.KAFKA_KIND: strimzi.KAFKA,
    strimzi.POOL_KIND: strimzi.NODE_POOL,
    "Cluster.postgresql.cnpg.io": cloudnative_pg.CLUSTER,
}

POD_SETS: dict[str, PodSetStyle] = {
    "StrimziPodSet.core.strimzi.io": strimzi.POD_SET,
    "Cluster.postgresql.cnpg.io": cloudnative_pg.POD_SET,
}


def operators_with(declared: Iterable[CustomKind]) -> dict[str, Operator]:
    """The modelled operators, and those of `settings.kinds`."""
    return {each.qualified: each.operator for each in declared} | OPERATORS


def resource_name(kind: str) -> str:
    """What kubectl calls a modelled kind: `prometheuses.monitoring.coreos.com`."""
    name, _, group = kind.lower().partition(".")
    return f"{name}{'es' if name.endswith('s') else 's'}.{group}"
