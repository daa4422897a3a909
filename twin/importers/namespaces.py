"""Where hand-written objects land: the namespace that the user gives, and their live copies in a dump."""

from __future__ import annotations

import json
from collections import defaultdict

from twin.importers.content import Content
from twin.kube.faults import Fault, InvalidInput, refusal
from twin.kube.kinds import MODELLED, is_custom_group
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.clean import describe
from twin.kube.manifests.collection import Found
from twin.kube.shared import Json
from twin.kube.validation.values import DNS_LABEL


def check_namespace(namespace: str | None, path: str) -> None:
    """Refuses a name that no namespace can have."""
    if namespace is not None and (problem := DNS_LABEL.problem(namespace)):
        raise refusal(path, problem)


def check_live_copies(content: Content) -> list[str]:
    """Warnings for manifests that land beside their live copy. Raises InvalidInput for those that land on it."""
    written = [found for found in content.objects if not is_from_server(found.manifest)]
    live: dict[tuple[str, str], dict[str, Found]] = {key: {} for found in written if (key := _key(found.manifest))}
    for found in content.objects if live else ():
        if (key := _key(found.manifest)) in live and is_from_server(found.manifest):
            live[key][_namespace(found.manifest)] = found
    on, beside = defaultdict(list), defaultdict(list)
    for found in written:
        copies = live[key] if (key := _key(found.manifest)) else {}
        given = _namespace(found.manifest) or content.namespace
        if copy := copies.get(given or "default") or copies.get(""):
            on[found.source].append(copy)
        elif copies and not given:
            beside[found.source].append(copies[min(copies)])
    if on:
        raise InvalidInput(
            Fault(source, f"{_defined_twice(copies)}. {_how_to_apply(source, content.namespace)}")
            for source, copies in on.items()
        )
    return [
        f"{source}: objects that name no namespace are in default, beside their live copies, such as "
        f"{describe(copies[0].manifest)}. {_how_to_apply(source, _namespace(copies[0].manifest))}"
        for source, copies in beside.items()
    ]


def _key(manifest: Json) -> tuple[str, str] | None:
    kind, metadata = str(manifest.get("kind")), manifest.get("metadata")
    if kind not in MODELLED or is_custom_group(str(manifest.get("apiVersion"))) or not isinstance(metadata, dict):
        return None
    return (kind, str(metadata["name"])) if metadata.get("name") else None


def _namespace(manifest: Json) -> str:
    metadata = manifest.get("metadata")
    return str(metadata.get("namespace") or "") if isinstance(metadata, dict) else ""


def _defined_twice(copies: list[Found]) -> str:
    more = f", like {len(copies) - 1:,} more," if len(copies) > 1 else ""
    return f"{describe(copies[0].manifest)}{more} is defined twice: {copies[0].source} has the live object"


def _how_to_apply(source: str, namespace: str | None) -> str:
    file = json.dumps("FILE" if source == "standard input" else source, ensure_ascii=False)
    fields = f"at: 0, action: apply, {f'namespace: {namespace}, ' if namespace else ''}files: [{file}]"
    return f"To lay manifests over live objects, import the dump alone and add this to its timeline: {{{fields}}}"
