"""KEDA's operator: keeps each ScaledObject's autoscaler, serves its metrics, and scales to and from zero."""

from __future__ import annotations

import msgspec
from msgspec.structs import replace

from twin.apiserver.errors import Refused
from twin.apiserver.updates import create_object
from twin.apiserver.writes import remove
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.indexes import Groups
from twin.cluster.objects import Resource, Workload
from twin.cluster.stamps import controller_of
from twin.controllers.autoscaling.horizontal.controller import SYNC_MS
from twin.controllers.autoscaling.keda.autoscaler import COMPOSITE, autoscaler_manifest, autoscaler_of
from twin.controllers.autoscaling.keda.scaled_objects import ScalerState, target_key_of
from twin.controllers.autoscaling.keda.triggers import Readings, read_triggers
from twin.controllers.autoscaling.load import ServedMetrics, WorkloadLoad, stands_by
from twin.controllers.autoscaling.scale_target import find_target, name_of, rescale
from twin.controllers.periodic import next_tick_ms
from twin.kube.autoscalers import HPA
from twin.kube.keda import SCALED_OBJECT, ScaledObject
from twin.kube.manifests.clean import check_manifest
from twin.kube.shared import Document, canonical_json, digest_of

_POLL, _EDGE, _FALLBACK = _TIMERS = ("poll", "edge", "fallback")
_READ_ONLY = "KEDA follows its documentation and source; it was not compared with a real one."


