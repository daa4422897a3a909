"""Gives unready nodes their NoExecute taint, one at a time in each zone, and brakes when too many are down."""

from __future__ import annotations

from bisect import bisect_left, insort
from collections import defaultdict
from typing import ClassVar, Literal, NamedTuple

from msgspec.structs import replace

from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Node
from twin.cluster.record import Record
from twin.controllers.nodes.node_lifecycle import CONDITION_KEYS
from twin.kube.selectors import zone_of
from twin.kube.taints import NO_EXECUTE, Taint, is_eviction_taint
from twin.scenario.times import MAX_TIME_MS

EXCLUDE_DISRUPTION = "node.kubernetes.io/exclude-disruption"

# `slowed` and `stopped`: most of a large or a small zone is down. `blackout`: every node of the cluster is.
Pace = Literal["normal", "slowed", "stopped", "blackout"]


class ZonePace(Record, frozen=True, kw_only=True):
    """A token bucket that holds one token. A zone with no record is at the normal pace and has its token."""

    stored_as: ClassVar[str] = "zone-pace"
    bookkeeping: ClassVar[bool] = True

    zone: str
    pace: Pace = "normal"
    rate: float  # nodes a second
    token_ms: int = 0

    @property
    def key(self) -> str:
        return self.zone


def zone_key(node: Node) -> str:
    """The `zone` of the node's ZonePace."""
    return "/".join(zone_of(node.labels))


class _Standing(NamedTuple):
    """All that matters here about a node."""

    zone: str
    counted: bool
    ready: bool
    tainted: bool

    @staticmethod
    def of(node: Node) -> _Standing:
        tainted = any(map(is_eviction_taint, node.taints))
        return _Standing(zone_key(node), EXCLUDE_DISRUPTION not in node.labels, node.ready, tainted)


class _Zone:
    def __init__(self) -> None:
        self.size = self.unready = 0
        self.waiting: list[tuple[int, str]] = []  # sorted by a draw: upstream takes them in no particular order
        self.tainted: set[str] = set()


class ZoneLimiter(Controller):
    name = "zone-limiter"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._paces = cluster.table(ZonePace)
        self._zones = defaultdict[str, _Zone](_Zone)
        self._size = self._unready = 0
        for standing, names in cluster.scanned("standings", lambda: _by_standing(cluster)).items():
            self._count(names, standing, 1)
        cluster.watch(Node, self._node_changed)

    def resync(self) -> None:
        for zone in self._zones:
            self.enqueue(zone)

    def reconcile(self, subject: str) -> None:
        cluster, zone = self.cluster, self._zones[subject]
        full = ZonePace(zone=subject, rate=cluster.settings.node_eviction_rate)
        bucket = self._adjusted(self._paces.get(subject, full), zone)
        if bucket.pace == "blackout":
            # The control plane takes it that the fault is its own, and calls off the evictions under way.
            for name in sorted(zone.tainted):
                node = cluster.nodes[name]
                store(cluster, replace(node, taints=tuple(t for t in node.taints if not is_eviction_taint(t))))
        elif zone.waiting and bucket.rate and max(bucket.token_ms, self._next_in(zone)[0]) <= cluster.now_ms:
            bucket = replace(bucket, token_ms=self._next_token_ms(bucket.rate))
            node = self._next_in(zone)[1]
            cluster.cause = cluster.version(node).cause
            taint = Taint(key=CONDITION_KEYS[node.condition], effect=NO_EXECUTE)
            store(cluster, replace(node, taints=(*node.taints, taint)))
        if bucket == full or not (zone.size or zone.waiting or zone.tainted):
            cluster.remove(bucket)
        else:
            cluster.put(bucket)
        self.wake_at(subject, max(bucket.token_ms, self._next_in(zone)[0]) if zone.waiting and bucket.rate else None)

    def _next_in(self, zone: _Zone) -> tuple[int, Node]:
        """When the next waiting node is queued, and which. A release may queue a silent one only at its next pass."""
        cluster, later = self.cluster, []
        for _, name in zone.waiting:
            node = cluster.nodes[name]
            if node.failed_ms is None or node.condition != "Unknown":
                return cluster.now_ms, node
            found_ms = node.failed_ms + cluster.settings.node_silence_ms
            queued_ms = found_ms + cluster.release.unreachable_taint_delay_ms
            if not found_ms <= cluster.now_ms < queued_ms:
                return cluster.now_ms, node
            later.append((queued_ms, node))
        return min(later, key=lambda entry: entry[0])

    def _adjusted(self, bucket: ZonePace, zone: _Zone) -> ZonePace:
        settings = self.cluster.settings
        pace = self._pace(zone, bucket.pace)
        rate = {"normal": settings.node_eviction_rate, "slowed": settings.secondary_node_eviction_rate}.get(pace, 0.0)
        # A new bucket starts empty if the old one was, and a stopped one always is.
        emptied = rate not in (0, bucket.rate) and (not bucket.rate or bucket.token_ms > self.cluster.now_ms)
        return replace(bucket, pace=pace, rate=rate, token_ms=self._next_token_ms(rate) if emptied else bucket.token_ms)

    def _pace(self, zone: _Zone, before: Pace) -> Pace:
        settings = self.cluster.settings
        if self._blackout():
            return "blackout"
        if not 2 < zone.unready < zone.size or zone.unready / zone.size < settings.unhealthy_zone_threshold:
            return "normal"
        if before in ("slowed", "stopped"):
            return before  # a zone's size is looked at only as the brake goes on
        return "slowed" if zone.size > settings.large_cluster_size_threshold else "stopped"

    def _blackout(self) -> bool:
        return self._unready == self._size > 0

    def _next_token_ms(self, rate: float) -> int:
        return self.cluster.now_ms + max(1, round(min(1000 / rate, MAX_TIME_MS)))

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old and new and (old.labels, old.condition, old.taints) == (new.labels, new.condition, new.taints):
            return
        before, after = old and _Standing.of(old), new and _Standing.of(new)
        if before == after:
            return
        was_blackout = self._blackout()
        for node, standing, step in ((old, before, -1), (new, after, 1)):
            if node and standing:
                self._count([node.name], standing, step)
                self.enqueue(standing.zone)
        if self._blackout() != was_blackout:
            self.resync()

    def _count(self, names: list[str], standing: _Standing, step: int) -> None:
        zone = self._zones[standing.zone]
        if standing.counted:
            size = step * len(names)
            unready = 0 if standing.ready else size
            zone.size, zone.unready = zone.size + size, zone.unready + unready
            self._size, self._unready = self._size + size, self._unready + unready
        if standing.tainted:
            zone.tainted.symmetric_difference_update(names)
        elif not standing.ready:
            for entry in ((self.cluster.draw("taint-order", name), name) for name in names):
                if step > 0:
                    insort(zone.waiting, entry)
                else:
                    del zone.waiting[bisect_left(zone.waiting, entry)]


def _by_standing(cluster: Cluster) -> dict[_Standing, list[str]]:
    names = defaultdict(list)
    for node in cluster.nodes.values():
        names[_Standing.of(node)].append(node.name)
    return names
