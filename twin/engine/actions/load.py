"""`load`."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.controllers.autoscaling.keda.autoscaler import external_metrics, metric_name
from twin.controllers.autoscaling.keda.scaled_objects import scaled_objects
from twin.controllers.autoscaling.load import Amounts, WorkloadLoad
from twin.controllers.autoscaling.scale_target import autoscalers_of, spec_of
from twin.controllers.workloads.owner import title_of
from twin.engine.actions.workloads import named_workload
from twin.engine.outcome import EventFailed
from twin.kube.faults import shown
from twin.kube.quantity import CPU, MEMORY, thousandths
from twin.kube.wording import listed
from twin.scenario.events import Load

_LARGEST = 1 << 62  # metrics have 64 bits


def set_load(cluster: Cluster, event: Load) -> None:
    workload = named_workload(cluster, event.namespace, event.workload)
    before, names = cluster.table(WorkloadLoad).get(workload.key), _metric_names(cluster, workload)
    amounts: Amounts = dict(before.amounts) if before else {}
    if event.factor is not None:
        if all(amount is None for amount in amounts.values()):
            raise EventFailed(f"no load is known of {title_of(workload)} to multiply; give cpu, memory or metrics")
        factor = Fraction(str(event.factor))
        amounts = {key: amount and min(round(amount * factor), _LARGEST) for key, amount in amounts.items()}
    resources = {name: amount for name, amount in ((CPU, event.cpu), (MEMORY, event.memory)) if amount is not None}
    for given, quantity in sorted((event.metrics | resources).items(), key=lambda pair: pair[0]):
        for name in names.get(given, [given]):
            amounts = {key: amount for key, amount in amounts.items() if not key.startswith(f"{name}#")}
            amounts[name] = None if quantity is None else min(thousandths(quantity), _LARGEST)
        if names and given not in names:
            cluster.warn(
                f"No autoscaler of {title_of(workload)} reads {shown(given)}, which event {event.id} sets."
                f" They read {listed(sorted(names), 8)}."
            )
    if not names:
        cluster.warn(f"Event {event.id} gives a load to {title_of(workload)}, which has no autoscaler at that time.")
    cluster.put(WorkloadLoad(workload=workload.key, source="event", amounts=amounts))


def _metric_names(cluster: Cluster, workload: Workload) -> dict[str, list[str]]:
    """The names that an event may use, with the metrics that each means. KEDA's triggers also go by name and type."""
    names = defaultdict(list)
    for autoscaler in autoscalers_of(cluster, workload):
        for metric in spec_of(autoscaler).effective_metrics:
            names[metric.series.name].append(metric.series.name)
    for scaled in (each for key, each in scaled_objects(cluster, workload.namespace) if key == workload.key):
        metrics = external_metrics(cluster, scaled)
        for index, trigger in enumerate(scaled.spec.triggers):
            name = metrics[index].series.name if index in metrics else metric_name(trigger, index)
            for alias in filter(None, (trigger.name, trigger.type)):
                names[alias].append(trigger.type if trigger.is_resource else name)
    return dict(names)
