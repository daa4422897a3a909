"""Each checker must be able to fail: here the engine is given other rules than the checkers are."""

from dataclasses import replace

import pytest

from tests.properties.checkers import violations
from tests.properties.stories import App, story_of
from tests.properties.traces import trace_of
from tests.support.manifests import HOST, ZONE
from tests.support.scenarios import at
from tests.support.sim import Sim

ONE_NODE = [{"name": "small", "count": 1, "zones": ["a"]}]
WEB = App("web", replicas=2)


def found(run, judged, groups=ONE_NODE, timeline=()):
    sim = Sim(story_of([run], groups, timeline).scenario)
    sim.settle()
    trace = trace_of(sim.history)
    assert list(violations({"web": run}, trace, True)) == []
    return " ".join(violations({"web": judged}, trace, True))


@pytest.mark.parametrize(
    ("stricter", "message"),
    [
        ({"millicores": 1500}, "small-0 is over-committed"),
        ({"needs_ssd": True}, "node selector rule"),
        ({"host_port": True}, "host port rule"),
        ({"avoids": ("web", ZONE)}, "its anti-affinity rule"),
        ({"follows": ("db", HOST)}, "its affinity rule"),
    ],
)
def test_a_rule_that_the_engine_did_not_know_of_is_found_broken(stricter, message):
    assert message in found(WEB, replace(WEB, **stricter))


def test_a_broken_spread_and_an_untolerated_taint_are_found():
    groups = [*ONE_NODE, {"name": "large", "count": 1, "zones": ["b"], "taints": ["spot:NoSchedule"]}]
    assert "spread rule" in found(WEB, replace(WEB, spread=((ZONE, 1, False),)), groups)
    assert "taint rule" in found(replace(WEB, tolerates={"spot": None}), WEB, groups)


def test_a_pod_that_leaves_the_zone_of_its_volume_is_found():
    database = replace(WEB, kind="StatefulSet")
    groups, drain = [{"name": "small", "count": 2, "zones": ["a", "b"]}], [at(10, "drain", zone="a")]
    assert "volume zone rule" in found(database, replace(database, zonal_volume=True), groups, drain)


@pytest.mark.parametrize(
    "eviction",
    [at(10, "drain", zone="a"), at(10, "replace", zone="a"), at(10, "delete", kind="Pod", selector="app", evict=True)],
)
def test_an_eviction_past_a_budget_is_found(eviction):
    assert "breaks its budget" in found(WEB, replace(WEB, budget=("minAvailable", 1)), timeline=[eviction])


def test_a_pending_pod_that_would_fit_is_found():
    assert "Pending though it would fit on small-0" in found(replace(WEB, host_port=True), WEB)
