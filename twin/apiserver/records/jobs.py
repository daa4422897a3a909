"""The status of Jobs and CronJobs."""

from __future__ import annotations

from typing import ClassVar, Literal

import msgspec

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.cluster.record import Record
from twin.cluster.stamps import time_of
from twin.kube.jobs import Indexes, parse_indexes
from twin.kube.shared import Json

JobOutcome = Literal["", "Complete", "Failed"]
# A Job has one of the last two conditions while its pods are still stopping.
_OUTCOMES: dict[str, JobOutcome] = {
    "Complete": "Complete",
    "Failed": "Failed",
    "SuccessCriteriaMet": "Complete",
    "FailureTarget": "Failed",
}


class LostPod(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a Job must know of a deleted pod in order to count it, which may be after the pod is gone."""

    node: str | None = None
    index: int | None = None
    is_disrupted: bool = False  # it has the condition DisruptionTarget
    exit_code: int = 0  # of its containers, if its kubelet gets to stop them
    stopped_ms: int = 0  # when it turned unready, or else was deleted


class IndexFailures(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    counted: int = 0
    total: int = 0  # with those that a rule ignores, which lengthen the back-off all the same
    resume_ms: int = 0


class JobProgress(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "job"
    bookkeeping: ClassVar[bool] = True

    job: str
    succeeded: int = 0
    failed: int = 0
    failed_in_a_row: int = 0
    resume_ms: int = 0  # the end of the back-off
    started_ms: int | None = None
    finished: bool = False  # it makes no more pods
    has_started: bool = False  # unlike `started_ms`, it outlasts a suspension
    outcome: JobOutcome = ""
    ended_ms: int | None = None  # when it had finished and its last pod was gone
    was_running: bool = False  # on the real cluster that it was imported from
    completed_indexes: Indexes = ()
    failed_indexes: Indexes = ()
    index_failures: dict[int, IndexFailures] = {}
    unready_ms: dict[str, int] = {}  # pod -> when it stopped being Ready
    uncounted: dict[str, LostPod] = {}  # deleted pods that count once their phase is Failed

    @property
    def key(self) -> str:
        return self.job


class CronProgress(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "cron-job"
    bookkeeping: ClassVar[bool] = True

    cron_job: str
    last_schedule_ms: int = 0  # the due time of its last Job, or else its creation
    is_imported: bool = False
    run_ms: int | None = None  # how long the pods of its finished Jobs ran on the real cluster

    @property
    def key(self) -> str:
        return self.cron_job


def put_status(cluster: Cluster, workload: Workload, status: Json, epoch_ms: int | None) -> None:
    """Stores the status of a Job or a CronJob that exists already. `epoch_ms` is as for `time_of`."""
    if workload.kind == "CronJob":
        stamp = status.get("lastScheduleTime")
        last_ms = time_of(cluster, stamp, epoch_ms) if stamp else workload.created_ms
        cluster.put(CronProgress(cron_job=workload.key, last_schedule_ms=last_ms, is_imported=True))
    elif workload.kind == "Job" and status:
        cluster.put(_job_progress(cluster, workload.key, status, epoch_ms))


def _job_progress(cluster: Cluster, key: str, status: Json, epoch_ms: int | None) -> JobProgress:
    holding = {found.get("type"): found for found in status.get("conditions", ()) if found.get("status") == "True"}
    outcome: JobOutcome = next((_OUTCOMES[kind] for kind in _OUTCOMES if kind in holding), "")
    end = holding.get(outcome)
    return JobProgress(
        job=key,
        succeeded=status.get("succeeded", 0),
        failed=status.get("failed", 0),
        started_ms=time_of(cluster, status["startTime"], epoch_ms) if "startTime" in status else None,
        finished=bool(outcome),
        has_started="startTime" in status,
        outcome=outcome,
        ended_ms=None if end is None else time_of(cluster, end.get("lastTransitionTime"), epoch_ms),
        was_running=bool(status.get("active")),
        completed_indexes=parse_indexes(status.get("completedIndexes", "")),
        failed_indexes=parse_indexes(status.get("failedIndexes", "")),
    )
