"""Reports a Deployment whose rollout has made no progress for `progressDeadlineSeconds`.

The deadline moves no pod, so its timer is in the background: a stuck rollout settles, and is reported if time goes on.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.listeners import About, told_by_the_first
from twin.cluster.objects import Pod, Workload
from twin.cluster.owner_counts import OwnerCounts, PodCount
from twin.cluster.record import Record
from twin.cluster.stamps import condition_of, time_of
from twin.controllers.workloads.availability import count_available, min_ready_ms, next_available_ms
from twin.controllers.workloads.owner import title_of
from twin.kube.shared import Json

_DEADLINES = ""  # the subject of the one timer that all deadlines share
_NO_DEADLINE_S = 2**31 - 1


class Counts(NamedTuple):
    """A Deployment's pods, as its status counts them."""

    updated: int
    old: int
    ready: int
    available: int

    def is_ahead_of(self, before: Counts) -> bool:
        return (
            self.updated > before.updated
            or self.old < before.old
            or self.ready > before.ready
            or self.available > before.available
        )


class DeploymentProgress(Record, frozen=True, kw_only=True):
    """The Progressing condition of a Deployment whose rollout has not completed."""

    stored_as: ClassVar[str] = "deployment-progress"
    bookkeeping: ClassVar[bool] = True

    deployment: str  # its key
    counts: Counts
    since_ms: int  # of the last progress
    due_ms: int | None = None  # None while it is paused, or has no deadline
    timed_out: str = ""  # the condition's message, once its reason is ProgressDeadlineExceeded

    @property
    def key(self) -> str:
        return self.deployment

    @property
    def scope(self) -> str:
        return self.deployment


class ProgressDeadline(Controller):
    """Follows each Deployment from the start of a rollout to its completion. After that no outage trips it."""

    name = "progress-deadline"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._rollouts = cluster.table(DeploymentProgress)
        self._counts = OwnerCounts.of(cluster)
        self._restarted: set[str] = set()  # those that began or resumed a rollout in this instant
        cluster.watch(Workload, self._workload_changed, About.DEPLOYMENT | About.CREATION)
        cluster.watch(Pod, self._pod_changed, About.MEMBERSHIP | About.READINESS | About.DELETION, told_by_the_first)

    def resync(self) -> None:
        for key, workload in self.cluster.workloads.items():
            if workload.kind == "Deployment":
                self.enqueue(key)

    def order(self, subject: str) -> tuple[bool, str]:
        return subject == _DEADLINES, subject

    def reconcile(self, subject: str) -> None:
        if subject == _DEADLINES:
            self._report_overdue()
            return
        deployment, before = self.cluster.workloads.get(subject), self._rollouts.get(subject)
        is_restarted = subject in self._restarted
        self._restarted.discard(subject)
        after = None if deployment is None else self._follow(deployment, before, is_restarted=is_restarted)
        if after is not None:
            self.cluster.put(after)
            timer = self._timers.get(f"{self.name}:{_DEADLINES}")
            if after.due_ms is not None and not after.timed_out and (timer is None or after.due_ms < timer.due_ms):
                self.wake_at(_DEADLINES, after.due_ms, background=True)
        elif before is not None:
            self.cluster.remove(before)
            if not self._rollouts:
                self.wake_at(_DEADLINES, None)

    def _follow(
        self, deployment: Workload, before: DeploymentProgress | None, *, is_restarted: bool
    ) -> DeploymentProgress | None:
        """The rollout as it stands, or None if there is none."""
        now_ms, spec = self.cluster.now_ms, deployment.spec
        counts = _count(self.cluster, self._counts, deployment)
        is_complete = not counts.old and counts.updated == counts.available == deployment.replicas
        if is_complete or not (before or is_restarted or counts.old):
            return None
        if spec.min_ready_seconds:
            pods = self.cluster.workload_pods(deployment.namespace, deployment.reference)
            self.wake_at(deployment.key, next_available_ms(pods, min_ready_ms(deployment), now_ms), background=True)
        if before is None or is_restarted or counts.is_ahead_of(before.counts):
            before = DeploymentProgress(deployment=deployment.key, counts=counts, since_ms=now_ms)
        is_timed = not spec.paused and spec.progress_deadline_seconds != _NO_DEADLINE_S
        due_ms = before.since_ms + spec.progress_deadline_seconds * 1000 if is_timed else None
        return replace(before, counts=counts, due_ms=due_ms)

    def _report_overdue(self) -> None:
        cluster, coming = self.cluster, []
        for key, rollout in sorted(self._rollouts.items()):
            if rollout.due_ms is None or rollout.timed_out:
                continue
            if rollout.due_ms > cluster.now_ms:
                coming.append(rollout.due_ms)
            else:
                cluster.cause = cluster.version(rollout).cause
                _time_out(cluster, cluster.workloads[key], rollout)
        self.wake_at(_DEADLINES, min(coming, default=None), background=True)

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        workload = new or old
        if workload is None:
            return
        if workload.kind == "Deployment":
            if old and new and not new.spec.paused and (old.revision != new.revision or self._resumes(old)):
                self._restarted.add(workload.key)
            if workload.key in self._restarted or workload.key in self._rollouts:
                self.enqueue(workload.key)
        elif old is None and workload.owner.startswith("deployment/"):
            self._restarted.add(workload.scope)
            self.enqueue(workload.scope)

    def _resumes(self, old: Workload) -> bool:
        """Resuming starts the clock anew, also after a rollout that completed, but clears no timeout."""
        rollout = self._rollouts.get(old.key)
        return old.spec.paused and not (rollout and rollout.timed_out)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if not self._rollouts or (old and new and old.ready == new.ready and old.deleted_ms == new.deleted_ms):
            return
        if (pod := new or old) and self.queue.get(scope := pod.scope) is None and scope in self._rollouts:
            self.enqueue(scope)


