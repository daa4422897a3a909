"""What the pods of one workload have in common, and all that can be worked out from it alone."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from twin.kube.demand import (
    HostPort,
    host_ports,
    needs_no_scoring_defaults,
    pod_requests,
    requests_as_newcomer,
    requests_as_resident,
    requests_with_sidecars_as_init,
)
from twin.kube.memo import kept
from twin.kube.podspec import PodAffinityTerm, PodSpec
from twin.kube.quantity import PODS
from twin.kube.releases.release import Release
from twin.kube.selectors import Labels, LabelSelector, Selector, compile_selector, own_values
from twin.kube.shared import Api, Json, Shared, canonical_json

# Other annotations change nothing here, and many differ from pod to pod, which would defeat sharing.
_KEPT_ANNOTATIONS = (
    "cluster-twin/",
    "controller.kubernetes.io/pod-deletion-cost",
    "cluster-autoscaler.kubernetes.io/",
    "descheduler.alpha.kubernetes.io/",
    "karpenter.sh/do-not-disrupt",
    "kubernetes.io/config.source",
)


class AffinityTerm(NamedTuple):
    """A pod affinity or anti-affinity term, with the pod's own labels merged in."""

    anti: bool
    weight: int  # 0 for a required term
    topology_key: str
    selector: Selector
    namespaces: tuple[str, ...]  # with no selector either, the pod's own namespace
    namespace_selector: Selector | None


class _Content(Api, frozen=True):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    spec: PodSpec = PodSpec()


class PodTemplate(Shared):
    """A pod's labels and the part of its spec that bears on placement. Treat all of it as read-only."""

    stored_as = "PodTemplate"

    def __init__(self, digest: str, encoded: bytes, content: _Content | None = None) -> None:
        super().__init__(digest, encoded)
        content = content or _decode(encoded)
        self.labels, self.annotations, self.spec = content.labels, content.annotations, content.spec
        self.priority = self.spec.priority or 0

    @classmethod
    def of(cls, labels: Labels, annotations: Labels, spec: PodSpec) -> PodTemplate:
        read = {key: value for key, value in annotations.items() if key.startswith(_KEPT_ANNOTATIONS)}
        volumes = tuple([v for v in spec.volumes if v.persistent_volume_claim or v.ephemeral or v.is_local])
        return cls.decode(
            canonical_json(_Content(labels=dict(labels), annotations=read, spec=replace(spec, volumes=volumes)))
        )

    @classmethod
    def from_manifest(cls, manifest: Json) -> PodTemplate:
        """From a workload's `spec.template`, or a Pod."""
        metadata, spec = manifest.get("metadata", {}), msgspec.convert(manifest.get("spec", {}), PodSpec)
        return cls.of(metadata.get("labels", {}), metadata.get("annotations", {}), spec)

    def with_labels(self, labels: Labels) -> PodTemplate:
        """With these labels added. The two share their spec, which is neither encoded nor decoded again."""
        parts = _decode_parts(self.encoded)
        if merged := dict(sorted({**self.labels, **labels}.items())):
            parts["labels"] = msgspec.Raw(canonical_json(merged))
        return self.decode(canonical_json(parts), _Content(labels=merged, annotations=self.annotations, spec=self.spec))

    def with_spec(self, **changes: object) -> PodTemplate:
        return PodTemplate.of(self.labels, self.annotations, replace(self.spec, **changes))

    @kept
    def requests(self) -> dict[str, int]:
        return pod_requests(self.spec)

    @kept
    def footprint(self) -> dict[str, int]:
        """Its requests, and one of the node's `pods`."""
        return {PODS: 1, **self.requests}

    @kept
    def requests_as_newcomer(self) -> dict[str, int]:
        return self.requests_as_resident if self.spec.resources is None else requests_as_newcomer(self.spec)

    @kept
    def requests_as_resident(self) -> dict[str, int]:
        return self.requests if needs_no_scoring_defaults(self.spec) else requests_as_resident(self.spec)

    @kept
    def requests_with_sidecars_as_init(self) -> dict[str, int]:
        return requests_with_sidecars_as_init(self.spec)

    @kept
    def host_ports(self) -> tuple[HostPort, ...]:
        return host_ports(self.spec)

    def host_ports_in(self, release: Release) -> tuple[HostPort, ...]:
        """Those of `host_ports` that the release keeps two pods from sharing."""
        if release.sees_sidecar_ports or not self.host_ports:
            return self.host_ports
        return host_ports(self.spec, with_sidecars=False)

    @kept
    def affinity_terms(self) -> tuple[AffinityTerm, ...]:
        terms = []
        for anti, rules in ((False, self.spec.affinity.pod_affinity), (True, self.spec.affinity.pod_anti_affinity)):
            terms += [self._compile(anti, 0, term) for term in rules.required]
            terms += [self._compile(anti, term.weight, term.pod_affinity_term) for term in rules.preferred]
        return tuple(terms)

    @kept
    def rule_count(self) -> int:
        """About how many terms, constraints, ports and resources the scheduler must check a node against."""
        return self.encoded.count(b"{") + len(self.spec.node_selector) + len(self.requests)

    def claim_names(self, pod_name: str) -> list[str]:
        return [
            volume.persistent_volume_claim.claim_name if volume.persistent_volume_claim else f"{pod_name}-{volume.name}"
            for volume in self.spec.volumes
            if not volume.is_local
        ]

    def accepts_node(self, name: str, labels: Labels) -> bool:
        """Whether a node meets the node selector and the required node affinity."""
        required = self.spec.affinity.node_affinity.required
        return self.spec.node_selector.items() <= labels.items() and (
            required is None or required.matches(name, labels)
        )

    def narrow(self, selector: LabelSelector | None, same: Iterable[str]) -> Selector:
        """A spread's selector with its `matchLabelKeys` filled in from the labels that this pod has at present."""
        return Selector.of(requirements=(*compile_selector(selector).requirements, *own_values(self.labels, same)))

    def _compile(self, anti: bool, weight: int, term: PodAffinityTerm) -> AffinityTerm:
        written = compile_selector(term.label_selector).requirements
        # Admission has written a pod's values into the term. A template, or a pod that 0.1.0 stored, lacks them.
        merged = {(each.key, each.operator) for each in written if len(each.values) == 1}
        own = own_values(self.labels, term.match_label_keys, term.mismatch_label_keys)
        selector = Selector.of(
            requirements=(*written, *(each for each in own if (each.key, each.operator) not in merged))
        )
        namespaces = None if term.namespace_selector is None else compile_selector(term.namespace_selector)
        return AffinityTerm(anti, weight, term.topology_key, selector, term.namespaces, namespaces)


_decode = msgspec.json.Decoder(_Content).decode
_decode_parts = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
