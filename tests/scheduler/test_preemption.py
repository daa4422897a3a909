"""The search for victims passes over nodes that cannot be the best. tests/conformance has which are the best."""

from tests.support.crowded import answer, crowded, pods_to_try
from twin.scheduler import preemption
from twin.scheduler.cycle import Cycle


def test_ruling_nodes_out_finds_the_victims_that_a_look_at_all_finds(monkeypatch):
    searched, spare_most = {1: 0, 1000: 0}, preemption._VictimSearch._spare_most

    def counted(search, slots):
        searched[preemption._FIRST_BATCH] += len(slots)
        return spare_most(search, slots)

    def answers(cluster, first_batch):
        monkeypatch.setattr(preemption, "_FIRST_BATCH", first_batch)
        return [answer(Cycle.of(cluster), pod) for pod in pods_to_try(cluster)]

    for seed in range(16):
        sim = crowded(seed)
        for at in range(0, 140, 10):
            cluster = sim.to(at).cluster
            with monkeypatch.context() as patched:
                patched.setattr(preemption._VictimSearch, "_spare_most", counted)
                assert answers(cluster, 1) == answers(cluster, 1000), (seed, at)
    assert searched[1] < searched[1000]
