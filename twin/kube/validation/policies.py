"""Rules for quotas, and for the labels that set a namespace's Pod Security."""

from __future__ import annotations

from twin.kube.faults import shown, suggestion
from twin.kube.quantity import CPU, MEMORY, PODS, thousandths
from twin.kube.quotas import COMPUTE, NAMED_SCOPES, ONE, PLAIN_COUNTS
from twin.kube.security_standards import LABEL_PREFIX, LEVELS, VERSION
from twin.kube.shared import Json
from twin.kube.validation.report import Path, Report, Rule, entry
from twin.kube.validation.resources import check_amounts
from twin.kube.validation.values import LABEL_KEY, choice_problem, items_of, require

_SECURITY_LABELS = [f"{mode}{suffix}" for mode in ("enforce", "audit", "warn") for suffix in ("", "-version")]
_SIDES = ("", "requests.", "limits.")
_COUNTS = (PODS, *PLAIN_COUNTS, "services.nodeports", "services.loadbalancers")
_STANDARD = (*_COUNTS, "requests.storage", *(side + name for side in _SIDES for name in COMPUTE))
_OF_PODS = (PODS, *(side + name for side in _SIDES for name in (CPU, MEMORY)))
_SCOPED = {"BestEffort": (PODS,), "VolumeAttributesClass": ("persistentvolumeclaims", "requests.storage")}


def _namespace(namespace: Json, path: Path, report: Report) -> None:
    for key, value in namespace.get("metadata", {}).get("labels", {}).items():
        name, at = key.removeprefix(LABEL_PREFIX), entry(((path, "metadata"), "labels"), key)
        if name not in _SECURITY_LABELS or name == key:
            continue
        if name.endswith("-version"):
            if not VERSION.fullmatch(value):
                report.refuse_new(at, f'{shown(value)} is neither "latest" nor a version such as "v1.30"')
        elif value not in LEVELS:
            report.refuse_new(at, choice_problem(value, LEVELS))


def _is_standard(name: str) -> bool:
    return name in _STANDARD or name.startswith(("hugepages-", "requests.hugepages-"))


def _quota(spec: Json, path: Path, report: Report) -> None:
    hard = spec.get("hard", {})
    check_amounts(hard, (path, "hard"), report)
    for name, value in hard.items():
        at = entry((path, "hard"), name)
        if problem := LABEL_KEY.problem(name):
            report.refuse_new(at, problem)
        elif "/" not in name and not _is_standard(name):
            report.refuse_new(
                at, f"{shown(name)} is not a resource that a quota can limit{suggestion(name, _STANDARD)}"
            )
        elif name in _COUNTS and thousandths(value) % ONE:
            report.refuse_new(at, f"must be a whole number, not {value}")
    expressions = items_of(spec.get("scopeSelector", {}), "matchExpressions", (path, "scopeSelector"))
    for field, scopes in (
        ("scopes", spec.get("scopes", ())),
        ("scopeSelector", [e.get("scopeName", "") for e, _ in expressions]),
    ):
        for scope in scopes:
            if f"Not{scope}" in scopes:
                report.refuse_new((path, field), f"{scope} and Not{scope} exclude each other")
            for name in filter(_is_standard, hard):
                if name not in _SCOPED.get(scope, _OF_PODS):
                    report.refuse_new((path, field), f"a quota with the scope {scope} cannot limit {name}")


def _scope_requirement(requirement: Json, path: Path, report: Report) -> None:
    require(requirement, path, report, "scopeName", "operator")
    operator = requirement.get("operator")
    if operator != "Exists" and requirement.get("scopeName") not in NAMED_SCOPES:
        report.refuse_new((path, "operator"), "must be Exists for this scope")
    elif operator in ("In", "NotIn"):
        require(requirement, path, report, "values")
    elif requirement.get("values"):
        report.refuse_new((path, "values"), f"must be empty with the operator {operator}")


RULES: dict[str, Rule] = {
    "Namespace": _namespace,
    "ResourceQuotaSpec": _quota,
    "ScopedResourceSelectorRequirement": _scope_requirement,
}
