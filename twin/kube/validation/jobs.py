"""Rules for Jobs and CronJobs."""

from __future__ import annotations

import re

from twin.kube.cron import parse_schedule, parse_zone
from twin.kube.jobs import count_of, parse_indexes
from twin.kube.shared import Json
from twin.kube.validation.report import Path, Report, Rule
from twin.kube.validation.values import check_at_least, check_choice, items_of, require
from twin.kube.validation.workloads import check_selector, check_template

_MOST_INDEXES_AT_ONCE = 100_000
_INTERVALS = re.compile(r"[0-9]{1,10}(-[0-9]{1,10})?(,[0-9]{1,10}(-[0-9]{1,10})?)*")


def _job(spec: Json, path: Path, report: Report) -> None:
    check_template(spec, path, report)
    counts = ("parallelism", "completions", "backoffLimit", "backoffLimitPerIndex", "maxFailedIndexes")
    check_at_least(0, spec, path, report, *counts, "activeDeadlineSeconds", "ttlSecondsAfterFinished")
    restarts = spec.get("template", {}).get("spec", {}).get("restartPolicy")
    at = (((path, "template"), "spec"), "restartPolicy")
    if restarts not in ("OnFailure", "Never"):
        report.refuse_new(at, "must be OnFailure or Never in a Job")
    elif restarts != "Never" and "podFailurePolicy" in spec:
        report.refuse_new(at, "must be Never in a Job with a podFailurePolicy")
    if spec.get("manualSelector") and report.kind == "CronJob":
        report.refuse_new((path, "manualSelector"), "is not allowed in a CronJob")
    elif spec.get("manualSelector"):
        check_selector(spec, path, report)
    elif any(spec.get("selector", {}).values()):
        report.refuse_new((path, "selector"), "is generated for a Job; leave it out, or set manualSelector: true")
    if "managedBy" in spec and not re.fullmatch(r"(?=.{1,63}$)[a-z0-9.-]+/\S+", spec["managedBy"]):
        report.refuse_new((path, "managedBy"), "must be a domain and a path, such as example.com/queue")
    _check_indexes(spec, path, report)
    _check_failure_rules(spec, path, report)
    _check_success_rules(spec, path, report)


def _check_indexes(spec: Json, path: Path, report: Report) -> None:
    if spec.get("completionMode") != "Indexed":
        for field in filter(spec.__contains__, ("backoffLimitPerIndex", "maxFailedIndexes", "successPolicy")):
            report.refuse_new((path, field), "needs completionMode: Indexed")
        return
    # Only a Job gets a default for it, and not a CronJob's template.
    if "completions" not in spec and ("parallelism" in spec or report.kind == "CronJob"):
        report.refuse((path, "completions"), "is required when completionMode is Indexed")
    if spec.get("parallelism", 1) > _MOST_INDEXES_AT_ONCE:
        report.refuse_new((path, "parallelism"), f"must be at most {_MOST_INDEXES_AT_ONCE} in an Indexed Job")
    if "maxFailedIndexes" in spec and "backoffLimitPerIndex" not in spec:
        report.refuse_new((path, "backoffLimitPerIndex"), "is required with maxFailedIndexes")
    if spec.get("maxFailedIndexes", 0) > spec.get("completions", 1):
        report.refuse_new((path, "maxFailedIndexes"), "must be at most completions")


def _check_failure_rules(spec: Json, path: Path, report: Report) -> None:
    if "podFailurePolicy" in spec and spec.get("podReplacementPolicy", "Failed") != "Failed":
        report.refuse_new((path, "podReplacementPolicy"), "must be Failed in a Job with a podFailurePolicy")
    pod = spec.get("template", {}).get("spec", {})
    names = [each.get("name") for each in (*pod.get("containers", ()), *pod.get("initContainers", ()))]
    for rule, at in items_of(spec.get("podFailurePolicy", {}), "rules", (path, "podFailurePolicy")):
        check_choice(rule, "action", ("Count", "FailIndex", "FailJob", "Ignore"), at, report)
        if rule.get("action") == "FailIndex" and "backoffLimitPerIndex" not in spec:
            report.refuse_new((at, "action"), "needs backoffLimitPerIndex")
        if ("onExitCodes" in rule) == bool(rule.get("onPodConditions")):
            report.refuse_new(at, "needs either onExitCodes or onPodConditions")
        if (codes := rule.get("onExitCodes")) is None:
            continue
        at, values = (at, "onExitCodes"), codes.get("values", [])
        check_choice(codes, "operator", ("In", "NotIn"), at, report)
        require(codes, at, report, "values")
        if values != sorted(set(values)) or (0 in values and codes.get("operator") == "In"):
            report.refuse_new((at, "values"), "must be in rising order, and without 0 for the operator In")
        if "containerName" in codes and codes["containerName"] not in names:
            report.refuse_new((at, "containerName"), "must name one of the pod's containers")


def _check_success_rules(spec: Json, path: Path, report: Report) -> None:
    if "successPolicy" not in spec:
        return
    path, completions = (path, "successPolicy"), spec.get("completions", 1)
    require(spec["successPolicy"], path, report, "rules")
    for rule, at in items_of(spec["successPolicy"], "rules", path):
        text, most = rule.get("succeededIndexes"), completions
        if text is None and "succeededCount" not in rule:
            report.refuse_new(at, "needs succeededIndexes or succeededCount")
        elif text:
            ends = [int(end) for end in re.split("[,-]", text)] if _INTERVALS.fullmatch(text) else [completions]
            if ends != sorted(set(ends)) or ends[-1] >= completions:
                report.refuse_new((at, "succeededIndexes"), "must be rising indexes below completions, such as 0,2-4")
            most = count_of(parse_indexes(text), completions)
        if not 0 <= rule.get("succeededCount", 0) <= most:
            report.refuse_new((at, "succeededCount"), f"must be from 0 to {most}, the number of its indexes")


def _cron_job(spec: Json, path: Path, report: Report) -> None:
    require(spec, path, report, "schedule")
    if "spec" not in spec.get("jobTemplate", {}):
        report.refuse(((path, "jobTemplate"), "spec"), "is required, with the template of the pods")
    limits = ("startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit")
    check_at_least(0, spec, path, report, *limits)
    if "TZ" in spec.get("schedule", ""):
        report.refuse_new((path, "schedule"), "cannot use TZ or CRON_TZ; use timeZone")
    for field, parse in (("schedule", parse_schedule), ("timeZone", parse_zone)):
        try:
            if field in spec:
                parse(spec[field])
        except ValueError as error:
            report.refuse_new((path, field), str(error)[:200])


RULES: dict[str, Rule] = {"CronJobSpec": _cron_job, "JobSpec": _job}
