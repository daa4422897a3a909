"""What the API server fills in when it stores an object, by the type that holds each field."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from twin.kube.releases.schema import api_types, field_type, item_type
from twin.kube.selectors import NAMESPACE_NAME
from twin.kube.shared import Json

_NESTED = (dict, list)
_FILE_MODE = {"defaultMode": 0o644}
_RBD = {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"}
_SCALE_IO = {"storageMode": "ThinProvisioned", "fsType": "xfs"}

_FIXED: dict[str, Json] = {
    "AzureDiskVolumeSource": {"cachingMode": "ReadWrite", "fsType": "ext4", "kind": "Shared", "readOnly": False},
    "CSIDriver": {"spec": {}},
    "CSIDriverSpec": {
        "attachRequired": True,
        "fsGroupPolicy": "ReadWriteOnceWithFSType",
        "volumeLifecycleModes": ["Persistent"],
        **dict.fromkeys(("podInfoOnMount", "requiresRepublish", "seLinuxMount", "storageCapacity"), False),
    },
    "ClientIPConfig": {"timeoutSeconds": 10800},
    "ConfigMapVolumeSource": _FILE_MODE,
    "Container": {
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
        "resources": {},
    },
    "ContainerPort": {"protocol": "TCP"},
    "CronJobSpec": {
        "concurrencyPolicy": "Allow",
        "suspend": False,
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
    },
    "DaemonSetSpec": {"revisionHistoryLimit": 10, "updateStrategy": {}},
    "DaemonSetUpdateStrategy": {"type": "RollingUpdate"},
    "DeploymentSpec": {"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600, "strategy": {}},
    "DeploymentStrategy": {"type": "RollingUpdate"},
    "DownwardAPIVolumeSource": _FILE_MODE,
    "GRPCAction": {"service": ""},
    "HTTPGetAction": {"path": "/", "scheme": "HTTP"},
    "HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "HostPathVolumeSource": {"type": ""},
    "ISCSIPersistentVolumeSource": {"iscsiInterface": "default"},
    "ISCSIVolumeSource": {"iscsiInterface": "default"},
    "Node": {"spec": {}},
    "ObjectFieldSelector": {"apiVersion": "v1"},
    "PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
    "PersistentVolumeSpec": {"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem"},
    "PodFailurePolicyOnPodConditionsPattern": {"status": "True"},
    "PodSpec": {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    },
    "PodTemplateSpec": {"metadata": {}},
    "PriorityClass": {"preemptionPolicy": "PreemptLowerPriority", "value": 0},
    "Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
    "ProjectedVolumeSource": _FILE_MODE,
    "RBDPersistentVolumeSource": _RBD,
    "RBDVolumeSource": _RBD,
    "ReplicaSetSpec": {"replicas": 1},
    "ReplicationControllerSpec": {"replicas": 1},
    "ResourceFieldSelector": {"divisor": "0"},
    "RollingUpdateDaemonSet": {"maxUnavailable": 1, "maxSurge": 0},
    "RollingUpdateDeployment": {"maxUnavailable": "25%", "maxSurge": "25%"},
    "RollingUpdateStatefulSetStrategy": {"partition": 0},
    "ScaleIOPersistentVolumeSource": _SCALE_IO,
    "ScaleIOVolumeSource": _SCALE_IO,
    "Secret": {"type": "Opaque"},
    "SecretVolumeSource": _FILE_MODE,
    "ServiceAccountTokenProjection": {"expirationSeconds": 3600},
    "ServicePort": {"protocol": "TCP"},
    "ServiceSpec": {"type": "ClusterIP", "sessionAffinity": "None"},
    "StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
    "StatefulSetSpec": {
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "podManagementPolicy": "OrderedReady",
        "serviceName": "",
        "updateStrategy": {},
        "persistentVolumeClaimRetentionPolicy": {},
    },
    "StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
}


def with_defaults(manifest: Json, type_name: str) -> Json:
    """A copy of a clean manifest, or of a part of that type, as the API server would store it.

    Like the server's, it has no empty lists or maps. Of a kind that is not modelled, little is known.
    """
    defaulted: Json = _defaulted(manifest, type_name)
    return defaulted


def _defaulted(value: Any, type_name: str) -> Any:
    if isinstance(value, list):
        inner = item_type(type_name)
        return [_defaulted(item, inner) if isinstance(item, _NESTED) else item for item in value]
    if not isinstance(value, dict):
        return value
    fixed, types, derive = _rules_of(type_name)
    fields = fixed | value
    if types and not all(value.values()):
        fields = fixed | {key: item for key, item in value.items() if item or not _is_unset(type_name, key, item)}
    if derive:
        derive(fields)
    for key, item in fields.items():
        if type(item) is not str and isinstance(item, _NESTED):
            fields[key] = _defaulted(item, types.get(key, ""))
    return fields


@lru_cache(maxsize=1024)
def _rules_of(type_name: str) -> tuple[Json, dict[str, str], Callable[[Json], None] | None]:
    return _FIXED.get(type_name, {}), api_types().get(type_name, {}), _DERIVED.get(type_name)


def _is_unset(owner: str, field: str, empty: Any) -> bool:
    """Whether the server cannot tell an empty value from none."""
    if field_type(owner, field).startswith(("list of ", "map of ")) or owner == "Probe" or field == "minReadySeconds":
        return True
    return empty == "" and field in _FIXED.get(owner, ())


def _own(holder: Json, field: str) -> Any:
    """Puts a copy in place of a field's value, so that the copy can be changed. None if there is no such field."""
    if field in holder:
        holder[field] = _defaulted(holder[field], "")
    return holder.get(field)


