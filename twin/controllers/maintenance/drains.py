"""A `drain` event under way: it empties its nodes one after another, and goes on past any that fails."""

from __future__ import annotations

from typing import ClassVar

from msgspec.structs import replace

from twin.apiserver.eviction import belongs_to_node
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.events import finish_event, report_blocked
from twin.cluster.record import Record
from twin.controllers.maintenance.node_drain import NodeDrain, drain_key, start_drain
from twin.kube.wording import and_more

_MAX_ERRORS = 10


class DrainPlan(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "drain-plan"
    bookkeeping: ClassVar[bool] = True

    event: str
    nodes: tuple[str, ...]
    timeout_ms: int | None

    @property
    def key(self) -> str:
        return self.event


class DrainProgress(Record, frozen=True, kw_only=True):
    """How far a drain has got. It is apart from the plan, so that the list of nodes is stored once."""

    stored_as: ClassVar[str] = "drain-progress"
    bookkeeping: ClassVar[bool] = True

    event: str
    position: int = 0
    errors: tuple[str, ...] = ()
    errors_left_out: int = 0

    @property
    def key(self) -> str:
        return self.event


class DrainEvents(Controller):
    name = "drain-events"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._plans = cluster.table(DrainPlan)
        cluster.watch(DrainPlan, lambda _, new: self.enqueue(new.event) if new else None)
        cluster.watch(NodeDrain, self._drain_changed)

    def resync(self) -> None:
        for event in self._plans:
            self.enqueue(event)

    def reconcile(self, subject: str) -> None:
        cluster, plan = self.cluster, self._plans.get(subject)
        if plan is None:
            return
        cluster.cause = subject
        progress = cluster.table(DrainProgress).get(subject, DrainProgress(event=subject))
        current = cluster.table(NodeDrain).get(drain_key(subject, plan.nodes[progress.position]))
        if current is not None:
            report_blocked(cluster, subject, current.blocked_by)
            if current.status == "running":
                return
            cluster.remove(current)
            errors = (*progress.errors, *current.errors)
            left_out = progress.errors_left_out + len(errors[_MAX_ERRORS:])
            progress = replace(
                progress, position=progress.position + 1, errors=errors[:_MAX_ERRORS], errors_left_out=left_out
            )
        self._start_next(plan, progress)

    def _start_next(self, plan: DrainPlan, progress: DrainProgress) -> None:
        cluster = self.cluster
        for position in range(progress.position, len(plan.nodes)):
            name = plan.nodes[position]
            if pods := [pod for pod in cluster.pods_listed_on(name) if not belongs_to_node(pod)]:
                if any(volume.empty_dir is not None for pod in pods for volume in pod.template.spec.volumes):
                    cluster.warn("A drain evicted pods with emptyDir volumes; kubectl needs --delete-emptydir-data.")
                cluster.put(replace(progress, position=position))
                start_drain(cluster, plan.event, name, f"evicted by the drain of {name}", plan.timeout_ms)
                return
        cluster.remove(plan)
        cluster.remove(progress)
        more = [and_more(progress.errors_left_out)] if progress.errors_left_out else []
        finish_event(cluster, plan.event, "; ".join((*progress.errors, *more)) or None)

    def _drain_changed(self, old: NodeDrain | None, new: NodeDrain | None) -> None:
        if new is not None and new.client in self._plans:
            self.enqueue(new.client)
