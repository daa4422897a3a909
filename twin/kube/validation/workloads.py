"""Rules for the kinds that make pods."""

from __future__ import annotations

import msgspec

from twin.kube.selectors import LabelSelector, compile_selector
from twin.kube.shared import Json
from twin.kube.validation.pods import check_pod_or_template
from twin.kube.validation.report import Path, Report, Rule
from twin.kube.validation.values import (
    DNS_LABEL,
    check_at_least,
    check_choice,
    check_count_or_share,
    check_format,
    check_labels,
    items_of,
)


def check_selector(spec: Json, path: Path, report: Report) -> None:
    written, labels = spec.get("selector", {}), spec.get("template", {}).get("metadata", {}).get("labels", {})
    if not written.get("matchLabels") and not written.get("matchExpressions"):
        report.refuse((path, "selector"), "is required, with matchLabels that the template's labels meet")
    elif "matchExpressions" not in written and written["matchLabels"].items() <= labels.items():
        return
    elif not any(".selector" in place or ".metadata" in place for place in report.faults):
        selector = compile_selector(msgspec.convert(written, LabelSelector))
        if not selector.matches(labels):
            report.refuse((((path, "template"), "metadata"), "labels"), f"do not match the selector {selector}")


def check_template(spec: Json, path: Path, report: Report) -> None:
    if "template" not in spec:
        report.refuse((path, "template"), "is required, with metadata.labels and spec.containers")
        return
    claims = (claim.get("metadata", {}).get("name", "") for claim in spec.get("volumeClaimTemplates", ()))
    check_pod_or_template(spec["template"], (path, "template"), report, claims)


def _check_long_running(spec: Json, path: Path, report: Report) -> None:
    check_template(spec, path, report)
    check_at_least(0, spec, path, report, "replicas", "minReadySeconds")
    pod, at = spec.get("template", {}).get("spec", {}), ((path, "template"), "spec")
    if pod.get("restartPolicy", "Always") != "Always":
        report.refuse_new((at, "restartPolicy"), f"must be Always in a {report.kind}")
    if "activeDeadlineSeconds" in pod:
        report.refuse_new((at, "activeDeadlineSeconds"), f"is not allowed in a {report.kind}")


def _replica_set(spec: Json, path: Path, report: Report) -> None:
    _check_long_running(spec, path, report)
    check_selector(spec, path, report)


def _replication_controller(spec: Json, path: Path, report: Report) -> None:
    _check_long_running(spec, path, report)
    selector = spec.get("selector") or spec.get("template", {}).get("metadata", {}).get("labels", {})
    check_labels(selector, (path, "selector"), report)
    check_selector(spec | {"selector": {"matchLabels": selector}}, path, report)


def _deployment(spec: Json, path: Path, report: Report) -> None:
    _replica_set(spec, path, report)
    check_at_least(0, spec, path, report, "revisionHistoryLimit")
    if (deadline := spec.get("progressDeadlineSeconds", 600)) <= spec.get("minReadySeconds", 0):
        report.refuse_new((path, "progressDeadlineSeconds"), f"is {deadline}, and must be more than minReadySeconds")


def _deployment_strategy(strategy: Json, path: Path, report: Report) -> None:
    rolling, at = strategy.get("rollingUpdate", {}), (path, "rollingUpdate")
    if strategy.get("type") == "Recreate" and "rollingUpdate" in strategy:
        report.refuse(at, "must be left out when the type is Recreate")
    surge = check_count_or_share(rolling.get("maxSurge", "25%"), (at, "maxSurge"), report, above_100=True)
    if not check_count_or_share(rolling.get("maxUnavailable", "25%"), (at, "maxUnavailable"), report) and not surge:
        report.refuse((at, "maxUnavailable"), "cannot be 0 when maxSurge is 0")


def _daemon_set(spec: Json, path: Path, report: Report) -> None:
    _replica_set(spec, path, report)
    check_at_least(0, spec, path, report, "revisionHistoryLimit")


def _daemon_set_strategy(strategy: Json, path: Path, report: Report) -> None:
    if strategy.get("type") == "OnDelete":
        return
    rolling, at = strategy.get("rollingUpdate", {}), (path, "rollingUpdate")
    surge = check_count_or_share(rolling.get("maxSurge", 0), (at, "maxSurge"), report)
    unavailable = check_count_or_share(rolling.get("maxUnavailable", 1), (at, "maxUnavailable"), report)
    if surge and unavailable:
        report.refuse_new((at, "maxSurge"), "needs maxUnavailable: 0 in a DaemonSet")
    elif not surge and not unavailable:
        report.refuse((at, "maxUnavailable"), "cannot be 0 when maxSurge is 0")


def _stateful_set(spec: Json, path: Path, report: Report) -> None:
    _replica_set(spec, path, report)
    check_format(spec.get("serviceName"), DNS_LABEL, (path, "serviceName"), report)
    check_at_least(0, spec.get("ordinals", {}), (path, "ordinals"), report, "start")
    for claim, at in items_of(spec, "volumeClaimTemplates", path):
        if not claim.get("metadata", {}).get("name"):
            report.refuse_new(((at, "metadata"), "name"), "is required: each pod's claimName is made from it")
        if "spec" not in claim:
            report.refuse_new((at, "spec"), "is required, with accessModes and resources")
    retention = spec.get("persistentVolumeClaimRetentionPolicy", {})
    for field in filter(retention.get, retention):
        check_choice(retention, field, ("Retain", "Delete"), (path, "persistentVolumeClaimRetentionPolicy"), report)


def _stateful_set_strategy(strategy: Json, path: Path, report: Report) -> None:
    rolling, at = strategy.get("rollingUpdate", {}), (path, "rollingUpdate")
    if strategy.get("type") == "OnDelete" and "rollingUpdate" in strategy:
        report.refuse_new(at, "must be left out when the type is OnDelete")
    check_at_least(0, rolling, at, report, "partition")
    # Behind a feature gate that is off in every release, so the server drops the field.
    if rolling.pop("maxUnavailable", None) is not None:
        report.ignore((at, "maxUnavailable"))


RULES: dict[str, Rule] = {
    "DaemonSetSpec": _daemon_set,
    "DaemonSetUpdateStrategy": _daemon_set_strategy,
    "DeploymentSpec": _deployment,
    "DeploymentStrategy": _deployment_strategy,
    "ReplicaSetSpec": _replica_set,
    "ReplicationControllerSpec": _replication_controller,
    "StatefulSetSpec": _stateful_set,
    "StatefulSetUpdateStrategy": _stateful_set_strategy,
}
