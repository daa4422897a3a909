"""A node before some writes. What they overwrote is guessed from the nodes that are most like it."""

from __future__ import annotations

from collections import Counter
from itertools import takewhile
from typing import Any

import msgspec

from twin.cluster.stamps import condition_of
from twin.importers.recordings.writes import Key, Remarks, Write, dig, key_of, moment_ms, readiness, with_fields
from twin.kube.selectors import HOSTNAME, ZONE
from twin.kube.shared import Json
from twin.kube.taints import UNSCHEDULABLE, Taint, is_managed


def taints_of(node: Json) -> list[Taint]:
    return msgspec.convert(dig(node, "spec", "taints") or [], list[Taint])


def own_taints(node: Json) -> list[Taint]:
    """The node's taints that do not follow from its condition or a cordon."""
    return [taint for taint in taints_of(node) if not is_managed(taint)]


def undo_node(node: Json, writes: list[Write], since_ms: int, nodes: list[Json], remarks: Remarks) -> Json:
    original, key = node, key_of(node)
    if (moment_ms(condition_of(node, "Ready").get("lastTransitionTime")) or 0) >= since_ms:
        was = "Unknown" if readiness(node) == "True" else "True"
        remarks.guess(f"{'Ready' if was == 'True' else 'cut off'} at the start, as that changed later", key)
        node = with_fields(node, "status", conditions=[{"type": "Ready", "status": was}])
    for write in reversed([write for write in writes if write.verb in ("patch", "update") and not write.status_only]):
        if write.verb == "patch" and isinstance(write.request, dict):
            node = _unpatched(node, write, _kin(key.name, nodes), remarks)
        elif not write.builtin:
            remarks.guess("taken as they were after their first change in the log, which cannot be undone", key)
    if node is original and not writes:
        return node
    cordoned, ready = dig(node, "spec", "unschedulable"), readiness(node) == "True"
    kept = [
        raw
        for raw, taint in zip(dig(node, "spec", "taints") or (), taints_of(node), strict=True)
        if not is_managed(taint) or (cordoned if taint.key == UNSCHEDULABLE else not ready)
    ]
    return with_fields(node, "spec", taints=kept or None)


def node_like(key: Key, nodes: list[Json], remarks: Remarks) -> Json:
    """Stands in for a node that was deleted before anything showed what it was like."""
    zones = Counter(map(_zone, nodes))
    # Zones are mostly of one size, so of equally good models, one from a zone that is short of a node.
    model = min(nodes, key=lambda node: (-_common_length(key.name, node["metadata"]["name"]), zones[_zone(node)]))
    remarks.guess(f"with the labels and size of {model['metadata']['name']}, as nothing shows their own", key)
    metadata = {
        "name": key.name,
        "labels": model["metadata"].get("labels", {}) | {HOSTNAME: key.name[:63].rstrip("-.")},
    }
    metadata["creationTimestamp"] = model["metadata"].get("creationTimestamp", "1970-01-01T00:00:00Z")
    alike = with_fields(model, "status", conditions=[{"type": "Ready", "status": "True"}])
    return alike | {"metadata": metadata, "spec": {"taints": msgspec.to_builtins(own_taints(model))}}


def _zone(node: Json) -> str | None:
    return dig(node, "metadata", "labels", ZONE) or None


def _kin(name: str, nodes: list[Json]) -> list[Json]:
    """The others, most alike first: the machines of a pool have names that begin alike."""
    others = [node for node in nodes if node["metadata"]["name"] != name]
    return sorted(others, key=lambda node: -_common_length(name, node["metadata"]["name"]))


def _common_length(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))


def _unpatched(node: Json, write: Write, kin: list[Json], remarks: Remarks) -> Json:
    labels, spec = dig(write.request, "metadata", "labels"), dig(write.request, "spec")
    for label, value in labels.items() if isinstance(labels, dict) else ():
        node = _unlabelled(node, label, value, kin, remarks)
    if isinstance(spec, dict) and "unschedulable" in spec:
        remarks.guess(
            f"{'not ' if spec['unschedulable'] else ''}cordoned at the start, as that changed later", write.key
        )
        node = with_fields(node, "spec", unschedulable=None if spec["unschedulable"] else True)
    if isinstance(spec, dict) and "taints" in spec and not write.builtin:
        node = _untainted(node, kin, remarks)
    return node


def _unlabelled(node: Json, label: str, value: Any, kin: list[Json], remarks: Remarks) -> Json:
    labels = {key: text for key, text in node["metadata"].get("labels", {}).items() if key != label}
    theirs = [dig(other, "metadata", "labels", label) for other in kin]
    other_value = next((text for text in theirs if text not in (None, value)), None)
    if other_value is not None and (value is None or None not in theirs):
        labels[label] = other_value
        remarks.guess(f"labelled {label}={other_value} at the start, like similar nodes", key_of(node))
    elif value is None:
        remarks.guess(f"without the label {label}, as the log shows its removal but not its value", key_of(node))
    else:
        remarks.guess(f"without the label {label} until the log sets it", key_of(node))
    return with_fields(node, "metadata", labels=labels)


def _untainted(node: Json, kin: list[Json], remarks: Remarks) -> Json:
    """The node before a patch of its taints. One that the nodes most alike lack is taken for the one added."""
    usual = set(own_taints(kin[0])) if kin else set()
    added = next((taint for taint in own_taints(node) if taint not in usual), None)
    added = added or next(iter(own_taints(node)), None)
    if added is None:
        remarks.guess("without a taint that the log shows the removal of, but does not name", key_of(node))
        return node
    remarks.guess(f"without the taint {added} until the log sets it", key_of(node))
    kept = [raw for raw, taint in zip(node["spec"]["taints"], taints_of(node), strict=True) if taint != added]
    return with_fields(node, "spec", taints=kept or None)
