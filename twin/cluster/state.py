"""The records of the simulation itself."""

from __future__ import annotations

from typing import ClassVar, Literal

import msgspec

from twin.cluster.record import Record
from twin.scenario.model import NodeGroup, Settings


class Config(Record, frozen=True, kw_only=True):
    """A scenario's seed and settings. As a record, they are known for every past moment, and a fork may change them."""

    stored_as: ClassVar[str] = "config"

    seed: int = 0
    settings: Settings = msgspec.field(default_factory=Settings)
    node_groups: tuple[NodeGroup, ...] = ()
    start: str | None = None
    recording: bool = False  # controllers and scheduler stand by, and `observe` events say what they did
    synced: bool = False  # until set, the next advance has the controllers look at every object
    engine: int = 1  # the version of the engine that last ran the scenario; release 0.1.0 had version 1
    dumped_ms: int | None = None  # with no `start`: the newest timestamp of its objects, as Unix time

    @property
    def key(self) -> str:
        return ""


class EventState(Record, frozen=True, kw_only=True):
    """A timeline event that has begun. Its first version marks a point of rest in the history."""

    stored_as: ClassVar[str] = "event"

    id: str
    status: Literal["running", "applied", "failed"] = "running"
    reason: str | None = None
    blocked_by: tuple[str, ...] = ()
    finished_ms: int | None = None
    began_ms: int = 0
    is_effect: bool = False  # something that a recording saw happen, and nobody did

    @property
    def key(self) -> str:
        return self.id


class Notice(Record, frozen=True, kw_only=True):
    """A warning that came up while running."""

    stored_as: ClassVar[str] = "notice"

    text: str

    @property
    def key(self) -> str:
        return self.text


TIES = "Ties are broken by the seed; a real cluster may break them another way."


class Assumption(Record, frozen=True, kw_only=True):
    """Something that the twin had to assume, and that has borne on this run. Verdicts list these."""

    stored_as: ClassVar[str] = "assumption"

    text: str

    @property
    def key(self) -> str:
        return self.text


class Timer(Record, frozen=True, kw_only=True):
    """A controller's wish to look at one subject again."""

    stored_as: ClassVar[str] = "timer"
    bookkeeping: ClassVar[bool] = True

    controller: str
    subject: str
    due_ms: int
    background: bool = False  # it recurs for ever, so it does not keep a run from settling

    @property
    def key(self) -> str:
        return f"{self.controller}:{self.subject}"


class CronActivity(Record, frozen=True, kw_only=True):
    """How far a cluster that has CronJobs has settled. Their pods set timers for ever."""

    stored_as: ClassVar[str] = "cron-activity"
    bookkeeping: ClassVar[bool] = True

    stirred_ms: int  # when an event, a node, or a pod or workload that is no CronJob's last changed
    has_run: bool = False  # whether a CronJob's Jobs or pods have changed since
    is_all_that_is_left: bool = False  # whether the timers that are left are all the CronJobs' doing

    @property
    def key(self) -> str:
        return ""


class Counter(Record, frozen=True, kw_only=True):
    stored_as: ClassVar[str] = "counter"
    bookkeeping: ClassVar[bool] = True

    name: str
    value: int

    @property
    def key(self) -> str:
        return self.name


Outcome = Literal["scheduled", "unschedulable", "preempting"]


class Decision(msgspec.Struct, kw_only=True, gc=False):
    """One logged attempt of the scheduler. The store numbers them."""

    at_ms: int
    change: int  # the scheduler saw the cluster as it was after this change
    namespace: str
    pod: str
    workload: str
    outcome: Outcome
    node: str | None = None
    message: str | None = None
    nominated_node: str | None = None
    victims: tuple[str, ...] = ()
    cause: str | None = None
    agrees: bool | None = None  # for a recorded binding: whether the twin ranks the real node first
    # Enough to repeat the attempt, and to tell if the repeat disagrees:
    sampling_start: int = 0
    feasible: int = 0
    best_totals: tuple[int, ...] = ()  # the winner's total, then the runner-up's
    totals_checksum: int = 0  # of every feasible node's total; engine 1 logged none
