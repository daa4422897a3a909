"""How a controller waits, and tries again, after the API server has refused to create something."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from twin.apiserver.admission import admit
from twin.apiserver.errors import Refused
from twin.apiserver.writes import create
from twin.cluster.controller import Controller
from twin.cluster.failed_creates import FailedCreate
from twin.cluster.indexes import Groups
from twin.cluster.objects import AnyObject, Pod, Resource, Workload
from twin.cluster.quotas import OverduePod


class RateLimit(NamedTuple):
    """The delays of a controller's work queue, which double with each failure."""

    first_ms: int = 5
    longest_ms: int = 1_000_000
    retries: int | None = None  # after this many, only a wake brings another try

    def delay_ms(self, failures: int) -> int:
        return min(self.first_ms << min(failures - 1, 30), self.longest_ms)

    def has_given_up(self, failed: FailedCreate) -> bool:
        return self.retries is not None and failed.failures > self.retries

    def caught_up(self, failed: FailedCreate, now_ms: int) -> FailedCreate:
        """The back-off after all the tries before now have failed."""
        while failed.retry_ms < now_ms and not self.has_given_up(failed):
            delay_ms = self.delay_ms(failed.failures + 1)
            tries = -((failed.retry_ms - now_ms) // delay_ms) if delay_ms == self.longest_ms else 1
            failed = replace(failed, failures=failed.failures + tries, retry_ms=failed.retry_ms + tries * delay_ms)
        return failed


class CreateBackoff:
    """One controller's refused subjects.

    A real controller does not watch what refuses it. It tries again when its delay is over, or when its subject or one
    of its pods changes. Here it is also called when a refusal may have been lifted, but then only for a dry run, which
    says whether the next try is worth a timer. So a refusal that lasts costs nothing, and lets the run settle.
    """

    def __init__(self, controller: Controller, limit: RateLimit) -> None:
        self._controller, self.cluster, self._limit = controller, controller.cluster, limit
        self._failed = self.cluster.table(FailedCreate)
        self._subjects = Groups[str, str]()  # by namespace
        self._is_watching = False
        self._wakes: dict[str, int] = {}  # in this instant: subject -> the tries that a real controller would make
        self._may_create = True
        self._held: tuple[str, str | None] | None = None  # in this sync: a kind, and its refusal unless that is lifted
        for failed in self._failed.values():
            if failed.controller == controller.name:
                self._track(failed)

    @property
    def has_stopped(self) -> bool:
        """Whether something could not be created in the present sync."""
        return self._held is not None

    def holds(self, subject: str) -> bool:
        return bool(self._failed) and f"{self._controller.name}:{subject}" in self._failed

    def wake(self, subject: str, tries: int = 1) -> None:
        if self.holds(subject):
            self._wakes[subject] = max(tries, self._wakes.get(subject, 0))
            self._controller.enqueue(subject)

    def create(self, new: AnyObject) -> AnyObject:
        """Creates an object, within `attempt`. Raises Refused, also while the controller is backing off."""
        if self._held is None:
            reason = None
            try:
                if self._may_create:
                    return create(self.cluster, new)
                admit(self.cluster, new)
            except Refused as refusal:
                reason = str(refusal)
            self._held = getattr(new, "kind", type(new).__name__), reason
        raise Refused(self._held[1] or "its controller is backing off")

    def attempt(self, subject: str, scope: str, sync: Callable[[], int | None]) -> int | None:
        """Runs a sync for the workload that `scope` names, and returns when to look again, if ever."""
        cluster, tries, due_ms = self.cluster, self._wakes.pop(subject, 0), None
        before = self._failed.get(f"{self._controller.name}:{subject}") if self._failed else None
        if before is not None:
            before = self._limit.caught_up(before, cluster.now_ms)
            tries = tries or int(before.retry_ms == cluster.now_ms and not self._limit.has_given_up(before))
        self._may_create = before is None or tries > 0
        try:
            due_ms = sync()
        except Refused:
            if self._held is None:
                raise
        finally:
            held, self._held, self._may_create = self._held, None, True
        if held is None:
            if before is not None:
                self._subjects.discard(before.namespace, subject)
                cluster.remove(before)
            return due_ms
        failed = cluster.put(self._after(before, subject, scope, *held, tries))
        if before is None:
            self._track(failed)
            cluster.warn(failed.sentence)
        if not failed.is_lifted or self._limit.has_given_up(failed):
            return due_ms
        cluster.assume(
            "After a refusal, a controller's delay doubles with each try. Every change to its pods is one more try, so"
            " a real controller may come back some doublings sooner or later."
        )
        return min(failed.retry_ms, due_ms or failed.retry_ms)

    def _after(
        self, before: FailedCreate | None, subject: str, scope: str, kind: str, reason: str | None, tries: int
    ) -> FailedCreate:
        if before is not None and not tries:
            return replace(
                before, kind=kind if reason else before.kind, reason=reason or before.reason, is_lifted=reason is None
            )
        if before is not None and self._limit.has_given_up(before):
            before = None
        now_ms, (namespace, _, workload) = self.cluster.now_ms, scope.partition("/")
        failures = before.failures + tries if before else 1
        retry_ms = now_ms + self._limit.delay_ms(failures)
        return FailedCreate(
            controller=self._controller.name,
            subject=subject,
            namespace=namespace,
            workload=workload,
            kind=kind,
            reason=reason or "",
            failures=failures,
            # The queue keeps the earlier of two times.
            retry_ms=min(retry_ms, before.retry_ms) if before and before.retry_ms > now_ms else retry_ms,
        )

    def _track(self, failed: FailedCreate) -> None:
        self._subjects.add(failed.namespace, failed.subject)
        if not self._is_watching:
            self._is_watching = True
            self.cluster.watch(Pod, self._pod_changed)
            self.cluster.watch(Workload, self._object_changed)
            self.cluster.watch(Resource, self._object_changed)
            self.cluster.watch(OverduePod, self._object_changed)

    def _pod_changed(self, old: Pod | None, new: Pod | None) -> None:
        if (pod := new or old) is None or not self._subjects[pod.namespace]:
            return
        if _visible(old) != _visible(new) and not (new is None and self._waits_for_recount(pod)):
            # A change in the number of Ready pods goes into the owner's status, and that write wakes it once more.
            self.wake(f"{pod.namespace}/{pod.owner}", 1 + (bool(old and old.ready) != bool(new and new.ready)))
        if new is None or new.is_stopped:
            self._try_dry(pod.namespace)

    def _waits_for_recount(self, gone: Pod) -> bool:
        """Whether the try that a pod's going brings is in vain: `count/pods` frees its place only a moment later."""
        failed = self._failed.get(f"{self._controller.name}:{gone.namespace}/{gone.owner}")
        return failed is not None and "count/pods=" in failed.reason

    def _object_changed(
        self, old: Workload | Resource | OverduePod | None, new: Workload | Resource | OverduePod | None
    ) -> None:
        found = new or old
        if found is None or (isinstance(old, Workload) and new is not None):
            return
        # What admission reads outside a namespace, such as a class, bears on all of them; so may Istio's CNI plugin.
        is_global = not found.namespace or (isinstance(found, Workload) and found.kind == "DaemonSet")
        for namespace in self._subjects if is_global else (found.namespace,):
            self._try_dry(namespace)

    def _try_dry(self, namespace: str) -> None:
        for subject in self._subjects[namespace]:
            self._controller.enqueue(subject)


def _visible(pod: Pod | None) -> tuple[object, ...]:
    """What the API shows of a pod's state."""
    return () if pod is None else (pod.node, pod.running, pod.ready, pod.deleted_ms, pod.template)