def learn_progress(cluster: Cluster, manifests: Iterable[Json], epoch_ms: int | None) -> None:
    """Takes over the rollouts that a dump shows under way, with the time of their last progress."""
    for manifest in manifests:
        condition, metadata = condition_of(manifest, "Progressing"), manifest["metadata"]
        if manifest["kind"] != "Deployment" or condition.get("reason") in (None, "NewReplicaSetAvailable"):
            continue
        deployment = cluster.workloads[f"{metadata['namespace']}/deployment/{metadata['name']}"]
        rollout = DeploymentProgress(
            deployment=deployment.key,
            counts=_count(cluster, OwnerCounts.of(cluster), deployment),
            since_ms=time_of(cluster, condition.get("lastUpdateTime"), epoch_ms),
        )
        if condition["reason"] == "ProgressDeadlineExceeded":
            _time_out(cluster, deployment, rollout)
        else:
            cluster.put(rollout)


def _count(cluster: Cluster, counts: Mapping[str, PodCount], deployment: Workload) -> Counts:
    active = updated = ready = available = 0
    wait_ms = min_ready_ms(deployment)
    for owner in (deployment, *cluster.workloads_of(deployment.namespace, deployment.reference)):
        if count := counts.get(owner.key):
            active += count.active
            updated += count.by_revision.get(deployment.revision, 0)
            ready += count.ready
            available += count_available(cluster, owner, wait_ms) if wait_ms else count.ready
    return Counts(updated, active - updated, ready, available)


def _time_out(cluster: Cluster, deployment: Workload, rollout: DeploymentProgress) -> None:
    sets = cluster.workloads_of(deployment.namespace, deployment.reference)
    late = next((each for each in reversed(sets) if each.revision == deployment.revision), deployment)
    message = f'{late.kind} "{late.name}" has timed out progressing.'
    cluster.put(replace(rollout, timed_out=message))
    cluster.warn(f"The rollout of {title_of(deployment)} reports ProgressDeadlineExceeded: {message}")
