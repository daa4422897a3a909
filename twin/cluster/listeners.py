"""Who is told of a write. Most writes of pods and workloads concern few controllers, so each says what it wants."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from twin.cluster.objects import Pod, Workload
from twin.cluster.record import R, Record

# Called with (None, new) on creation, (old, new) on a change and (old, None) on removal. A watcher never writes.
Watcher = Callable[[R | None, R | None], None]
# Called once with a batch of siblings, by key, in place of a call for each: see `Tables.put_siblings`.
SiblingWatcher = Callable[[dict[str, Pod]], None]


def told_by_the_first(siblings: dict[str, Pod]) -> None:
    """For a listener that learns nothing from a new pod's siblings."""


class About:
    """What a write of a pod or a workload is about. They combine with `|`, and are plain since an IntFlag is slow."""

    CREATION: Final = 1
    REMOVAL: Final = 2
    IDENTITY: Final = 4  # its template or owner changes, a pod's workload or revision, or a workload's manifest
    MEMBERSHIP: Final = CREATION | REMOVAL | IDENTITY
    PLACE: Final = 8  # a pod is created on a node; or its node changes, or when it was bound, or where it has stopped
    READINESS: Final = 16
    DELETION: Final = 32  # a pod begins to terminate
    # The rest are any write of such an object, as it was or as it is.
    UNBOUND_POD: Final = 64
    BOUND_POD: Final = 128
    POD_WITH_VOLUMES: Final = 256
    DAEMON_POD: Final = 512
    OTHER_POD: Final = 1024  # one that neither a ReplicaSet nor a DaemonSet owns, or that has a deadline
    DEPLOYMENT: Final = 2048
    REPLICA_SET: Final = 4096
    OTHER_WORKLOAD: Final = 8192
    ANYTHING: Final = 16383


_WORKLOAD_BY_KIND = {"Deployment": About.DEPLOYMENT, "ReplicaSet": About.REPLICA_SET}


def _about_pod(old: Pod | None, new: Pod | None) -> int:
    if old is None:
        assert new is not None
        pod, about = new, About.CREATION if new.node is None else About.CREATION | About.PLACE
    elif new is None:
        pod, about = old, About.REMOVAL
    elif (
        old.template is not new.template
        or old.owner != new.owner
        or old.workload != new.workload
        or old.revision != new.revision
    ):
        return About.ANYTHING
    else:
        pod, about = new, 0
        if old.node != new.node:
            about = About.PLACE | (About.UNBOUND_POD if old.node is None else About.BOUND_POD)
        elif old.bound_ms != new.bound_ms or old.stopped_on != new.stopped_on:
            about = About.PLACE
        if old.ready is not new.ready:
            about |= About.READINESS
        if old.deleted_ms != new.deleted_ms:
            about |= About.DELETION
    about |= About.UNBOUND_POD if pod.node is None else About.BOUND_POD
    spec = pod.template.spec
    if spec.volumes:
        about |= About.POD_WITH_VOLUMES
    if spec.active_deadline_seconds:
        about |= About.OTHER_POD
    if pod.owner[:11] == "replicaset/":
        return about
    return about | (About.DAEMON_POD if pod.owner[:10] == "daemonset/" else About.OTHER_POD)


def _about_workload(old: Workload | None, new: Workload | None) -> int:
    if old is None or new is None:
        workload, about = old or new, About.CREATION if old is None else About.REMOVAL
        assert workload is not None
    elif old.acts_as != new.acts_as:
        return About.ANYTHING
    else:
        is_same = old.manifest is new.manifest and old.template is new.template and old.owner == new.owner
        workload, about = new, 0 if is_same and old.selector is new.selector else About.IDENTITY
    kind = "" if workload.acts_as else workload.kind
    return about | _WORKLOAD_BY_KIND.get(kind, About.OTHER_WORKLOAD)


_ABOUT: dict[type[Record], Callable[[Any, Any], int]] = {Pod: _about_pod, Workload: _about_workload}

Listener = tuple[int, Watcher[Any], SiblingWatcher | None]  # first, what a write must be about


class Listeners:
    """The followers and then the watchers of one kind of record."""

    def __init__(self, kind: type[Record]) -> None:
        self.followers: list[Listener] = []
        self.watchers: list[Listener] = []
        self._about = _ABOUT.get(kind)
        self._muted: set[Watcher[Any]] = set()
        self._by_about: dict[int, list[Watcher[Any]]] = {}
        self._for_siblings: dict[int, list[Listener]] = {}

    def tell(self, old: Record | None, new: Record | None) -> None:
        classify = self._about
        about = About.ANYTHING if classify is None else classify(old, new)
        try:
            concerned = self._by_about[about]
        except KeyError:
            concerned = self._by_about[about] = [watcher for _, watcher, _ in self._concerned(about)]
        for watcher in concerned:
            watcher(old, new)

    def tell_of_siblings(self, siblings: dict[str, Pod]) -> None:
        about = _about_pod(None, next(iter(siblings.values())))
        if (concerned := self._for_siblings.get(about)) is None:
            concerned = self._for_siblings[about] = self._concerned(about)
        for _, watcher, at_once in concerned:
            if at_once is not None:
                at_once(siblings)
            else:
                for pod in siblings.values():
                    watcher(None, pod)

    def add_follower(self, follower: Listener) -> None:
        self.followers.append(follower)
        self._forget()

    def add_watcher(self, watcher: Listener) -> None:
        self.watchers.append(watcher)
        self._forget()

    def mute(self, watcher: Watcher[Any], is_muted: bool) -> None:
        if is_muted != (watcher in self._muted):
            self._muted ^= {watcher}
            self._forget()

    def keep_watchers(self, count: int) -> None:
        if self._muted:
            self._muted -= {watcher for _, watcher, _ in self.watchers[count:]}
        del self.watchers[count:]
        self._forget()

    def _concerned(self, about: int) -> list[Listener]:
        return [each for each in self.followers + self.watchers if each[0] & about and each[1] not in self._muted]

    def _forget(self) -> None:
        if self._by_about or self._for_siblings:
            self._by_about, self._for_siblings = {}, {}


class ListenersByKind(dict[type[Record], Listeners]):
    def __missing__(self, kind: type[Record]) -> Listeners:
        found = self[kind] = Listeners(kind)
        return found
