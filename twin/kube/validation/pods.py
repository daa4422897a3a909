"""Rules for metadata, containers and pod specs."""

from __future__ import annotations

import re
from collections.abc import Iterable

from twin.kube.faults import shown, suggestion
from twin.kube.quantity import thousandths
from twin.kube.shared import Json
from twin.kube.validation.placement import check_distinct_constraints, check_label_keys_against_selectors
from twin.kube.validation.report import Path, Report, Rule, entry
from twin.kube.validation.resources import check_container_amounts, check_pod_level, check_requirements
from twin.kube.validation.values import (
    DNS_LABEL,
    LABEL_KEY,
    PORT_NAME,
    SUBDOMAIN,
    check_at_least,
    check_choice,
    check_distinct,
    check_format,
    check_key,
    check_labels,
    check_unique,
    items_of,
    require,
)

NEWER_TOLERATION_OPERATORS = ("Gt", "Lt")
_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_WHOLE_NUMBER = re.compile(r"0|-[0-9]{1,10}|[1-9][0-9]{0,9}")
_VARIABLE_NAME = re.compile(r"[ -<>-~]+")
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_PROBE_TIMES = ("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
_NAMES_IN_SPEC = {
    **dict.fromkeys(("nodeName", "priorityClassName", "runtimeClassName", "serviceAccountName"), SUBDOMAIN),
    **dict.fromkeys(("hostname", "subdomain"), DNS_LABEL),
}


def _metadata(metadata: Json, path: Path, report: Report) -> None:
    if "labels" in metadata:
        check_labels(metadata["labels"], (path, "labels"), report)
    if report.stored:
        return
    for key in metadata.get("annotations", ()):
        check_key(key.lower(), entry((path, "annotations"), key), report)
    if "finalizers" in metadata:
        for index, finalizer in enumerate(metadata["finalizers"]):
            check_key(finalizer, ((path, "finalizers"), index), report)
    if "ownerReferences" in metadata and sum(each.get("controller", 0) for each in metadata["ownerReferences"]) > 1:
        report.refuse((path, "ownerReferences"), "only one owner can be the controller")


def check_port(port: Json, field: str, path: Path, report: Report) -> None:
    if not 0 <= port.get(field, 0) <= 65535:
        report.refuse((path, field), f"must be from 1 to 65535, not {port[field]}")


def _container_port(port: Json, path: Path, report: Report) -> None:
    require(port, path, report, "containerPort")
    check_port(port, "containerPort", path, report)
    check_port(port, "hostPort", path, report)
    check_format(port.get("name"), PORT_NAME, (path, "name"), report)


def _env_var(variable: Json, path: Path, report: Report) -> None:
    if not _VARIABLE_NAME.fullmatch(variable.get("name", "")):
        report.refuse_new((path, "name"), "is required, in printable ASCII without '='")
    if variable.get("value") and "valueFrom" in variable:
        report.refuse_new((path, "valueFrom"), "cannot be used together with value")
    elif "valueFrom" in variable and len(variable["valueFrom"]) != 1:
        report.refuse_new((path, "valueFrom"), "needs exactly one source, such as secretKeyRef or fieldRef")


def _probe(probe: Json, path: Path, report: Report) -> None:
    check_at_least(0, probe, path, report, *_PROBE_TIMES)
    if len(probe.keys() & {"exec", "httpGet", "tcpSocket", "grpc"}) != 1:
        report.refuse_new(path, "needs exactly one of exec, httpGet, tcpSocket and grpc")


def _probe_target(action: Json, path: Path, report: Report) -> None:
    require(action, path, report, "port")
    if isinstance(action.get("port"), str):
        check_format(action["port"], PORT_NAME, (path, "port"), report)
    else:
        check_port(action, "port", path, report)


def _container(container: Json, path: Path, report: Report) -> None:
    is_init = path[0][1] == "initContainers"
    # Other uses than a sidecar's are behind a feature gate that is off in the recorded releases, which drop them.
    if "restartPolicy" in container and not (is_init and container["restartPolicy"] == "Always"):
        del container["restartPolicy"]
        report.ignore((path, "restartPolicy"))
    if not report.stored:
        _check_new_container(container, is_init, path, report)


def _check_new_container(container: Json, is_init: bool, path: Path, report: Report) -> None:
    require(container, path, report, "name", "image")
    check_format(container.get("name"), DNS_LABEL, (path, "name"), report)
    if "ports" in container:
        ports = items_of(container, "ports", path)
        check_unique(((port["name"], (at, "name")) for port, at in ports if port.get("name")), "name", report)
    check_distinct(container, "volumeMounts", "mountPath", path, report)
    if report.kind == "Pod" and container.get("image", "") != container.get("image", "").strip():
        report.refuse((path, "image"), "must not start or end with a space")
    for field in ("livenessProbe", "startupProbe"):
        if field in container and container[field].get("successThreshold", 1) > 1:
            report.refuse(((path, field), "successThreshold"), "must be 1")
    if is_init and "restartPolicy" not in container:
        for field in (*_PROBES, "lifecycle"):
            if field in container:
                report.refuse((path, field), "is allowed on an init container only with restartPolicy: Always")


def _volume(volume: Json, path: Path, report: Report) -> None:
    require(volume, path, report, "name")
    check_format(volume.get("name"), DNS_LABEL, (path, "name"), report)
    if thousandths(volume.get("emptyDir", {}).get("sizeLimit", 0)) < 0:
        report.refuse_new(((path, "emptyDir"), "sizeLimit"), "must be at least 0")
    if len(sources := sorted(volume.keys() - {"name"})) > 1:
        report.refuse_new((path, sources[1]), f"a volume has one source, not {' and '.join(sources)}")


def _check_host_ports(containers: Iterable[tuple[Json, Path]], host_network: bool, report: Report) -> None:
    claimed = []
    for container, container_path in containers:
        for port, at in items_of(container, "ports", container_path):
            host_port = port.get("hostPort") or (
                port.get("containerPort") if host_network and report.kind == "Pod" else 0
            )
            if host_port and host_network and host_port != port.get("containerPort"):
                report.refuse_new((at, "hostPort"), "must equal containerPort when hostNetwork is true")
            if host_port:
                claimed.append(
                    (f"{port.get('protocol', 'TCP')}/{port.get('hostIP', '')}/{host_port}", (at, "hostPort"))
                )
    check_unique(claimed, "host port", report)


def _pod_spec(spec: Json, path: Path, report: Report) -> None:
    if not spec.get("containers"):
        report.refuse((path, "containers"), "needs at least one container")
    if spec.get("schedulerName") == "":
        del spec["schedulerName"]
    if spec.get("terminationGracePeriodSeconds", 0) < 0:
        spec["terminationGracePeriodSeconds"] = 1
    for toleration in spec.get("tolerations", ()):
        if toleration.get("operator") in NEWER_TOLERATION_OPERATORS:
            spec["tolerations"] = [
                t for t in spec["tolerations"] if t.get("operator") not in NEWER_TOLERATION_OPERATORS
            ]
            report.ignore((path, "tolerations[operator Gt or Lt]"))
            break
    if "nodeSelector" in spec:
        check_labels(spec["nodeSelector"], (path, "nodeSelector"), report)
    if "overhead" in spec:
        check_container_amounts(spec["overhead"], (path, "overhead"), report)
    if not report.stored:
        _check_new_pod_spec(spec, path, report)


def _check_new_pod_spec(spec: Json, path: Path, report: Report) -> None:
    main, init = items_of(spec, "containers", path), items_of(spec, "initContainers", path)
    if len(main) + len(init) > 1:
        check_unique(((container.get("name"), (at, "name")) for container, at in main + init), "name", report)
    _check_host_ports(main, spec.get("hostNetwork", False), report)
    for alone in init:
        _check_host_ports([alone], False, report)
    for field in ("volumes", "schedulingGates"):
        check_distinct(spec, field, "name", path, report)
    for field, form in _NAMES_IN_SPEC.items():
        if field in spec:
            check_format(spec[field], form, (path, field), report)
    check_distinct_constraints(spec, "topologySpreadConstraints", path, report)
    check_at_least(1, spec, path, report, "activeDeadlineSeconds")
    if spec.get("ephemeralContainers"):
        report.refuse((path, "ephemeralContainers"), "cannot be set when an object is created")
    if spec.get("runtimeClassName") == "":
        report.refuse((path, "runtimeClassName"), "must not be empty")
    if spec.get("dnsPolicy") == "None":
        require(spec.get("dnsConfig", {}), (path, "dnsConfig"), report, "nameservers")
    if "os" in spec:
        check_choice(spec["os"], "name", ("linux", "windows"), (path, "os"), report)
    claims = {claim.get("name") for claim in spec["resourceClaims"]} if "resourceClaims" in spec else ()
    for container, at in main + init:
        for claim, claim_path in items_of(container.get("resources", {}), "claims", (at, "resources")):
            if claim.get("name") not in claims:
                report.refuse(claim_path, "is not among the pod's resourceClaims")
    if "resources" in spec:
        check_pod_level(spec, path, report)


def check_pod_or_template(pod: Json, path: Path, report: Report, claim_templates: Iterable[str] = ()) -> None:
    """The rules that need both the metadata and the spec."""
    spec, metadata, spec_path = pod.get("spec", {}), pod.get("metadata", {}), (path, "spec")
    if "spec" not in pod:
        report.refuse((spec_path, "containers"), "needs at least one container")
    if report.stored:
        return
    check_label_keys_against_selectors(spec, metadata.get("labels", {}) if not path else {}, spec_path, report)
    cost = metadata.get("annotations", {}).get(_DELETION_COST)
    if cost is not None and not (_WHOLE_NUMBER.fullmatch(cost) and -(2**31) <= int(cost) < 2**31):
        report.refuse(entry(((path, "metadata"), "annotations"), _DELETION_COST), "must be a 32-bit whole number")
    mounts = []
    for field in ("containers", "initContainers"):
        for index, container in enumerate(spec.get(field, ())):
            mounts += items_of(container, "volumeMounts", ((spec_path, field), index))
    if mounts:
        volumes = {*(volume.get("name", "") for volume in spec.get("volumes", ())), *claim_templates}
        for mount, at in mounts:
            if (name := mount.get("name", "")) not in volumes and len(report.faults) < 20:
                report.refuse((at, "name"), f"there is no volume {shown(name)}{suggestion(name, volumes)}")


def _pod(pod: Json, path: Path, report: Report) -> None:
    check_pod_or_template(pod, path, report)
    spec = pod.get("spec", {})
    if spec.get("nodeName") and spec.get("schedulingGates"):
        report.refuse_new(((path, "spec"), "nodeName"), "cannot be set while there are schedulingGates")


def _gate(gate: Json, path: Path, report: Report) -> None:
    require(gate, path, report, "name")
    check_format(gate.get("name"), LABEL_KEY, (path, "name"), report)


def requiring(*fields: str) -> Rule:
    return lambda value, path, report: require(value, path, report, *fields)


RULES: dict[str, Rule] = {
    "Container": _container,
    "ContainerPort": _container_port,
    "EnvVar": _env_var,
    "EphemeralVolumeSource": requiring("volumeClaimTemplate"),
    "HTTPGetAction": _probe_target,
    "HostPathVolumeSource": requiring("path"),
    "ObjectMeta": _metadata,
    "OwnerReference": requiring("apiVersion", "kind", "name", "uid"),
    "PersistentVolumeClaimTemplate": requiring("spec"),
    "PersistentVolumeClaimVolumeSource": requiring("claimName"),
    "Pod": _pod,
    "PodSchedulingGate": _gate,
    "PodSpec": _pod_spec,
    "Probe": _probe,
    "ResourceRequirements": check_requirements,
    "TCPSocketAction": _probe_target,
    "Volume": _volume,
    "VolumeMount": requiring("mountPath"),
}
