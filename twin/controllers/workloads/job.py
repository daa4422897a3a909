"""Runs a Job's pods until enough have completed. A pod that is deleted before its time counts as a failure."""

from __future__ import annotations

from collections import defaultdict

from msgspec.structs import replace

from twin.apiserver.deletion import delete_pod
from twin.apiserver.records.jobs import JobProgress
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Ending, Pod, Workload
from twin.controllers.nodes.pod_timing import annotated_ms
from twin.controllers.workloads.owner import PodOwner, title_of
from twin.kube.workloads import RUN_TIME, WorkloadSpec

_PREFIX = "job/"
_FIRST_BACKOFF_MS, _LONGEST_BACKOFF_MS = 10_000, 600_000
_DEFAULT_BACKOFF_LIMIT = 6


class JobController(PodOwner):
    name = "job"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._progress = cluster.table(JobProgress)
        self._ended = defaultdict[str, list[Ending]](list)  # in this instant: Job -> why each of its pods ended
        self._syncing: str | None = None
        cluster.watch(Pod, self._pod_changed)

    def handles(self, workload: Workload) -> bool:
        return workload.kind == "Job"

    def forget(self, key: str) -> None:
        self._ended.pop(key, None)
        self.cluster.remove(JobProgress(job=key))

    def sync(self, workload: Workload) -> int | None:
        cluster, spec = self.cluster, workload.spec
        pods = cluster.pods_of(workload.namespace, workload.reference)
        active = [pod for pod in pods if not pod.terminating]
        progress = cluster.put(self._take_stock(workload))
        wanted = _wanted(spec, progress, len(active))
        self._syncing = workload.key
        workload = store(cluster, replace(workload, replicas=wanted))
        active.sort(key=lambda pod: (pod.node is not None, pod.ready, -pod.ready_ms, -pod.ordinal))
        for pod in active[: max(0, len(active) - wanted)]:
            delete_pod(cluster, pod, f"stopped because {workload.reference} no longer wanted it")
        waits = spec.pod_replacement_policy == "Failed" or spec.pod_failure_policy is not None
        missing = wanted - len([pod for pod in pods if not pod.is_stopped] if waits else active)
        backing_off = missing > 0 and progress.resume_ms > cluster.now_ms
        if missing > 0 and not backing_off:
            self._create(workload, missing)
        self._syncing = None
        times = (progress.resume_ms if backing_off else None, _deadline_ms(spec, progress) if wanted else None)
        return min((at_ms for at_ms in times if at_ms is not None), default=None)

    def _create(self, job: Workload, count: int) -> None:
        if annotated_ms(job.template, RUN_TIME) is None:
            self.cluster.warn(f"The pods of {title_of(job)} never finish: it has no annotation {RUN_TIME}.")
        self.create_pods(job, job.template, self.new_names(job, count))

    def _take_stock(self, job: Workload) -> JobProgress:
        spec, now_ms = job.spec, self.cluster.now_ms
        progress, doomed = self._progress.get(job.key) or JobProgress(job=job.key), False
        for ending in self._ended.pop(job.key, ()):
            if ending == "Completed":
                progress = replace(progress, succeeded=progress.succeeded + 1, failed_in_a_row=0, resume_ms=0)
                continue
            action = "Count" if ending == "Deleted" else _on_disruption(spec)
            doomed |= action == "FailJob"
            backoff_ms = min(_FIRST_BACKOFF_MS << min(progress.failed_in_a_row, 10), _LONGEST_BACKOFF_MS)
            progress = replace(
                progress,
                failed=progress.failed + (action != "Ignore"),
                failed_in_a_row=progress.failed_in_a_row + 1,
                resume_ms=now_ms + backoff_ms,
            )
        if spec.suspend or progress.started_ms is None:
            started_ms, has_started = None if spec.suspend else now_ms, progress.has_started or not spec.suspend
            progress = replace(progress, started_ms=started_ms, has_started=has_started)
        if progress.finished or (spec.completions is not None and progress.succeeded >= spec.completions):
            return replace(progress, finished=True)
        if failure := "its podFailurePolicy says so" if doomed else _failure(spec, progress, now_ms):
            self.cluster.warn(f"{title_of(job)} failed: {failure}.")
        return replace(progress, finished=bool(failure))

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if (
            old is not None
            and new is not None
            and old.deleted_ms == new.deleted_ms
            and old.owner == new.owner
            and new.stopped_on is None
        ):
            return
        for pod in (old, new):
            if pod is not None and pod.owner.startswith(_PREFIX) and pod.scope != self._syncing:
                if pod is new and old is not None and not old.terminating and pod.terminating:
                    self._ended[pod.scope].append(pod.ending)
                self.enqueue(pod.scope)


def _wanted(spec: WorkloadSpec, progress: JobProgress, active: int) -> int:
    parallelism = 1 if spec.parallelism is None else spec.parallelism
    if progress.finished or spec.suspend:
        return 0
    if spec.completions is not None:
        return min(parallelism, spec.completions - progress.succeeded)
    # A work queue: once one pod has found it empty, the others only finish.
    return min(parallelism, active) if progress.succeeded else parallelism


def _deadline_ms(spec: WorkloadSpec, progress: JobProgress) -> int | None:
    if spec.active_deadline_seconds is None or progress.started_ms is None:
        return None
    return progress.started_ms + spec.active_deadline_seconds * 1000


def _failure(spec: WorkloadSpec, progress: JobProgress, now_ms: int) -> str | None:
    limit = _DEFAULT_BACKOFF_LIMIT if spec.backoff_limit is None else spec.backoff_limit
    if progress.failed > limit and (spec.backoff_limit is not None or spec.backoff_limit_per_index is None):
        return f"it lost more pods than its backoffLimit of {limit}"
    deadline_ms = _deadline_ms(spec, progress)
    return "it ran past its activeDeadlineSeconds" if deadline_ms is not None and now_ms >= deadline_ms else None


def _on_disruption(spec: WorkloadSpec) -> str:
    rules = spec.pod_failure_policy.rules if spec.pod_failure_policy else ()
    fitting = (rule for rule in rules if any(found.type == "DisruptionTarget" for found in rule.on_pod_conditions))
    return next((rule.action for rule in fitting), "Count")
