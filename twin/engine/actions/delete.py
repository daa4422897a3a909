"""`delete`, of any kind, and the evictions that go on while a budget refuses them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar, TypeVar

from msgspec.structs import replace

from twin.apiserver.deletion import DELETED, delete_namespace, delete_resource, delete_workload
from twin.apiserver.eviction import evict, identity
from twin.apiserver.registry import Stored, objects_of
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.cluster.record import Record
from twin.engine.actions.drain import report_blocked
from twin.engine.actions.missing import named_object, not_found
from twin.engine.actions.targets import named_node
from twin.engine.actions.workloads import named_workload
from twin.engine.outcome import EventFailed, finish_event
from twin.kube.kinds import is_namespaced
from twin.kube.objects import Object
from twin.kube.selectors import parse_selector
from twin.scenario.events import Delete

RETRY_MS = 5000
_MAX_LINES = 10
_UNDELETABLE = ("default", "kube-system", "kube-public")

Item = TypeVar("Item")


class EvictionRequest(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "eviction-request"
    bookkeeping: ClassVar[bool] = True

    event: str
    pods: tuple[str, ...]  # each one's `identity`
    reason: str
    errors: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.event


def delete(cluster: Cluster, event: Delete) -> bool:
    if event.kind == "Namespace":
        for name in _namespaces(cluster, event):
            delete_namespace(cluster, name)
        return False
    if event.kind == "Pod":
        return _delete_pods(cluster, event)
    for found in _pick(cluster, event, {found.key: found for found in _matches(cluster, event)}):
        if isinstance(found, Workload):
            delete_workload(cluster, found)
        elif isinstance(found, Resource):
            delete_resource(cluster, found)
        else:
            cluster.remove(found)
    return False


class Evictions(Controller):
    """Tries again as a drain does."""

    name = "evictions"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._requests = cluster.table(EvictionRequest)
        cluster.watch(EvictionRequest, lambda old, new: self.enqueue(new.event) if new and not old else None)

    def resync(self) -> None:
        for event in self._requests:
            self.enqueue(event)

    def reconcile(self, subject: str) -> None:
        cluster, request = self.cluster, self._requests[subject]
        cluster.cause = subject
        held, errors = {}, request.errors
        for wanted in request.pods:
            pod = cluster.pods.get(wanted.rpartition("@")[0])
            refusal = evict(cluster, pod, request.reason) if pod and identity(pod) == wanted else None
            if refusal is not None and refusal.final:
                errors = (*errors, refusal.message)[:_MAX_LINES]
            elif refusal is not None:
                held[wanted] = refusal.message
        if held:
            cluster.put(replace(request, pods=tuple(held), errors=errors))
            report_blocked(cluster, subject, tuple(held.values())[:_MAX_LINES])
        else:
            cluster.remove(request)
            finish_event(cluster, subject, "; ".join(errors) or None)
        self.wake_at(subject, cluster.now_ms + RETRY_MS if held else None)


def _delete_pods(cluster: Cluster, event: Delete) -> bool:
    matches = _matching_pods(cluster, event)
    # A count is of pods that the event would change.
    fresh = [pod for pod in matches if event.force or not pod.terminating] or matches
    pods = _pick(cluster, event, {pod.key: pod for pod in fresh})
    by = event.actor or f"event {event.id}"
    if event.evict:
        cluster.put(EvictionRequest(event=event.id, pods=tuple(map(identity, pods)), reason=f"evicted by {by}"))
        return True
    for pod in pods:
        cluster.delete_pod(pod, f"{DELETED}{by}{', with force' if event.force else ''}", force=event.force)
    return False


def _matching_pods(cluster: Cluster, event: Delete) -> list[Pod]:
    namespace, selector = event.namespace, parse_selector(event.selector or "")
    if event.name is not None:
        pods = [cluster.pods[named_object(cluster, "Pod", namespace, event.name).key]]
    elif event.workload is not None:
        pods = cluster.workload_pods(namespace, event.workload)
        if not pods and not event.workload.startswith("pod/"):
            named_workload(cluster, namespace, event.workload)
    elif event.node is not None:
        pods = [pod for pod in cluster.pods_on(event.node) if pod.namespace == namespace]
    else:
        pods = cluster.select_pods(namespace, selector)
    pods = [
        pod
        for pod in pods
        if selector.matches(pod.labels)
        and event.node in (None, pod.node)
        and event.workload in (None, pod.workload, pod.owner)
    ]
    if not pods and event.node is not None:
        named_node(cluster, event.node)
    if not pods:
        raise EventFailed(_nothing_matched(event))
    return pods


def _matches(cluster: Cluster, event: Delete) -> Sequence[Stored]:
    if event.name is not None:
        return [named_object(cluster, event.kind, event.namespace, event.name)]
    selector = parse_selector(event.selector or "")
    matches = [found for found in objects_of(cluster, event.kind, event.namespace) if selector.matches(_labels(found))]
    if not matches:
        raise EventFailed(_nothing_matched(event))
    return matches


def _labels(found: Stored) -> Mapping[str, str]:
    return found.labels if isinstance(found, Node | Pod) else found.manifest.view(Object).metadata.labels


def _namespaces(cluster: Cluster, event: Delete) -> list[str]:
    """One need not have been declared."""
    known = {found.name for found in cluster.resources("Namespace")}
    for table in (cluster.pods, cluster.workloads, cluster.table(Resource)):
        known.update(found.namespace for found in table.values())
    names = sorted(known - {""})
    if event.name in _UNDELETABLE:
        raise EventFailed(f'namespace "{event.name}" may not be deleted')
    if event.name is not None:
        if event.name not in names:
            raise EventFailed(not_found("Namespace", "", event.name, [("", name) for name in names]))
        return [event.name]
    selector = parse_selector(event.selector or "")
    matches = [name for name in names if name not in _UNDELETABLE and selector.matches(cluster.namespace_labels(name))]
    if not matches:
        raise EventFailed(_nothing_matched(event))
    return _pick(cluster, event, dict(zip(matches, matches, strict=True)))


def _pick(cluster: Cluster, event: Delete, matches: dict[str, Item]) -> list[Item]:
    if event.count is None:
        return list(matches.values())
    if event.count > len(matches):
        cluster.warn(f"Event {event.id} (delete) asks for {event.count} objects, but {len(matches)} match.")
    turn = cluster.count(f"delete-picks:{event.namespace}/{event.kind}/{event.workload or event.selector}")
    chosen = set(sorted(matches, key=lambda key: cluster.draw("delete", key, turn))[: event.count])
    return [item for key, item in matches.items() if key in chosen]


def _nothing_matched(event: Delete) -> str:
    given = {"name": event.name, "selector": event.selector, "workload": event.workload, "node": event.node}
    terms = " and ".join(f'{field} "{value}"' for field, value in given.items() if value is not None)
    return f"no {event.kind}{f' in namespace {event.namespace}' if is_namespaced(event.kind) else ''} matches {terms}"
