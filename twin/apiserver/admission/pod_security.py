"""PodSecurity: refuses a new pod that breaks the standard which its namespace enforces."""

from __future__ import annotations

from functools import lru_cache

from twin.apiserver.admission.istio import SECURITY_CONTEXTS
from twin.apiserver.admission.pod_source import PodSource, knows_security_context, source_of
from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod
from twin.kube.objects import Object
from twin.kube.security_standards import ENFORCE, LEVELS, VERSION, violations


def check_pod(cluster: Cluster, pod: Pod) -> None:
    """Judges a pod that has its sidecars. Raises Refused."""
    namespace = cluster.resource("Namespace", "", pod.namespace)
    labels = namespace.manifest.view(Object).metadata.labels if namespace else {}
    level = labels.get(ENFORCE, "privileged")
    if level == "privileged" or (source := source_of(cluster, pod)) is None:
        return
    if not knows_security_context(cluster, pod):
        cluster.warn(
            f"Pod Security is not checked for {pod.workload} in {pod.namespace}: the securityContext of its pods is"
            " not known."
        )
        return
    # A label from before Pod Security was turned on may be anything, and then counts as the strictest.
    level, version = level if level in LEVELS else "restricted", labels.get(f"{ENFORCE}-version", "")
    version = version if VERSION.fullmatch(version) else "latest"
    known = cluster.release.version
    minor = min(int(each.rpartition(".")[2]) for each in (version, known) if each != "latest")
    spec = pod.template.spec
    names = tuple(each.name for each in (*spec.init_containers, *spec.containers))
    if found := _violations(source, names, level, minor):
        raise Refused(f'violates PodSecurity "{level}:{version}": {found}')


@lru_cache(maxsize=1024)
def _violations(source: PodSource, names: tuple[str, ...], level: str, minor: int) -> str:
    """Of the containers that webhooks add, only Istio's are known well enough to be judged."""
    spec = source.spec
    written = {each.get("name"): each for each in (*spec.get("initContainers", ()), *spec.get("containers", ()))}
    containers = [
        ({"name": name, "securityContext": SECURITY_CONTEXTS[name]} if name in SECURITY_CONTEXTS else {})
        | written.get(name, {})
        for name in names
    ]
    return ", ".join(violations(source.annotations, spec, list(filter(None, containers)), level, minor))
