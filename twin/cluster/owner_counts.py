"""How many pods each owner has, so that a step of a rollout need not look at them all."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from operator import attrgetter

from twin.cluster.cluster import Cluster
from twin.cluster.listeners import About
from twin.cluster.objects import Pod


class PodCount:
    """Of pods that are not Terminating."""

    __slots__ = ("active", "by_revision", "ready")

    def __init__(self) -> None:
        self.active = self.ready = 0
        self.by_revision: dict[str, int] = {}


NO_PODS = PodCount()


class OwnerCounts:
    """A companion of the cluster."""

    def __init__(self, cluster: Cluster) -> None:
        self._counts: dict[str, PodCount] = {}
        active = [pod for pod in cluster.pods.values() if pod.deleted_ms is None]
        for _, siblings in groupby(active, attrgetter("namespace", "owner", "revision", "ready")):
            alike = list(siblings)
            self._add(alike[0], len(alike))
        about = About.MEMBERSHIP | About.READINESS | About.DELETION
        cluster.follow(Pod, self._pod_changed, about, lambda pods: self._add(next(iter(pods.values())), len(pods)))

    @staticmethod
    def of(cluster: Cluster) -> Mapping[str, PodCount]:
        """A live view, by the owner's key. It lacks an owner that has no active pod."""
        return cluster.companion(OwnerCounts)._counts

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        counts = self._counts
        if old is not None and old.deleted_ms is None:
            count = counts[key := f"{old.namespace}/{old.owner}"]
            if new is not None and new.deleted_ms is None and old.owner == new.owner and old.revision == new.revision:
                count.ready += new.ready - old.ready
                return
            count.active -= 1
            count.ready -= old.ready
            count.by_revision[old.revision] -= 1
            if not count.active:
                del counts[key]
        if new is not None and new.deleted_ms is None:
            self._add(new, 1)

    def _add(self, pod: Pod, times: int) -> None:
        if (count := self._counts.get(key := f"{pod.namespace}/{pod.owner}")) is None:
            count = self._counts[key] = PodCount()
        count.active += times
        count.ready += times * pod.ready
        count.by_revision[pod.revision] = count.by_revision.get(pod.revision, 0) + times
