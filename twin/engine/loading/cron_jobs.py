"""Gives a dump's Jobs to their CronJobs, and learns from the finished ones how long the next will run."""

from __future__ import annotations

from collections import defaultdict
from statistics import median_high

from msgspec.structs import replace

from twin.apiserver.records.jobs import CronProgress
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.cluster.stamps import controller_of, reference_to, unix_ms
from twin.kube.shared import Json

# `kubectl create job --from` sets it. A CronJob does not count such a Job as active.
_BY_HAND = "cronjob.kubernetes.io/instantiate"


def adopt_jobs(cluster: Cluster, workloads: list[Json]) -> None:
    """A recording's Jobs stay on their own, since its events start and end each by name."""
    schedules, samples = cluster.table(CronProgress), defaultdict[str, list[int]](list)
    for manifest in (found for found in workloads if found["kind"] == "Job"):
        metadata, owner = manifest["metadata"], reference_to(controller_of(manifest))
        job, key = (
            cluster.workloads[f"{metadata['namespace']}/job/{metadata['name']}"],
            f"{metadata['namespace']}/{owner}",
        )
        if key not in schedules:
            continue
        if (run_ms := _run_ms(cluster, job, manifest.get("status", {}))) is not None:
            samples[key].append(run_ms)
        if not cluster.config.recording and _BY_HAND not in metadata.get("annotations", ()):
            store(cluster, replace(job, owner=owner))
            cron_job = cluster.workloads[key]
            store(cluster, replace(cron_job, replicas=cron_job.replicas + job.replicas))
    for key, times_ms in samples.items():
        cluster.put(replace(schedules[key], run_ms=median_high(times_ms)))


def _run_ms(cluster: Cluster, job: Workload, status: Json) -> int | None:
    """How long each pod of a completed Job ran: its share of the Job's time, less the time to start."""
    began_ms, ended_ms = (unix_ms(status.get(field, "")) for field in ("startTime", "completionTime"))
    if began_ms is None or ended_ms is None:
        return None
    waves = -(-(job.spec.completions or 1) // (job.spec.parallelism or 1))
    return max(1000, (ended_ms - began_ms) // waves - cluster.settings.pod_startup_ms)
