"""Takes a Rollout from its stable ReplicaSet to the new one, step by step."""

from __future__ import annotations

from typing import ClassVar

from msgspec.structs import replace

from twin.apiserver.eviction import evict
from twin.apiserver.updates import scale_workload
from twin.apiserver.writes import remove, store
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Workload
from twin.cluster.record import Record
from twin.controllers.operators.rollout_sizes import max_surge, max_unavailable, sizes_at
from twin.controllers.workloads.availability import is_available, min_ready_ms, next_available_ms
from twin.controllers.workloads.deployment import current_replica_set, new_replica_set
from twin.controllers.workloads.owner import WorkloadController, title_of
from twin.kube.operators.rollouts import ROLLOUT_HASH, Plan, Step
from twin.kube.shared import Api, canonical_json, digest_of
from twin.scenario.times import parse_duration


class RolloutProgress(Record, frozen=True, kw_only=True):
    """How far a Rollout has come."""

    stored_as: ClassVar[str] = "rollout-progress"
    bookkeeping: ClassVar[bool] = True

    owner: str
    stable: str  # a revision, like `target`
    target: str
    steps: str  # a digest of them: a change starts them over
    step: int = 0
    step_ms: int = 0  # when that step began
    is_aborted: bool = False
    kept_until_ms: dict[str, int] = {}  # by revision, for those that were stable
    restart_at: str = ""  # the `restartAt` that it has seen
    restart_ms: int | None = None  # pods from before then are still to be evicted

    @property
    def key(self) -> str:
        return self.owner


class _Spec(Api, frozen=True):
    rules: Plan = Plan()


class _View(Api, frozen=True):
    spec: _Spec


def restart_rollout(cluster: Cluster, rollout: Workload) -> None:
    """Does what `kubectl argo rollouts restart` does: it evicts pods, and makes no new revision."""
    cluster.put(replace(cluster.table(RolloutProgress)[rollout.key], restart_ms=cluster.now_ms))


