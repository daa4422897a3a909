"""Checks `settings.kinds`."""

from __future__ import annotations

import re

from twin.kube.faults import shown
from twin.kube.karpenter import KARPENTER_KINDS
from twin.kube.kinds import BUILT_IN, kind_of
from twin.kube.manifests.omissions import CUSTOM_RESOURCE, unmodelled_resource
from twin.kube.operators.declared import CustomKind
from twin.kube.operators.registry import OPERATORS, operators_with
from twin.scenario.model import Scenario
from twin.scenario.parsing.reading import Reading

_PATH = re.compile(r"(\.?[\w-]+(\[[0-9]{1,4}\])?)(\.[\w-]+(\[[0-9]{1,4}\])?){0,30}", re.ASCII)
_API_VERSION = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)+/[a-z0-9]+")
_KIND = re.compile(r"[A-Z][A-Za-z0-9]{0,62}")


def check_kinds(kinds: list[CustomKind], reading: Reading) -> None:
    seen = set()
    for index, each in enumerate(kinds):
        path = f"settings.kinds[{index}]"
        if each.qualified in BUILT_IN:
            reading.refuse(f"{path}.kind", f"{each.kind} is one of Kubernetes' own kinds, and not a custom one")
        elif not _API_VERSION.fullmatch(each.api_version):
            problem = f'{shown(each.api_version)} is not a group with a version, such as "example.com/v1"'
            reading.refuse(f"{path}.apiVersion", problem)
        elif not _KIND.fullmatch(each.kind):
            reading.refuse(f"{path}.kind", f'{shown(each.kind)} is not a kind as a manifest has it, such as "Cache"')
        elif each.qualified in seen:
            reading.refuse(f"{path}.kind", f"{each.kind} is described twice")
        elif each.qualified in OPERATORS:
            reading.warnings.append(f"{path} is ignored, since the twin has its own model of {each.qualified}")
        seen.add(each.qualified)
        paths = {"replicas": each.replicas, "template": each.template, "resources": each.resources}
        reading.check_one_of(paths, ("template", "resources"), path)
        for field, text in paths.items():
            if text is not None and not _PATH.fullmatch(text):
                problem = f'{shown(text)} is not a path into the object, such as "spec.size" or "spec.pools[0].{field}"'
                reading.refuse(f"{path}.{field}", problem)


def without_outdated(scenario: Scenario) -> list[str]:
    """The warnings that an import left in a scenario, but for those about the kinds that it has since described."""
    if not any(warning.startswith(CUSTOM_RESOURCE) for warning in scenario.warnings):
        return scenario.warnings
    modelled = {*operators_with(scenario.settings.kinds), *KARPENTER_KINDS}
    kinds = {(kind_of(manifest) in modelled, manifest["kind"]) for manifest in scenario.cluster.objects}
    outdated = tuple(unmodelled_resource(kind) for known, kind in kinds if known and (False, kind) not in kinds)
    return [warning for warning in scenario.warnings if not warning.startswith(outdated)]