def _container(container: Json) -> None:
    name, _, digest = container.get("image", "").partition("@")
    tag = name.rpartition("/")[2].partition(":")[2]
    container.setdefault("imagePullPolicy", "Always" if tag == "latest" or not (tag or digest) else "IfNotPresent")


def _volume(volume: Json) -> None:
    if volume.keys() <= {"name"}:
        volume["emptyDir"] = {}


def _pod_spec(spec: Json) -> None:
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account


def _pod(pod: Json) -> None:
    """Only a pod gets these, and not a template."""
    if (spec := _own(pod, "spec")) is None:
        return
    spec.setdefault("enableServiceLinks", True)
    for container in (*spec.get("containers", ()), *spec.get("initContainers", ())):
        if limits := container.get("resources", {}).get("limits"):
            container["resources"]["requests"] = limits | container["resources"].get("requests", {})
        for port in container.get("ports", ()) if spec.get("hostNetwork") else ():
            port["hostPort"] = port.get("hostPort") or port.get("containerPort")


def _rolling_strategy(strategy: Json) -> None:
    if strategy["type"] == "RollingUpdate":
        strategy.setdefault("rollingUpdate", {})


def _stateful_set_strategy(strategy: Json) -> None:
    """A type that is given brings no partition with it."""
    if "type" not in strategy:
        strategy["type"] = "RollingUpdate"
        strategy.setdefault("rollingUpdate", {})


