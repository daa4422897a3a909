"""The recorded incidents in each form that people capture them in, and small made-up logs."""

import gzip
import json
import re
from functools import cache

import yaml

from tests.support.paths import CASES
from tests.support.sim import Sim
from twin.analysis.distribution import point_at
from twin.analysis.tally import Subject
from twin.cluster.state import EventState
from twin.engine.engine import Engine
from twin.engine.forking import make_fork
from twin.importers.reader import Upload, read_inputs
from twin.importers.recordings import Cut, import_content
from twin.scenario.parsing.scenario import parse_events
from twin.scenario.times import format_timestamp, parse_time, parse_timestamp
from twin.scheduler.explain import pending_message

OUTAGE, MAINTENANCE = INCIDENTS = ("incident", "incident-maintenance")


def unpacked(case, name):
    return gzip.decompress((CASES / case / f"{name}.gz").read_bytes())


@cache
def story(case):
    return yaml.load(unpacked(case, "story.yaml"), yaml.CSafeLoader)


def entries(case):
    return [json.loads(line) for line in unpacked(case, "audit.jsonl").splitlines()]


def lines(values, name="log.jsonl"):
    return Upload(name, "".join(f"{json.dumps(value)}\n" for value in values).encode())


def as_eks_exports_it(log):
    for entry in log:
        if entry["user"]["username"].startswith("system:node:") and entry["objectRef"].get("subresource") == "status":
            entry.pop("responseObject", None)
    return lines([{"events": [{"logStreamName": "audit", "message": json.dumps(entry)} for entry in log]}])


def inputs(case, capture):
    before, after, audit = (CASES / case / f"{name}.gz" for name in ("before.json", "after.json", "audit.jsonl"))
    streams = sorted((CASES / case).glob("watch-*"))
    if "EKS" in capture:
        return [after if "after" in capture else before, as_eks_exports_it(entries(case))]
    return {
        "audit": [before, audit],
        "audit, snapshot after": [after, audit],
        "watch": [before, *streams],
        "watch, snapshot after": [after, *streams],
        "everything": [after, *streams, audit, before],
    }[capture]


def imported(sources, **cut):
    return import_content(read_inputs(sources), Cut(**cut))


@cache
def recording(case, capture="audit", causes_only=False):
    return imported(inputs(case, capture), from_=story(case)["start"], causes_only=causes_only)


def seconds_into(case, stamp):
    return parse_time(stamp, story(case)["start"]) / 1000


@cache
def replayed(case, capture="audit"):
    return Sim(recording(case, capture)).to(seconds_into(case, story(case)["end"]))


def causes(scenario, *fields):
    found = [event for event in scenario["timeline"] if event["action"] != "observe"]
    return [tuple(event.get(field) for field in fields) for event in found] if fields else found


def misses(sim, case, rows, fields=("ready", "pending", "terminating", "unlabelled", "domains", "messages")):
    found = []
    for row in rows:
        at_ms = parse_time(row["at"], story(case)["start"])
        point = point_at(sim.history, Subject(row["namespace"], row["workload"]), at_ms, row["key"])
        seen = {field: getattr(point, field) for field in fields if field != "messages"}
        if "messages" in fields and row.get("messages"):
            cluster = sim.history.cluster_at(at_ms)
            waiting = [pod for pod in cluster.workload_pods(row["namespace"], row["workload"]) if pod.node is None]
            texts = (pending_message(cluster, pod) for pod in waiting)
            seen["messages"] = sorted({re.split(" no new claims| preemption:", text)[0] for text in texts})
        found += [
            (row["at"], row["workload"], field, got, row[field]) for field, got in seen.items() if got != row[field]
        ]
    return found


def fork(parent, at, events=(), drop=()):
    """Leaves the recording, as the service's fork does."""
    sim = object.__new__(Sim)
    sim.cluster = parent.history.cluster_at(round(at * 1000))
    sim.history = type(parent.history)(sim.cluster)
    make_fork(sim.cluster, simulate=True)
    kept = [event for event in parent.engine.events if event.id not in drop and event.actor not in drop]
    sim.engine = Engine(sim.cluster, [*kept, *parse_events(list(events), now_ms=sim.cluster.now_ms)])
    return sim


def failures(sim):
    return {state.id: state.reason for state in sim.cluster.table(EventState).values() if state.status == "failed"}


# Made-up entries, for the cluster of the outage.

T0_MS = parse_timestamp("2026-12-25T12:00:00Z")
BEFORE = CASES / OUTAGE / "before.json.gz"


def before(kind, name=""):
    items = json.loads(unpacked(OUTAGE, "before.json"))["items"]
    return next(item for item in items if item["kind"] == kind and item["metadata"]["name"].startswith(name))


def entry(at, verb, target, request=None, response=None, user="alice", code=200, query="", **fields):
    """`target` is `namespace/resource/name/subresource`, with an empty namespace for a node."""
    reference = dict(zip(("namespace", "resource", "name", "subresource"), target.split("/"), strict=False))
    bodies = {name: body for name, body in (("requestObject", request), ("responseObject", response)) if body}
    return {
        "kind": "Event",
        "apiVersion": "audit.k8s.io/v1",
        "auditID": f"{at} {target}",
        "stage": "ResponseComplete",
        "verb": verb,
        "requestURI": f"/{target}?{query}",
        "user": {"username": user},
        "objectRef": reference,
        "responseStatus": {"code": code},
        "requestReceivedTimestamp": format_timestamp(T0_MS + round(at * 1000)),
        **bodies,
        **fields,
    }


def from_log(*log, snapshot=BEFORE, **cut):
    return imported([snapshot, lines(log)], **{"from_": format_timestamp(T0_MS)} | cut)
