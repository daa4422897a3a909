"""Puts a scenario's cluster in place at t=0, so that one that was at rest when it was dumped stays at rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from twin.apiserver.admission.mutating_admission_webhook import injected_into
from twin.apiserver.errors import Refused
from twin.apiserver.records.pods import DAEMON_GENERATION, has_record, owner_of, pod_like
from twin.apiserver.records.workloads import has_been_observed
from twin.apiserver.registry import load_object, loading_order, record_of
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Workload
from twin.cluster.stamps import controller_of, reference_to, time_of, unix_ms
from twin.controllers.workloads.adoption import Deployments, adopt_replica_sets
from twin.controllers.workloads.owner import title_of
from twin.controllers.workloads.progress_deadline import learn_progress
from twin.engine.loading.cloud_classes import add_cloud_classes
from twin.engine.loading.cron_jobs import adopt_jobs
from twin.engine.loading.dump_gaps import note_gaps
from twin.engine.loading.learnt_load import learn_loads
from twin.engine.loading.stand_ins import (
    add_missing_classes,
    add_missing_owners,
    note_members,
    with_implied_owners,
)
from twin.engine.loading.startup_times import learn_startup_times
from twin.kube.faults import Fault, InvalidInput
from twin.kube.kinds import kind_of, of_kind
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.clean import describe
from twin.kube.manifests.omissions import Omissions
from twin.kube.manifests.revisions import REVISION_HASH, TEMPLATE_HASH
from twin.kube.manifests.siblings import are_siblings
from twin.kube.objects import Object
from twin.kube.shared import Json
from twin.kube.wording import listed
from twin.kube.workloads import CONTROLLER_KINDS, TEMPLATE_GENERATION
from twin.scenario.groups import group_labels, group_node
from twin.scenario.model import ClusterSpec, NodeGroup

_ROLLOUT_NUMBER = "deployment.kubernetes.io/revision"


def load_cluster(cluster: Cluster, spec: ClusterSpec) -> None:
    """Stores a scenario's objects. Raises InvalidInput for a pod that admission refuses."""
    objects = _as_served(cluster, spec.objects)
    pods, workloads, others = list[Json](), list[Json](), list[Json]()
    for found in objects:
        (pods if (kind := kind_of(found)) == "Pod" else workloads if kind in CONTROLLER_KINDS else others).append(found)
    timed = (*pods, *of_kind(others, "Node"), *of_kind(workloads, "Job"), *of_kind(workloads, "CronJob"))
    epoch_ms = None if cluster.config.start else _newest_stamp(objects, timed)
    cluster.put(replace(cluster.config, dumped_ms=epoch_ms))

    def created_ms(manifest: Json) -> int:
        return time_of(cluster, manifest["metadata"].get("creationTimestamp"), epoch_ms)

    pods = sorted(filter(has_record, pods), key=created_ms)
    workloads.sort(key=created_ms)
    others.sort(key=loading_order)
    for group in spec.node_groups:
        _load_group(cluster, group)
    for manifest in (*others, *workloads):
        load_object(cluster, manifest, epoch_ms)
    add_cloud_classes(cluster, objects)
    add_missing_classes(cluster, pods)
    adopt_replica_sets(cluster)
    adopt_jobs(cluster, workloads)
    _match_rollout_numbers(cluster, workloads)
    pods = with_implied_owners(cluster, pods)
    stand_ins = add_missing_owners(cluster, pods)
    _learn_hashes(cluster, workloads, pods)
    _load_pods(cluster, pods, epoch_ms)
    note_members(cluster, stand_ins)
    _learn_injections(cluster)
    learn_startup_times(cluster, others, pods)
    _warn_of_odd_pods(cluster)
    learn_loads(cluster)
    if not cluster.config.recording:
        note_gaps(cluster, workloads, pods, epoch_ms)
        learn_progress(cluster, workloads, epoch_ms)


def _load_group(cluster: Cluster, group: NodeGroup) -> None:
    first = record_of(cluster, group_node(group, 0))
    for index in range(group.count):
        name, labels = f"{group.name}-{index}", group_labels(group, index)
        store(cluster, replace(first, name=name, ordinal=cluster.next_ordinal(), labels=labels))


def _load_pods(cluster: Cluster, pods: list[Json], epoch_ms: int | None) -> None:
    """What an owner's pods have in common is worked out, and admitted, for the first of them."""
    faults, firsts = [], dict[tuple[str, str], tuple[Json, Pod]]()
    for manifest in pods:
        owner = manifest["metadata"]["namespace"], controller_of(manifest).get("name", "")
        if (first := firsts.get(owner)) and are_siblings(first[0], manifest):
            store(cluster, pod_like(cluster, first[1], manifest, epoch_ms))
            continue
        try:
            pod = load_object(cluster, manifest, epoch_ms)
        except Refused as refusal:
            faults.append(Fault("cluster.objects", f"{refusal} (in {describe(manifest)})"))
            continue
        if isinstance(pod, Pod) and pod.owner and is_from_server(manifest):
            firsts[owner] = manifest, pod
    if faults:
        raise InvalidInput(faults)


