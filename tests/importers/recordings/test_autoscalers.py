"""A recorded autoscaler's writes in a fork that simulates: made once, by the recording or by the twin."""

import pytest

from tests.support.autoscalers import counts, dumped, hpa, load
from tests.support.manifests import deployment
from tests.support.scenarios import WEB, at
from tests.support.sim import simulate
from twin.engine.engine import Goal
from twin.engine.forking import fork_in_memory

CONTROLLER = "system:serviceaccount:kube-system:horizontal-pod-autoscaler"
RAISE_MINIMUM = at(5, "patch", kind="HorizontalPodAutoscaler", name="web", patch={"spec": {"minReplicas": 5}})


@pytest.mark.parametrize(
    ("mine", "expected"),
    [
        ([], [(0, 2), (40, 9), (400, 3)]),
        ([RAISE_MINIMUM], [(0, 2), (16, 5), (40, 6), (400, 5)]),
        ([load(5, cpu="300m")], [(0, 2), (16, 3), (31, 6)]),
    ],
    ids=["as recorded", "within new bounds", "by the fork's load"],
)
def test_a_fork_repeats_them_until_it_knows_better(mine, expected):
    # The autoscaler's bounds and status are of another moment than its writes.
    objects = [deployment("web", 2), dumped(hpa(3, 6), {"averageUtilization": 100})]
    scales = [at(s, "scale", workload=WEB, replicas=n, actor=CONTROLLER, recorded=True) for s, n in ((40, 9), (400, 3))]
    sim = simulate(3, objects, scales, recording=True).to(1)
    sim.engine, _ = fork_in_memory(sim.cluster, sim.engine.events, mine)
    sim.engine.advance(Goal())
    assert counts(sim.to(2000)) == expected
