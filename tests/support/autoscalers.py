"""Builders of autoscalers, and the counts that they set."""

from itertools import groupby

from tests.support.manifests import resource
from tests.support.scenarios import WEB, at
from twin.cluster.objects import Workload


def utilization(percent=50, name="cpu"):
    target = {"type": "Utilization", "averageUtilization": percent}
    return {"type": "Resource", "resource": {"name": name, "target": target}}


def external(name, average):
    target = {"type": "AverageValue", "averageValue": average}
    return {"type": "External", "external": {"metric": {"name": name}, "target": target}}


def hpa(least=1, most=20, *metrics, name="web", **spec):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    given = {"minReplicas": least, "maxReplicas": most, "metrics": list(metrics or [utilization()])}
    return resource("HorizontalPodAutoscaler", name, spec={"scaleTargetRef": target} | given | spec)


def dumped(autoscaler, *current):
    """As a server holds it, with the `current` value of each metric."""
    statuses = []
    for metric, value in zip(autoscaler["spec"]["metrics"], current, strict=True):
        ((field, source),) = ((key, item) for key, item in metric.items() if key != "type")
        named = {key: item for key, item in source.items() if key != "target"}
        statuses.append({"type": metric["type"], field: named | {"current": value}} if value else {"type": ""})
    return autoscaler | {"metadata": autoscaler["metadata"] | {"uid": "1"}, "status": {"currentMetrics": statuses}}


def load(seconds, **fields):
    return at(seconds, "load", **{"workload": WEB} | fields)


def counts(sim, workload=WEB, namespace="default"):
    """Each count that a workload has had, after the second at which it was set."""
    versions = [v for v in sim.history.versions(Workload, scope=f"{namespace}/{workload}") if not v.record.owner]
    return [(next(same).since_ms / 1000, count) for count, same in groupby(versions, lambda v: v.record.replicas)]
