"""`observe`: objects become what they were seen to be, and each binding is judged by the twin's scheduler."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.deletion import delete_pod
from twin.apiserver.errors import Refused
from twin.apiserver.records.nodes import node_from_manifest
from twin.apiserver.records.pods import is_finished, owner_of
from twin.apiserver.registry import find_object, load_object, loaded_record, loading_order, stand_in_for
from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node, Pod, Workload
from twin.cluster.stamps import reference_to
from twin.controllers.workloads.daemonset import runs_on
from twin.engine.loading.stand_ins import add_missing_owners
from twin.engine.outcome import EventFailed
from twin.engine.recordings.handover import Observed, has_own_controller
from twin.kube.kinds import kind_of
from twin.kube.manifests.revisions import REVISION_HASH
from twin.kube.shared import Json
from twin.scenario.events import Observe
from twin.scheduler.explain import judge_binding


def observe(cluster: Cluster, event: Observe) -> None:
    """Makes objects be as they were seen. Its `note` says why a pod was deleted, completing "The pod was ..."."""
    if not cluster.config.recording:
        if event.recorded:
            return
        raise EventFailed("observe events belong in a scenario with `recording: true`; this one is simulated")
    cluster.cause = event.cause
    cluster.put(Observed())
    try:
        for reference in event.gone:
            identity = reference.kind, reference.namespace or "default", reference.name
            for found in filter(None, (stand_in_for(cluster, *identity), find_object(cluster, *identity))):
                if isinstance(found, Pod) and event.note:
                    delete_pod(cluster, found, event.note, "", force=True)
                remove(cluster, found)
                if isinstance(found, Node):
                    _follow_node(cluster, found, None)
        for manifest in sorted(event.objects, key=loading_order):
            _see(cluster, manifest, event.note)
    except Refused as refusal:
        raise EventFailed(str(refusal)) from None
    finally:
        cluster.cause = event.id


def _see(cluster: Cluster, manifest: Json, note: str | None) -> None:
    if kind_of(manifest) == "Node":
        node = node_from_manifest(cluster, manifest)
        old = cluster.nodes.get(node.name)
        # A node that has fallen silent passes for Ready until its grace period is over.
        store(cluster, replace(node, failed_ms=old.failed_ms) if old and old.ready and node.ready else node)
        _follow_node(cluster, old, node)
    elif kind_of(manifest) == "Pod" and not is_finished(manifest):
        _add_missing_owner(cluster, manifest)
        _see_pod(cluster, loaded_record(cluster, manifest), note)
    elif isinstance(record := load_object(cluster, manifest), Workload) and record.kind == "DaemonSet":
        _count_nodes(cluster, record)


def begin_replay(cluster: Cluster) -> None:
    for daemons in _daemon_sets(cluster):
        _count_nodes(cluster, daemons)


def _daemon_sets(cluster: Cluster) -> list[Workload]:
    return [workload for workload in cluster.workloads.values() if workload.kind == "DaemonSet"]


def _count_nodes(cluster: Cluster, daemons: Workload) -> None:
    """How many pods a DaemonSet wants is in its status, which few captures have."""
    store(cluster, replace(daemons, replicas=sum(runs_on(daemons.template, node) for node in cluster.nodes.values())))


def _follow_node(cluster: Cluster, old: Node | None, new: Node | None) -> None:
    if old is None or new is None or (old.labels, old.taints) != (new.labels, new.taints):
        for daemons in _daemon_sets(cluster):
            was, now = (node is not None and runs_on(daemons.template, node) for node in (old, new))
            store(cluster, replace(daemons, replicas=daemons.replicas + now - was))


def _add_missing_owner(cluster: Cluster, pod: Json) -> None:
    """One that the capture did not show being created. Custom ones, which may be legion, wait for a fork."""
    metadata, owner = pod["metadata"], reference_to(owner_of(pod))
    is_new = f"{metadata['namespace']}/{metadata['name']}" not in cluster.pods
    if is_new and has_own_controller(owner) and f"{metadata['namespace']}/{owner}" not in cluster.workloads:
        add_missing_owners(cluster, [pod])


def _see_pod(cluster: Cluster, seen: Pod, note: str | None) -> None:
    """Stores a pod as it was seen.

    Times are those of the events, which are finer than the whole seconds inside a manifest.
    """
    now_ms, old = cluster.now_ms, cluster.pods.get(seen.key)
    if old is None:
        pod = replace(seen, created_ms=now_ms, revision=_revision_of_new(cluster, seen))
    else:
        pod = replace(seen, created_ms=old.created_ms, running=old.running or seen.running, refusal=old.refusal)
        if old.owner == seen.owner:
            pod = replace(pod, revision=old.revision, workload=old.workload)
    if pod.node is not None:
        is_same_stretch = old is not None and old.ready and pod.ready
        ready_ms = old.ready_ms if old and is_same_stretch else now_ms if pod.ready else 0
        pod = replace(pod, bound_ms=old.bound_ms if old and old.node else now_ms, ready_ms=ready_ms)
    if pod.terminating and not (old and old.terminating):
        pod = replace(pod, deletion_reason=note or "deleted")
    if old is not None and old.node is None and pod.node is not None:
        cluster.journal.decisions.append(judge_binding(cluster, old, pod.node))
    store(cluster, pod)


def _revision_of_new(cluster: Cluster, pod: Pod) -> str:
    """The revision of a pod that is seen for the first time.

    Kubernetes' hash of a template cannot be worked out here, but a new one must be that of the owner's latest.
    """
    owner, label = cluster.workloads.get(f"{pod.namespace}/{pod.owner}"), pod.labels.get(REVISION_HASH)
    if owner is None or label is None or pod.revision != label:
        return pod.revision
    siblings = cluster.pods_of(pod.namespace, pod.owner)
    return next((other.revision for other in siblings if other.labels.get(REVISION_HASH) == label), owner.revision)
