"""Counts and amounts far past what a cluster can hold."""

import pytest

from tests.support.manifests import deployment
from tests.support.scenarios import scenario_of
from tests.support.sim import simulate
from twin.apiserver.writes import create_siblings
from twin.engine.engine import Engine, Goal
from twin.scenario.limits import LimitExceeded, Limits
from twin.scenario.parsing.scenario import parse_scenario


def test_a_batch_of_pods_ends_at_the_first_past_the_limit():
    engine = Engine.create(parse_scenario(scenario_of(1, [deployment(replicas=1)])).scenario, Limits(pods=10))
    engine.advance(Goal())
    (first,) = engine.cluster.pods.values()
    with pytest.raises(LimitExceeded, match="10 pods"):
        create_siblings(engine.cluster, first, ((f"web-{number}", None) for number in range(1000)))
    assert len(engine.cluster.pods) == 11


def test_pods_that_name_their_node_are_rejected_even_if_their_requests_add_up_past_64_bits():
    web = deployment(replicas=300, nodeName="worker-0")
    web["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["memory"] = "500P"
    sim = simulate(1, [web]).to(10)
    assert "OutOfmemory" in sim.warnings()
    assert sim.placed("deployment/web") == {}
