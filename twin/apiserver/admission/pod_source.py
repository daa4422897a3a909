"""The manifest that a new pod is made from, for the plugins that read more of it than its record keeps."""

from __future__ import annotations

from typing import NamedTuple

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Workload
from twin.kube.objects import Object
from twin.kube.shared import Api, Document, Json
from twin.kube.workloads import STAND_IN_UID


class _Template(Object, frozen=True):
    spec: Json = {}


class _OwnerSpec(Api, frozen=True):
    template: _Template = _Template()


class _Owner(Api, frozen=True):
    metadata: Json = {}
    spec: _OwnerSpec = _OwnerSpec()


class PodSource(NamedTuple):
    """A pod's own manifest, or its owner's. It is a key, so that what follows from it is worked out once."""

    manifest: Document
    own_annotations: tuple[tuple[str, str], ...] | None = None  # None for an owner's manifest

    @property
    def spec(self) -> Json:
        if self.own_annotations is None:
            return self.manifest.view(_Owner).spec.template.spec
        return self.manifest.view(_Template).spec

    @property
    def annotations(self) -> dict[str, str]:
        if self.own_annotations is None:
            return self.manifest.view(_Owner).spec.template.metadata.annotations
        return dict(self.own_annotations)

    def may_mention(self, text: bytes) -> bool:
        """False only if nothing in it has this text. That is far quicker to tell than decoding is."""
        return bool(self.own_annotations) or text in self.manifest.encoded


def source_of(cluster: Cluster, pod: Pod) -> PodSource | None:
    if pod.manifest is not None:
        return PodSource(pod.manifest, tuple((pod.annotations or {}).items()))
    owner = _author(cluster, pod)
    return None if owner is None else PodSource(owner.manifest)


def knows_security_context(cluster: Cluster, pod: Pod) -> bool:
    """Whether the pod's source would show its `securityContext`.

    A server gives every pod one, but release 0.1.0 dropped it on import, so an owner made up from such pods has none.
    """
    owner = None if pod.manifest is not None else _author(cluster, pod)
    if owner is None:
        return True
    whole = owner.manifest.view(_Owner)
    if owner.acts_as == "PodSet":  # what Strimzi gives its containers is a setting of the operator
        return any("securityContext" in each for each in whole.spec.template.spec.get("containers", ()))
    if whole.metadata.get("uid") != STAND_IN_UID:
        return True
    # A patch fills in an empty one, but leaves `last_applied` as the owner was made up.
    return b'"securityContext"' in (owner.last_applied or owner.manifest).encoded


def _author(cluster: Cluster, pod: Pod) -> Workload | None:
    """The workload whose template the pod has: a Deployment rather than its ReplicaSet, which may be made up."""
    top = cluster.workloads.get(pod.scope)
    if top is not None and top.revision == pod.revision and pod.owner.startswith("replicaset/"):
        return top
    return cluster.workloads.get(f"{pod.namespace}/{pod.owner}")
