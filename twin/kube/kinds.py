"""The registry of kinds, by group and kind, and the names that users give them.

A kind goes by its qualified name, as in kubectl: `Deployment` for one of Kubernetes' own, and `Rollout.argoproj.io` for
a custom resource. So Longhorn's Node and Knative's Service are never taken for the built-in ones.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from twin.kube.faults import shown, suggestion
from twin.kube.karpenter import KARPENTER_KINDS
from twin.kube.shared import Json


class Kind(NamedTuple):
    """One of Kubernetes' own kinds."""

    api_version: str
    plural: str
    short_name: str = ""
    namespaced: bool = True
    older_versions: tuple[str, ...] = ()
    omission: str = ""  # for a kind that bears on placement and is not modelled: what follows from that


_OLD_APPS = ("extensions/v1beta1", "apps/v1beta1", "apps/v1beta2")
_OLD_AUTOSCALING = ("autoscaling/v1", "autoscaling/v2beta1", "autoscaling/v2beta2")
_OLD_SCHEDULING = ("scheduling.k8s.io/v1alpha1", "scheduling.k8s.io/v1beta1")
_ADMISSION, _DEVICES = "admissionregistration.k8s.io/v1", "resource.k8s.io/v1"
_NETWORKING, _RBAC, _STORAGE = "networking.k8s.io/v1", "rbac.authorization.k8s.io/v1", "storage.k8s.io/v1"
_NO_DEVICES = "devices do not limit where pods go"

# The twin checks these as the API server does, and acts on them.
MODELLED = {
    "Node": Kind("v1", "nodes", "no", False),
    "Namespace": Kind("v1", "namespaces", "ns", False),
    "Pod": Kind("v1", "pods", "po"),
    "Deployment": Kind("apps/v1", "deployments", "deploy", True, _OLD_APPS),
    "ReplicaSet": Kind("apps/v1", "replicasets", "rs", True, _OLD_APPS),
    "ReplicationController": Kind("v1", "replicationcontrollers", "rc"),
    "StatefulSet": Kind("apps/v1", "statefulsets", "sts", True, _OLD_APPS),
    "DaemonSet": Kind("apps/v1", "daemonsets", "ds", True, _OLD_APPS),
    "Job": Kind("batch/v1", "jobs"),
    "CronJob": Kind("batch/v1", "cronjobs", "cj", True, ("batch/v1beta1",)),
    "Service": Kind("v1", "services", "svc"),
    "PodDisruptionBudget": Kind("policy/v1", "poddisruptionbudgets", "pdb", True, ("policy/v1beta1",)),
    "PriorityClass": Kind("scheduling.k8s.io/v1", "priorityclasses", "pc", False, _OLD_SCHEDULING),
    "RuntimeClass": Kind("node.k8s.io/v1", "runtimeclasses", "", False, ("node.k8s.io/v1beta1",)),
    "LimitRange": Kind("v1", "limitranges", "limits"),
    "ResourceQuota": Kind("v1", "resourcequotas", "quota"),
    "StorageClass": Kind(_STORAGE, "storageclasses", "sc", False, ("storage.k8s.io/v1beta1",)),
    "PersistentVolume": Kind("v1", "persistentvolumes", "pv", False),
    "PersistentVolumeClaim": Kind("v1", "persistentvolumeclaims", "pvc"),
    "CSIDriver": Kind(_STORAGE, "csidrivers", "", False, ("storage.k8s.io/v1beta1",)),
    "CSINode": Kind(_STORAGE, "csinodes", "", False, ("storage.k8s.io/v1beta1",)),
    "VolumeAttachment": Kind(_STORAGE, "volumeattachments", "", False, ("storage.k8s.io/v1beta1",)),
    "HorizontalPodAutoscaler": Kind("autoscaling/v2", "horizontalpodautoscalers", "hpa", True, _OLD_AUTOSCALING),
}

# These bear on placement. They are kept, and nothing acts on them.
UNMODELLED = {
    "ResourceClaim": Kind(_DEVICES, "resourceclaims", omission=_NO_DEVICES),
    "ResourceClaimTemplate": Kind(_DEVICES, "resourceclaimtemplates", omission=_NO_DEVICES),
    "ResourceSlice": Kind(_DEVICES, "resourceslices", "", False, omission=_NO_DEVICES),
    "DeviceClass": Kind(_DEVICES, "deviceclasses", "", False, omission=_NO_DEVICES),
    "CSIStorageCapacity": Kind(_STORAGE, "csistoragecapacities", omission="storage never runs out"),
    "MutatingWebhookConfiguration": Kind(
        _ADMISSION,
        "mutatingwebhookconfigurations",
        namespaced=False,
        omission="no webhook runs, so sidecars other than Istio's take no room unless a dump's pods show them",
    ),
    "MutatingAdmissionPolicy": Kind(
        _ADMISSION, "mutatingadmissionpolicies", "", False, omission="pods are not changed on admission"
    ),
}

