"""The disruption controller: every 10 s it looks for nodes to take away, and launches their replacements first."""

from __future__ import annotations

from typing import ClassVar

from msgspec.structs import replace

from twin.cluster.node_claims import NodeClaim
from twin.cluster.objects import Node, Pod, Resource
from twin.cluster.record import Record
from twin.controllers.autoscaling.karpenter.base import KarpenterController
from twin.controllers.autoscaling.karpenter.disruption.methods import Command, Search
from twin.controllers.autoscaling.karpenter.disruption.upgrades import DriftUpgrade, report_upgrades
from twin.controllers.autoscaling.karpenter.fleet import ShutOut, is_in_use
from twin.controllers.autoscaling.karpenter.launch import launch
from twin.controllers.autoscaling.karpenter.termination import keep, mark_leaving
from twin.controllers.cloud.decisions import log_node_decision
from twin.controllers.maintenance.node_drain import NodeDrain
from twin.controllers.periodic import next_tick_ms
from twin.kube.karpenter import NODE_POOL, DisruptionReason
from twin.kube.wording import listed

_PERIOD_MS, _CONFIRM_AFTER_MS, _REPLACEMENT_TIMEOUT_MS = 10_000, 15_000, 600_000
_LONGEST_AWAITED_MS = 3_600_000  # a run settles without waiting longer than this for a consolidateAfter
# In the order of a turn. A pass is due after a change, after a wait, or when a budget's schedule has ended.
_REPLACEMENTS, _CHANGED, _PASS, _WAIT, _SCHEDULE = _SUBJECTS = ("replacements", "changed", "pass", "wait", "schedule")


class Consolidation(Record, frozen=True, kw_only=True):
    """Nodes that have been chosen, and are looked at again before they go. No other search runs meanwhile."""

    stored_as: ClassVar[str] = "consolidation"
    bookkeeping: ClassVar[bool] = True

    reason: DisruptionReason
    nodes: tuple[str, ...]
    due_ms: int

    @property
    def key(self) -> str:
        return ""


class Handover(Record, frozen=True, kw_only=True):
    """Nodes that are drained once their replacements are initialized."""

    stored_as: ClassVar[str] = "node-handover"
    bookkeeping: ClassVar[bool] = True

    nodes: tuple[str, ...]
    replacements: tuple[str, ...]
    due_ms: int  # when Karpenter gives up

    @property
    def key(self) -> str:
        return self.nodes[0]


