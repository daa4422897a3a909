"""Rules for selectors, affinity, spread constraints, tolerations and taints."""

from __future__ import annotations

from collections import Counter

from twin.kube.faults import shown
from twin.kube.shared import Json
from twin.kube.taints import EFFECTS, NO_EXECUTE
from twin.kube.validation.report import Path, Report, Rule
from twin.kube.validation.values import (
    DNS_LABEL,
    LABEL_KEY,
    LABEL_VALUE,
    SUBDOMAIN,
    check_at_least,
    check_choice,
    check_format,
    check_key,
    check_labels,
    check_unique,
    items_of,
)

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
_SET_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")


def _check_requirement(requirement: Json, operators: tuple[str, ...], path: Path, report: Report) -> None:
    check_choice(requirement, "operator", operators, path, report)
    check_key(requirement.get("key", ""), (path, "key"), report)
    operator, count = requirement.get("operator"), len(requirement.get("values", ()))
    if operator in ("In", "NotIn") and not count:
        report.refuse((path, "values"), f"needs at least one value with the operator {operator}")
    elif operator in ("Exists", "DoesNotExist") and count:
        report.refuse((path, "values"), f"must be left out with the operator {operator}")
    elif operator in ("Gt", "Lt") and count != 1:
        report.refuse((path, "values"), f"needs exactly one value with the operator {operator}")


def _check_values(requirement: Json, path: Path, report: Report) -> None:
    for index, value in enumerate(requirement.get("values", ())):
        check_format(value, LABEL_VALUE, ((path, "values"), index), report)


def _label_selector(selector: Json, path: Path, report: Report) -> None:
    check_labels(selector.get("matchLabels", {}), (path, "matchLabels"), report)
    for requirement, at in items_of(selector, "matchExpressions", path):
        _check_requirement(requirement, _SET_OPERATORS, at, report)
        _check_values(requirement, at, report)


def _node_term(term: Json, path: Path, report: Report) -> None:
    for requirement, at in items_of(term, "matchExpressions", path):
        _check_requirement(requirement, (*_SET_OPERATORS, "Gt", "Lt"), at, report)
    for requirement, at in items_of(term, "matchFields", path):
        check_choice(requirement, "operator", ("In", "NotIn"), at, report)
        check_choice(requirement, "key", ("metadata.name",), at, report)
        if len(requirement.get("values", ())) != 1:
            report.refuse((at, "values"), "needs exactly one node name; write one term for each node")
        elif problem := SUBDOMAIN.problem(requirement["values"][0]):
            report.refuse_new(((at, "values"), 0), problem)


def _node_selector(selector: Json, path: Path, report: Report) -> None:
    if not selector.get("nodeSelectorTerms"):
        report.refuse((path, "nodeSelectorTerms"), "needs at least one term")
    # The server checks values here, and not in preferred terms.
    for term, term_path in items_of(selector, "nodeSelectorTerms", path):
        for requirement, at in items_of(term, "matchExpressions", term_path):
            _check_values(requirement, at, report)


def _weighted(term: Json, path: Path, report: Report) -> None:
    if not 1 <= term.get("weight", 0) <= 100:
        report.refuse((path, "weight"), "must be from 1 to 100" if "weight" in term else "is required: 1 to 100")


def _weighted_pod_term(term: Json, path: Path, report: Report) -> None:
    _weighted(term, path, report)
    if "podAffinityTerm" not in term:
        report.refuse((path, "podAffinityTerm"), "is required, with a topologyKey and a labelSelector")


def _check_label_keys(rule: Json, path: Path, report: Report) -> None:
    if "matchLabelKeys" not in rule and "mismatchLabelKeys" not in rule:
        return
    mismatched = set(rule.get("mismatchLabelKeys", ()))
    for field in ("matchLabelKeys", "mismatchLabelKeys"):
        if rule.get(field) and "labelSelector" not in rule:
            report.refuse_new((path, field), "needs a labelSelector beside it")
        for index, key in enumerate(rule.get(field, ())):
            check_key(key, ((path, field), index), report)
            if field == "matchLabelKeys" and key in mismatched:
                report.refuse_new(((path, field), index), f"{shown(key)} is also in mismatchLabelKeys")


