"""Explains the scheduler's decisions, with the same code that makes them. Nothing here changes the cluster."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod
from twin.cluster.state import Decision
from twin.kube.config.scheduler import PLUGINS
from twin.scheduler import messages
from twin.scheduler.cache.columns import Ints, Slots
from twin.scheduler.cache.node_sets import packed, unpacked
from twin.scheduler.cycle import Cycle, Placement, Unschedulable
from twin.scheduler.plan import Plan
from twin.scheduler.plugins.pod_topology_spread import SpreadFilter
from twin.scheduler.scheduler import new_decision


class NodeRow(NamedTuple):
    """How one node fared in an attempt: its scores, or the plugin that refused it and why."""

    name: str
    feasible: bool
    scores: dict[str, int]  # weighted; empty for the only feasible node, which is never scored
    total: int
    plugin: str | None = None
    reasons: tuple[str, ...] = ()


class NodeTable(NamedTuple):
    """How every examined node fared in a logged decision."""

    rows: list[NodeRow]
    matches_log: bool  # false if this release would decide otherwise than the one that wrote the log
    logged_by: int  # the engine that wrote it


class SpreadCount(NamedTuple):
    """The numbers behind one hard topology spread constraint.

    A pod may go to a domain while its count + `own` - `minimum` <= `max_skew`.
    """

    topology_key: str
    max_skew: int
    min_domains: int | None
    counts: dict[str, int]
    minimum: int
    own: int
    holding_down: list[str]  # the nodes that make the emptiest domains count


def pending_message(cluster: Cluster, pod: Pod) -> str | None:
    """The scheduler's message for a Pending pod as the cluster stands, or None if the pod has a node."""
    return None if pod.node is not None else _refusal_of(cluster, pod).message


def pending_gist(cluster: Cluster, pod: Pod) -> str:
    """The message for a Pending pod, without the remarks on preemption and resource claims."""
    return _refusal_of(cluster, pod).gist


def _refusal_of(cluster: Cluster, pod: Pod) -> Unschedulable:
    cycle = Cycle.of(cluster)
    reason = cycle.held_back(pod)
    if reason is None and isinstance(result := cycle.attempt(pod), Unschedulable):
        return result
    return Unschedulable(reason or messages.AWAITING_RETRY, np.empty(0, dtype=np.intp))


def node_table(cluster: Cluster, pod: Pod) -> list[NodeRow]:
    """Runs the filters on every node, ignoring `percentageOfNodesToScore`."""
    cycle = Cycle.of(cluster)
    return _rows(cycle, pod, cycle.attempt(pod, sampled=False))


def refusals_by_plugin(cluster: Cluster, pod: Pod) -> dict[str, dict[str, str]]:
    """For each filter on its own, the nodes that it refuses the pod, with its first reason."""
    cycle, found = Cycle.of(cluster), dict[str, dict[str, str]]()
    plan, columns = cycle.plan(pod), cycle.cache.columns
    slots = np.flatnonzero(columns.live)
    for plugin, prepared in plan.filters:
        for rule in reversed(prepared.rules(slots, None)):
            names = (columns.node(slot).name for slot in slots[~rule.passes].tolist())
            found.setdefault(plugin, {}).update(dict.fromkeys(names, rule.reason))
    return found


def explain_decision(cluster: Cluster, decision: Decision) -> NodeTable:
    """Repeats a logged attempt to rebuild its table of nodes. `cluster` is as it was after `decision.change`."""
    cycle, pod = Cycle.of(cluster), cluster.pods[f"{decision.namespace}/{decision.pod}"]
    recorded = decision.agrees is not None
    result = cycle.attempt(pod, decision.sampling_start, sampled=not recorded)
    if isinstance(result, Unschedulable):
        same = result.message == decision.message
    else:
        same = (len(result.feasible), result.best_totals) == (decision.feasible, tuple(decision.best_totals))
        same &= decision.totals_checksum in (0, result.totals_checksum)
        same &= recorded or cycle.cache.columns.node(result.slot).name == decision.node
    return NodeTable(_rows(cycle, pod, result), same, cluster.config.engine)


