"""NodeVolumeLimits: a node takes no more of a driver's volumes than its CSINode allows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from twin.cluster.objects import Pod
from twin.cluster.volumes import Attachment
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Ints
from twin.scheduler.cache.volume_counts import UNLIMITED, CountedVolume, VolumeCounts, counted_volumes
from twin.scheduler.plugin import ClusterEvent, Filter, FilterRule, PluginRequest, Where, plus


class _Limits(Filter):
    retry_on = (ClusterEvent.CLAIM_FREED, ClusterEvent.STORAGE)
    effect_varies = True

    def __init__(self, request: PluginRequest, counts: VolumeCounts, own: dict[CountedVolume, str]) -> None:
        self._cache, self._counts, self._namespace, self._own = request.cache, counts, request.pod.namespace, own
        self._drivers = sorted({driver for driver, _ in own})
        self.width = len(self._drivers)

    def effect(self, other: Pod) -> Sequence[int]:
        """The places that a nominated pod takes, or that a placed one frees by going."""
        cluster, node = self._cache.cluster, other.node or other.nominated_node or ""
        slot, drivers = self._cache.columns.slots.get(node, -1), []
        # A victim's VolumeAttachment is still there while the scheduler imagines the victim gone.
        attachments = cluster.table(Attachment) if cluster.settings.release.counts_volume_attachments else {}
        for volume, claim in counted_volumes(cluster, other).items():
            others = self._users(other.namespace, claim).get(slot, 0) - (other.node is not None)
            if not others and volume not in self._own and f"{volume[1]}/{node}" not in attachments:
                drivers.append(volume[0])
        return [drivers.count(driver) for driver in self._drivers]

    def rules(self, where: Where, extra: Ints | None) -> list[FilterRule]:
        found = []
        for row, driver in enumerate(self._drivers):
            if (room := self._counts.room(driver)) is None:
                continue
            claims = [claim for volume, claim in self._own.items() if volume[0] == driver]
            new = np.full(len(room), len(claims))
            for claim in claims:
                new[[slot for slot, pods in self._users(self._namespace, claim).items() if pods]] -= 1
            passes = (new[where] == 0) | (plus(new[where], extra, row) <= room[where])
            found.append(FilterRule(passes, "node(s) exceed max volume count", False))
        return found

    def changes(self) -> int:
        return self._cache.columns.touches + self._counts.attachment_changes

    def is_idle(self, cache: SchedulerCache) -> bool:
        rooms = (self._counts.room(driver) for driver in self._drivers)
        return all(room is None or (room[cache.columns.live] == UNLIMITED).all() for room in rooms)

    def _users(self, namespace: str, claim: str) -> dict[int, int]:
        return self._cache.pod_counts.by_use[namespace, claim].by_slot


def prepare_filter(request: PluginRequest) -> Filter | None:
    if not request.pod.template.spec.volumes or (counts := request.cache.volume_counts()) is None:
        return None
    own = counted_volumes(request.cache.cluster, request.pod)
    return _Limits(request, counts, own) if own else None