class KedaOperator(Controller):
    """KEDA's operator. A subject is a ScaledObject's key, alone after a change or behind the name of a timer."""

    name = "keda"

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._resources, self._states = cluster.table(Resource), cluster.table(ScalerState)
        self._by_target = Groups[str, str]()
        for resource in cluster.resources(SCALED_OBJECT):
            self._by_target.add(target_key_of(resource), resource.key)
        cluster.watch(Resource, self._resource_changed)
        cluster.watch(Workload, self._target_changed)
        cluster.watch(WorkloadLoad, self._target_changed)

    def resync(self) -> None:
        for resource in self.cluster.resources(SCALED_OBJECT):
            self.enqueue(resource.key)

    def order(self, subject: str) -> tuple[bool, str]:
        return not subject.startswith(f"{_POLL}:"), subject

    def reconcile(self, subject: str) -> None:
        timer, _, rest = subject.partition(":")
        key = rest if timer in _TIMERS else subject
        due: dict[str, int | None] = {}
        if (resource := self._resources.get(key)) is None:
            self._clean_up(key)
        else:
            try:
                due = self._sync(resource, resource.manifest.view(ScaledObject), is_poll=timer == _POLL)
            except (ValueError, msgspec.ValidationError, Refused) as error:
                self.cluster.warn(f"KEDA does not act on {name_of(resource)}: {str(error)[:500].removesuffix('.')}.")
        for name in _TIMERS:
            self.wake_at(f"{name}:{key}", due.get(name), background=name == _EDGE)

    def _sync(self, resource: Resource, scaled: ScaledObject, *, is_poll: bool) -> dict[str, int | None]:
        """Returns when each timer is due."""
        cluster, now_ms = self.cluster, self.cluster.now_ms
        target = find_target(cluster, resource, scaled.target)
        if target is None:
            return {}
        state = self._states.get(resource.key) or ScalerState(
            scaled_object=resource.key, created_ms=now_ms, target=target.key, original_replicas=target.replicas
        )
        digest = digest_of(canonical_json((scaled.spec, scaled.metadata.annotations)))
        is_new, is_changed = not state.digest, state.digest != digest
        if stands_by(cluster, resource, target):
            cluster.put(replace(state, digest=digest, autoscaler=scaled.autoscaler_name))
            return {}
        cluster.assume(_READ_ONLY)
        if scaled.has("paused") or scaled.paused_replicas is not None:
            if autoscaler := autoscaler_of(cluster, scaled):
                state = replace(state, autoscaler=autoscaler.name, paused_autoscaler=autoscaler.manifest)
            self._let_go(resource.namespace, cluster.put(replace(state, digest=digest)))
            if scaled.paused_replicas is not None:
                rescale(cluster, name_of(resource), target, scaled.paused_replicas, "it is paused at that count")
            return {}
        # The autoscaler that a dump holds is the real KEDA's work, and better than the twin's.
        if autoscaler_of(cluster, scaled) is None or (is_changed and not is_new):
            self._write_autoscaler(resource, scaled, state, target)
        state = replace(
            state,
            digest=digest,
            target=target.key,
            autoscaler=scaled.autoscaler_name,
            restores=scaled.advanced.restore_to_original_replica_count,
            polls_since_ms=now_ms if is_changed else state.polls_since_ms,
        )
        state, readings, fallback_ms = self._serve_metrics(scaled, state, target)
        poll_ms = self._poll(resource, scaled, state, target, readings, is_due=is_poll or is_changed)
        return {_POLL: poll_ms, _EDGE: readings.next_edge_ms, _FALLBACK: fallback_ms}

    def _write_autoscaler(self, resource: Resource, scaled: ScaledObject, state: ScalerState, target: Workload) -> None:
        cluster, spec = self.cluster, scaled.spec
        if not spec.triggers:
            raise ValueError("it has no triggers")
        if spec.idle_replica_count is not None and spec.idle_replica_count >= (spec.min_replica_count or 0):
            raise ValueError("idleReplicaCount must be less than minReplicaCount")
        manifest = check_manifest(autoscaler_manifest(cluster, scaled))
        if (state.autoscaler, state.target) != (scaled.autoscaler_name, target.key):
            self._let_go(resource.namespace, state)
        create_object(cluster, manifest, Document.of(manifest))
        if scaled.has_formula:
            cluster.warn(
                f"The formula of {name_of(resource)} is not worked out, and it does not scale to or from zero."
                f" A `load` gives its metric {COMPOSITE} as a number of pods."
            )
        for trigger in () if scaled.has_formula else spec.triggers:
            if not trigger.is_resource and trigger.threshold is None:
                cluster.warn(
                    f"The threshold of the {trigger.type} trigger of {name_of(resource)} cannot be read. Unless a dump"
                    " has its autoscaler, it is taken to be 1, so a `load` gives that metric as a number of pods."
                )

    def _serve_metrics(
        self, scaled: ScaledObject, state: ScalerState, target: Workload
    ) -> tuple[ScalerState, Readings, int | None]:
        """Also returns when a failing trigger will fall back: its failures are counted at the autoscaler's syncs."""
        cluster, now_ms, fallback = self.cluster, self.cluster.now_ms, scaled.spec.fallback
        since_ms = now_ms if state.failing_since_ms is None else state.failing_since_ms
        due_ms = since_ms + (fallback.failure_threshold if fallback else 0) * SYNC_MS
        readings = read_triggers(cluster, scaled, target, falls_back=due_ms <= now_ms)
        served = ServedMetrics(workload=target.key, amounts=readings.served)
        (cluster.put if served.amounts else cluster.remove)(served)
        state = replace(state, failing_since_ms=since_ms if readings.has_failure else None)
        return state, readings, due_ms if readings.has_failure and due_ms > now_ms else None

    def _poll(
        self,
        resource: Resource,
        scaled: ScaledObject,
        state: ScalerState,
        target: Workload,
        readings: Readings,
        *,
        is_due: bool,
    ) -> int | None:
        """Scales to or from zero if a poll is due. Returns the time of the next one that could do anything."""
        cluster, now_ms, period_ms = self.cluster, self.cluster.now_ms, scaled.polling_ms
        # Pods whose triggers are unknown are taken to have work.
        is_active = target.replicas > 0 if readings.is_active is None else readings.is_active
        if is_due:
            last_ms = max(now_ms - period_ms, state.created_ms) if state.was_active else state.last_active_ms
            state = replace(state, was_active=is_active, last_active_ms=last_ms)
        cluster.put(state)
        count, reason = _count_at_poll(scaled, target.replicas, readings)
        from_ms = now_ms
        if count < target.replicas:
            first_ms = state.created_ms + (scaled.spec.initial_cooldown_period or 0) * 1000
            from_ms = first_ms if state.last_active_ms is None else state.last_active_ms + scaled.cooldown_ms
        if state.was_active != is_active:
            return next_tick_ms(state.polls_since_ms, period_ms, now_ms)
        if is_due and from_ms <= now_ms:
            rescale(cluster, name_of(resource), target, count, reason)
            return None
        due_ms = next_tick_ms(state.polls_since_ms, period_ms, max(now_ms, from_ms - 1))
        return None if count == target.replicas else due_ms

    def _let_go(self, namespace: str, state: ScalerState) -> None:
        """Removes a ScaledObject's autoscaler and metrics."""
        if autoscaler := self.cluster.resource(HPA, namespace, state.autoscaler):
            remove(self.cluster, autoscaler)
        self.cluster.remove(ServedMetrics(workload=state.target, amounts={}))

    def _clean_up(self, key: str) -> None:
        cluster, (_, namespace, name) = self.cluster, key.split("/")
        if state := self._states.get(key):
            self._let_go(namespace, state)
            cluster.remove(state)
            if state.restores and (target := cluster.workloads.get(state.target)):
                by, reason = f"ScaledObject {namespace}/{name}", "it was deleted, and restores the original count"
                rescale(cluster, by, target, state.original_replicas, reason)

    def _resource_changed(self, old: Resource | None, new: Resource | None) -> None:
        resource = new or old
        if resource is not None and resource.kind == SCALED_OBJECT:
            if old is not None:
                self._by_target.discard(target_key_of(old), old.key)
            if new is not None:
                self._by_target.add(target_key_of(new), new.key)
            self.enqueue(resource.key)
        elif resource is not None and resource.kind == HPA and new is None:
            owner = controller_of(resource.manifest.json())
            if found := self.cluster.resource(SCALED_OBJECT, resource.namespace, owner.get("name", "")):
                self.enqueue(found.key)

    def _target_changed(self, old: Workload | WorkloadLoad | None, new: Workload | WorkloadLoad | None) -> None:
        if self._by_target and (changed := new or old):
            for key in self._by_target[changed.key]:
                self.enqueue(key)


def _count_at_poll(scaled: ScaledObject, current: int, readings: Readings) -> tuple[int, str]:
    """The count that KEDA itself sets once any cooldown is over, and why. The autoscaler does all else."""
    least, idle = scaled.spec.min_replica_count or 0, scaled.spec.idle_replica_count
    if readings.is_active:
        if (not current or (idle is not None and current < least)) and not scaled.has("paused-scale-out"):
            return max(least, 1), "a trigger is active"
    elif idle is None and current < least and not readings.has_failure:
        return least, "it had fewer than minReplicaCount"
    elif readings.is_active is False and (idle is not None or not least) and not scaled.has("paused-scale-in"):
        return min(current, max(idle or 0, 0)), "no trigger was active for cooldownPeriod"
    return current, ""
