"""Stops a run that outgrows its limits. Input that is within them piece by piece can still add up, or multiply."""

from __future__ import annotations

from twin.cluster.cluster import Cluster
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod
from twin.cluster.record import KINDS, Record
from twin.scenario.limits import LimitExceeded
from twin.scenario.times import format_duration


class GrowthBound:
    """Weighs each write to a cluster, and raises LimitExceeded. The cluster must not be used after that."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._meter = cluster, cluster.meter
        self._kept_from = self._meter.work
        cluster.follow(Pod, self._pod_written, About.CREATION | About.IDENTITY, self._siblings_written)
        cluster.follow(Node, self._node_written)
        for kind in KINDS.values():
            if kind is not Pod and not kind.bookkeeping:
                cluster.follow(kind, self._written)

    @staticmethod
    def of(cluster: Cluster) -> GrowthBound:
        """The cluster's one bound, which holds from the first call on."""
        return cluster.companion(GrowthBound)

    def begin_run(self) -> None:
        """Counts work from here on: after the load, and whenever a store has all that came before."""
        self._kept_from = self._meter.work

    def begin_instant(self) -> None:
        """Checks the run's work, and bounds the instant, within which an advance cannot stop to save."""
        cluster, work = self._cluster, self._meter.work
        if work - self._kept_from > cluster.limits.advance_changes:
            limit = cluster.limits.named("advance_changes")
            raise LimitExceeded(f"By {format_duration(cluster.now_ms)}, the run has passed {limit}.")
        self._meter.last_work = work + cluster.limits.advance_changes

    def end_advance(self) -> None:
        """Reading a cluster builds caches too, and that is no work of an advance."""
        self._meter.last_work = None

    def _pod_written(self, old: Pod | None, new: Pod | None) -> None:
        if new is not None and (old is None or old.template is not new.template):
            self._note_pod(new, 1, is_new=old is None)

    def _siblings_written(self, pods: dict[str, Pod]) -> None:
        self._note_pod(next(iter(pods.values())), len(pods), is_new=True)

    def _note_pod(self, pod: Pod, times: int, *, is_new: bool) -> None:
        if is_new and len(self._cluster.pods) > self._cluster.limits.pods:
            raise self._meter.outgrown("pods")
        self._meter.note_pod(pod, times)

    def _node_written(self, old: Node | None, _: Node | None) -> None:
        if old is None and len(self._cluster.nodes) > self._cluster.limits.nodes:
            raise self._meter.outgrown("nodes")

    def _written(self, _: Record | None, new: Record | None) -> None:
        if new is not None:
            self._meter.note(new)
