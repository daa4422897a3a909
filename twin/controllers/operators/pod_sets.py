"""Runs the workloads whose operator owns the pods itself, and gives each a fixed name and its own claims."""

from __future__ import annotations

from itertools import count
from typing import ClassVar

from msgspec.structs import replace

from twin.apiserver.deletion import delete_claim, delete_pod
from twin.apiserver.writes import store
from twin.cluster.cluster import Cluster
from twin.cluster.indexes import Groups
from twin.cluster.listeners import About
from twin.cluster.objects import Node, Pod, Resource, Workload
from twin.cluster.record import Record
from twin.cluster.volumes import CLAIM
from twin.controllers.operators.primaries import PRIMARY, REPLICA, is_healthy, is_leaving, next_primary
from twin.controllers.storage.volumes import create_claim
from twin.controllers.workloads.owner import PodOwner, title_of
from twin.controllers.workloads.statefulset import claims_of, index_of
from twin.kube.operators.description import PodSetStyle
from twin.kube.operators.registry import POD_SETS
from twin.kube.podspec import ClaimSource, Volume
from twin.kube.shared import Api
from twin.kube.template import PodTemplate


class Roster(Record, frozen=True, kw_only=True):
    """The members of a pod set, each of which stays one while it has no pod."""

    stored_as: ClassVar[str] = "roster"
    bookkeeping: ClassVar[bool] = True

    owner: str
    ids: tuple[int, ...] = ()
    primary: int | None = None
    owned_claims: tuple[str, ...] = ()  # these go with the set

    @property
    def key(self) -> str:
        return self.owner


class _Rules(Api, frozen=True):
    owned_volumes: tuple[str, ...] = ()  # their claims go with the member
    spares_primary: bool = False  # an update waits for someone to order a switchover


class _Spec(Api, frozen=True):
    rules: _Rules = _Rules()


class _View(Api, frozen=True):
    spec: _Spec


