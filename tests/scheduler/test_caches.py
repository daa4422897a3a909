"""A scheduler that has followed a crowded cluster answers as one that has just been started on it."""

import pytest

from tests.support.crowded import answer, crowded, pods_to_try
from twin.scheduler.cycle import Cycle


@pytest.mark.parametrize("first_seed", [0, 8])
def test_kept_plans_and_outlooks_answer_as_new_ones(first_seed):
    outcomes, nominees = set(), 0
    for seed in range(first_seed, first_seed + 8):
        sim = crowded(seed)
        for at in range(0, 140, 10):
            cluster = sim.to(at).cluster
            kept, new = Cycle.of(cluster), Cycle(cluster.copy())
            for pod in pods_to_try(cluster):
                found = answer(kept, pod)
                assert found == answer(new, pod), (seed, at, pod.name)
                outcomes.add(found[0])
            nominees += len(kept.cache.nominated)
    assert outcomes == {"placed", "preempting", "refused"}
    assert nominees
