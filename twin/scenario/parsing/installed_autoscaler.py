"""Finds Cluster Autoscaler among an input's objects. Its arguments and ConfigMaps are read before they are hidden."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec import inspect as types
from msgspec.structs import replace

from twin.kube.decoding import Decoder, WireField, wire_fields
from twin.kube.faults import InvalidInput
from twin.kube.kinds import kind_of, of_kind
from twin.kube.manifests.clean import describe
from twin.kube.manifests.omissions import pod_spec_of
from twin.kube.manifests.yaml import load_document
from twin.kube.node_autoscalers import program_of
from twin.kube.shared import Json
from twin.kube.wording import listed
from twin.scenario.autoscaler_flags import AutoscalerFlags
from twin.scenario.limits import Limits
from twin.scenario.model import NodeGroup
from twin.scenario.parsing.autoscaler import UNMODELLED_EXPANDERS, check_flags, pattern_problem
from twin.scenario.parsing.cloud_groups import POOL_LABELS, Bounds, FoundGroup, node_groups_of
from twin.scenario.times import parse_duration

NO_BOUNDS = "no node is added or removed"
_STATUS, _PRIORITIES = "cluster-autoscaler-status", "cluster-autoscaler-priority-expander"
_SIZE_ANNOTATIONS = tuple(
    f"{domain}/cluster-api-autoscaler-node-group" for domain in ("cluster.x-k8s.io", "machine.openshift.io")
)
# Before 1.30 the status was text, with these on the line after each group's name.
_OLD_STATUS = re.compile(r"^ *Name: +(\S+)\r?\n.*\(minSize=([0-9]{1,9}), maxSize=([0-9]{1,9})\)", re.MULTILINE)
_NODES_FLAG = re.compile(r"([0-9]{1,9}):([0-9]{1,9}):(?:[\w.-]+:[\w.-]+:(?!//))?(.+)")
_UNMODELLED_FLAGS = frozenset(
    {
        *("cores-total", "memory-total", "gpu-total", "startup-taint", "ignore-taint", "status-taint"),
        *("scale-down-delay-type-local", "scale-up-from-zero", "max-empty-bulk-delete", "max-bulk-soft-taint-count"),
        *("enable-proactive-scaleup", "enable-provisioning-requests", "drain-priority-config"),
        *("bypassed-scheduler-names", "max-allocatable-difference-ratio", "node-autoprovisioning-enabled"),
    }
)
_TRUTH = {"": True, "true": True, "t": True, "1": True, "false": False, "f": False, "0": False}
_LONGEST_ID = 300


class InstalledAutoscaler:
    """What an input tells of Cluster Autoscaler: that it runs, its groups' bounds, its flags and its priorities."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._sign = ""  # the first object that shows it
        self._arguments: list[tuple[str, str]] = []
        self._configured: dict[str, Bounds] = {}
        self._reported: dict[str, Bounds] = {}
        self._priorities: Any = None

    def note(self, raw: Json, manifest: Json) -> None:
        """Takes an object that has passed its checks, both as it was given and clean."""
        kind, metadata = kind_of(manifest), manifest["metadata"]
        data = raw.get("data") if kind == "ConfigMap" and isinstance(raw.get("data"), dict) else None
        if data and metadata["name"] == _PRIORITIES:
            self._priorities = self._document(data.get("priorities"))
        elif data and metadata["name"].endswith(_STATUS):
            self._sign = self._sign or describe(manifest)
            self._reported |= self._bounds_in_status(str(data.get("status")))
        elif kind == "Deployment" and any(map(_is_autoscaler, pod_spec_of(manifest)["containers"])):
            if manifest["spec"].get("replicas") != 0:
                self._sign = describe(manifest)
                self._note_arguments(next(filter(_is_autoscaler, pod_spec_of(raw)["containers"])))
        elif kind == "Node":
            if any(taint["key"].endswith("ClusterAutoscaler") for taint in manifest.get("spec", {}).get("taints", ())):
                self._sign = self._sign or f"a taint on {describe(manifest)}"
        elif kind.startswith("Machine"):
            annotations = metadata.get("annotations", {})
            for key in _SIZE_ANNOTATIONS:
                if bounds := _bounds(annotations.get(f"{key}-min-size"), annotations.get(f"{key}-max-size")):
                    self._configured[metadata["name"]] = bounds

    def adopt(
        self, objects: list[Json], given: list[NodeGroup], warnings: list[str]
    ) -> tuple[list[NodeGroup], AutoscalerFlags | None]:
        """The node groups to add, of which there are none if one of those `given` is autoscaled, and the flags."""
        found: list[FoundGroup] = []
        if not any(group.autoscale for group in given):
            found = self._groups(objects, given, warnings)
        flags = self._flags(warnings)
        if not self._arguments and any(each.is_part_of_pool for each in found):
            # The cloud runs the autoscaler out of sight, and keeps the zones of a pool at one size.
            flags = replace(flags, balance_similar_node_groups=True)
        if priorities := self._ranks(found, warnings):
            flags = replace(flags, priorities=priorities)
        return [each.group for each in found], None if flags == AutoscalerFlags() else flags

    def _groups(self, objects: list[Json], given: list[NodeGroup], warnings: list[str]) -> list[FoundGroup]:
        bounds = {name: each for name, each in (self._reported or self._configured).items() if len(name) <= _LONGEST_ID}
        if not bounds and not self._sign:
            return []
        nodes = of_kind(objects, "Node")
        # Each possible node, with its daemon pods, counts against the limits on a scenario's size.
        daemon_sets = len(of_kind(objects, "DaemonSet"))
        room = max(0, min(self._limits.nodes, self._limits.pods // (2 * daemon_sets or 1)) - len(nodes))
        if (wanted := sum(each.max for each in bounds.values())) > room:
            bounds = {name: Bounds(low, max(low, high * room // wanted)) for name, (low, high) in bounds.items()}
            warnings.append(
                f"Cluster Autoscaler's groups may grow to {wanted:,} nodes, which is more than a scenario holds, so"
                f" their maximum sizes are lowered to {room:,} in all"
            )
        found, lost = node_groups_of(bounds, nodes, {group.name for group in given})
        if lost and nodes:
            warnings.append(
                f"Cluster Autoscaler's groups {listed(lost)} are left out, since the input has no node that is known"
                " to be theirs. Declare them under cluster.nodeGroups, with autoscale: {min, max}"
            )
        if found:
            sizes = (f"{g.name} ({g.autoscale.min} to {g.autoscale.max})" for g, *_ in found if g.autoscale)
            warnings.append(f"Cluster Autoscaler runs, so these node groups are autoscaled: {listed(sizes, 8)}")
        elif self._sign and not (bounds and nodes):
            warnings.append(_how_to_give_bounds(self._sign, nodes))
        return found

    def _note_arguments(self, container: Json) -> None:
        given = (word for key in ("command", "args") for word in container.get(key) or ())
        words = [word.strip("'\"") for text in given for word in str(text).split()]
        self._arguments = []
        for word, following in pairwise([*words, "-"]):
            name, has_value, value = word.lstrip("-").partition("=")
            if word.startswith("-"):
                self._arguments.append((name, value.strip("'\"") if has_value or following[:1] == "-" else following))
        for name, value in self._arguments:
            if name == "nodes" and (found := _NODES_FLAG.fullmatch(value)) and (bounds := _bounds(found[1], found[2])):
                self._configured[found[3]] = bounds

    def _document(self, text: Any) -> Any:
        with suppress(InvalidInput):
            return load_document(str(text), self._limits)
        return None

    def _bounds_in_status(self, text: str) -> Iterator[tuple[str, Bounds]]:
        rows: list[Any] = _OLD_STATUS.findall(text)
        status = None if rows else self._document(text)
        groups = status.get("nodeGroups") if isinstance(status, dict) else None
        for group in groups if isinstance(groups, list) else ():
            if isinstance(group, dict) and isinstance(health := group.get("health"), dict):
                rows.append((group.get("name"), health.get("minSize", 0), health.get("maxSize")))
        return ((str(name), bounds) for name, low, high in rows if (bounds := _bounds(low, high)))

    def _flags(self, warnings: list[str]) -> AutoscalerFlags:
        fields = {key.lower(): field for key, field in wire_fields(AutoscalerFlags).items()}
        flags, left_out = AutoscalerFlags(), [name for name, _ in self._arguments if name in _UNMODELLED_FLAGS]
        for name, text in self._arguments:
            if name == "expander":
                left_out += (f"expander={each}" for each in text.split(",") if each in UNMODELLED_EXPANDERS)
                text = ",".join(each for each in text.split(",") if each not in UNMODELLED_EXPANDERS) or "random"
            if field := fields.get(name.replace("-", "")):
                try:
                    flags = _with_flag(flags, field, text)
                except (ValueError, KeyError):
                    left_out.append(name)
        if left_out:
            names = listed((f"--{name}" for name in dict.fromkeys(left_out)), 12)
            warnings.append(
                f"these flags of {self._sign} are not modelled or cannot be read, and are left out: {names}"
            )
        return flags

    def _ranks(self, found: list[FoundGroup], warnings: list[str]) -> dict[str, list[str]]:
        """The priorities match the cloud's ids, and are rewritten to match the names of the node groups."""
        ranks: dict[str, list[str]] = {}
        for rank, patterns in self._priorities.items() if found and isinstance(self._priorities, dict) else ():
            usable = [each for each in patterns if not pattern_problem(str(each))] if isinstance(patterns, list) else []
            if usable != patterns or not re.fullmatch("-?[0-9]{1,10}", str(rank)):
                warnings.append(
                    f"a part of the ConfigMap {_PRIORITIES} cannot be read. Set settings.autoscaler.priorities"
                )
                continue
            matched = (group for group, ids, _ in found if any(re.search(str(p), name) for p in usable for name in ids))
            if names := [f"^{group.name}$" for group in matched]:
                ranks[str(rank)] = names
        return ranks


def _is_autoscaler(container: Json) -> bool:
    return program_of(str(container.get("image"))) == "cluster-autoscaler"


def _bounds(low: Any, high: Any) -> Bounds | None:
    if all(re.fullmatch("[0-9]{1,9}", str(each)) for each in (low, high)) and int(low) <= int(high):
        return Bounds(int(low), int(high))
    return None


def _with_flag(flags: AutoscalerFlags, field: WireField, text: str) -> AutoscalerFlags:
    """Raises ValueError or KeyError for a value that the flag cannot have."""
    assert isinstance(field.type, types.UnionType)
    value: Any = text
    match field.type.types[0]:
        case _ if field.is_time:
            value = parse_duration(text)
        case types.BoolType():
            value = _TRUTH[text.lower()]
        case types.IntType() | types.FloatType():
            value = float(text)
        case types.ListType():
            value = [*(getattr(flags, field.attribute) or ()), text]
    decoder = Decoder([])
    value = decoder.value(value, field.type, field.key)
    if not decoder.faults:
        flags = replace(flags, **{field.attribute: value})
        check_flags(flags, decoder)
    if decoder.faults:
        raise ValueError(field.key)
    return flags


def _how_to_give_bounds(sign: str, nodes: list[Json]) -> str:
    labels = (node["metadata"].get("labels", {}) for node in nodes)
    key, value = next(((key, each[key]) for each in labels for key in POOL_LABELS if key in each), ("pool", "general"))
    return (
        f"{NO_BOUNDS}: {sign} shows that Cluster Autoscaler runs, but the input does not tell the bounds of its groups."
        f" Add to the input: kubectl get configmap -n kube-system {_STATUS} -o yaml, or give them under"
        f' cluster.nodeGroups: [{{name: general, selector: "{key}={value}", autoscale: {{min: 1, max: 10}}}}]'
    )