def judge_binding(cluster: Cluster, pod: Pod, node: str) -> Decision:
    """The log entry for a binding that a real scheduler made, which says whether the twin agrees with it."""
    cycle, decision = Cycle.of(cluster), new_decision(cluster, pod, "scheduled")
    decision.node, decision.agrees = node, False
    result = cycle.attempt(pod, sampled=False)
    if isinstance(result, Unschedulable):
        decision.message = result.message
        return decision
    decision.feasible, decision.best_totals = len(result.feasible), result.best_totals
    decision.totals_checksum = result.totals_checksum
    totals = sum(_weighted_scores(cycle.plan(pod), result.feasible).values(), np.zeros(len(result.feasible), np.int64))
    acceptable = result.feasible if node == pod.nominated_node else result.feasible[totals == totals.max()]
    decision.agrees = cycle.cache.columns.slots.get(node, -1) in acceptable
    return decision


def spread_arithmetic(cluster: Cluster, pod: Pod) -> list[SpreadCount]:
    """The numbers behind each of the pod's hard topology spread constraints."""
    cycle, found = Cycle.of(cluster), []
    columns = cycle.cache.columns
    for _, prepared in cycle.plan(pod).filters:
        for hard in prepared.hard if isinstance(prepared, SpreadFilter) else ():
            constraint, counted = hard.spread.constraint, hard.spread.counts
            counts, values = counted.current(), columns.label(constraint.topology_key).values
            minimum = hard.minimum(counts)
            emptiest = np.flatnonzero((counted.ids != 0) & (counts[counted.ids] == minimum))
            by_domain = dict(sorted((values[domain] or "", int(counts[domain])) for domain in hard.spread.domains))
            holding = sorted(columns.node(slot).name for slot in emptiest.tolist())
            limits = (constraint.topology_key, constraint.max_skew, constraint.min_domains)
            found.append(SpreadCount(*limits, by_domain, minimum, hard.own, holding))
    return found


def _weighted_scores(plan: Plan, slots: Slots) -> dict[str, Ints]:
    """From each plugin that is not skipped, in upstream's order."""
    scored = {
        name: np.broadcast_to(points * weight, len(slots))
        for (name, _, _), (weight, points) in zip(plan.scorers, plan.scores(slots), strict=True)
        if points is not None
    }
    return {name: scored[name] for name in PLUGINS if name in scored}


def _rows(cycle: Cycle, pod: Pod, result: Placement | Unschedulable) -> list[NodeRow]:
    """Feasible nodes first, best first."""
    plan, columns, rows = cycle.plan(pod), cycle.cache.columns, []
    if isinstance(result, Placement):
        scored = _weighted_scores(plan, result.feasible) if result.best_totals else {}
        scores = {name: points.tolist() for name, points in scored.items()}
        for place, slot in enumerate(result.feasible.tolist()):
            own = {name: points[place] for name, points in scores.items()}
            rows.append(NodeRow(columns.node(slot).name, True, own, sum(own.values())))
    refused: dict[int, NodeRow] = {}
    examined = np.zeros(columns.size, dtype=np.bool_)
    examined[result.examined] = True
    for rejection in plan.filtered(packed(examined), cycle.cache.outlook(pod)).rejections:
        for slot in np.flatnonzero(unpacked(rejection.nodes, columns.size)).tolist():
            reasons = (*refused[slot].reasons, rejection.reason) if slot in refused else (rejection.reason,)
            refused[slot] = NodeRow(columns.node(slot).name, False, {}, 0, rejection.plugin, reasons)
    return sorted([*rows, *refused.values()], key=lambda row: (not row.feasible, -row.total, row.name))
