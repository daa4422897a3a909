"""The kinds of object that the twin knows, and the names that users give them."""

from __future__ import annotations

from typing import NamedTuple

from twin.kube.faults import shown, suggestion


class Kind(NamedTuple):
    api_version: str
    plural: str
    short_name: str
    namespaced: bool
    older_versions: tuple[str, ...] = ()


_OLD_APPS = ("extensions/v1beta1", "apps/v1beta1", "apps/v1beta2")
_OLD_AUTOSCALING = ("autoscaling/v2beta1", "autoscaling/v2beta2")

MODELLED = {
    "Node": Kind("v1", "nodes", "no", False),
    "Namespace": Kind("v1", "namespaces", "ns", False),
    "Pod": Kind("v1", "pods", "po", True),
    "Deployment": Kind("apps/v1", "deployments", "deploy", True, _OLD_APPS),
    "ReplicaSet": Kind("apps/v1", "replicasets", "rs", True, _OLD_APPS),
    "ReplicationController": Kind("v1", "replicationcontrollers", "rc", True),
    "StatefulSet": Kind("apps/v1", "statefulsets", "sts", True, _OLD_APPS),
    "DaemonSet": Kind("apps/v1", "daemonsets", "ds", True, _OLD_APPS),
    "Job": Kind("batch/v1", "jobs", "job", True),
    "Service": Kind("v1", "services", "svc", True),
    "PodDisruptionBudget": Kind("policy/v1", "poddisruptionbudgets", "pdb", True, ("policy/v1beta1",)),
    "PriorityClass": Kind(
        "scheduling.k8s.io/v1",
        "priorityclasses",
        "pc",
        False,
        ("scheduling.k8s.io/v1alpha1", "scheduling.k8s.io/v1beta1"),
    ),
    "RuntimeClass": Kind("node.k8s.io/v1", "runtimeclasses", "runtimeclass", False, ("node.k8s.io/v1beta1",)),
    "LimitRange": Kind("v1", "limitranges", "limits", True),
    "StorageClass": Kind("storage.k8s.io/v1", "storageclasses", "sc", False, ("storage.k8s.io/v1beta1",)),
    "PersistentVolume": Kind("v1", "persistentvolumes", "pv", False),
    "PersistentVolumeClaim": Kind("v1", "persistentvolumeclaims", "pvc", True),
    "HorizontalPodAutoscaler": Kind("autoscaling/v2", "horizontalpodautoscalers", "hpa", True, _OLD_AUTOSCALING),
}

WORKLOAD_KINDS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "Pod")

# Kubernetes' own kinds that bear on placement, with what the twin leaves out by skipping them.
UNMODELLED = {
    "CronJob": "it starts no Jobs",
    "ResourceQuota": "no pod is refused for a quota",
    "ResourceClaim": "devices do not limit where pods go",
    "ResourceClaimTemplate": "devices do not limit where pods go",
    "ResourceSlice": "devices do not limit where pods go",
    "DeviceClass": "devices do not limit where pods go",
    "CSINode": "nodes have no limit on attached volumes",
    "CSIStorageCapacity": "storage never runs out",
    "MutatingWebhookConfiguration": "pods are not changed on admission, so injected sidecars take no room",
    "MutatingAdmissionPolicy": "pods are not changed on admission",
}

# Kubernetes' own kinds with no bearing on placement, by kubectl's short name where there is one.
_BYSTANDER_SHORT_NAMES = {"cm": "ConfigMap", "sa": "ServiceAccount", "ing": "Ingress", "ep": "Endpoints"}
BYSTANDERS = frozenset(
    {
        *_BYSTANDER_SHORT_NAMES.values(),
        *("APIService", "Binding", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding"),
        *("ComponentStatus", "ControllerRevision", "CSIDriver", "CustomResourceDefinition", "EndpointSlice"),
        *("Event", "FlowSchema", "IngressClass", "IPAddress", "Lease", "NetworkPolicy", "PodSecurityPolicy"),
        *("PodTemplate", "PriorityLevelConfiguration", "Role", "RoleBinding", "Secret", "ServiceCIDR"),
        *("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration"),
        *("VolumeAttachment", "VolumeAttributesClass"),
    }
)

DUMP_RESOURCES = tuple(kind.plural for kind in MODELLED.values())

_BY_SPELLING = {
    **{spelling: name for name in (*UNMODELLED, *BYSTANDERS) for spelling in (name.lower(), f"{name.lower()}s")},
    **_BYSTANDER_SHORT_NAMES,
    "cj": "CronJob",
    **{spelling: name for name, kind in MODELLED.items() for spelling in (name.lower(), kind.plural, kind.short_name)},
}


def is_namespaced(kind: str) -> bool:
    return kind not in MODELLED or MODELLED[kind].namespaced


def is_custom_group(api_version: str) -> bool:
    """Custom resources may reuse a kind's name: Longhorn has a Node, Knative a Service."""
    group = api_version.rpartition("/")[0]
    return "." in group and not group.endswith(".k8s.io")


def canonical_kind(spelling: str) -> str:
    """`Deployment` from any of kubectl's spellings (`deploy`, `deployments.apps`). Other kinds stay as they are."""
    word, _, group = spelling.lower().partition(".")
    return spelling if is_custom_group(f"{group}/") else _BY_SPELLING.get(word, spelling)


def parse_workload(text: str) -> str:
    """`deployment/web` from `deploy/web`. Raises ValueError."""
    spelling, _, name = text.partition("/")
    if not spelling or not name or "/" in name:
        example = text if text and "/" not in text else "web"
        raise ValueError(f"{shown(text)} is not a workload: write kind/name, such as {shown(f'deployment/{example}')}")
    kind = canonical_kind(spelling)
    known = [name.lower() for name in WORKLOAD_KINDS]
    if kind not in WORKLOAD_KINDS and (kind in _BY_SPELLING.values() or suggestion(spelling, known)):
        raise ValueError(
            f"{shown(spelling)} is not a kind of workload ({', '.join(known)}){suggestion(spelling, known)}"
        )
    # Any other word may be the kind of a custom resource that owns pods in a dump.
    return f"{kind.lower()}/{name}"
