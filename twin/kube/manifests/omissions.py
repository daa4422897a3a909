"""Says what an input holds that the twin does not model, in a few lines however large the input is."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from twin.kube.config.scheduler import DEFAULT_SCHEDULER
from twin.kube.config.schedulers import Schedulers
from twin.kube.faults import shown
from twin.kube.karpenter import KARPENTER_KINDS
from twin.kube.keda import SCALED_OBJECT
from twin.kube.kinds import BYSTANDERS, MODELLED, UNMODELLED, WORKLOAD_KINDS, kind_of
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.clean import describe
from twin.kube.manifests.ignored_fields import ignored_fields
from twin.kube.operators.declared import CustomKind
from twin.kube.operators.registry import POD_SETS, operators_with
from twin.kube.releases.gated_fields import without_gated_fields
from twin.kube.releases.release import DEFAULT_RELEASE, Release
from twin.kube.shared import Json
from twin.kube.validation.karpenter import karpenter_omissions
from twin.kube.wording import listed
from twin.kube.workloads import TIMINGS, pod_template_in

CUSTOM_RESOURCE = "the custom resource"
BYSTANDERS_KEPT = "objects with no bearing on placement are kept, and not acted on"

_READ_CONFIG_MAPS = ("cluster-autoscaler-", "descheduler")  # parts of their names
_INJECTION_SWITCHES = frozenset(
    {
        *("linkerd.io/inject", "consul.hashicorp.com/connect-inject", "kuma.io/sidecar-injection", "dapr.io/enabled"),
        "vault.hashicorp.com/agent-inject",
    }
)
_NO_SIDECARS = (
    "of a service mesh's or agent's sidecars only Istio's are injected, so new pods are smaller than the real ones"
)
_SIGNS_OF_PODS = frozenset({"containers", "instances", "podTemplate", "replicas", "image"})
# A custom resource with one of these in its spec makes pods or nodes, or changes them.
_SIGNS_OF_PLACEMENT = frozenset(
    {
        *("affinity", "containers", "instances", "nodeClassRef", "nodeSelector", "podTemplate", "replicas"),
        *("scaleTargetRef", "template", "tolerations", "topologySpreadConstraints", "updatePolicy", "chart", "mutate"),
        *("minMember", "resourceGroups", "image"),
    }
)


def pod_spec_of(manifest: Json) -> Json:
    """The spec of a clean Pod or of a workload's template; empty for other kinds."""
    return _pod_spec(manifest, kind) if (kind := kind_of(manifest)) in WORKLOAD_KINDS else {}


def _pod_spec(manifest: Json, kind: str) -> Json:
    spec: Json = manifest["spec"] if kind == "Pod" else pod_template_in(manifest["spec"]).get("spec", {})
    return spec


def unmodelled_resource(kind: str) -> str:
    return f"{CUSTOM_RESOURCE} {kind} is not modelled, nor any pods or nodes that its operator adds"


class Omissions:
    def __init__(self, declared: Iterable[CustomKind] = (), release: Release = DEFAULT_RELEASE) -> None:
        self.operators, self.release = operators_with(declared), release
        self.noted = 0  # how often something was added
        self._subjects: dict[str, dict[str, None]] = {}
        self._bystanders: Counter[str] = Counter()
        self._unknown: set[str] = set()  # worded last, since the nodes may be what tells the release

    def add(self, message: str, subject: str) -> None:
        self.noted += 1
        self._subjects.setdefault(message, {})[subject] = None

    def add_unknown(self, fields: Iterable[str], subject: str) -> None:
        for field in fields:
            self._unknown.add(message := re.sub(r"[0-9]+]", "]", field) + " is ignored")
            self.add(message, subject)

    def as_served(self, manifest: Json, before: Json | None = None) -> Json:
        """A clean manifest without the fields that the release's API server drops, each of which is noted."""
        kept, dropped = without_gated_fields(manifest, kind_of(manifest), self.release, before)
        if dropped:
            self.add_unknown(dropped, describe(manifest))
        if self.release.scores_image_volumes and any("image" in v for v in pod_spec_of(kept).get("volumes", ())):
            self.add("image volumes are not modelled, so ImageLocality does not count them", describe(manifest))
        return kept

    def review(self, manifest: Json, subject: str | None = None, *, before: Json | None = None) -> None:
        """Notes what the twin does not act on in a clean manifest, other than what it held `before` a change."""
        if (kind := kind_of(manifest)) in MODELLED:
            messages = _ignored_in(manifest, kind)
            known = _ignored_in(before, kind) if before and messages else ()
        else:
            messages, known = list(karpenter_omissions(manifest, kind)) if kind in KARPENTER_KINDS else [], ()
        if not messages and kind in MODELLED:
            return
        subject = describe(manifest) if subject is None else subject
        for message in messages:
            if message not in known:
                self.add(message, subject)
        if kind not in MODELLED:
            self.review_unmodelled(manifest, subject)

    def review_in_cluster(self, manifest: Json, schedulers: Schedulers, *, before: Json | None = None) -> None:
        """Notes what shows only in a whole object under the settings, and not in a manifest yet to be merged."""
        known = _stranded_by(before, schedulers) if before else ()
        for message in _stranded_by(manifest, schedulers):
            if message not in known:
                self.add(message, describe(manifest))

    def review_unmodelled(self, raw: Json, subject: str) -> None:
        kind, name = kind_of(raw), raw["kind"][:100]
        if kind in self.operators or (kind in POD_SETS and is_from_server(raw)):
            return
        if kind in UNMODELLED:
            self.add(f"{kind} is not modelled, so {UNMODELLED[kind].omission}", subject)
        elif kind == "ScaledJob.keda.sh":
            self.add("KEDA's ScaledJob is not modelled, so it starts no Jobs", subject)
        elif kind in ("Provisioner.karpenter.sh", "NodeOverlay.karpenter.sh"):
            self.add(f"Karpenter's {name} is not modelled, so only NodePools say which nodes it launches", subject)
        elif kind == SCALED_OBJECT or kind in KARPENTER_KINDS:
            return
        elif kind not in BYSTANDERS and _bears_on_placement(raw.get("spec"), depth=3):
            self.add(unmodelled_resource(name), subject)
        elif kind != "ConfigMap" or not any(owner in subject for owner in _READ_CONFIG_MAPS):
            self._bystanders[name] += 1

    def messages(self) -> list[str]:
        """What was noted, without the objects that it is about."""
        return list(self._subjects)

    def about_placement(self) -> list[str]:
        # The schema is that of a recorded release, so a later one may well know the field.
        otherwise = "has it turned off" if self.release.is_recorded else "has it turned off, or the twin lacks it"
        reasons = dict.fromkeys(self._unknown, f": Kubernetes {self.release.version} does not know it, or {otherwise}")
        lines = [f"{message}{reasons.get(message, '')} ({listed(about)})" for message, about in self._subjects.items()]
        if len(lines) > 100:
            lines[100:] = [f"and {len(lines) - 100} more warnings"]
        return [line.replace("\0", "") for line in lines]

    def warnings(self) -> list[str]:
        counts = ", ".join(f"{count} {kind}" for kind, count in sorted(self._bystanders.items())[:100])
        bystanders = f"{BYSTANDERS_KEPT}: {counts}".replace("\0", "")
        return self.about_placement() + [bystanders] * bool(counts)


