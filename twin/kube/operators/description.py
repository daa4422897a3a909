"""The terms in which an operator is described, and the parts that descriptions share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Meta

from twin.kube.shared import Json, canonical_json, digest_of

Shape = TypeVar("Shape")
Size = Annotated[int, Meta(ge=0, lt=2**31)]
Labels = dict[str, str]

# Which of the twin's controllers runs a workload of a custom kind. With "", only its pod count is kept.
Behaviour = Literal["", "Deployment", "StatefulSet", "Rollout", "PodSet"]

HOSTNAME = "kubernetes.io/hostname"
PLACEMENT_FIELDS = (
    *("affinity", "nodeSelector", "priorityClassName", "schedulerName", "tolerations", "topologySpreadConstraints"),
)
UNKNOWN_IMAGE = "default-image"  # an operator's own choice depends on its version
NO_PRIVILEGES = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
_CONFIGURATION = "cluster-twin.io/configuration"


class Malformed(ValueError):
    """A custom resource from which its operator could make nothing."""


class Source(NamedTuple):
    """A custom resource, as a description sees it."""

    manifest: Json
    inputs: list[Json]  # the objects that the description `reads`
    warn: Callable[[str], None]  # takes the end of a sentence whose subject is the resource

    @property
    def name(self) -> str:
        return str(self.manifest["metadata"]["name"])

    @property
    def labels(self) -> Labels:
        return dict(self.manifest["metadata"].get("labels", {}))

    @property
    def annotations(self) -> Labels:
        return dict(self.manifest["metadata"].get("annotations", {}))

    def leave_out(self, holder: Json, effects: Mapping[str, str]) -> None:
        """Warns of each field in `effects` that `holder` uses."""
        for field, effect in effects.items():
            if holder.get(field):
                self.warn(f"has {field}, which is not modelled, so {effect}")


class Child(NamedTuple):
    """An object that an operator keeps. A workload of a custom kind is written as the built-in kind that is nearest."""

    kind: str
    name: str
    spec: Json
    custom: tuple[str, str] | None = None  # the apiVersion and kind that it really has
    acts_as: Behaviour = ""
    rules: Json | None = None  # what its controller needs beyond `spec`
    is_exact: bool = False  # its pod template is the user's own, not the twin's outline of the operator's


class Operator(NamedTuple):
    """How one custom kind is turned into workloads and budgets."""

    # None leaves the children as they are, as an operator does with a resource that is paused. Raises Malformed.
    children: Callable[[Source], Iterable[Child] | None]
    counts: tuple[str, ...] = ()  # paths of the numbers of pods that it asks for
    copies: str = ""  # the path of a number that multiplies those
    scale: str = ""  # the path that its `scale` subresource sets, if it has one
    fewest: int = 0  # the lowest count that its definition lets `scale` set
    # The kind of the objects in its namespace that it depends on, and a name if it is only one of them.
    reads: Callable[[Json], tuple[str, str] | None] = lambda _: None


class PodSetStyle(NamedTuple):
    """How an operator treats the pods that it owns itself, each of which has a fixed name and its own claims."""

    first_id: int
    name_labels: tuple[str, ...]  # these hold the pod's name
    claim_name: Callable[[str, str], str]  # from the names of the volume and the pod
    family_label: str  # sets that share its value share their ids, and restart one pod at a time between them
    joins_in_turn: bool = False  # a new member waits until the others are Ready
    role_labels: tuple[str, ...] = ()  # these say `primary` or `replica`, if one pod leads


def read(value: Any, shape: type[Shape], path: str) -> Shape:
    """A part of a custom resource as a type. Raises Malformed."""
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace("`", "").partition(" - at $")
        raise Malformed(f"{path}{place}: {problem[0].lower()}{problem[1:200]}") from None


def steps_of(path: str) -> list[str]:
    """The keys and indexes in a path such as `spec.groups[0].size`."""
    return path.replace("[", ".").replace("]", "").removeprefix(".").split(".")


def value_at(value: Any, path: str) -> Any:
    """What a path leads to; None if there is nothing."""
    for step in steps_of(path):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def set_at(holder: Any, path: str, value: Any) -> None:
    """Sets a field, and adds the mappings above it. Raises Malformed."""
    *parents, last = steps_of(path)
    for step in parents:
        holder = holder.setdefault(step, {}) if isinstance(holder, dict) else value_at(holder, step)
    if not isinstance(holder, dict):
        raise Malformed(f"{path} leads nowhere")
    holder[last] = value


def pod_count(operator: Operator, manifest: Json) -> int:
    """About how many pods a resource asks for, however malformed it is."""

    def number(path: str) -> int:
        found = value_at(manifest, path)
        return max(0, int(found)) if isinstance(found, int | float) else 0

    return max(1, sum(map(number, operator.counts))) * max(1, number(operator.copies))


def picked(holder: Json, fields: Iterable[str]) -> Json:
    return {field: holder[field] for field in fields if field in holder}


def pod_template(labels: Labels, annotations: Labels, spec: Json, configuration: Json) -> Json:
    """A template that changes with `configuration`: the fields for which the operator restarts its pods."""
    marks = {_CONFIGURATION: digest_of(canonical_json(configuration))}
    return {"metadata": {"labels": labels, "annotations": annotations | marks}, "spec": spec}


def claim_template(name: str, spec: Json, size: str | int | None = None, storage_class: str | None = None) -> Json:
    asked: Json = {"accessModes": ["ReadWriteOnce"]} | spec
    if size is not None:
        asked["resources"] = {"requests": {"storage": size}}
    if storage_class is not None:
        asked["storageClassName"] = storage_class
    return {"metadata": {"name": name}, "spec": asked}


def budget(name: str, labels: Labels, min_available: int) -> Child:
    return Child("PodDisruptionBudget", name, {"selector": {"matchLabels": labels}, "minAvailable": min_available})