def check_label_keys_against_selectors(spec: Json, labels: Json, path: Path, report: Report) -> None:
    """`labels` are those that the server merges into the selectors: a Pod's own, and none for a template."""
    rules, affinity = items_of(spec, "topologySpreadConstraints", path), spec.get("affinity", {})
    for side in ("podAffinity", "podAntiAffinity"):
        if side not in affinity:
            continue
        terms, at = affinity[side], ((path, "affinity"), side)
        rules += items_of(terms, REQUIRED, at)
        rules += [(t.get("podAffinityTerm", {}), (p, "podAffinityTerm")) for t, p in items_of(terms, PREFERRED, at)]
    for rule, at in rules:
        if not (keys := rule.get("matchLabelKeys")):
            continue
        selector = rule.get("labelSelector", {})
        expressions = (requirement.get("key") for requirement in selector.get("matchExpressions", ()))
        uses = Counter([*selector.get("matchLabels", ()), *expressions, *(key for key in keys if key in labels)])
        for index, key in enumerate(keys):
            if uses[key] > 1:
                report.refuse_new(((at, "matchLabelKeys"), index), f"{shown(key)} is also in the labelSelector")


def _pod_term(term: Json, path: Path, report: Report) -> None:
    if not term.get("topologyKey"):
        report.refuse((path, "topologyKey"), "is required")
    check_format(term.get("topologyKey"), LABEL_KEY, (path, "topologyKey"), report)
    for index, namespace in enumerate(term.get("namespaces", ())):
        if problem := DNS_LABEL.problem(namespace):
            everywhere = "; for all namespaces write namespaceSelector: {}" if namespace == "*" else ""
            report.refuse_new(((path, "namespaces"), index), problem + everywhere)
    _check_label_keys(term, path, report)


def _spread_constraint(constraint: Json, path: Path, report: Report) -> None:
    for field in ("maxSkew", "topologyKey"):
        if constraint.get(field) in (None, ""):
            report.refuse((path, field), "is required")
    check_at_least(1, constraint, path, report, "maxSkew", "minDomains")
    check_choice(constraint, "whenUnsatisfiable", ("DoNotSchedule", "ScheduleAnyway"), path, report)
    if "minDomains" in constraint and constraint.get("whenUnsatisfiable") == "ScheduleAnyway":
        report.refuse((path, "minDomains"), "can be used only with whenUnsatisfiable: DoNotSchedule")
    _check_label_keys(constraint, path, report)


def check_distinct_constraints(owner: Json, field: str, path: Path, report: Report) -> None:
    if len(owner.get(field, ())) < 2:
        return
    pairs = (((c.get("topologyKey"), c.get("whenUnsatisfiable")), at) for c, at in items_of(owner, field, path))
    check_unique(pairs, "topologyKey and whenUnsatisfiable", report)


def _toleration(toleration: Json, path: Path, report: Report) -> None:
    check_format(toleration.get("key"), LABEL_KEY, (path, "key"), report)
    if toleration.get("operator") != "Exists":
        check_format(toleration.get("value"), LABEL_VALUE, (path, "value"), report)
        if not toleration.get("key"):
            report.refuse_new((path, "operator"), "must be Exists when there is no key")
    elif toleration.get("value"):
        report.refuse_new((path, "value"), "must be left out with the operator Exists")
    if "tolerationSeconds" in toleration and toleration.get("effect") != NO_EXECUTE:
        report.refuse_new((path, "effect"), "must be NoExecute when tolerationSeconds is set")


def _taint(taint: Json, path: Path, report: Report) -> None:
    check_key(taint.get("key", ""), (path, "key"), report)
    check_format(taint.get("value"), LABEL_VALUE, (path, "value"), report)
    check_choice(taint, "effect", EFFECTS, path, report)


RULES: dict[str, Rule] = {
    "LabelSelector": _label_selector,
    "NodeSelector": _node_selector,
    "NodeSelectorTerm": _node_term,
    "PodAffinityTerm": _pod_term,
    "PreferredSchedulingTerm": _weighted,
    "Taint": _taint,
    "Toleration": _toleration,
    "TopologySpreadConstraint": _spread_constraint,
    "WeightedPodAffinityTerm": _weighted_pod_term,
}
