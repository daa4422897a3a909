"""What a ResourceQuota covers, and what an object uses of one."""

from __future__ import annotations

from typing import NamedTuple

from twin.kube.demand import pod_totals
from twin.kube.kinds import BUILT_IN
from twin.kube.objects import Object, PersistentVolumeClaim
from twin.kube.podspec import PodSpec
from twin.kube.quantity import CPU, EPHEMERAL_STORAGE, MEMORY, PODS, Quantity, thousandths
from twin.kube.selectors import Requirement
from twin.kube.shared import Api, Document

ONE = 1000  # amounts are in thousandths
COMPUTE = (CPU, MEMORY, EPHEMERAL_STORAGE)
# These can be counted without the prefix `count/`.
PLAIN_COUNTS = (
    "configmaps",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
)
NAMED_SCOPES = ("PriorityClass", "VolumeAttributesClass")

# The scopes that can be said of an object's kind, each with the object's value, or None if it is not in that scope.
Traits = tuple[tuple[str, str | None], ...]


class Usage(NamedTuple):
    traits: Traits
    amounts: dict[str, int]  # by the names that `spec.hard` has for them


class ScopeRequirement(Api, frozen=True):
    scope_name: str = ""
    operator: str = "Exists"
    values: tuple[str, ...] = ()


class ScopeSelector(Api, frozen=True):
    match_expressions: tuple[ScopeRequirement, ...] = ()


class QuotaSpec(Api, frozen=True):
    hard: dict[str, Quantity] = {}
    scopes: tuple[str, ...] = ()
    scope_selector: ScopeSelector = ScopeSelector()

    def covers(self, traits: Traits) -> bool:
        """Whether an object is in all of the quota's scopes."""
        values = dict(traits)
        return all(values.get(scope) is not None for scope in self.scopes) and all(
            each.scope_name in values
            and Requirement(operator=each.operator, values=each.values).accepts(values[each.scope_name])
            for each in self.scope_selector.match_expressions
        )


class QuotaStatus(Api, frozen=True):
    used: dict[str, Quantity] = {}


class ResourceQuota(Object, frozen=True):
    spec: QuotaSpec = QuotaSpec()
    status: QuotaStatus = QuotaStatus()


def pod_usage(spec: PodSpec) -> Usage:
    requests, limits = pod_totals(spec)
    for name, overhead in spec.overhead.items():
        requests[name] = requests.get(name, 0) + thousandths(overhead)
        if limits.get(name):
            limits[name] += thousandths(overhead)
    amounts = {PODS: ONE, "count/pods": ONE}
    amounts |= {f"requests.{name}": value for name, value in requests.items()}
    amounts |= {name: value for name, value in requests.items() if name in COMPUTE or name.startswith("hugepages-")}
    amounts |= {f"limits.{name}": value for name, value in limits.items() if name in COMPUTE}
    return Usage(_pod_traits(spec), amounts)


def object_usage(kind: str, manifest: Document) -> Usage:
    """What anything but a pod uses. `kind` is qualified."""
    resource = _resource_name(kind)
    amounts = {f"count/{resource}": ONE} | ({resource: ONE} if resource in PLAIN_COUNTS else {})
    if kind == "Service":
        return Usage((), amounts | _service_amounts(manifest))
    if kind != "PersistentVolumeClaim":
        return Usage((), amounts)
    claim = manifest.view(PersistentVolumeClaim)
    own = {resource: ONE, "requests.storage": int(claim.size) * ONE}
    amounts |= own | {f"{claim.storage_class}.storageclass.storage.k8s.io/{name}": value for name, value in own.items()}
    return Usage(
        (("VolumeAttributesClass", manifest.json()["spec"].get("volumeAttributesClassName") or None),), amounts
    )


def _pod_traits(spec: PodSpec) -> Traits:
    sized = (spec.resources, *(each.resources for each in (*spec.containers, *spec.init_containers)))
    sides = (side for resources in sized if resources for side in (resources.requests, resources.limits))
    is_best_effort = not any(thousandths(side.get(name, 0)) for side in sides for name in (CPU, MEMORY))
    rules = spec.affinity.pod_affinity, spec.affinity.pod_anti_affinity
    terms = (term for each in rules for term in (*each.required, *(one.pod_affinity_term for one in each.preferred)))
    holds = {
        "Terminating": spec.active_deadline_seconds is not None,
        "NotTerminating": spec.active_deadline_seconds is None,
        "BestEffort": is_best_effort,
        "NotBestEffort": not is_best_effort,
        "CrossNamespacePodAffinity": any(term.namespaces or term.namespace_selector is not None for term in terms),
    }
    return *((scope, "" if is_in else None) for scope, is_in in holds.items()), (
        "PriorityClass",
        spec.priority_class_name or None,
    )


def _service_amounts(manifest: Document) -> dict[str, int]:
    spec = manifest.json()["spec"]
    is_balanced, ports = spec.get("type") == "LoadBalancer", spec.get("ports", ())
    if is_balanced and spec.get("allocateLoadBalancerNodePorts") is False:
        ports = [port for port in ports if port.get("nodePort")]
    node_ports = len(ports) if is_balanced or spec.get("type") == "NodePort" else 0
    return {"services.loadbalancers": is_balanced * ONE, "services.nodeports": node_ports * ONE}


def _resource_name(kind: str) -> str:
    """`deployments.apps`. A custom kind is taken to have the regular English plural."""
    if kind in BUILT_IN:
        plural, group = BUILT_IN[kind].plural, BUILT_IN[kind].api_version.rpartition("/")[0]
    else:
        word, _, group = kind.lower().partition(".")
        takes_ies = word.endswith("y") and not word.endswith(("ay", "ey", "oy"))
        plural = (
            f"{word[:-1]}ies" if takes_ies else f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s"
        )
    return f"{plural}.{group}" if group else plural