# These have no bearing on placement. They are kept too.
BYSTANDERS = {
    "APIService": Kind("apiregistration.k8s.io/v1", "apiservices", "", False),
    "Binding": Kind("v1", "bindings"),
    "CertificateSigningRequest": Kind("certificates.k8s.io/v1", "certificatesigningrequests", "csr", False),
    "ClusterRole": Kind(_RBAC, "clusterroles", "", False),
    "ClusterRoleBinding": Kind(_RBAC, "clusterrolebindings", "", False),
    "ComponentStatus": Kind("v1", "componentstatuses", "cs", False),
    "ConfigMap": Kind("v1", "configmaps", "cm"),
    "ControllerRevision": Kind("apps/v1", "controllerrevisions"),
    "CustomResourceDefinition": Kind("apiextensions.k8s.io/v1", "customresourcedefinitions", "crd", False),
    "Endpoints": Kind("v1", "endpoints", "ep"),
    "EndpointSlice": Kind("discovery.k8s.io/v1", "endpointslices"),
    "Event": Kind("v1", "events", "ev"),
    "FlowSchema": Kind("flowcontrol.apiserver.k8s.io/v1", "flowschemas", "", False),
    "Ingress": Kind(_NETWORKING, "ingresses", "ing"),
    "IngressClass": Kind(_NETWORKING, "ingressclasses", "", False),
    "IPAddress": Kind(_NETWORKING, "ipaddresses", "ip", False),
    "Lease": Kind("coordination.k8s.io/v1", "leases"),
    "NetworkPolicy": Kind(_NETWORKING, "networkpolicies", "netpol"),
    "PodSecurityPolicy": Kind("policy/v1beta1", "podsecuritypolicies", "psp", False),
    "PodTemplate": Kind("v1", "podtemplates"),
    "PriorityLevelConfiguration": Kind("flowcontrol.apiserver.k8s.io/v1", "prioritylevelconfigurations", "", False),
    "Role": Kind(_RBAC, "roles"),
    "RoleBinding": Kind(_RBAC, "rolebindings"),
    "Secret": Kind("v1", "secrets"),
    "ServiceAccount": Kind("v1", "serviceaccounts", "sa"),
    "ServiceCIDR": Kind(_NETWORKING, "servicecidrs", "", False),
    "ValidatingAdmissionPolicy": Kind(_ADMISSION, "validatingadmissionpolicies", "", False),
    "ValidatingAdmissionPolicyBinding": Kind(_ADMISSION, "validatingadmissionpolicybindings", "", False),
    "ValidatingWebhookConfiguration": Kind(_ADMISSION, "validatingwebhookconfigurations", "", False),
    "VolumeAttributesClass": Kind(_STORAGE, "volumeattributesclasses", "vac", False),
}

BUILT_IN = BYSTANDERS | UNMODELLED | MODELLED
_VERSIONS = {name: kind.api_version for name, kind in BUILT_IN.items()}

WORKLOAD_KINDS = (
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "ReplicationController",
    "Job",
    "CronJob",
    "Pod",
)

_BY_SPELLING = {
    spelling: name
    for name, kind in BUILT_IN.items()
    for spelling in (name.lower(), kind.plural, kind.short_name)
    if spelling
}


def kind_of(manifest: Json) -> str:
    """The qualified name of an object's kind."""
    kind, version = manifest["kind"], manifest.get("apiVersion", "")
    if type(kind) is str and _VERSIONS.get(kind) == version:  # nearly always, and called a lot
        return kind
    return _qualified(str(kind), str(version))


def of_kind(manifests: Iterable[Json], kind: str) -> list[Json]:
    """Those of one of Kubernetes' own kinds."""
    return [manifest for manifest in manifests if manifest["kind"] == kind and kind_of(manifest) == kind]


@lru_cache(maxsize=1024)
def _qualified(kind: str, version: str) -> str:
    if "/" not in version or (kind in BUILT_IN and not is_custom_group(version)):
        return kind
    return f"{kind}.{version.rpartition('/')[0]}"


def is_namespaced(kind: str) -> bool:
    """Whether objects of the kind may have a namespace. Those of a custom kind say for themselves."""
    return BUILT_IN[kind].namespaced if kind in BUILT_IN else kind not in KARPENTER_KINDS


def is_custom_group(api_version: str) -> bool:
    group = api_version.rpartition("/")[0]
    return "." in group and not group.endswith(".k8s.io")


def canonical_kind(spelling: str) -> str:
    """`Deployment` from any of kubectl's spellings (`deploy`, `deployments.apps`). Custom kinds stay as they are."""
    word, _, group = spelling.lower().partition(".")
    return spelling if is_custom_group(f"{group}/") else _BY_SPELLING.get(word, spelling)


def is_spelling_of(spelling: str, kind: str) -> bool:
    """Whether `rollout`, `Rollout` or `rollouts.argoproj.io` may mean a custom kind, given by its qualified name."""
    (word, _, group), (name, _, own_group) = spelling.lower().partition("."), kind.lower().partition(".")
    spellings = (name, f"{name}s", f"{name}es", f"{name.removesuffix('y')}ies")
    return word in spellings and f".{group}".endswith(f".{own_group}" if group else "")


def parse_workload(text: str) -> str:
    """`deployment/web` from `deploy/web`. Raises ValueError."""
    spelling, _, name = text.partition("/")
    if not spelling or not name or "/" in name:
        example = text if text and "/" not in text else "web"
        raise ValueError(f"{shown(text)} is not a workload: write kind/name, such as {shown(f'deployment/{example}')}")
    kind = canonical_kind(spelling)
    known = [name.lower() for name in WORKLOAD_KINDS]
    if kind not in WORKLOAD_KINDS and (kind in BUILT_IN or suggestion(spelling, known)):
        raise ValueError(
            f"{shown(spelling)} is not a kind of workload ({', '.join(known)}){suggestion(spelling, known)}"
        )
    # Any other word may be the kind of a custom resource that owns pods in a dump.
    return f"{kind.lower()}/{name}"
