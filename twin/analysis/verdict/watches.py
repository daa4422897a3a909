"""Watches, each of which follows one condition of an expectation on one tally, from rest to rest."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from twin.analysis.scan import Rest
from twin.analysis.tally import Tally
from twin.analysis.topology import Topology
from twin.analysis.wording import describe_bounds
from twin.kube.wording import counted, listed
from twin.scenario.expectations import Bounds, SkewBounds
from twin.scenario.times import format_duration, seconds

Measurements = dict[str, int | float | bool | None]


class Window(NamedTuple):
    """The first and the last rest at which a condition must hold."""

    first: Rest
    last: Rest


@dataclass
class Stretch:
    """A time during which a condition did not hold."""

    since_ms: int
    cause: str | None
    gap: Fraction | int
    until_ms: int | None = None


class Violation(NamedTuple):
    """The first moment within its window at which a condition did not hold."""

    at_ms: int
    text: str  # completes "At 5m, deployment/web ..."
    observed: Measurements
    stretch: Stretch | None  # None when there was nothing to measure


class Watch(ABC):
    """Follows one condition, and keeps its first violation.

    It looks before the window too, to know when a state of things began, and after it, to know when that ended.
    """

    def __init__(self, tally: Tally, window: Window, *, outlives: bool) -> None:
        """With `outlives`, the watch goes on after its workload is deleted, so that losing it is no way to pass."""
        self.tally, self.window, self.outlives = tally, window, outlives
        self.tested = False
        self.gone_ms: int | None = None  # when its workload was deleted, if that was within the window
        self.violation: Violation | None = None
        self.stretch: Stretch | None = None

    @property
    def desired(self) -> int:
        return self.tally.desired if self.tally.exists else self.tally.last_replicas

    @property
    def is_open(self) -> bool:
        """Whether the outcome hangs on what happens after the window."""
        return False

    @property
    def needs_pods(self) -> bool:
        """Whether a workload with no pods at all would break the condition."""
        return True

    @property
    def expects_absence(self) -> bool:
        """Whether a deleted workload is an answer to the condition, and not just the lack of one."""
        return False

    def look(self, rest: Rest) -> None:
        """Checks the condition against the tally as it stands at this rest."""
        if self.stretch is None and (self.violation or rest > self.window.last):
            return
        present = self.tally.exists or (self.outlives and self.tally.seen)
        gap = self._gap() if present else 0
        if self.stretch and not gap:
            self.stretch.until_ms, self.stretch = rest[0], None
        elif gap and not self.stretch:
            self.stretch = Stretch(rest[0], self.tally.cause, gap)
        elif self.stretch and self.stretch.cause is None and gap > self.stretch.gap and self.tally.cause:
            # An event struck while the pods were still starting, and made it worse.
            self.stretch.since_ms, self.stretch.cause = rest[0], self.tally.cause
        if self.violation or not self.window.first <= rest <= self.window.last:
            return
        if self.tally.exists:
            self.gone_ms = None
        elif self.tested and self.gone_ms is None:
            self.gone_ms = rest[0]
        if present:
            self.tested |= self.tally.has_members or self.expects_absence
            self._judge(rest[0])

    def finish(self, now_ms: int, *, final: bool) -> None:  # noqa: B027
        """Concludes after the last rest. With `final`, nothing will ever change again."""

    @abstractmethod
    def closest(self) -> Measurements:
        """What came nearest to breaking the condition."""

    @abstractmethod
    def _gap(self) -> Fraction | int:
        """How far from holding the condition is; 0 if it holds."""

    @abstractmethod
    def _judge(self, at_ms: int) -> None: ...


class CountWatch(Watch):
    """Watches that the number of serving, Ready or Pending pods stays within bounds."""

    def __init__(self, tally: Tally, window: Window, measure: str, bounds: Bounds | SkewBounds, *, outlives: bool):
        super().__init__(tally, window, outlives=outlives)
        self._measure, self._bounds = measure, bounds
        self._value = 0
        self._closest: int | None = None

    @property
    def needs_pods(self) -> bool:
        return self._measure in ("serving", "ready") and self._bounds.min not in (None, 0, "0%")

    @property
    def expects_absence(self) -> bool:
        return self._measure in ("serving", "ready") and self._bounds.max is not None

    def closest(self) -> Measurements:
        return {self._measure: self._closest}

    def _read(self) -> int:
        return int(getattr(self.tally, self._measure))

    def _limit(self, bound: int | str) -> Fraction | int:
        return bound if isinstance(bound, int) else Fraction(bound.removesuffix("%")) * self.desired / 100

    def _gap(self) -> Fraction | int:
        self._value = value = self._read()
        low, high = self._bounds.min, self._bounds.max
        return max(0 if low is None else self._limit(low) - value, 0 if high is None else value - self._limit(high), 0)

    def _judge(self, at_ms: int) -> None:
        nearer = min if self._bounds.min is not None else max
        self._closest = self._value if self._closest is None else nearer(self._closest, self._value)
        if self.stretch:
            text = f"{self._describe()}; expected {describe_bounds(self._bounds)}"
            self.violation = Violation(at_ms, text, {self._measure: self._value, "desired": self.desired}, self.stretch)

    def _describe(self) -> str:
        if not self.tally.exists:
            return "had been deleted"
        if self._measure == "pending":
            return f"had {counted(self._value, 'pod')} Pending"
        state = "Ready" if self._measure == "ready" else "serving"
        return f"had {self._value} of {counted(self.desired, 'pod')} {state}"


class SkewWatch(CountWatch):
    """Watches that the skew across a label's domains stays within bounds."""

    def __init__(self, tally: Tally, window: Window, bounds: SkewBounds, topology: Topology, *, outlives: bool) -> None:
        super().__init__(tally, window, "skew", bounds, outlives=outlives)
        self._topology = topology

    def _read(self) -> int:
        return self._topology.skew(self.tally)

    def _judge(self, at_ms: int) -> None:
        topology, tally = self._topology, self.tally
        if not topology.domains or (tally.desired and not topology.open_domains(tally)):
            nodes = "no node that it could run on" if topology.domains else "no node"
            text = f"had no skew to measure: {nodes} has the label {topology.key}"
            self.violation = Violation(at_ms, text, {"skew": None}, None)
        else:
            super()._judge(at_ms)

    def _describe(self) -> str:
        counts = [(self.tally.domains.get(domain, 0), domain) for domain in self._topology.open_domains(self.tally)]
        if len(counts) > 6:
            shown = [max(counts), min(counts)]
            spread = "from " + " to ".join(f"{pods} in {domain}" for pods, domain in shown)
        else:
            spread = listed((f"{pods} in {domain}" for pods, domain in sorted(counts, key=lambda pair: pair[1])), 6)
        return f"had a skew of {self._value} by {self._topology.key} ({spread})"


