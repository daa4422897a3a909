"""Starts a CronJob's Jobs as they fall due, and deletes the finished ones beyond its history limits."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.deletion import delete_workload
from twin.apiserver.errors import Refused
from twin.apiserver.records.jobs import CronProgress, JobProgress
from twin.apiserver.records.workloads import workload_from_manifest
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.listeners import About
from twin.cluster.objects import Workload
from twin.cluster.stamps import unix_ms_at_start
from twin.controllers.workloads.owner import WorkloadController, title_of
from twin.kube.cron import parse_schedule
from twin.kube.jobs import CRON_JOB


class CronJobController(WorkloadController):
    name = "cronjob"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._schedules, self._jobs = cluster.table(CronProgress), cluster.table(JobProgress)
        cluster.watch(Workload, self._job_changed, About.OTHER_WORKLOAD)
        cluster.watch(JobProgress, self._progress_changed)

    def handles(self, workload: Workload) -> bool:
        return workload.kind == "CronJob"

    def forget(self, key: str) -> None:
        self.cluster.remove(CronProgress(cron_job=key))

    def wake_at(self, subject: str, due_ms: int | None, *, background: bool = True) -> None:
        super().wake_at(subject, due_ms, background=True)

    def sync(self, workload: Workload) -> int | None:
        cluster = self.cluster
        if workload.key not in self._schedules:
            cluster.put(CronProgress(cron_job=workload.key, last_schedule_ms=workload.created_ms))
        active = self._trim_history(workload)
        workload = store(cluster, replace(workload, replicas=sum(job.replicas for job in active)))
        if workload.spec.suspend or (active and workload.spec.concurrency_policy == "Forbid"):
            return None
        return self._keep_schedule(workload, active)

    def _trim_history(self, cron_job: Workload) -> list[Workload]:
        """Returns the Jobs that have not ended."""
        spec, active = cron_job.spec, list[Workload]()
        room = {"Complete": spec.successful_jobs_history_limit, "Failed": spec.failed_jobs_history_limit}
        for job in reversed(self.cluster.workloads_of(cron_job.namespace, cron_job.reference)):
            progress = self._jobs.get(job.key)
            if progress is None or progress.ended_ms is None:
                active.append(job)
            elif room[progress.outcome]:
                room[progress.outcome] -= 1
            else:
                delete_workload(self.cluster, job)
        return active

    def _keep_schedule(self, cron_job: Workload, active: list[Workload]) -> int | None:
        """Starts the Job of the latest due time, if that is not too long ago. Returns the next due time."""
        cluster, spec, progress = self.cluster, cron_job.spec, self._schedules[cron_job.key]
        try:
            schedule = parse_schedule(spec.schedule, spec.time_zone)
        except ValueError as error:
            cluster.warn(f"{title_of(cron_job)} starts no Jobs: {error}.")
            return None
        start_ms = unix_ms_at_start(cluster)
        cluster.assume("A run does not wait for a CronJob's next Job; to judge one, give an expectation a later time.")
        now_ms, last_ms = start_ms + cluster.now_ms, start_ms + progress.last_schedule_ms
        deadline = spec.starting_deadline_seconds
        due_ms = schedule.last_due(now_ms, last_ms if deadline is None else max(last_ms, now_ms - deadline * 1000))
        if due_ms == now_ms:
            cluster.cause = None  # the schedule, and not whichever event last touched one of its Jobs
        if due_ms is not None and self._start_job(cron_job, f"{cron_job.name}-{due_ms // 60_000}", active):
            cluster.put(replace(progress, last_schedule_ms=due_ms - start_ms))
            last_ms = due_ms
        next_ms = schedule.next_due(schedule.last_due(now_ms, last_ms) or last_ms)
        return None if next_ms is None else next_ms - start_ms

    def _start_job(self, cron_job: Workload, name: str, active: list[Workload]) -> bool:
        """Whether the due time has been dealt with. A Job is named for its minute, so a minute has one at most."""
        cluster = self.cluster
        if namesake := cluster.workloads.get(f"{cron_job.namespace}/job/{name}"):
            return namesake not in active
        if cron_job.spec.concurrency_policy == "Replace":
            for job in active:
                delete_workload(cluster, job, f"deleted along with its Job, which {cron_job.reference} replaced")
        source = cron_job.manifest.json()
        template = source["spec"]["jobTemplate"]
        own = {k: v for k, v in source["metadata"].get("annotations", {}).items() if k.startswith("cluster-twin/")}
        metadata = {
            "name": name,
            "namespace": cron_job.namespace,
            "labels": template.get("metadata", {}).get("labels", {}),
            "annotations": own | template.get("metadata", {}).get("annotations", {}),
        }
        manifest = {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": template["spec"]}
        try:
            self.backoff.create(replace(workload_from_manifest(cluster, manifest), owner=cron_job.reference))
        except Refused:
            return False
        return True

    def _job_changed(self, old: Workload | None, new: Workload | None) -> None:
        job = new or old
        if job is not None and job.owner.startswith(CRON_JOB):
            self.enqueue(job.scope)

    def _progress_changed(self, old: JobProgress | None, new: JobProgress | None) -> None:
        if new is not None and new.ended_ms is not None:
            self._job_changed(None, self.cluster.workloads.get(new.job))
