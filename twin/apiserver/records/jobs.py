"""A Job's status."""

from __future__ import annotations

from typing import ClassVar

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.cluster.record import Record
from twin.kube.shared import Json


class JobProgress(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "job"
    bookkeeping: ClassVar[bool] = True

    job: str
    succeeded: int = 0
    failed: int = 0
    failed_in_a_row: int = 0
    resume_ms: int = 0  # the end of the back-off
    started_ms: int | None = None
    finished: bool = False
    has_started: bool = False  # unlike `started_ms`, it outlasts a suspension

    @property
    def key(self) -> str:
        return self.job


def put_progress(cluster: Cluster, job: Workload, status: Json) -> None:
    """Stores the progress in the status of a Job that was seen on a real cluster."""
    if status:
        ends = ("Complete", "Failed", "SuccessCriteriaMet", "FailureTarget")
        finished = any(c.get("type") in ends and c.get("status") == "True" for c in status.get("conditions", ()))
        succeeded, failed = status.get("succeeded", 0), status.get("failed", 0)
        progress = JobProgress(job=job.key, succeeded=succeeded, failed=failed, finished=finished)
        cluster.put(replace(progress, has_started="startTime" in status))