def _as_served(cluster: Cluster, objects: list[Json]) -> list[Json]:
    """Drops the fields that the release lacks. What a real server held shows that it had the gate on, and stays."""
    omissions = Omissions(release=cluster.release)
    served = [manifest if is_from_server(manifest) else omissions.as_served(manifest) for manifest in objects]
    for line in omissions.about_placement():
        cluster.warn(line)
    return served


def _learn_injections(cluster: Cluster) -> None:
    """Notes what webhooks add to each workload's pods. Each workload's newest pod shows what the next will be given."""
    newest = {pod.scope: pod for pod in cluster.pods.values() if pod.owner}
    with_sidecars = []
    for scope, pod in newest.items():
        owner = cluster.workloads.get(f"{pod.namespace}/{pod.owner}")
        if owner is None or owner.revision != pod.revision or owner.kind not in CONTROLLER_KINDS:
            continue
        if injected := injected_into(pod.template, owner.template, cluster.settings.managed):
            store(cluster, replace(cluster.workloads[scope], injected=injected))
            with_sidecars += [scope] if injected.requests else []
    if with_sidecars:
        cluster.warn(
            f"Pods have containers that their template lacks; new ones get them too: {listed(with_sidecars, 5)}."
        )


def _warn_of_odd_pods(cluster: Cluster) -> None:
    deployments = Deployments(cluster)
    for pod in cluster.pods.values():
        if not pod.owner and (deployment := deployments.selecting(pod.namespace, pod.labels)):
            cluster.warn(
                f"{title_of(deployment)} selects pods that have no owner. As in Kubernetes it does not adopt them,"
                f" since they lack its {TEMPLATE_HASH}; a ReplicaSet would."
            )
    if broken := [pod.key for pod in cluster.pods.values() if pod.broken]:
        cluster.warn(
            "Pods that were crash-looping or long unready stay unready, but any that replace them start normally:"
            f" {listed(broken, 5)}."
        )


def _newest_stamp(objects: list[Json], timed: Iterable[Json]) -> int | None:
    """The latest timestamp in a dump, which does not say when it was taken. The statuses of those `timed` count too."""
    stamps = {manifest["metadata"].get("creationTimestamp") for manifest in objects}
    for manifest in timed:
        status = manifest.get("status", {})
        stamps.update((status.get("startTime"), status.get("lastScheduleTime")))
        for condition in status.get("conditions", ()):
            stamps.add(condition.get("lastHeartbeatTime") or condition.get("lastTransitionTime"))
    times_ms = (unix_ms(stamp) for stamp in stamps if stamp is not None)
    return max((at_ms for at_ms in times_ms if at_ms is not None), default=None)


def _key(manifest: Json) -> str:
    metadata = manifest["metadata"]
    return f"{metadata['namespace']}/{manifest['kind'].lower()}/{metadata['name']}"


def _match_rollout_numbers(cluster: Cluster, workloads: list[Json]) -> None:
    """Matches Deployments with their ReplicaSets by the number of the rollout.

    A redacted dump can make the same template read differently in a Deployment and in its ReplicaSet.
    """
    for manifest in of_kind(workloads, "Deployment"):
        number = manifest["metadata"].get("annotations", {}).get(_ROLLOUT_NUMBER)
        settled = manifest.get("status") and has_been_observed(manifest) and not manifest["spec"].get("paused")
        if number is None or not settled:
            continue
        deployment = cluster.workloads[_key(manifest)]
        sets = cluster.workloads_of(deployment.namespace, deployment.reference)
        if all(found.revision != deployment.revision for found in sets):
            for found in sets:
                if _rollout_number(found) == number and _images(found) == _images(deployment):
                    store(cluster, replace(found, revision=deployment.revision))


def _rollout_number(replica_set: Workload) -> str | None:
    return replica_set.manifest.view(Object).metadata.annotations.get(_ROLLOUT_NUMBER)


def _images(workload: Workload) -> list[str]:
    return [container.image for container in workload.template.spec.containers]


def _learn_hashes(cluster: Cluster, workloads: list[Json], pods: list[Json]) -> None:
    """Notes the real hash of each workload's revision.

    Where the status does not give the current `controller-revision-hash`, the newest up-to-date pod does.
    """
    labels_by_owner = defaultdict(list)
    for pod in pods:
        if REVISION_HASH in (labels := pod["metadata"].get("labels", {})):
            labels_by_owner[f"{pod['metadata']['namespace']}/{reference_to(owner_of(pod))}"].append(labels)
    manifests = {_key(manifest): manifest for manifest in workloads} if labels_by_owner else {}
    for key, candidates in labels_by_owner.items():
        owner, manifest = cluster.workloads.get(key), manifests.get(key, {})
        if owner is None or owner.real_hashes:
            continue
        status = manifest.get("status", {})
        generation = manifest.get("metadata", {}).get("annotations", {}).get(DAEMON_GENERATION)
        if generation and status.get("updatedNumberScheduled", 0) < status.get("currentNumberScheduled", 1):
            candidates = [labels for labels in candidates if labels.get(TEMPLATE_GENERATION) == generation]
        if candidates and (owner.kind == "DaemonSet" or len({labels[REVISION_HASH] for labels in candidates}) == 1):
            store(cluster, replace(owner, real_hashes={owner.revision: candidates[-1][REVISION_HASH]}))
