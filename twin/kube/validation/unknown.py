"""An unknown key is refused when ignoring it would change a placement. Otherwise it may be a newer cluster's field."""

from __future__ import annotations

from functools import lru_cache

from twin.kube.faults import near_match
from twin.kube.releases.schema import api_types

# Every key inside these types matters.
_RULE_TYPES = frozenset(
    {
        *("Affinity", "NodeAffinity", "NodeSelector", "NodeSelectorTerm", "NodeSelectorRequirement"),
        *("PreferredSchedulingTerm", "PodAffinity", "PodAntiAffinity", "PodAffinityTerm", "WeightedPodAffinityTerm"),
        *("TopologySpreadConstraint", "LabelSelector", "LabelSelectorRequirement", "Toleration", "Taint"),
        *("ResourceRequirements", "VolumeResourceRequirements", "VolumeNodeAffinity", "PodSchedulingGate"),
        *("TopologySelectorTerm", "TopologySelectorLabelRequirement", "Scheduling", "Overhead"),
        *("DeploymentStrategy", "RollingUpdateDeployment", "DaemonSetUpdateStrategy", "RollingUpdateDaemonSet"),
        *("StatefulSetUpdateStrategy", "RollingUpdateStatefulSetStrategy"),
    }
)

_POD_SPEC = "in the pod's spec (spec.template.spec of a workload)"
_WORKLOAD_SPEC = "in the spec of a workload"
_HOMES = {
    _POD_SPEC: (
        *("affinity", "nodeSelector", "nodeName", "tolerations", "topologySpreadConstraints", "priorityClassName"),
        *("priority", "schedulerName", "schedulingGates", "runtimeClassName", "overhead", "hostNetwork"),
        *("containers", "initContainers", "terminationGracePeriodSeconds", "volumes"),
    ),
    f"{_POD_SPEC}, or at the top of a PriorityClass": ("preemptionPolicy",),
    "under affinity in the pod's spec": ("nodeAffinity", "podAffinity", "podAntiAffinity"),
    "under nodeAffinity, podAffinity or podAntiAffinity": (
        "requiredDuringSchedulingIgnoredDuringExecution",
        "preferredDuringSchedulingIgnoredDuringExecution",
    ),
    "in an item of topologySpreadConstraints": (
        *("maxSkew", "whenUnsatisfiable", "minDomains", "nodeTaintsPolicy", "nodeAffinityPolicy"),
    ),
    "in a spread constraint or a pod affinity term (under podAffinityTerm, if preferred)": (
        *("topologyKey", "labelSelector", "matchLabelKeys"),
    ),
    "in a selector": ("matchLabels", "matchExpressions"),
    "in a toleration": ("tolerationSeconds",),
    "in a container": ("resources", "ports", "readinessProbe"),
    "under a container's resources": ("requests", "limits"),
    "under requests or limits": ("cpu", "memory"),
    "in an item of a container's ports": ("hostPort",),
    _WORKLOAD_SPEC: ("template", "selector", "minReadySeconds"),
    "in the spec of a Deployment, StatefulSet or ReplicaSet": ("replicas",),
    "in the spec of a Deployment; other workloads have updateStrategy": ("strategy",),
    "in the spec of a StatefulSet or DaemonSet; a Deployment has strategy": ("updateStrategy",),
    "in the spec of a Deployment": ("paused",),
    "in the spec of a StatefulSet": ("podManagementPolicy", "volumeClaimTemplates"),
    "in the spec of a Job": ("parallelism", "completions"),
    "under strategy or updateStrategy": ("rollingUpdate",),
    "under rollingUpdate": ("maxSurge", "partition"),
    "under rollingUpdate, or in the spec of a PodDisruptionBudget": ("maxUnavailable",),
    "in the spec of a PodDisruptionBudget": ("minAvailable", "unhealthyPodEvictionPolicy"),
    "under metadata": ("labels", "namespace"),
    "in the spec of a Node": ("taints", "unschedulable"),
    "in the status of a Node": ("allocatable", "capacity"),
    "at the top of a PriorityClass": ("globalDefault",),
    "at the top of a StorageClass": ("volumeBindingMode", "allowedTopologies"),
    "in the spec of a claim": ("storageClassName", "volumeName"),
    "in an item of volumes": ("persistentVolumeClaim",),
    "in the spec of a HorizontalPodAutoscaler": ("minReplicas",),
    "at the top of an object or a template": ("spec", "metadata"),
}
_HOME_OF = {field: home for home, fields in _HOMES.items() for field in fields}
# Also placement fields, but words too common to be blamed wherever they turn up.
_ONLY_IN_PLACE = frozenset({"value", "restartPolicy", "scheduling", "default", "defaultRequest", "status"})
_ONCE_VALID = frozenset({"topologyKeys", "templateGeneration", "rollbackTo", "clusterName", "initializers"})


@lru_cache(maxsize=1024)
def unknown_key_problem(owner: str, key: str, stored: bool) -> str | None:
    """Why `key` is refused in a value of type `owner`, or None if it can be ignored."""
    if key in _ONCE_VALID and owner not in _RULE_TYPES:
        return None
    known = api_types()[owner]
    sibling = near_match(key, known, 0.7 if owner in _RULE_TYPES else 0.8)
    if key in _HOME_OF and not (sibling and near_match(key, [sibling], 0.9)):
        return f"does not belong here: it goes {_HOME_OF[key]}"
    if sibling and (owner in _RULE_TYPES or sibling in _HOME_OF or sibling in _ONLY_IN_PLACE):
        is_newer_field = stored and not near_match(key, [sibling], 0.85)
        return None if is_newer_field else f'unknown field; did you mean "{sibling}"?'
    if owner in _RULE_TYPES and not stored:
        return f"unknown field; the fields here are {', '.join(known)}"
    if not sibling and (elsewhere := near_match(key, _HOME_OF, 0.88)):
        return f'unknown field; did you mean "{elsewhere}", which goes {_HOME_OF[elsewhere]}?'
    return None


def is_rule_type(owner: str) -> bool:
    return owner in _RULE_TYPES