class RolloutController(WorkloadController):
    """Runs Argo Rollouts. Each sync makes one move, and what that changes calls for the next."""

    name = "rollouts"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._progress = cluster.table(RolloutProgress)
        self._is_watching = False
        if self._progress:
            self._watch()
        cluster.watch(RolloutProgress, self._progress_changed)

    def handles(self, workload: Workload) -> bool:
        return workload.acts_as == "Rollout"

    def forget(self, key: str) -> None:
        if key in self._progress:
            self.cluster.remove(self._progress[key])

    def sync(self, workload: Workload) -> int | None:
        cluster, plan = self.cluster, workload.manifest.view(_View).spec.rules
        sets = cluster.workloads_of(workload.namespace, workload.reference)
        progress = self._noticed(workload, plan, self._progress.get(workload.key) or self._found(workload, plan, sets))
        new, due_ms = current_replica_set(workload, sets), None
        if workload.spec.paused:
            active = [found for found in sets if found.replicas]
            if plan.scales_while_paused and len(active) == 1:
                self._resize(active[0], workload.replicas)
        elif new is None:
            self.backoff.create(new_replica_set(cluster, workload, ROLLOUT_HASH))
        else:
            progress, due_ms = self._advance(workload, plan, progress, new, sets)
        cluster.put(self._restart(workload, plan, progress))
        pods = cluster.workload_pods(workload.namespace, workload.reference)
        times = (due_ms, next_available_ms(pods, min_ready_ms(workload), cluster.now_ms))
        return min((at_ms for at_ms in times if at_ms is not None), default=None)

    def _found(self, rollout: Workload, plan: Plan, sets: list[Workload]) -> RolloutProgress:
        """The progress that a dump shows. The first revision of a new Rollout is stable at once."""
        status, now_ms = plan.status, self.cluster.now_ms
        active = [found for found in sets if found.replicas]
        named = [found for found in sets if found.template.labels.get(ROLLOUT_HASH) == status.stable_rs]
        stable = (named or active or [rollout])[0].revision
        until_ms = now_ms + plan.scale_down_delay_seconds * 1000
        return RolloutProgress(
            owner=rollout.key,
            stable=stable,
            target=rollout.revision,
            steps=_digest(plan),
            step=status.current_step_index,
            step_ms=now_ms,
            is_aborted=status.abort,
            kept_until_ms={found.revision: until_ms for found in active if found.revision != stable},
            restart_at=plan.restart_at,
        )

    def _noticed(self, rollout: Workload, plan: Plan, progress: RolloutProgress) -> RolloutProgress:
        """The progress after a change to the template, the steps or `restartAt`."""
        now_ms = self.cluster.now_ms
        if (progress.target, progress.steps) != (rollout.revision, steps := _digest(plan)):
            progress = replace(progress, target=rollout.revision, steps=steps, step=0, step_ms=now_ms, is_aborted=False)
        if plan.restart_at and plan.restart_at != progress.restart_at:
            self.cluster.assume("A Rollout restarts when its restartAt changes, whatever time that names.")
            progress = replace(progress, restart_at=plan.restart_at, restart_ms=now_ms)
        return progress

    def _advance(
        self, rollout: Workload, plan: Plan, progress: RolloutProgress, new: Workload, sets: list[Workload]
    ) -> tuple[RolloutProgress, int | None]:
        """Moves the sizes towards those of the present step, and goes on to the next one once that is done."""
        now_ms, replicas = self.cluster.now_ms, rollout.replicas
        stable = next((each for each in reversed(sets) if each.revision == progress.stable != new.revision), None)
        others = [found for found in sets if found is not new and found is not stable]
        kept = {revision: at_ms for revision, at_ms in progress.kept_until_ms.items() if at_ms > now_ms}
        step = Step(weight=plan.full_weight) if progress.step >= len(plan.steps) else plan.steps[progress.step]
        wanted = sizes_at(plan, Step() if progress.is_aborted else step, replicas) if stable else (replicas, 0)
        if plan.is_routed:
            moved = self._move_routed(rollout, new, stable, [f for f in others if f.revision not in kept], wanted)
        else:
            moved = self._move_by_counts(rollout, plan, new, stable, others, wanted)
        progress, due_ms = replace(progress, kept_until_ms=kept), min(kept.values(), default=None)
        if stable is None:
            self._tidy(rollout, plan, new, others)
            return replace(progress, stable=new.revision), due_ms
        if moved or progress.is_aborted:
            return progress, due_ms
        is_up = self._available(rollout, new) >= wanted[0]
        if progress.step >= len(plan.steps):
            if is_up:
                kept = kept | {stable.revision: now_ms + plan.scale_down_delay_seconds * 1000}
                progress = replace(progress, stable=new.revision, kept_until_ms=kept)
        elif step.waits_for_pods and not (is_up and (plan.is_routed or stable.replicas == wanted[1])):
            return progress, due_ms
        elif step.waits_for_promotion:
            self.cluster.warn(
                f"The update of {title_of(rollout)} waits to be promoted. To let it go on, patch the pause out of its"
                " steps, or set autoPromotionEnabled."
            )
        elif (end_ms := progress.step_ms + parse_duration(step.pause)) > now_ms:
            due_ms = min(end_ms, due_ms or end_ms)
        else:
            progress = replace(progress, step=progress.step + 1, step_ms=now_ms)
        return progress, due_ms

    def _move_routed(
        self, rollout: Workload, new: Workload, stable: Workload | None, others: list[Workload], wanted: tuple[int, int]
    ) -> bool:
        """With a router there is no limit on the surge. The stable set shrinks only once traffic can leave it."""
        moved = [self._resize(new, wanted[0]), *(self._resize(found, 0) for found in others)]
        if stable and (wanted[1] > stable.replicas or self._available(rollout, new) >= wanted[0]):
            moved.append(self._resize(stable, wanted[1]))
        return any(moved)

    def _move_by_counts(
        self,
        rollout: Workload,
        plan: Plan,
        new: Workload,
        stable: Workload | None,
        others: list[Workload],
        wanted: tuple[int, int],
    ) -> bool:
        """Grows within the surge, and shrinks within what may be unavailable: other revisions first."""
        replicas, pairs = rollout.replicas, [*([(stable, wanted[1])] if stable else ()), (new, wanted[0])]
        sets = [*others, *(found for found, _ in pairs)]
        room = replicas + max_surge(plan, replicas) - sum(found.replicas for found in sets)
        if room > 0 and (short := next(((found, size) for found, size in pairs if found.replicas < size), None)):
            return self._resize(short[0], min(short[1], short[0].replicas + room))
        needed = replicas - max_unavailable(plan, replicas)
        available = {found.key: self._available(rollout, found) for found in sets}
        if active := [found for found in others if found.replicas]:
            last, spare = active[-1], max(0, sum(available.values()) - needed)
            return any(self._resize(found, available[found.key]) for found in active) or self._resize(
                last, max(0, last.replicas - spare)
            )
        for found, size in reversed(pairs):
            # Its own pods count whether or not they are available, since those that are not go first.
            spare = found.replicas + sum(available.values()) - available[found.key] - needed
            if found.replicas > size and spare > 0:
                return self._resize(found, max(size, found.replicas - spare))
        return False

    def _tidy(self, rollout: Workload, plan: Plan, new: Workload, others: list[Workload]) -> None:
        """Prunes the history and, on the first revision, scales down the Deployment that the Rollout replaces."""
        cluster = self.cluster
        for found in others[: max(0, len(others) - rollout.spec.revision_history_limit)]:
            if not found.replicas and not cluster.pods_of(found.namespace, found.reference):
                remove(cluster, found)
        if not others and (replaced := cluster.workloads.get(f"{rollout.namespace}/deployment/{plan.replaces}")):
            left = rollout.replicas - self._available(rollout, new)
            if left < replaced.replicas and (left <= 0 or (plan.replaces_gradually and left < rollout.replicas)):
                scale_workload(cluster, replaced, max(0, left))

    def _restart(self, rollout: Workload, plan: Plan, progress: RolloutProgress) -> RolloutProgress:
        if progress.restart_ms is None:
            return progress
        cluster = self.cluster
        pods = cluster.workload_pods(rollout.namespace, rollout.reference)
        available = sum(is_available(pod, min_ready_ms(rollout), cluster.now_ms) for pod in pods)
        total = sum(found.replicas for found in cluster.workloads_of(rollout.namespace, rollout.reference))
        spare = available - max(total, rollout.replicas) + max(1, max_unavailable(plan, rollout.replicas))
        old = [pod for pod in pods if pod.created_ms < progress.restart_ms and not pod.terminating]
        for pod in old[: max(0, spare)]:
            refusal = evict(cluster, pod, f"evicted in the restart of {rollout.reference}")
            if refusal and pod is old[0] and available >= rollout.replicas:
                cluster.warn(f"The restart of {title_of(rollout)} is held up: {refusal.message}.")
        return progress if old else replace(progress, restart_ms=None)

    def _resize(self, replica_set: Workload, replicas: int) -> bool:
        """Sets a ReplicaSet's size, and returns whether that changed it."""
        store(self.cluster, replace(replica_set, replicas=replicas))
        return replicas != replica_set.replicas

    def _available(self, rollout: Workload, replica_set: Workload) -> int:
        pods = self.cluster.pods_of(replica_set.namespace, replica_set.reference)
        available = sum(is_available(pod, min_ready_ms(rollout), self.cluster.now_ms) for pod in pods)
        return min(available, replica_set.replicas)

    def _progress_changed(self, old: RolloutProgress | None, new: RolloutProgress | None) -> None:
        if new is not None:
            self._watch()
            self.enqueue(new.key)

    def _watch(self) -> None:
        if not self._is_watching:
            self._is_watching = True
            self.cluster.watch(Workload, self._replica_set_changed)
            self.cluster.watch(Pod, self._pod_changed)

    def _replica_set_changed(self, old: Workload | None, new: Workload | None) -> None:
        if (changed := new or old) and changed.owner and changed.scope in self._progress:
            self.enqueue(changed.scope)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if old is None or old.scope not in self._progress:
            return
        if new is None or old.ready != new.ready or old.deleted_ms != new.deleted_ms:
            self.enqueue(old.scope)


def _digest(plan: Plan) -> str:
    return digest_of(canonical_json(plan.steps))