class PodSetController(PodOwner):
    """Keeps StrimziPodSets and the instances of CloudNativePG. A pod that is Terminating blocks its successor."""

    name = "pod-sets"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._rosters = cluster.table(Roster)
        self._sets = Groups[str, str]()  # by namespace
        self._is_watching = False
        for workload in cluster.scanned("pod sets", lambda: list(filter(self.handles, cluster.workloads.values()))):
            self._note_set(None, workload)
        cluster.watch(Workload, self._note_set, About.OTHER_WORKLOAD)

    def handles(self, workload: Workload) -> bool:
        return workload.acts_as == "PodSet"

    def forget(self, key: str) -> None:
        if roster := self._rosters.get(key):
            self.cluster.remove(roster)
            for claim in roster.owned_claims:
                delete_claim(self.cluster, key.partition("/")[0], claim)

    def sync(self, workload: Workload) -> None:
        style, rules = POD_SETS[workload.qualified_kind], workload.manifest.view(_View).spec.rules
        family = self._family(workload, style)
        roster = self._resized(workload, style, self._roster(workload, style), family)
        if style.role_labels:
            roster = replace(roster, primary=self._elect(workload, roster))
        pods = self._pods(workload)
        for member in sorted(pods.keys() - set(roster.ids)):
            reason = f"removed when {workload.reference} was scaled down to {workload.replicas}"
            delete_pod(self.cluster, pods[member], reason)
        # A dump shows which of the labels its version of the operator uses.
        role_labels = [key for key in style.role_labels if key in workload.template.labels] or style.role_labels
        for member in roster.ids:
            role = dict.fromkeys(role_labels, PRIMARY if member == roster.primary else REPLICA)
            if member not in pods:
                self._create(workload, style, member, role)
            elif not role.items() <= pods[member].labels.items():
                store(self.cluster, replace(pods[member], template=pods[member].template.with_labels(role)))
        self.cluster.put(self._with_claims(workload, style, roster, rules))
        self._roll(workload, roster, family, rules)

    def _roster(self, workload: Workload, style: PodSetStyle) -> Roster:
        """The members so far. In a dump, those are the pods."""
        if roster := self._rosters.get(workload.key):
            return roster
        pods = self._pods(workload)
        leaders = (member for member, pod in pods.items() if PRIMARY in map(pod.labels.get, style.role_labels))
        return Roster(owner=workload.key, ids=tuple(sorted(pods)), primary=next(leaders, None))

    def _resized(self, workload: Workload, style: PodSetStyle, roster: Roster, family: list[Workload]) -> Roster:
        ids = sorted(roster.ids, key=lambda member: (member != roster.primary, member))[: workload.replicas]
        if missing := workload.replicas - len(ids):
            taken = {member for other in family for member in self._roster(other, style).ids}
            # A member whose claim is still there has its data, and need not join.
            back = [member for member in self._with_data(workload, style) if member not in taken][:missing]
            free = (member for member in count(style.first_id) if member not in taken and member not in back)
            missing -= len(back)
            if style.joins_in_turn:
                pods = self._pods(workload)
                missing = min(missing, int(not back and all(is_healthy(pods.get(member)) for member in ids)))
            ids += [*back, *(next(free) for _ in range(missing))]
        return replace(roster, ids=tuple(sorted(ids)))

    def _with_data(self, workload: Workload, style: PodSetStyle) -> list[int]:
        stems = {style.claim_name(volume, workload.name) for volume in claims_of(workload, "")}
        names = (claim.name.rpartition("-") for claim in self.cluster.resources(CLAIM, workload.namespace))
        return sorted({int(tail) for stem, _, tail in names if stem in stems and tail.isdecimal()})

    def _with_claims(self, workload: Workload, style: PodSetStyle, roster: Roster, rules: _Rules) -> Roster:
        """Notes the claims that the members own, and deletes those of members that have left."""
        before = self._rosters.get(workload.key, roster)

        def owned(ids: tuple[int, ...]) -> list[str]:
            return [style.claim_name(volume, f"{workload.name}-{i}") for i in ids for volume in rules.owned_volumes]

        if not roster.ids and style.role_labels:  # hibernating
            return roster
        for claim in owned(tuple(member for member in before.ids if member not in roster.ids)):
            delete_claim(self.cluster, workload.namespace, claim)
        return replace(roster, owned_claims=tuple(owned(roster.ids)))

    def _elect(self, workload: Workload, roster: Roster) -> int | None:
        pods = self._pods(workload)
        chosen = next_primary(self.cluster, {member: pods.get(member) for member in roster.ids}, roster.primary)
        if roster.primary is not None and chosen != roster.primary:
            self.cluster.assume(
                "A CloudNativePG switchover or failover takes no time, even while the operator is down."
            )
        return chosen

    def _create(self, workload: Workload, style: PodSetStyle, member: int, role: dict[str, str]) -> None:
        cluster, name, template = self.cluster, f"{workload.name}-{member}", workload.template
        if f"{workload.namespace}/{name}" in cluster.pods:
            cluster.warn(f"{title_of(workload)} found its pod's name {name} taken.")
            return
        claims = {volume: style.claim_name(volume, name) for volume in claims_of(workload, name)}
        family = {style.family_label: template.labels.get(style.family_label, workload.name)}
        sources = zip(workload.spec.volume_claim_templates, claims.values(), strict=False)
        usable = [create_claim(self.backoff, workload.namespace, claim, source, family) for source, claim in sources]
        volumes = (
            *(Volume(name=key, persistent_volume_claim=ClaimSource(claim_name=claim)) for key, claim in claims.items()),
            *(volume for volume in template.spec.volumes if volume.name not in claims),
        )
        labels = template.labels | dict.fromkeys(style.name_labels, name) | role
        if all(usable):
            if cluster.now_ms:
                cluster.assume("Strimzi and CloudNativePG make pods at once, even while their own pods are down.")
            own = PodTemplate.of(labels, template.annotations, replace(template.spec, volumes=volumes))
            self.create_pods(workload, own, [name])

    def _roll(self, workload: Workload, roster: Roster, family: list[Workload], rules: _Rules) -> None:
        """Replaces one outdated pod, the primary last, while all the others are Ready. One that is stuck goes first."""
        pods = self._pods(workload)
        outdated = [member for member in roster.ids if member in pods and pods[member].revision != workload.revision]
        if not outdated:
            return
        if roster.primary is not None:
            outdated.sort(key=lambda member: (member == roster.primary, -member))
        due = [member for member in outdated if pods[member].node is None or pods[member].broken]
        if not due and all(sum(map(is_healthy, self._pods(other).values())) >= other.replicas for other in family):
            due = outdated[:1]
        if due == [roster.primary] and rules.spares_primary and len(roster.ids) > 1:
            self.cluster.warn(f"The update of {title_of(workload)} is supervised, so its primary is never replaced.")
            return
        for member in due:
            delete_pod(self.cluster, pods[member], f"replaced in the rollout of {workload.reference}")

    def _pods(self, workload: Workload) -> dict[int, Pod]:
        return {index_of(pod): pod for pod in self.cluster.pods_of(workload.namespace, workload.reference)}

    def _family(self, workload: Workload, style: PodSetStyle) -> list[Workload]:
        name = workload.template.labels.get(style.family_label)
        others = (self.cluster.workloads[key] for key in self._sets[workload.namespace] if key != workload.key)
        return [
            workload,
            *(other for other in others if name and other.template.labels.get(style.family_label) == name),
        ]

    def _note_set(self, old: Workload | None, new: Workload | None) -> None:
        if old is not None and self.handles(old):
            self._sets.discard(old.namespace, old.key)
        if new is not None and self.handles(new):
            self._sets.add(new.namespace, new.key)
            if not self._is_watching:
                self._is_watching = True
                self.cluster.watch(Pod, self._pod_changed)
                self.cluster.watch(Node, self._node_changed)
                self.cluster.watch(Resource, self._claim_changed)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is None or not (sets := self._sets[old.namespace]):
            return
        # By name, since even a pod that it does not own can be in a set's way.
        stem = f"/{old.name.rpartition('-')[0]}"
        if old.scope in sets:
            if new is None or (old.ready, old.running, old.deleted_ms) != (new.ready, new.running, new.deleted_ms):
                workload = self.cluster.workloads[old.scope]
                for member in self._family(workload, POD_SETS[workload.qualified_kind]):
                    self.enqueue(member.key)
        elif new is None:
            for key in (key for key in sets if key.endswith(stem)):
                self.enqueue(key)

    def _node_changed(self, old: Node | None, new: Node | None) -> None:
        if old is not None and new is not None and is_leaving(old) != is_leaving(new):
            for pod in self.cluster.pods_on(new.name):
                if pod.scope in self._sets[pod.namespace]:
                    self.enqueue(pod.scope)

    def _claim_changed(self, old: Resource | None, new: Resource | None) -> None:
        if old is not None and new is None and old.kind == CLAIM:
            for key in self._sets[old.namespace]:
                self.enqueue(key)
