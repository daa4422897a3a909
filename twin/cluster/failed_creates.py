"""The record of a controller that the API server keeps from creating something."""

from __future__ import annotations

from typing import ClassVar

from twin.cluster.record import Record


class FailedCreate(Record, frozen=True, kw_only=True):
    """A refusal that still holds a workload back, with its back-off. Kubernetes' event has this name."""

    stored_as: ClassVar[str] = "failed-create"

    controller: str
    subject: str
    namespace: str
    workload: str  # as users name it
    kind: str  # of what was refused
    reason: str  # in the API server's words
    failures: int = 0  # the tries in a row that have failed before `retry_ms`
    retry_ms: int = 0  # the next try. Those that are bound to fail are not made, so this may lie in the past
    is_lifted: bool = False  # the next try would succeed

    @property
    def key(self) -> str:
        return f"{self.controller}:{self.subject}"

    @property
    def scope(self) -> str:
        return f"{self.namespace}/{self.workload}"

    @property
    def sentence(self) -> str:
        what = {"Pod": "pods", "PersistentVolumeClaim": "claims"}.get(self.kind, f"{self.kind}s")
        whose = f"the {what} of {self.workload} in {self.namespace}"
        if self.is_lifted:
            return f"The API server refused {whose}, and the controller has yet to try again: {self.reason}."
        return f"The API server refuses {whose}: {self.reason}."
