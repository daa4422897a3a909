"""Deletes a Job once its `ttlSecondsAfterFinished` is over."""

from __future__ import annotations

from twin.apiserver.deletion import delete_workload
from twin.apiserver.records.jobs import JobProgress
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.controllers.workloads.owner import WorkloadController


class FinishedJobCleaner(WorkloadController):
    name = "ttl-after-finished"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._progress = cluster.table(JobProgress)
        cluster.watch(JobProgress, self._progress_changed)

    def handles(self, workload: Workload) -> bool:
        return workload.kind == "Job"

    def wake_at(self, subject: str, due_ms: int | None, *, background: bool = True) -> None:
        # A finished Job takes no room, so no run need wait for this.
        super().wake_at(subject, due_ms, background=True)

    def sync(self, workload: Workload) -> int | None:
        progress, seconds = self._progress.get(workload.key), workload.spec.ttl_seconds_after_finished
        if progress is None or progress.ended_ms is None or seconds is None:
            return None
        if (due_ms := progress.ended_ms + seconds * 1000) > self.cluster.now_ms:
            return due_ms
        delete_workload(self.cluster, workload)
        return None

    def _progress_changed(self, old: JobProgress | None, new: JobProgress | None) -> None:
        if new is not None and new.ended_ms is not None:
            self.enqueue(new.job)
