"""Counts and amounts far past what a cluster can hold."""

import pytest

from tests.support.manifests import deployment
from tests.support.scenarios import scenario_of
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
