"""What the controllers that make pods have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product, repeat
from typing import Any, ClassVar

from msgspec.structs import replace

from twin.apiserver.admission import admits_alike
from twin.apiserver.errors import Refused
from twin.apiserver.finalizers import awaits_dependents, is_deleted, is_held
from twin.apiserver.writes import create_siblings
from twin.cluster.cluster import Cluster
from twin.cluster.controller import Controller
from twin.cluster.listeners import About
from twin.cluster.objects import Pod, Workload
from twin.cluster.record import Record
from twin.controllers.backoff import CreateBackoff, RateLimit
from twin.controllers.nodes.rejections import Rejection, rejection_key
from twin.kube.finalizers import holding
from twin.kube.template import PodTemplate

# A lap is as many pods as the workload wants, made this many times over.
TURNOVERS_PER_LAP = 10

_LETTERS = "bcdfghjklmnpqrstvwxz2456789"
_PAIRS = ["".join(pair) for pair in product(_LETTERS, repeat=2)]
_SUFFIXES = len(_LETTERS) ** 5
_STRIDE = 8_868_113  # shares no factor with _SUFFIXES, so every suffix comes up before any repeats


class Turnover(Record, frozen=True, kw_only=True):
    """How many pods a workload has made. It names the next one, and shows a loop that replaces them for ever."""

    stored_as: ClassVar[str] = "turnover"
    bookkeeping: ClassVar[bool] = True

    owner: str  # the workload's key
    made: int = 0
    made_before_lap: int = 0
    lap_ms: int = 0  # when the current lap began
    previous_lap_ms: int | None = None
    reason: str = ""  # why a pod had gone when the current lap began

    @property
    def key(self) -> str:
        return self.owner


def title_of(workload: Workload) -> str:
    """A workload's name for sentences: `deployment/web in shop`."""
    return f"{workload.owner or workload.reference} in {workload.namespace}"


def _is_going(workload: Workload) -> bool:
    return is_deleted(workload) and (is_held(workload) or awaits_dependents(workload))


class WorkloadController(Controller):
    """A controller of workloads.

    Its subjects are the keys of the workloads that it `handles`, taken in order of creation.
    """

    rate_limit: ClassVar[RateLimit] = RateLimit()
    may_handle: ClassVar[int] = About.OTHER_WORKLOAD  # it hears of no other workloads

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self.backoff = CreateBackoff(self, self.rate_limit)
        cluster.watch(Workload, self._workload_changed, self.may_handle)

    @abstractmethod
    def handles(self, workload: Workload) -> bool: ...

    @abstractmethod
    def sync(self, workload: Workload) -> int | None:
        """Brings a workload towards its spec, and returns when to look again, if there is such a time.

        It creates objects through `backoff.create`, and may let that raise.
        """

    def forget(self, key: str) -> None:
        """Drops what the controller remembers of a workload that is gone."""

    def resync(self) -> None:
        for key, workload in self.cluster.workloads.items():
            if self.handles(workload):
                self.enqueue(key)

    def order(self, subject: str) -> Any:
        workload = self.cluster.workloads.get(subject)
        return (0, subject) if workload is None else (workload.ordinal, "")

    def reconcile(self, subject: str) -> None:
        workload = self.cluster.workloads.get(subject)
        # A custom workload goes to another controller once its resource tells what it acts as.
        if workload is not None and workload.acts_as and not self.handles(workload):
            workload = None
        if workload is None:
            self.forget(subject)
        sync = (lambda: None) if workload is None or _is_going(workload) else partial(self.sync, workload)
        self.wake_at(subject, self.backoff.attempt(subject, workload.scope if workload else "", sync))

    def _workload_changed(self, old: Workload | None, new: Workload | None) -> None:
        workload = new or old
        if workload is not None and self.handles(workload):
            self.enqueue(key := workload.key)
            self.backoff.wake(key)


class PodOwner(WorkloadController):
    """A controller that creates pods."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._turnovers = cluster.table(Turnover)
        self._rejections = cluster.table(Rejection)
        cluster.watch(Rejection, self._rejection_changed)

    def create_pods(
        self,
        workload: Workload,
        template: PodTemplate,
        names: Iterable[str],
        *,
        revision: str | None = None,
        pinned_nodes: Iterable[str | None] = repeat(None),
    ) -> None:
        """Asks the API server for each pod in turn, and stops at the first that it refuses."""
        cluster, node, made = self.cluster, template.spec.node_name or None, 0
        if node is not None:
            template = template.with_spec(node_name="")
        owner, now_ms = workload.reference, cluster.now_ms
        finalizers = holding(workload.spec.template.metadata.finalizers)
        wanted: Iterator[tuple[str, str | None]] = zip(names, pinned_nodes, strict=False)
        if self._rejections:
            wanted = (each for each in wanted if not self._is_held_back(workload, revision, node or each[1]))
        with suppress(Refused):
            for name, pinned_node in wanted:
                pod = Pod(
                    namespace=workload.namespace,
                    name=name,
                    ordinal=cluster.next_ordinal(),
                    template=template,
                    workload=workload.owner or owner,
                    owner=owner,
                    revision=revision or workload.revision,
                    created_ms=now_ms,
                    node=node,
                    bound_ms=0 if node is None else now_ms,
                    pinned_node=pinned_node,
                    finalizers=finalizers,
                )
                pod = self.backoff.create(pod)
                made += 1
                if node is None and admits_alike(cluster, pod):
                    made += create_siblings(cluster, pod, wanted)
        if made:
            self._count_made(workload, made)

    def new_names(self, workload: Workload, count: int) -> Iterator[str]:
        """Generated names for a workload's next pods. Each is free at the moment when it is asked for."""
        pods, namespace, stem = self.cluster.pods, workload.namespace, f"{workload.name}-"[:58]
        made = turnover.made if (turnover := self._turnovers.get(key := workload.key)) else 0
        number = self.cluster.draw("pod name", key) % _SUFFIXES + made * _STRIDE
        while count:
            number = (number + _STRIDE) % _SUFFIXES
            name = f"{stem}{_PAIRS[number % 729]}{_PAIRS[number // 729 % 729]}{_LETTERS[number // 531441]}"
            if f"{namespace}/{name}" not in pods:
                count -= 1
                yield name

    def retry(self, rejection: Rejection) -> None:
        """Has the pods made again that a kubelet had been rejecting."""
        self.enqueue(rejection.owner)

    def _is_held_back(self, workload: Workload, revision: str | None, node: str | None) -> bool:
        rejection = self._rejections.get(rejection_key(workload.key, node))
        return rejection is not None and rejection.holds_back(revision or workload.revision)

    def _rejection_changed(self, old: Rejection | None, new: Rejection | None) -> None:
        if old is not None and new is None and (owner := self.cluster.workloads.get(old.owner)) and self.handles(owner):
            self.retry(old)

    def _count_made(self, workload: Workload, count: int) -> None:
        cluster = self.cluster
        before = self._turnovers.get(key := workload.key) or Turnover(owner=key, lap_ms=cluster.now_ms)
        after = replace(before, made=before.made + count)
        lapped = after.made - before.made_before_lap >= TURNOVERS_PER_LAP * (workload.replicas or 1)
        if lapped and workload.kind != "Job":
            reasons = (pod.deletion_reason for pod in reversed(cluster.pods_of(workload.namespace, workload.reference)))
            after = replace(
                after,
                made_before_lap=after.made,
                lap_ms=cluster.now_ms,
                previous_lap_ms=before.lap_ms,
                reason=next(filter(None, reasons), ""),
            )
        cluster.put(after)