class RolloutWatch(Watch):
    """Watches that a workload has rolled out, or that it has not."""

    def __init__(self, tally: Tally, window: Window, wanted: bool, *, outlives: bool) -> None:
        super().__init__(tally, window, outlives=outlives)
        self._wanted = wanted

    @property
    def needs_pods(self) -> bool:
        return self._wanted

    def closest(self) -> Measurements:
        return {"rolledOut": self._wanted}

    def _gap(self) -> int:
        return int(self.tally.rolled_out != self._wanted)

    def _judge(self, at_ms: int) -> None:
        if not self.stretch:
            return
        tally = self.tally
        text = f"had not rolled out: {self.desired} desired, {tally.updated} updated, {tally.ready} Ready"
        text += f", {tally.pending} Pending" if tally.pending else ""
        observed: Measurements = {"rolledOut": tally.rolled_out, "desired": self.desired, "updated": tally.updated}
        observed["ready"] = tally.ready
        self.violation = Violation(at_ms, text if self._wanted else "had rolled out", observed, self.stretch)


class RecoveryWatch(Watch):
    """Watches that no shortfall of serving pods lasts too long, even one that outlasts the window."""

    def __init__(self, tally: Tally, window: Window, limit_ms: int, *, outlives: bool) -> None:
        super().__init__(tally, window, outlives=outlives)
        self._limit_ms = limit_ms
        self._shortfalls: list[Stretch] = []
        self._longest_ms = 0

    @property
    def is_open(self) -> bool:
        return bool(self._shortfalls) and self._shortfalls[-1].until_ms is None

    def closest(self) -> Measurements:
        return {"recoveredAfter": seconds(self._longest_ms)}

    def finish(self, now_ms: int, *, final: bool) -> None:
        for stretch in self._shortfalls:
            began_ms = max(stretch.since_ms, self.window.first[0])
            due_ms, limit = began_ms + self._limit_ms, format_duration(self._limit_ms)
            if stretch.until_ms is None and (final or now_ms >= due_ms):
                text = f"had not recovered within {limit}; {self.tally.serving} of {self.desired} are serving"
                self.violation = Violation(due_ms, text, {"recoveredAfter": None}, stretch)
            elif stretch.until_ms is not None:
                took_ms = stretch.until_ms - began_ms
                self._longest_ms = max(self._longest_ms, took_ms)
                if took_ms > self._limit_ms:
                    text = f"had not recovered within {limit}; it took {format_duration(took_ms)}"
                    self.violation = Violation(due_ms, text, {"recoveredAfter": seconds(took_ms)}, stretch)
                    return

    def _gap(self) -> int:
        return max(0, self.desired - self.tally.serving)

    def _judge(self, at_ms: int) -> None:
        if self.stretch and not self.is_open:
            self._shortfalls.append(self.stretch)
