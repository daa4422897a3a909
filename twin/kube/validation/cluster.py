"""Rules for nodes, services, budgets, classes, limit ranges and storage."""

from __future__ import annotations

from itertools import combinations

from twin.kube.quantity import thousandths
from twin.kube.shared import Json
from twin.kube.validation.pods import check_port, requiring
from twin.kube.validation.report import Path, Report, Rule, entry
from twin.kube.validation.resources import check_amounts, check_container_amounts
from twin.kube.validation.values import (
    DNS_LABEL,
    LABEL_KEY,
    SUBDOMAIN,
    check_choice,
    check_count_or_share,
    check_format,
    check_key,
    check_labels,
    check_unique,
    choice_problem,
    items_of,
    require,
)

_SYSTEM_PRIORITIES = {"system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000}
_HIGHEST_USER_PRIORITY = 1_000_000_000
_LIMIT_TYPES = ("Container", "Pod", "PersistentVolumeClaim")
NOT_A_VOLUME_SOURCE = frozenset(
    {
        *("accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity", "persistentVolumeReclaimPolicy"),
        *("storageClassName", "volumeAttributesClassName", "volumeMode"),
    }
)


def _node_spec(spec: Json, path: Path, report: Report) -> None:
    taints = (((taint.get("key"), taint.get("effect")), at) for taint, at in items_of(spec, "taints", path))
    check_unique(taints, "key and effect", report)


def _node_status(status: Json, path: Path, report: Report) -> None:
    for field in ("capacity", "allocatable"):
        check_amounts(status.get(field, {}), (path, field), report)
    if "capacity" in status:
        status.setdefault("allocatable", dict(status["capacity"]))


def _service(spec: Json, path: Path, report: Report) -> None:
    check_labels(spec.get("selector", {}), (path, "selector"), report)
    ports = items_of(spec, "ports", path)
    if spec.get("type") == "ExternalName":
        require(spec, path, report, "externalName")
    elif not ports and "None" not in (spec.get("clusterIP"), *spec.get("clusterIPs", ())):
        require(spec, path, report, "ports")
    for port, at in ports:
        require(port, at, report, "port", *(["name"] if len(ports) > 1 else []))
        check_port(port, "port", at, report)
        check_format(port.get("name"), DNS_LABEL, (at, "name"), report)
    if len(ports) > 1:
        check_unique(((port.get("name"), (at, "name")) for port, at in ports), "name", report)
        check_unique((((port.get("port"), port.get("protocol", "TCP")), at) for port, at in ports), "port", report)


def _budget(spec: Json, path: Path, report: Report) -> None:
    if "minAvailable" in spec and "maxUnavailable" in spec:
        report.refuse(path, "minAvailable and maxUnavailable cannot both be set")
    for field in ("minAvailable", "maxUnavailable"):
        check_count_or_share(spec.get(field, 0), (path, field), report)


def _priority_class(priority: Json, path: Path, report: Report) -> None:
    name, value = priority.get("metadata", {}).get("name", ""), priority.get("value", 0)
    if not name.startswith("system-"):
        if value > _HIGHEST_USER_PRIORITY:
            report.refuse_new((path, "value"), f"must be at most {_HIGHEST_USER_PRIORITY}")
    elif _SYSTEM_PRIORITIES.get(name) != value or priority.get("globalDefault"):
        report.refuse_new(((path, "metadata"), "name"), "names that start with system- are reserved for Kubernetes")


def _runtime_class(runtime: Json, path: Path, report: Report) -> None:
    require(runtime, path, report, "handler")
    check_format(runtime.get("handler"), DNS_LABEL, (path, "handler"), report)
    check_container_amounts(runtime.get("overhead", {}).get("podFixed", {}), ((path, "overhead"), "podFixed"), report)
    check_labels(runtime.get("scheduling", {}).get("nodeSelector", {}), ((path, "scheduling"), "nodeSelector"), report)


def _limit_range(spec: Json, path: Path, report: Report) -> None:
    check_unique(((limit.get("type"), (at, "type")) for limit, at in items_of(spec, "limits", path)), "type", report)


def _limit(limit: Json, path: Path, report: Report) -> None:
    kind = limit.get("type", "")
    if kind not in _LIMIT_TYPES and "/" not in kind:
        report.refuse_new((path, "type"), choice_problem(kind, _LIMIT_TYPES))
    rising = ("min", "defaultRequest", "default", "max")
    for field in rising:
        if kind == "Pod" and field.startswith("default") and limit.get(field):
            report.refuse_new((path, field), "is allowed only with the type Container")
        elif kind in ("Pod", "Container"):
            check_container_amounts(limit.get(field, {}), (path, field), report)
    for resource, ratio in limit.get("maxLimitRequestRatio", {}).items():
        least, most = (thousandths(limit.get(field, {}).get(resource, 0)) for field in ("min", "max"))
        if thousandths(ratio) < 1000 or (most and thousandths(ratio) * least > most * 1000):
            report.refuse_new(
                entry((path, "maxLimitRequestRatio"), resource), "must be from 1 up to max divided by min"
            )
    if kind == "PersistentVolumeClaim" and not any("storage" in limit.get(field, ()) for field in ("min", "max")):
        report.refuse_new(path, "needs a min or a max for storage")
    for lower, upper in combinations(rising, 2):
        for resource, amount in limit.get(lower, {}).items():
            if thousandths(amount) > thousandths(bound := limit.get(upper, {}).get(resource, amount)):
                report.refuse_new(entry((path, lower), resource), f"{amount} must not exceed {upper}, {bound}")


def _storage_class(storage: Json, path: Path, report: Report) -> None:
    require(storage, path, report, "provisioner")
    check_format(storage.get("provisioner", "").lower(), LABEL_KEY, (path, "provisioner"), report)
    if storage.get("reclaimPolicy") == "Recycle":
        report.refuse_new((path, "reclaimPolicy"), choice_problem("Recycle", ("Delete", "Retain")))


def _topology_term(term: Json, path: Path, report: Report) -> None:
    requirements = items_of(term, "matchLabelExpressions", path)
    check_unique(((requirement.get("key"), (at, "key")) for requirement, at in requirements), "key", report)
    for requirement, at in requirements:
        check_key(requirement.get("key", ""), (at, "key"), report)
        require(requirement, at, report, "values")
        check_unique(((value, (at, "values")) for value in requirement.get("values", ())), "value", report)


def _check_storage(spec: Json, amounts: Json, amounts_path: Path, path: Path, report: Report) -> None:
    require(spec, path, report, "accessModes")
    if "ReadWriteOncePod" in spec.get("accessModes", ()) and len(set(spec["accessModes"])) > 1:
        report.refuse_new((path, "accessModes"), "ReadWriteOncePod cannot be combined with other modes")
    if thousandths(amounts.get("storage", 0)) <= 0:
        report.refuse_new(entry(amounts_path, "storage"), "is required, and must be more than 0")
    check_format(spec.get("storageClassName"), SUBDOMAIN, (path, "storageClassName"), report)


def _claim(spec: Json, path: Path, report: Report) -> None:
    _check_storage(spec, spec.get("resources", {}).get("requests", {}), ((path, "resources"), "requests"), path, report)


def _volume(spec: Json, path: Path, report: Report) -> None:
    _check_storage(spec, spec.get("capacity", {}), (path, "capacity"), path, report)
    if len(spec.keys() - NOT_A_VOLUME_SOURCE) != 1:
        report.refuse_new(path, "needs exactly one volume type, such as csi, local or hostPath")
    if "local" in spec and "nodeAffinity" not in spec:
        report.refuse_new((path, "nodeAffinity"), "is required for a local volume")


def _csi_driver(spec: Json, path: Path, report: Report) -> None:
    if "fsGroupPolicy" in spec:
        check_choice(spec, "fsGroupPolicy", ("ReadWriteOnceWithFSType", "File", "None"), path, report)


def _csi_node(spec: Json, path: Path, report: Report) -> None:
    drivers = items_of(spec, "drivers", path)
    check_unique(((driver.get("name"), (at, "name")) for driver, at in drivers), "driver", report)
    for driver, at in drivers:
        require(driver, at, report, "name", "nodeID")
        if (count := driver.get("allocatable", {}).get("count", 0)) < 0:
            report.refuse(((at, "allocatable"), "count"), f"must be at least 0, not {count}")


def _attachment(spec: Json, path: Path, report: Report) -> None:
    require(spec, path, report, "attacher", "nodeName")
    if len(spec.get("source", ())) != 1:
        report.refuse_new((path, "source"), "needs exactly one of persistentVolumeName and inlineVolumeSpec")


RULES: dict[str, Rule] = {
    "CSIDriverSpec": _csi_driver,
    "CSINodeSpec": _csi_node,
    "CSIPersistentVolumeSource": requiring("driver", "volumeHandle"),
    "LimitRangeItem": _limit,
    "LimitRangeSpec": _limit_range,
    "LocalVolumeSource": requiring("path"),
    "NodeSpec": _node_spec,
    "NodeStatus": _node_status,
    "PersistentVolumeClaimSpec": _claim,
    "PersistentVolumeSpec": _volume,
    "PodDisruptionBudgetSpec": _budget,
    "PriorityClass": _priority_class,
    "RuntimeClass": _runtime_class,
    "ServiceSpec": _service,
    "StorageClass": _storage_class,
    "TopologySelectorTerm": _topology_term,
    "VolumeAttachmentSpec": _attachment,
    "VolumeNodeAffinity": requiring("required"),
}
