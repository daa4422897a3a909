"""Rules for a HorizontalPodAutoscaler."""

from __future__ import annotations

from twin.kube.autoscalers import METRIC_FIELDS
from twin.kube.quantity import parse_quantity
from twin.kube.shared import Json
from twin.kube.validation.report import Path, Report, Rule
from twin.kube.validation.values import check_at_least, check_choice, require

# For each type of metric: what names it, and the fields that its target may set.
_SOURCES = {
    "resource": (("name",), ("averageUtilization", "averageValue")),
    "containerResource": (("name", "container"), ("averageUtilization", "averageValue")),
    "pods": (("metric",), ("averageValue",)),
    "object": (("metric", "describedObject"), ("value", "averageValue")),
    "external": (("metric",), ("value", "averageValue")),
}
_LONGEST_WINDOW_S, _LONGEST_PERIOD_S = 3600, 1800


def _autoscaler(spec: Json, path: Path, report: Report) -> None:
    require(spec.get("scaleTargetRef", {}), (path, "scaleTargetRef"), report, "kind", "name")
    require(spec, path, report, "maxReplicas")
    check_at_least(0 if report.stored else 1, spec, path, report, "minReplicas", "maxReplicas")
    if spec.get("maxReplicas", 0) < spec.get("minReplicas", 1):
        report.refuse_new((path, "maxReplicas"), "must be at least minReplicas")


def _metric(metric: Json, path: Path, report: Report) -> None:
    if report.stored:
        return
    check_choice(metric, "type", tuple(METRIC_FIELDS), path, report)
    field = METRIC_FIELDS.get(metric.get("type", ""))
    if field is None:
        return
    for other in sorted(metric.keys() - {"type", field}):
        report.refuse((path, other), f"must be left out when type is {metric['type']}")
    require(metric, path, report, field)
    if source := metric.get(field):
        names, amounts = _SOURCES[field]
        require(source, (path, field), report, *names)
        _check_target(source.get("target", {}), field, amounts, ((path, field), "target"), report)


def _check_target(target: Json, source: str, amounts: tuple[str, ...], path: Path, report: Report) -> None:
    check_choice(target, "type", ("Utilization", "Value", "AverageValue"), path, report)
    given = [field for field in amounts if field in target]
    if not given:
        report.refuse(path, f"needs {' or '.join(amounts)}")
    elif len(given) > 1 and source != "object":
        report.refuse(path, f"may not set both {' and '.join(amounts)}")
    for field in sorted(target.keys() - {"type"}):
        if parse_quantity(target[field]) <= 0:
            report.refuse((path, field), f"must be more than 0, not {target[field]}")


def _rules(rules: Json, path: Path, report: Report) -> None:
    _check_within(0, _LONGEST_WINDOW_S, rules, "stabilizationWindowSeconds", path, report)
    if rules.get("policies") == []:
        report.refuse_new((path, "policies"), "must specify at least one Policy; leave it out for the defaults")
    if "selectPolicy" in rules:
        check_choice(rules, "selectPolicy", ("Max", "Min", "Disabled"), path, report)
    if parse_quantity(rules.get("tolerance", 0)) < 0:
        report.refuse((path, "tolerance"), f"must be at least 0, not {rules['tolerance']}")


def _policy(policy: Json, path: Path, report: Report) -> None:
    check_choice(policy, "type", ("Pods", "Percent"), path, report)
    require(policy, path, report, "value", "periodSeconds")
    check_at_least(1, policy, path, report, "value")
    _check_within(1, _LONGEST_PERIOD_S, policy, "periodSeconds", path, report)


def _check_within(least: int, most: int, value: Json, field: str, path: Path, report: Report) -> None:
    check_at_least(least, value, path, report, field)
    if value.get(field, most) > most:
        report.refuse((path, field), f"must be at most {most}, not {value[field]}")


RULES: dict[str, Rule] = {
    "HorizontalPodAutoscalerSpec": _autoscaler,
    "HPAScalingPolicy": _policy,
    "HPAScalingRules": _rules,
    "MetricSpec": _metric,
}
