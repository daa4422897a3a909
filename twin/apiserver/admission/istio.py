"""Istio's injection webhook, with the defaults of its chart: which pods get a proxy, and the room that it takes."""

from __future__ import annotations

from contextlib import suppress

from msgspec.structs import replace

from twin.apiserver.admission.pod_source import PodSource
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Workload
from twin.kube.podspec import Container, PodSpec, Resources
from twin.kube.quantity import CPU, MEMORY, Quantity, thousandths
from twin.kube.selectors import Labels
from twin.kube.shared import Json
from twin.kube.template import PodTemplate

_PROXY, _INIT, _VALIDATION = "istio-proxy", "istio-init", "istio-validation"
_IMAGE, _PLACEHOLDER = "istio/proxyv2", "auto"
_INJECT, _REVISION, _NAMESPACE_SWITCH = "sidecar.istio.io/inject", "istio.io/rev", "istio-injection"
_YES = ("", "y", "yes", "true", "on")
_IGNORED_NAMESPACES = ("kube-system", "kube-public", "kube-node-lease", "local-path-storage")
_DEFAULT_RESOURCES = Resources(requests={CPU: "100m", MEMORY: "128Mi"}, limits={CPU: "2", MEMORY: "1Gi"})
_UNPRIVILEGED = {"allowPrivilegeEscalation": False, "runAsNonRoot": True, "capabilities": {"drop": ["ALL"]}}
_SETS_UP_NETWORK = {
    "runAsNonRoot": False,
    "runAsUser": 0,
    "capabilities": {"drop": ["ALL"], "add": ["NET_ADMIN", "NET_RAW"]},
}

SECURITY_CONTEXTS: dict[str, Json] = {
    _PROXY: _UNPRIVILEGED,
    _VALIDATION: _UNPRIVILEGED,
    _INIT: _UNPRIVILEGED | _SETS_UP_NETWORK,
}


def with_sidecar(
    cluster: Cluster, namespace: str, template: PodTemplate, spec: PodSpec, source: PodSource | None
) -> PodSpec:
    """A pod's spec after the webhook. `spec` is the template's, with what a dump's pods show that webhooks add."""
    annotations = source.annotations if source and source.may_mention(b"istio.io") else {}
    own = _named(template.spec, _PROXY)
    # A template with a proxy of its own was injected by hand, made up from an injected pod, or is a gateway's.
    if own is not None and (own.image != _PLACEHOLDER or "inject.istio.io/templates" in annotations):
        return spec
    wanted, resources = _is_wanted(cluster, namespace, template, annotations), _annotated_resources(annotations)
    if own is None and _named(spec, _PROXY):
        return _as_shown(spec, resources, is_dropped=wanted is False)
    if not wanted:
        return spec
    cluster.assume(
        "Where no pod of a dump shows otherwise, Istio injects as its chart does by default: a proxy that requests 100m"
        " of cpu and 128Mi of memory, and an init container that needs NET_ADMIN unless istio-cni-node is there."
    )
    resources = resources or _DEFAULT_RESOURCES
    if own is not None and own.resources is not None:
        given = own.resources
        resources = Resources(requests=resources.requests | given.requests, limits=resources.limits | given.limits)
    has_cni = any(map(shows_cni, cluster.workloads.values()))
    setup = Container(name=_VALIDATION if has_cni else _INIT, image=_IMAGE, resources=resources)
    proxy = Container(name=_PROXY, image=_IMAGE, resources=resources)
    main, first = (
        tuple(each for each in group if each.name not in SECURITY_CONTEXTS)
        for group in (spec.containers, spec.init_containers)
    )
    native = annotations.get("sidecar.istio.io/nativeSidecar")
    if native == "true" or (native != "false" and cluster.release.has_stable_sidecars):
        return replace(spec, containers=main, init_containers=(setup, replace(proxy, restart_policy="Always"), *first))
    return replace(spec, containers=(*main, proxy), init_containers=(setup, *first) if has_cni else (*first, setup))


def shows_cni(workload: Workload | None) -> bool:
    """Whether a workload tells that Istio's CNI plugin is installed, which spares pods their privileges."""
    if workload is None:
        return False
    is_plugin = workload.kind == "DaemonSet" and workload.name.startswith("istio-cni")
    return is_plugin or (workload.injected is not None and _named(workload.injected.spec, _VALIDATION) is not None)


def _named(spec: PodSpec, name: str) -> Container | None:
    for container in spec.containers + spec.init_containers:
        if container.name == name:
            return container
    return None


def _is_wanted(cluster: Cluster, namespace: str, template: PodTemplate, annotations: Labels) -> bool | None:
    """None if no label speaks for it or against it."""
    labels, around = template.labels, cluster.namespace_labels(namespace)
    if (
        template.spec.host_network
        or namespace in _IGNORED_NAMESPACES
        or around.get(_NAMESPACE_SWITCH, "enabled") != "enabled"
        or labels.get(_INJECT, annotations.get(_INJECT, "")).lower() not in _YES
    ):
        return False
    is_asked_for = _NAMESPACE_SWITCH in around or _REVISION in around or _REVISION in labels
    return True if is_asked_for or labels.get(_INJECT) == "true" else None


def _annotated_resources(annotations: Labels) -> Resources | None:
    """One such annotation takes the place of all four defaults."""
    if not annotations:
        return None

    def amounts(suffix: str) -> dict[str, Quantity]:
        found: dict[str, Quantity] = {}
        for name, word in ((CPU, "CPU"), (MEMORY, "Memory")):
            with suppress(KeyError, ValueError):
                if thousandths(value := annotations[f"sidecar.istio.io/proxy{word}{suffix}"]) >= 0:
                    found[name] = value
        return found

    resources = Resources(requests=amounts(""), limits=amounts("Limit"))
    return resources if resources != Resources() else None


def _as_shown(spec: PodSpec, resources: Resources | None, *, is_dropped: bool) -> PodSpec:
    """Istio's containers as a dump's pods have them, but for what the template or the namespace has come to say."""

    def revised(containers: tuple[Container, ...]) -> tuple[Container, ...]:
        return tuple(
            replace(each, resources=resources) if resources and each.name in SECURITY_CONTEXTS else each
            for each in containers
            if not (is_dropped and each.name in SECURITY_CONTEXTS)
        )

    return replace(spec, containers=revised(spec.containers), init_containers=revised(spec.init_containers))
