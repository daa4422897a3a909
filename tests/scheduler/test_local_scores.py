"""Scores that were kept, shared and mended one node at a time are those of a fresh look at all nodes."""

import pytest

from tests.support.manifests import deployment
from tests.support.sim import simulate
from twin.scheduler.cycle import Cycle

GPU = "example.com/gpu"
WEIGHTED = [{"name": "cpu", "weight": 3}, {"name": "memory", "weight": 1}, {"name": GPU, "weight": 2}]
SHAPE = {"shape": [{"utilization": 0, "score": 0}, {"utilization": 70, "score": 10}, {"utilization": 100, "score": 3}]}
STRATEGIES = [
    {"type": "LeastAllocated"},
    {"type": "MostAllocated", "resources": WEIGHTED},
    {"type": "RequestedToCapacityRatio", "resources": WEIGHTED, "requestedToCapacityRatio": SHAPE},
]


@pytest.mark.parametrize("kubernetes", ["1.34", "1.36"])
@pytest.mark.parametrize("balanced", [["cpu", "memory"], ["cpu", "memory", "ephemeral-storage"]])
@pytest.mark.parametrize("strategy", STRATEGIES, ids=lambda strategy: strategy["type"])
def test_kept_scores_are_fresh_ones(strategy, balanced, kubernetes):
    config = [
        {"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}},
        {"name": "NodeResourcesBalancedAllocation", "args": {"resources": [{"name": name} for name in balanced]}},
    ]
    groups = [
        {"name": "small", "count": 4, "cpu": 3, "memory": "1700Mi"},
        {"name": "large", "count": 3, "cpu": 11, "memory": "3Gi", "resources": {"ephemeral-storage": "9Gi"}},
    ]
    sizes = {"web": "310m", "api": "310m", "db": "770m"}
    workloads = [deployment(name, 9, cpu=cpu) for name, cpu in sizes.items()]
    settings = {"kubernetes": kubernetes, "scheduler": {"profiles": [{"pluginConfig": config}]}}
    sim = simulate(groups, workloads, settings=settings).to(5)
    cycle = Cycle.of(sim.cluster)
    nodes = cycle.cache.columns.order
    for name in sizes:
        plan = cycle.plan(sim.pods(f"deployment/{name}")[0])
        assert plan.totals(nodes).tolist() == sum(plan.scores(nodes).values()).tolist()
