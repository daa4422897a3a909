"""What a Job's pods are given, and what is known of one that is deleted."""

from __future__ import annotations

from typing import get_args

from twin.apiserver.records.jobs import CronProgress, LostPod
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Disruption, Pod, Workload, is_up
from twin.controllers.nodes.pod_gc import is_out_of_service
from twin.controllers.nodes.pod_lifetimes import assume_run_time
from twin.controllers.nodes.pod_timing import LEAST_GRACE_MS, shutdown_of
from twin.controllers.workloads.owner import title_of
from twin.kube.jobs import COMPLETION_INDEX, CRON_JOB, is_hook
from twin.kube.objects import Object
from twin.kube.taints import NO_EXECUTE, OUT_OF_SERVICE
from twin.kube.workloads import RUN_TIME
from twin.scenario.times import format_duration

TERMINATED, KILLED = 143, 137  # 128 and the number of the signal


def run_time_of(cluster: Cluster, job: Workload) -> str | None:
    """How long the Job's pods run, as their annotation would have it. None if they never finish."""
    if RUN_TIME in job.template.annotations:
        return job.template.annotations[RUN_TIME]
    schedule = cluster.table(CronProgress).get(job.scope)
    if schedule is not None and schedule.run_ms is not None:
        cluster.assume(f"A CronJob's pods run as long as its finished Jobs in the dump did ({RUN_TIME}).")
        return format_duration(schedule.run_ms)
    is_brief = job.owner.startswith(CRON_JOB) or is_hook(job.manifest.view(Object).metadata.annotations)
    return assume_run_time(cluster) if is_brief else None


def title_of_job(job: Workload) -> str:
    """A Job's name for the start of a sentence. A CronJob's Jobs share one, or each would have its own warning."""
    return f"A Job of {title_of(job)}" if job.owner else title_of(job)


def index_of(pod: Pod) -> int | None:
    """Before Kubernetes 1.28 it was only an annotation."""
    text = pod.labels.get(COMPLETION_INDEX) or (pod.annotations or {}).get(COMPLETION_INDEX, "")
    return int(text) if text.isdecimal() and len(text) <= 10 else None


def indexed_name(generated: str, job: Workload, index: int) -> str:
    """`render-3-x7k2p`. A long name is cut before the index."""
    return f"{job.name[: 56 - len(str(index))]}-{index}-{generated[-5:]}"


def lost(cluster: Cluster, pod: Pod, unready_ms: int | None) -> LostPod:
    """For a pod that has just been deleted. `unready_ms` is when it stopped being Ready, if it did."""
    grace_ms = max(LEAST_GRACE_MS, pod.template.spec.termination_grace_period_seconds * 1000)
    is_killed = not pod.running or shutdown_of(pod.template, cluster.settings.pod_shutdown_ms).stopped_ms >= grace_ms
    # Such as one that its kubelet rejected.
    had_no_containers = not pod.running and pod.key not in cluster.pods
    if unready_ms is None and not pod.running and is_up(cluster.nodes.get(pod.node or "")):
        unready_ms = pod.bound_ms
    return LostPod(
        node=pod.node,
        index=index_of(pod),
        is_disrupted=pod.ending in get_args(Disruption),
        exit_code=0 if had_no_containers else KILLED if is_killed else TERMINATED,
        stopped_ms=cluster.now_ms if unready_ms is None else unready_ms,
    )


def as_failed(cluster: Cluster, pod: LostPod) -> LostPod | None:
    """A pod that is gone, as it is when its phase turns Failed. None while nobody can say that it has.

    The Job's finalizer outlasts even a forced delete, so a pod on a silent node stays until pod GC fails it.
    """
    node = cluster.nodes.get(pod.node or "")
    if is_up(node):
        return LostPod(
            index=pod.index, is_disrupted=pod.is_disrupted, exit_code=pod.exit_code, stopped_ms=cluster.now_ms
        )
    if node is not None and not is_out_of_service(node):
        return None
    # Pod GC marks only the pod of a deleted node. The taint controller marks one even if it is Terminating.
    taints = node.taints if node else ()
    is_marked = (node is None and pod.node is not None) or any(
        (t.key, t.effect) == (OUT_OF_SERVICE, NO_EXECUTE) for t in taints
    )
    return LostPod(index=pod.index, is_disrupted=pod.is_disrupted or is_marked, stopped_ms=pod.stopped_ms)