class KarpenterDisruption(KarpenterController):
    """Skips the passes that could find nothing new."""

    name = "karpenter-disruption"

    def watch(self) -> None:
        for kind in (Node, Resource, NodeClaim, NodeDrain, ShutOut, DriftUpgrade):
            self.cluster.watch(kind, lambda *_: self.enqueue(_CHANGED))
        self.cluster.watch(Pod, self._pod_changed)
        self.cluster.watch(NodeClaim, lambda *_: self.enqueue(_REPLACEMENTS))

    def resync(self) -> None:
        if is_in_use(self.cluster):
            self.enqueue(_CHANGED)
            self.enqueue(_REPLACEMENTS)

    def take_turn(self) -> None:
        subjects = self.take_queue()
        if subjects.keys() & {_WAIT, _SCHEDULE}:
            subjects[_PASS] = None
        for subject in (_REPLACEMENTS, _CHANGED, _PASS):
            # Many changes may lie behind a pass, so none of them is its cause.
            self.cluster.cause = None
            if subject in subjects:
                self.reconcile(subject)

    def reconcile(self, subject: str) -> None:
        cluster = self.cluster
        chosen = cluster.table(Consolidation).get("")
        if subject == _REPLACEMENTS:
            self._follow_replacements()
        elif self.is_down:
            return
        elif chosen is not None and chosen.due_ms > cluster.now_ms:
            self.wake_at(_PASS, chosen.due_ms)
        elif subject == _PASS or chosen is not None:
            self._run(chosen)
        elif len(cluster.table(NodeClaim)) or cluster.table(DriftUpgrade):
            self.wake_at(_PASS, next_tick_ms(0, _PERIOD_MS, cluster.now_ms))

    def _run(self, chosen: Consolidation | None) -> None:
        cluster, now_ms = self.cluster, self.cluster.now_ms
        if chosen is not None:
            cluster.remove(chosen)
            search = Search(self.fleet)
            if command := search.confirm(chosen.reason, chosen.nodes):
                self._carry_out(command, search)
        while (command := (search := Search(self.fleet)).find()) and command.reason == "Drifted":
            if not self._carry_out(command, search):
                return
        if command is not None:
            nodes = tuple(claim.name for claim in command.claims)
            cluster.put(Consolidation(reason=command.reason, nodes=nodes, due_ms=now_ms + _CONFIRM_AFTER_MS))
            self.wake_at(_PASS, now_ms + _CONFIRM_AFTER_MS)
        cluster.cause = None
        self._log_kept(search)
        report_upgrades(cluster)
        wait_ms, lapse_ms = (
            min(due, default=None) for due in (search.candidates.waits, search.candidates.budget_lapses)
        )
        self.wake_at(_WAIT, wait_ms, background=(wait_ms or 0) > now_ms + _LONGEST_AWAITED_MS)
        # A schedule comes round for ever, so a run waits for one only on behalf of an event.
        self.wake_at(_SCHEDULE, lapse_ms, background=not cluster.table(DriftUpgrade))

    def _carry_out(self, command: Command, search: Search) -> bool:
        """Returns False if the cloud refused a replacement, so that the nodes stay."""
        cluster, names = self.cluster, tuple(claim.name for claim in command.claims)
        cluster.cause = self._cause_of(command)
        state = "drifted" if command.reason == "Drifted" else "underutilized"
        purpose = f"It replaces {listed(names)}, which {'is' if len(names) == 1 else 'are'} {state}."
        launched = [launch(self.fleet, planned, command.reason, purpose) for planned in command.replacements]
        replacements = tuple(claim.name for claim in launched if claim)
        if len(replacements) < len(launched):
            return False
        for claim in command.claims:
            message = _sentence(command, search.candidates.drifted.get(claim.name, ""), replacements)
            mark_leaving(cluster, claim, command.reason, message)
        cluster.put(Handover(nodes=names, replacements=replacements, due_ms=cluster.now_ms + _REPLACEMENT_TIMEOUT_MS))
        return True

    def _cause_of(self, command: Command) -> str | None:
        """The event that has changed the node's pool or class, if it has drifted so, and else the last to touch it."""
        cluster, claim = self.cluster, command.claims[0]
        if command.reason != "Drifted":
            return cluster.version(claim).cause
        upgrades = sorted(cluster.table(DriftUpgrade).items())
        kind, name = self.fleet.pools[claim.pool].node_class
        sources = filter(None, (cluster.resource(NODE_POOL, "", claim.pool), cluster.resource(kind, "", name)))
        edited = max(map(cluster.version, sources), key=lambda version: version.since)
        return next((event for event, upgrade in upgrades if claim.name in upgrade.nodes), edited.cause)

    def _follow_replacements(self) -> None:
        cluster, claims, handovers = self.cluster, self.cluster.table(NodeClaim), self.cluster.table(Handover)
        for _, handover in sorted(handovers.items()):
            new = [claims.get(name) for name in handover.replacements]
            is_ready = all(claim and claim.is_initialized for claim in new)
            if not is_ready and None not in new and handover.due_ms > cluster.now_ms:
                continue
            cluster.cause = cluster.version(handover).cause
            cluster.remove(handover)
            for claim in (claims[name] for name in handover.nodes if name in claims and name in cluster.nodes):
                if claim.deleted_ms is None and is_ready:
                    cluster.put(replace(claim, deleted_ms=cluster.now_ms))
                elif claim.deleted_ms is None:
                    keep(
                        cluster,
                        claim,
                        "ReplacementFailed",
                        f"Its replacement, {listed(handover.replacements)}, did not start.",
                    )
        # The replacement's own timeout comes later, and says whether a run waits for it.
        self.wake_at(_REPLACEMENTS, min((each.due_ms for each in handovers.values()), default=None), background=True)

    def _log_kept(self, search: Search) -> None:
        cluster, claims = self.cluster, self.fleet.claims
        is_under_way = {claim.pool for claim in claims.values() if claim.leaving}
        for name, why in search.kept.items():
            # While its pool is being rolled, a node only waits for its turn.
            if (claim := claims[name]).kept != why and claim.pool not in is_under_way:
                cluster.put(replace(claim, kept=why))
                message = f"It has drifted, but {why}."
                log_node_decision(
                    cluster,
                    "karpenter",
                    "kept",
                    "DisruptionBlocked",
                    message,
                    node=cluster.nodes[name],
                    group=claim.pool,
                )

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is None or new is None or _standing(old) != _standing(new):
            self.enqueue(_CHANGED)


def _standing(pod: Pod) -> tuple[object, ...]:
    return pod.node, pod.ready, pod.terminating, pod.template


def _sentence(command: Command, drift: str, replacements: tuple[str, ...]) -> str:
    if command.reason == "Empty":
        return "It holds no pod but daemon pods."
    new, is_drift = listed(replacements), command.reason == "Drifted"
    if is_drift:
        return f"It has drifted: {drift}." + f" It is drained once {new} can take its pods." * bool(replacements)
    whose = "Its pods" if len(command.claims) == 1 else f"The pods of these {len(command.claims)} nodes"
    return f"{whose} fit on the other nodes" + f" and on {new}, which costs less" * bool(replacements) + "."
