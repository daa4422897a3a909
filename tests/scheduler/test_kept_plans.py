"""Cases in which what the scheduler keeps for one pod or moment must not serve another."""

from tests.support.manifests import node, pod
from tests.support.scenarios import at
from tests.support.sim import simulate
from twin.scheduler.explain import pending_gist


def test_a_refusal_names_the_present_taint_when_taints_are_checked_late():
    order = {"disabled": [{"name": "*"}], "enabled": [{"name": "NodeResourcesFit"}, {"name": "TaintToleration"}]}
    settings = {"kubernetes": "1.31", "scheduler": {"profiles": [{"plugins": {"filter": order}}]}}
    objects = [node("n", taints=[{"key": "a", "value": "1", "effect": "NoSchedule"}]), pod("p")]
    cluster = (
        simulate([], objects, [at(10, "taint", node="n", add=["a=2:NoSchedule"])], settings=settings).to(20).cluster
    )
    assert "untolerated taint {a: 2}" in pending_gist(cluster, cluster.pods["default/p"])