def _stateful_set(spec: Json) -> None:
    for claim in _own(spec, "volumeClaimTemplates") or ():
        claim |= {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"}}


def _claim(spec: Json) -> None:
    """Either field for a claim's source fills in the other, unless the source is in another namespace."""
    source = spec.get("dataSourceRef") or spec.get("dataSource")
    if source and not source.get("namespace"):
        spec.setdefault("dataSource", source)
        spec.setdefault("dataSourceRef", source)


def _labelled_as_its_pods(workload: Json) -> None:
    labels = workload.get("spec", {}).get("template", {}).get("metadata", {}).get("labels")
    if labels and not workload.get("metadata", {}).get("labels"):
        workload["metadata"] = workload.get("metadata", {}) | {"labels": labels}


def _job(job: Json) -> None:
    """A CronJob's template of a Job gets none of these."""
    _labelled_as_its_pods(job)
    spec = job["spec"] = {"completionMode": "NonIndexed", "suspend": False, "manualSelector": False} | job.get(
        "spec", {}
    )
    if "parallelism" not in spec:
        spec.setdefault("completions", 1)
    spec.setdefault("parallelism", 1)
    spec.setdefault("backoffLimit", 2**31 - 1 if "backoffLimitPerIndex" in spec else 6)
    spec.setdefault("podReplacementPolicy", "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")


def _service(spec: Json) -> None:
    if spec["sessionAffinity"] == "ClientIP":
        spec["sessionAffinityConfig"] = {"clientIP": {}} | spec.get("sessionAffinityConfig", {})
    else:
        spec.pop("sessionAffinityConfig", None)
    for port in _own(spec, "ports") or ():
        port["targetPort"] = port.get("targetPort") or port.get("port")
    is_external = spec["type"] in ("NodePort", "LoadBalancer") or (
        spec["type"] == "ClusterIP" and "externalIPs" in spec
    )
    for field, default, applies in (
        ("externalTrafficPolicy", "Cluster", is_external),
        ("internalTrafficPolicy", "Cluster", spec["type"] != "ExternalName"),
        ("allocateLoadBalancerNodePorts", True, spec["type"] == "LoadBalancer"),
        ("loadBalancerClass", None, spec["type"] == "LoadBalancer"),
    ):
        if not applies:
            spec.pop(field, None)
        elif default is not None:
            spec.setdefault(field, default)


def _node(spec: Json) -> None:
    if ranges := spec.get("podCIDRs") or ([spec["podCIDR"]] if spec.get("podCIDR") else []):
        spec |= {"podCIDR": spec.get("podCIDR") or ranges[0], "podCIDRs": ranges}


def _replication_controller(spec: Json) -> None:
    if labels := spec.get("template", {}).get("metadata", {}).get("labels"):
        spec.setdefault("selector", labels)


def _limit(limit: Json) -> None:
    if limit.get("type") == "Container":
        limit["default"] = limit.get("max", {}) | limit.get("default", {})
        limit["defaultRequest"] = limit.get("min", {}) | limit["default"] | limit.get("defaultRequest", {})
        for field in [field for field in ("default", "defaultRequest") if not limit[field]]:
            del limit[field]


def _autoscaler(spec: Json) -> None:
    target = {"type": "Utilization", "averageUtilization": 80}
    spec.setdefault("metrics", [{"type": "Resource", "resource": {"name": "cpu", "target": target}}])


def _behavior(behavior: Json) -> None:
    everything = {"type": "Percent", "value": 100, "periodSeconds": 15}
    four = {"type": "Pods", "value": 4, "periodSeconds": 15}
    up = {"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": [four, everything]}
    behavior["scaleUp"] = up | behavior.get("scaleUp", {})
    behavior["scaleDown"] = {"selectPolicy": "Max", "policies": [everything]} | behavior.get("scaleDown", {})


def _namespace(namespace: Json) -> None:
    metadata = namespace["metadata"] = dict(namespace.get("metadata", {}))
    metadata["labels"] = metadata.get("labels", {}) | {NAMESPACE_NAME: metadata.get("name", "")}
    namespace["spec"] = {
        "finalizers": list(dict.fromkeys([*namespace.get("spec", {}).get("finalizers", ()), "kubernetes"]))
    }


# Defaults that depend on other fields. Each changes its argument, which has the fixed ones already.
# What the argument holds is still the original's, and may be changed only after `_own`.
_DERIVED: dict[str, Callable[[Json], None]] = {
    "Container": _container,
    "DaemonSetUpdateStrategy": _rolling_strategy,
    "DeploymentStrategy": _rolling_strategy,
    "HorizontalPodAutoscalerBehavior": _behavior,
    "HorizontalPodAutoscalerSpec": _autoscaler,
    "Job": _job,
    "LimitRangeItem": _limit,
    "Namespace": _namespace,
    "NodeSpec": _node,
    "PersistentVolumeClaimSpec": _claim,
    "Pod": _pod,
    "PodSpec": _pod_spec,
    "ReplicationController": _labelled_as_its_pods,
    "ReplicationControllerSpec": _replication_controller,
    "ServiceSpec": _service,
    "StatefulSetSpec": _stateful_set,
    "StatefulSetUpdateStrategy": _stateful_set_strategy,
    "Volume": _volume,
}
