"""Workloads, from and to their manifests."""

from __future__ import annotations

import msgspec

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.cluster.stamps import controller_of, reference_to, time_of
from twin.kube.autoscalers import HorizontalPodAutoscaler
from twin.kube.manifests.revisions import TEMPLATE_HASH, fingerprint_of, revision_of
from twin.kube.podspec import PodSpec
from twin.kube.selectors import LabelSelector, Selector, compile_selector
from twin.kube.shared import Document, Json
from twin.kube.template import PodTemplate
from twin.kube.workloads import JOB_NAME, TIMINGS, UNSCALED_KINDS, pod_template_in

Naming = tuple[str, dict[str, str]]  # a workload's `revision` and `renamed_revisions`


def workload_from_manifest(
    cluster: Cluster, manifest: Json, epoch_ms: int | None = None, naming: Naming | None = None
) -> Workload:
    """A workload's record, to be stored at once.

    `replicas` left out keeps the live count, or starts at an autoscaler's minimum.
    """
    kind, metadata, spec = manifest["kind"], manifest["metadata"], dict(manifest.get("spec", {}))
    namespace, name = metadata["namespace"], metadata["name"]
    old = cluster.workloads.get(f"{namespace}/{kind.lower()}/{name}")
    template, (revision, renamed) = template_of(manifest), naming or _revision(cluster, old, pod_template_in(spec))
    given = replicas = spec.pop("replicas", None)
    if kind in UNSCALED_KINDS:
        status = manifest.get("status", {}) if kind != "CronJob" else {}
        replicas = status.get("desiredNumberScheduled", status.get("active", old.replicas if old else 0))
    elif replicas is None:
        replicas = old.replicas if old else _starting_replicas(cluster, manifest)
    kept = manifest | {"spec": spec}
    kept.pop("status", None)
    controller = controller_of(manifest) if kind == "ReplicaSet" else {}
    return Workload(
        kind=kind,
        namespace=namespace,
        name=name,
        ordinal=old.ordinal if old else cluster.next_ordinal(),
        replicas=replicas,
        selector=_selector(manifest, template),
        template=template,
        revision=revision,
        manifest=Document.of(kept),
        owner=reference_to(controller) if controller else old.owner if old else "",
        created_ms=old.created_ms if old else time_of(cluster, metadata.get("creationTimestamp"), epoch_ms),
        sized_for=_sized_for(manifest) or (old.sized_for if old else None),
        real_hashes=(old.real_hashes if old else {}) | _real_hashes(manifest, revision),
        members=old.members if old and old.revision == revision else (),
        injected=old.injected if old else None,
        replicas_left_out=given is None and kind not in UNSCALED_KINDS,
        renamed_revisions=renamed,
    )


def workload_manifest(cluster: Cluster, workload: Workload) -> Json:
    manifest = workload.manifest.json()
    if workload.kind not in UNSCALED_KINDS:
        manifest["spec"]["replicas"] = workload.replicas
    return manifest


def has_been_observed(manifest: Json) -> bool:
    """Whether its status is about its present spec."""
    generation = manifest["metadata"].get("generation")
    return generation is None or generation == manifest.get("status", {}).get("observedGeneration", generation)


def _revision(cluster: Cluster, old: Workload | None, template: Json) -> Naming:
    """Names a template. One that the workload has had before keeps its name.

    A stored name may come from another release, or from before the template's secrets were hidden.
    """
    if old is None:
        return revision_of(template), {}
    if template == (source := _source(old)):
        return old.revision, old.renamed_revisions
    present = fingerprint_of(source)
    known = {}
    for found in cluster.workloads_of(old.namespace, old.reference):
        theirs = _source(found)
        known[present if _unhashed(theirs) == _unhashed(source) else fingerprint_of(theirs)] = found.revision
    return next_naming(old, present, fingerprint_of(template), known)


def next_naming(old: Workload, present: str, wanted: str, known: dict[str, str]) -> Naming:
    """For a change from one fingerprint to another. `known` has the names of its ReplicaSets, by fingerprint."""
    renamed = old.renamed_revisions | {present: old.revision}
    return (known | renamed).get(wanted, wanted), {key: name for key, name in renamed.items() if key != name}


def _unhashed(template: Json) -> Json:
    """Without the value of the one label by which a ReplicaSet's template differs from its Deployment's."""
    metadata = template.get("metadata", {})
    return template | {"metadata": metadata | {"labels": metadata.get("labels", {}) | {TEMPLATE_HASH: ""}}}


def _source(workload: Workload) -> Json:
    return pod_template_in(workload.manifest.json()["spec"])


def template_of(manifest: Json) -> PodTemplate:
    """A workload's pod template, with the timing annotations that the workload itself has."""
    source = pod_template_in(manifest.get("spec", {}))
    metadata, own = source.get("metadata", {}), manifest["metadata"].get("annotations", {})
    labels = metadata.get("labels", {})
    if manifest["kind"] == "Job" and not manifest["spec"].get("manualSelector"):
        labels = dict.fromkeys(("job-name", JOB_NAME), manifest["metadata"]["name"]) | labels
    annotations = metadata.get("annotations", {})
    if own:
        annotations = {key: own[key] for key in TIMINGS if key in own} | annotations
    return PodTemplate.of(labels, annotations, msgspec.convert(source.get("spec", {}), PodSpec))


def _selector(manifest: Json, template: PodTemplate) -> Selector:
    selector = manifest.get("spec", {}).get("selector")
    if not selector:
        return Selector.of(template.labels)
    if manifest["kind"] == "ReplicationController":
        return Selector.of(selector)
    return compile_selector(msgspec.convert(selector, LabelSelector))


def _starting_replicas(cluster: Cluster, manifest: Json) -> int:
    metadata = manifest["metadata"]
    for resource in cluster.resources("HorizontalPodAutoscaler", metadata["namespace"]):
        spec = resource.manifest.view(HorizontalPodAutoscaler).spec
        if (spec.scale_target_ref.kind, spec.scale_target_ref.name) == (manifest["kind"], metadata["name"]):
            return spec.min_replicas
    # An API server leaves out no `replicas`, but some tools that write dumps drop every zero.
    status = manifest.get("status", {})
    return int(status.get("replicas", 0)) if "observedGeneration" in status or "replicas" in status else 1


def _sized_for(manifest: Json) -> tuple[int, int] | None:
    if manifest["kind"] != "ReplicaSet" or not (annotations := manifest["metadata"].get("annotations")):
        return None
    desired, most = (annotations.get(f"deployment.kubernetes.io/{key}-replicas", "") for key in ("desired", "max"))
    known = all(text.isdecimal() and len(text) <= 10 for text in (desired, most))
    return (int(desired), int(most)) if known else None


def _real_hashes(manifest: Json, revision: str) -> dict[str, str]:
    real = manifest.get("status", {}).get("updateRevision")
    return {revision: real} if real and has_been_observed(manifest) else {}
