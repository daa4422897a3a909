"""Runs a scenario in memory, and reads what happened."""

from collections import Counter

import msgspec

from tests.support.scenarios import scenario_of
from twin.cli import play as playing
from twin.cluster.cluster import Cluster
from twin.cluster.history import MemoryHistory
from twin.cluster.objects import Node, Pod
from twin.cluster.record import Decoders, Digests, Version
from twin.cluster.state import EventState, Notice
from twin.engine.engine import Engine, Goal
from twin.scenario.parsing.scenario import parse_events, parse_scenario


class Sim:
    def __init__(self, scenario):
        self.engine = Engine.create(parse_scenario(scenario).scenario)
        self.cluster = self.engine.cluster
        self.history = MemoryHistory()

    def to(self, seconds):
        self._advance(Goal(to_ms=round(seconds * 1000)))
        return self

    def settle(self):
        return self._advance(Goal())

    def pods(self, workload, namespace="default"):
        return self.cluster.workload_pods(namespace, workload)

    def placed(self, workload, namespace="default"):
        """Node -> pods that are not terminating; None counts those with no node."""
        return dict(Counter(pod.node for pod in self.pods(workload, namespace) if not pod.terminating))

    def names(self, workload):
        return {pod.name for pod in self.pods(workload)}

    def event(self, event_id="e1"):
        return self.cluster.table(EventState)[event_id]

    def notices(self):
        return sorted(self.cluster.table(Notice))

    def warnings(self):
        """The notices as one text."""
        return " ".join(self.cluster.table(Notice))

    def deletions(self):
        """The first version of each pod in which it was being deleted, oldest first."""
        found = {}
        for version in self.history.versions(Pod):
            if version.record.terminating:
                found.setdefault((version.record.key, version.record.ordinal), version)
        return list(found.values())

    def deletion_times(self):
        return [version.since_ms / 1000 for version in self.deletions()]

    def node_spans(self):
        """Node -> the seconds at which it joined and left."""
        spans = {}
        for version in self.history.versions(Node):
            joined = spans.get(version.record.name, (version.since_ms / 1000,))[0]
            spans[version.record.name] = joined, None if version.until_ms is None else version.until_ms / 1000
        return spans

    def cluster_before(self, decision):
        return self.history.cluster_before(decision)

    def _advance(self, goal):
        stop = self.engine.advance(goal)
        self.history.add(self.cluster.journal.take(), self.engine.now_ms)
        return stop


def simulate(nodes, objects=(), timeline=(), **fields):
    return Sim(scenario_of(nodes, objects, timeline, **fields))


def play(scenario, until=None):
    with playing.play(parse_scenario(scenario), None if until is None else round(until * 1000), None) as played:
        return played


def settled_fork(drill, at_ms, events):
    posted = parse_events(events, now_ms=at_ms, first_number=len(drill.events) + 1) if events else []
    engine = Engine(drill.history.cluster_at(at_ms), [*drill.events, *posted])
    engine.advance(Goal())
    return engine.cluster


def restored(cluster):
    """As a store would give it back: through JSON, and in another order."""
    digests = Digests()
    rows = [(v, msgspec.json.encode(v.record, enc_hook=digests.__getitem__)) for v in reversed(cluster.versions())]
    reader = Decoders({digest: value.encoded for value, digest in digests.items()}.__getitem__)
    versions = [Version(reader[v.record.stored_as](data), v.since, v.since_ms, v.cause) for v, data in rows]
    return Cluster(versions, cluster.now_ms, cluster.journal.head)
