"""A cluster at one time, by domain, as the web page and the report draw it."""

from __future__ import annotations

from typing import Literal

import msgspec

from twin.results.drills import Result
from twin.results.views import Seconds

NodeState = Literal["evicting", "unreachable", "failed", "notReady", "cordoned", "tainted", "ready"]
PodState = Literal["serving", "unready", "cutOff", "terminating", "pending"]


class PodCounts(msgspec.Struct, rename="camel"):
    """Pods by state. `cutOff` pods are on a node that has failed or is gone, whatever Kubernetes believes."""

    serving: int = 0
    unready: int = 0
    cut_off: int = 0
    terminating: int = 0
    pending: int = 0


class PodMark(Result, frozen=True, kw_only=True):
    """One pod, as it is drawn."""

    namespace: str
    name: str
    workload: str
    state: PodState


class NodeCard(Result, frozen=True, kw_only=True):
    """One node and its pods.

    `requested` is the share of allocatable cpu and memory, and empty when pods were left out of the count.
    """

    name: str
    domain: str | None
    state: NodeState
    cordoned: bool
    taints: list[str]
    labels: dict[str, str]
    requested: dict[str, float]
    pod_count: int
    pods: list[PodMark]


class NodeCount(Result, frozen=True, kw_only=True):
    """The nodes of a domain that are in one state, and their pods.

    A node is `failed` until Kubernetes notices, then `unreachable`, and `evicting` once it has a NoExecute taint.
    """

    state: NodeState
    nodes: int
    pods: PodCounts


class Domain(Result, frozen=True, kw_only=True):
    """The nodes with one value of a label. `name` is null for the nodes that lack the label."""

    name: str | None
    groups: list[NodeCount]


class PodGroup(Result, frozen=True, kw_only=True):
    """A workload's pods that have no node to be shown on. `message` is left out in a large cluster."""

    namespace: str
    workload: str
    count: int
    pods: list[PodMark]
    message: str | None = None


class Layout(Result, frozen=True, kw_only=True):
    """The cluster at one time, by domain.

    `nodes` lists the first of the `matched` nodes. `stranded` pods are bound to a node that is gone.
    """

    at: Seconds
    key: str
    pods: PodCounts
    domains: list[Domain]
    matched: int
    nodes: list[NodeCard]
    pending: list[PodGroup]
    stranded: list[PodGroup]
