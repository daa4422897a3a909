"""DefaultEvictor: which pods the descheduler may evict, and how many in one pass."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from twin.apiserver.admission.priority import SYSTEM_PRIORITIES
from twin.apiserver.eviction import belongs_to_node, evict
from twin.cluster.budgets import budgets_of
from twin.cluster.objects import Node, Pod
from twin.controllers.descheduler.survey import Survey, ready_nodes
from twin.kube.selectors import EVERYTHING, LabelSelector, Selector, compile_selector
from twin.kube.workloads import PriorityClass
from twin.scenario.descheduler_policy import DeschedulerStrategy, EvictorArgs, Scope

EVICT = "descheduler.alpha.kubernetes.io/evict"
PREFER_NO_EVICTION = "descheduler.alpha.kubernetes.io/prefer-no-eviction"
_SYSTEM_CRITICAL = min(SYSTEM_PRIORITIES.values())


class EvictionLimits:
    """The evictions of one pass, counted against the policy's limits. Its profiles share them."""

    def __init__(self, scope: Scope) -> None:
        self.matures_ms: int | None = None  # when the first pod that was too young will not be
        self._scope = scope
        self._evicted = Counter[tuple[str, str | None]]()

    def has_room_for(self, pod: Pod) -> bool:
        return all(limit is None or self._evicted[key] < limit for key, limit in self._limits(pod).items())

    def count(self, pod: Pod) -> None:
        self._evicted.update(self._limits(pod).keys())

    def _limits(self, pod: Pod) -> dict[tuple[str, str | None], int | None]:
        return {
            ("node", pod.node): self._scope.max_no_of_pods_to_evict_per_node,
            ("namespace", pod.namespace): self._scope.max_no_of_pods_to_evict_per_namespace,
            ("total", None): self._scope.max_no_of_pods_to_evict_total,
        }


class Evictor:
    def __init__(self, survey: Survey, tally: EvictionLimits, args: EvictorArgs, strategy: DeschedulerStrategy) -> None:
        self._survey, self._cluster, self._tally, self._args, self._strategy = (
            survey,
            survey.cluster,
            tally,
            args,
            strategy,
        )
        self._protections = args.protections()
        self._threshold = self._priority_threshold()
        self._verdicts: dict[tuple[str, str, object], bool] = {}

    def candidates(self) -> list[Pod]:
        """The pods that the strategy is about and that may be evicted, less those that this pass has evicted."""
        current = self._cluster.pods
        return [pod for pod in self._survey.pods if current.get(pod.key) is pod and self._may_evict(pod)]

    def has_somewhere_to_go(self, pod: Pod) -> bool:
        return not self._args.node_fit or self._survey.fits_elsewhere(pod, self._destinations)

    def evict(self, pod: Pod, why: str) -> None:
        if self._tally.has_room_for(pod) and self.has_somewhere_to_go(pod):
            reason = f"evicted by the descheduler ({type(self._strategy).__name__}) {why}"
            if evict(self._cluster, pod, reason) is None:
                self._tally.count(pod)

    @cached_property
    def _destinations(self) -> list[Node]:
        return list(ready_nodes(self._cluster, self._args.node_selector).values())

    def _may_evict(self, pod: Pod) -> bool:
        alike = pod.namespace, pod.owner, pod.template
        if alike not in self._verdicts:
            self._verdicts[alike] = self._is_in_scope(pod) and (
                EVICT in pod.template.annotations or not self._is_protected(pod)
            )
        return self._verdicts[alike] and self._is_old_enough(pod)

    def _is_in_scope(self, pod: Pod) -> bool:
        namespaces = self._strategy.namespaces
        return (
            pod.namespace in (namespaces.include or (pod.namespace,))
            and pod.namespace not in namespaces.exclude
            and _or_everything(self._strategy.label_selector).matches(pod.labels)
        )

    def _is_protected(self, pod: Pod) -> bool:
        cluster, args, template = self._cluster, self._args, pod.template
        is_daemon = pod.owner.startswith("daemonset/")
        traits = {
            "DaemonSetPods": is_daemon,
            "PodsWithLocalStorage": any(volume.is_local for volume in template.spec.volumes),
            "SystemCriticalPods": template.priority >= self._threshold,
            "PodsWithPVC": any(volume.persistent_volume_claim for volume in template.spec.volumes),
            "PodsWithoutPDB": not budgets_of(cluster, pod),
        }
        return (
            not pod.owner
            or (belongs_to_node(pod) and not is_daemon)
            or any(traits.get(protection) for protection in self._protections)
            or (args.no_eviction_policy == "Mandatory" and PREFER_NO_EVICTION in template.annotations)
            or not _or_everything(args.label_selector).matches(pod.labels)
            or not _or_everything(args.namespace_label_selector).matches(cluster.namespace_labels(pod.namespace))
            or (args.min_replicas > 1 and len(cluster.pods_of(pod.namespace, pod.owner)) < args.min_replicas)
        )

    def _is_old_enough(self, pod: Pod) -> bool:
        if self._args.min_pod_age_ms is None or EVICT in pod.template.annotations:
            return True
        matures_ms = pod.bound_ms + self._args.min_pod_age_ms
        if matures_ms <= self._cluster.now_ms:
            return True
        self._tally.matures_ms = min(matures_ms, self._tally.matures_ms or matures_ms)
        return False

    def _priority_threshold(self) -> float:
        threshold = self._args.priority_threshold
        value = SYSTEM_PRIORITIES.get(threshold.name, threshold.value)
        if value is None and threshold.name:
            declared = self._cluster.view(PriorityClass, "", threshold.name)
            if declared is None:
                self._cluster.warn(f"The descheduler evicts nothing: there is no PriorityClass {threshold.name}.")
                return float("-inf")
            value = declared.value
        return _SYSTEM_CRITICAL if value is None else min(value, _SYSTEM_CRITICAL)


def _or_everything(selector: LabelSelector | None) -> Selector:
    return EVERYTHING if selector is None else compile_selector(selector)