def makes_pods(raw: Json) -> bool:
    """Whether a custom resource looks like a workload."""
    return _bears_on_placement(raw.get("spec"), 3, _SIGNS_OF_PODS)


def _bears_on_placement(value: Any, depth: int, signs: frozenset[str] = _SIGNS_OF_PLACEMENT) -> bool:
    if isinstance(value, list):
        return any(_bears_on_placement(item, depth, signs) for item in value if isinstance(item, dict))
    if not isinstance(value, dict) or not depth:
        return False
    return not signs.isdisjoint(value) or any(_bears_on_placement(v, depth - 1, signs) for v in value.values())


def _ignored_in(manifest: Json, kind: str) -> list[str]:
    messages, metadata = ignored_fields(manifest, kind), manifest["metadata"]
    if kind in WORKLOAD_KINDS and _pod_spec(manifest, kind):
        template = manifest["spec"].get("template")
        of_pods = metadata if template is None else template.get("metadata", {})
        for holder in (metadata,) if template is None else (metadata, of_pods):
            for key in holder.get("annotations", ()):
                if key.startswith("cluster-twin/") and key not in TIMINGS:
                    messages.append(f"the annotation {key[:100]} is ignored: the twin knows only {listed(TIMINGS)}")
        if not is_from_server(manifest) and _asks_for_sidecars(of_pods):
            messages.append(_NO_SIDECARS)
    elif kind == "Namespace":
        if _asks_for_sidecars(metadata):
            messages.append(_NO_SIDECARS)
        for key in ("scheduler.alpha.kubernetes.io/node-selector", "openshift.io/node-selector"):
            if metadata.get("annotations", {}).get(key):
                messages.append(f"the annotation {key} is not modelled, so new pods do not get that node selector")
    return messages


def _asks_for_sidecars(metadata: Json) -> bool:
    marks = metadata.get("labels", {}) | metadata.get("annotations", {})
    return not _INJECTION_SWITCHES.isdisjoint(marks) and any(
        marks.get(key, "false") not in ("false", "disabled") for key in _INJECTION_SWITCHES
    )


def _stranded_by(manifest: Json, schedulers: Schedulers) -> list[str]:
    messages = []
    if (kind := kind_of(manifest)) == "Node":
        if service := schedulers.cloud.serverless_service(manifest["metadata"].get("labels", {})):
            messages.append(
                f"{service} is not modelled, so its nodes are taken for ordinary ones, and it adds none for a new pod"
            )
        if "pods" not in manifest.get("status", {}).get("allocatable", ()):
            messages.append("a Node without pods in status.allocatable takes no pod")
    elif kind in WORKLOAD_KINDS:
        spec = _pod_spec(manifest, kind)
        if (
            spec
            and not spec.get("nodeName")
            and not schedulers.has(name := spec.get("schedulerName", DEFAULT_SCHEDULER))
        ):
            service = schedulers.cloud.serverless_schedulers.get(name)
            lack = f"{service} is not modelled" if service else f"settings.scheduler has no profile {shown(name)}"
            messages.append(f"{lack}, so pods that ask for it stay Pending")
    return messages
