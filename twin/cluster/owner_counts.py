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
        for (namespace, owner, revision), siblings in groupby(active, attrgetter("namespace", "owner", "revision")):
            count, ready = self._counts.setdefault(f"{namespace}/{owner}", PodCount()), [pod.ready for pod in siblings]
            count.active += len(ready)
            count.ready += sum(ready)
            count.by_revision[revision] = count.by_revision.get(revision, 0) + len(ready)
        cluster.follow(Pod, self._pod_changed, About.MEMBERSHIP | About.READINESS | About.DELETION)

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
            count = counts.get(key := f"{new.namespace}/{new.owner}") or counts.setdefault(key, PodCount())
            count.active += 1
            count.ready += new.ready
            count.by_revision[new.revision] = count.by_revision.get(new.revision, 0) + 1
