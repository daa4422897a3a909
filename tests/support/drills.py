"""A small zone outage, and a way to post events to a fork in memory."""

from pathlib import Path

from tests.support.sim import deployment, spread
from twin.engine.engine import Engine, Goal
from twin.experiments.running import run_drill
from twin.kube.manifests.yaml import load_document
from twin.scenario.parsing.scenario import parse_events, parse_scenario

WEB = "deployment/web"
FAIL_A = {"at": 60, "action": "fail", "zone": "a"}
TIMELINES = Path(__file__).parent.parent / "cases" / "timelines"


def zones(*objects, count=6, **group):
    return {"nodeGroups": [{"name": "node", "count": count, "zones": ["a", "b", "c"], **group}], "objects": [*objects]}


def web(when="ScheduleAnyway", replicas=6, **fields):
    return deployment("web", replicas, topologySpreadConstraints=[spread("web", when=when, **fields)])


def outage(when="ScheduleAnyway", *expect, timeline=(FAIL_A,)):
    return {"cluster": zones(web(when)), "timeline": list(timeline), "expect": list(expect)}


def recorded(name):
    return load_document((TIMELINES / f"{name}.yaml").read_bytes())["scenario"]


def play(scenario, until=None):
    return run_drill(parse_scenario(scenario), until_ms=None if until is None else round(until * 1000))


def settled_fork(drill, at_ms, events):
    posted = parse_events(events, now_ms=at_ms, first_number=len(drill.events) + 1) if events else []
    engine = Engine(drill.history.cluster_at(at_ms), [*drill.events, *posted])
    engine.advance(Goal())
    return engine.cluster
