"""What a drill expects of a workload."""

from __future__ import annotations

from twin.scenario.fields import CountOrShare, Name, ScenarioPart, Text


class Bounds(ScenarioPart, frozen=True, kw_only=True):
    """Each bound is a count, or a share of the desired pods such as "66%"."""

    min: CountOrShare | None = None
    max: CountOrShare | None = None


class SkewBounds(ScenarioPart, frozen=True, kw_only=True):
    """Bounds on the largest count less the smallest, over the values of the node label `key`."""

    key: str = "kubernetes.io/hostname"
    min: CountOrShare | None = None
    max: CountOrShare | None = None


class Expectation(ScenarioPart, frozen=True, kw_only=True):
    """What must hold for a workload, for the pods of a selector, or for each workload of a namespace.

    It is judged `at` one time, or throughout `from`..`to`. A missing `from` is the first event, and a missing `to`
    the end of the run.
    """

    name: Text | None = None
    workload: str | None = None
    selector: str | None = None
    namespace: Name = "default"
    at_ms: int | None = None
    from_ms: int | None = None
    to_ms: int | None = None
    serving: Bounds | None = None
    ready: Bounds | None = None
    pending: Bounds | None = None
    skew: SkewBounds | None = None
    rolled_out: bool | None = None
    recovers_within_ms: int | None = None
