"""The scheduling cycle: filter, sample, score and pick a node, or else look for victims. It writes nothing."""

from __future__ import annotations

import zlib

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod
from twin.kube.config.scheduler import DEFAULT_SCHEDULER, Profile
from twin.kube.config.schedulers import default_profile
from twin.scheduler import messages
from twin.scheduler.cache.cache import SchedulerCache
from twin.scheduler.cache.columns import Slots
from twin.scheduler.cache.node_sets import EVERY_NODE, packed, unpacked
from twin.scheduler.filtering import Filtered
from twin.scheduler.plan import Plan
from twin.scheduler.preemption import PreemptionCandidate, preempt
from twin.scheduler.selection import among, choose, search

_ALWAYS_SCORED = 100  # up to this many nodes, there is no sampling
_PLANNED_NODES = 2_000_000  # plans times nodes; each such pair takes up to some 20 bytes
_ORDINARY_RULES = 200  # up to this many, a plan and an attempt are part of an ordinary change
_BYTES_PER_RULE_AND_NODE = 8


class Placement(Struct, gc=False):
    """An attempt that found a node."""

    slot: int
    examined: Slots  # in the order in which they were looked at
    feasible: Slots
    best_totals: tuple[int, ...]  # empty when there was nothing to choose between
    next_start: int
    totals_checksum: int = 0  # tells whether an attempt, repeated later, gave each feasible node the same total


class Unschedulable(Struct, gc=False):
    """An attempt that found no node, like upstream's FitError. `candidate` is where preemption would make room."""

    gist: str  # what the filters said
    examined: Slots
    plugins: frozenset[str] = frozenset()
    candidate: PreemptionCandidate | None = None
    keeps_nomination: bool = False
    remarks: str = ""  # what the PostFilter plugins said

    @property
    def message(self) -> str:
        return f"{self.gist} {self.remarks}" if self.remarks else self.gist


def pod_signature(pod: Pod) -> str:
    """A key that is equal for pods that the scheduler cannot tell apart. It is stored, so it must not change."""
    volumes = pod.template.spec.volumes
    unique = pod.pinned_node or pod.nominated_node or (volumes and any(volume.ephemeral for volume in volumes))
    return f"{pod.namespace}/{pod.owner}/{pod.template.digest}/{pod.name if unique else ''}"


def sample_size(profile: Profile, nodes: int) -> int:
    """How many feasible nodes kube-scheduler finds before it stops looking."""
    if not profile.scores:
        return 1
    percentage = profile.percentage_of_nodes_to_score or max(50 - nodes // 125, 5)
    return max(nodes * percentage // 100, _ALWAYS_SCORED)


class Cycle:
    """Runs scheduling attempts on one cluster, and caches plans and refusals by pod signature."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.cache = SchedulerCache(cluster)
        self._settings = cluster.settings
        self._profiles = cluster.settings.schedulers.profiles()
        self._plans: dict[tuple[str, str | None], Plan] = {}
        cluster.meter.caches.append(lambda: sum(self._plan_weight(plan.request.pod) for plan in self._plans.values()))

    @staticmethod
    def of(cluster: Cluster) -> Cycle:
        """The cluster's one Cycle, which the scheduler shares with all who ask what it would do."""
        if Cycle not in cluster.companions or cluster.companions[Cycle].cache.release is not cluster.release:
            cluster.companions[Cycle] = Cycle(cluster)
        cycle: Cycle = cluster.companions[Cycle]
        if cycle._settings is not cluster.settings:
            cycle._settings = cluster.settings
            cycle._profiles, cycle._plans = cluster.settings.schedulers.profiles(), {}
        return cycle

    def profile(self, pod: Pod) -> Profile | None:
        return self._profiles.get(pod.template.spec.scheduler_name or DEFAULT_SCHEDULER)

    def held_back(self, pod: Pod) -> str | None:
        """Why the pod does not even enter the queue, or None if it does."""
        spec, profile = pod.template.spec, self.profile(pod)
        if profile is None:
            if service := self.cluster.settings.managed.serverless_schedulers.get(spec.scheduler_name):
                return f"it is to run on {service}, which is not modelled"
            return f"no scheduler named {spec.scheduler_name!r} is modelled: give it a profile in settings.scheduler"
        return messages.GATED if spec.scheduling_gates and profile.gates else None

    def plan(self, pod: Pod) -> Plan:
        """The plugins prepared for this pod. If its scheduler has no profile, the default one is used."""
        # One name may be pinned to another node after a move, and to none in `_on_own_node`.
        key = pod_signature(pod), pod.pinned_node
        plan = self._plans.get(key)
        if plan is None or not plan.is_current():
            if len(self._plans) * max(self.cache.columns.size, 1000) >= _PLANNED_NODES:
                del self._plans[next(iter(self._plans))]
            profile = self.profile(pod) or default_profile(self.cache.release)
            self.cluster.meter.spend(self._plan_weight(pod))
            self._plans[key] = plan = Plan(self.cache, profile, pod)
        return plan

    def attempt(self, pod: Pod, start: int = 0, *, sampled: bool = True) -> Placement | Unschedulable:
        """Tries to find the pod a node. `start` is the place in the node order at which sampling begins."""
        if pod.template.rule_count > _ORDINARY_RULES:
            self.cluster.meter.step(pod.template.rule_count)
        if pod.pinned_node and (placement := self._on_own_node(pod, start)):
            return placement
        plan = self.plan(pod)
        # Most retries follow a change on some node that this pod could not use anyway.
        if plan.last_refusal is not None and plan.last_refusal[0] == plan.stamp():
            known: Unschedulable = plan.last_refusal[1]
            return known
        result = self._attempt(plan, pod, start, sampled)
        is_final = isinstance(result, Unschedulable) and result.candidate is None and not plan.eligibility.scoring_error
        plan.last_refusal = (plan.stamp(), result) if is_final else None
        return result

    def _plan_weight(self, pod: Pod) -> int:
        return max(0, pod.template.rule_count - _ORDINARY_RULES) * self.cache.columns.size * _BYTES_PER_RULE_AND_NODE

    def _on_own_node(self, pod: Pod, start: int) -> Placement | None:
        """A daemon pod's placement if it plainly fits, by one plan for all of its DaemonSet. Otherwise None."""
        slots = self.cache.columns.slots
        if pod.pinned_node not in slots or pod.nominated_node or self.cache.nominated:
            return None
        plan = self.plan(replace(pod, pinned_node=None))
        slot = slots[pod.pinned_node]
        only = self.cache.columns.every_slot[slot : slot + 1]
        if plan.serves_pinned_pods and len(search(only, 1, plan.bounds())[1]):
            return Placement(slot, only, only, (), (start + 1) % len(slots))
        return None

    def _attempt(self, plan: Plan, pod: Pod, start: int, sampled: bool) -> Placement | Unschedulable:
        columns = self.cache.columns
        ring, count = columns.order_twice, len(columns.slots)
        if not count:
            return Unschedulable(messages.NO_NODES, ring)
        if plan.rejected is not None:
            gist, remarks = messages.rejected_outright(count, plan.rejected.message, plan.profile, pod)
            return Unschedulable(gist, ring[:0], remarks=remarks)
        if sampled and pod.nominated_node in columns.slots:
            promised = np.array([columns.slots[pod.nominated_node]], dtype=np.intp)
            if len(plan.feasible(pod, promised)):
                return Placement(int(promised[0]), promised, promised, (), start)
        if plan.only_nodes is not None:
            ring = ring[plan.only_nodes[ring]]
            count = len(ring) // 2
        turn = start % count if count else 0
        nodes = ring[turn : turn + count]
        # A pod that was refused will likely be again, and then the reasons are needed.
        if pod.refusal or self.cache.nominated:
            if not (filtered := self._filter_all(plan, pod)).feasible:
                return self._refuse(plan, pod, nodes, filtered)
            bounds = [among(unpacked(filtered.feasible, columns.size))]
        else:
            bounds = plan.bounds()
        looked_at, feasible = search(nodes, sample_size(plan.profile, count) if sampled else count, bounds)
        if not len(feasible):
            return self._refuse(plan, pod, nodes, self._filter_all(plan, pod))
        if plan.eligibility.scoring_error is not None and len(feasible) > 1:
            active = frozenset(name for name, prepared in plan.filters if not prepared.is_idle(self.cache))
            return Unschedulable(plan.eligibility.scoring_error, nodes, active)
        examined, next_start = nodes[:looked_at], (start + looked_at) % len(columns.slots)
        if len(feasible) == 1:
            return Placement(feasible.item(), examined, feasible, (), next_start)
        draw = self.cluster.draw("tie", pod.key, pod.created_ms)
        winner, best_totals, totals = choose(len(feasible), plan.scores(feasible), draw)
        return Placement(feasible.item(winner), examined, feasible, best_totals, next_start, zlib.crc32(totals) or 1)

    def _filter_all(self, plan: Plan, pod: Pod) -> Filtered:
        return plan.filtered(
            EVERY_NODE if plan.only_nodes is None else packed(plan.only_nodes), self.cache.outlook(pod)
        )

    def _refuse(self, plan: Plan, pod: Pod, examined: Slots, filtered: Filtered) -> Unschedulable:
        nodes, reasons = len(self.cache.columns.slots), messages.count_reasons(filtered.rejections)
        if self.cache.release.reports_unnamed_nodes:
            reasons[messages.NOT_NAMED] = nodes - len(examined)
        gist = messages.unavailable(nodes, reasons)
        plugins = frozenset([rejection.plugin for rejection in filtered.rejections])
        if not plan.profile.preemption:
            return Unschedulable(gist, examined, plugins, remarks=messages.post_filter_remarks(plan.profile, None))
        found = preempt(plan, pod, filtered.resolvable)
        if isinstance(found, PreemptionCandidate):
            return Unschedulable(gist, examined, plugins, found)
        remarks = messages.post_filter_remarks(plan.profile, found.message)
        return Unschedulable(gist, examined, plugins, keeps_nomination=found.keeps_nomination, remarks=remarks)
