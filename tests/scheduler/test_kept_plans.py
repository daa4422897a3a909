"""Cases in which what the scheduler keeps for one pod or moment must not serve another."""

from tests.support.manifests import HOST, claim_template, daemonset, node, pod, resource, spread
from tests.support.scenarios import at
from tests.support.sim import simulate
from twin.engine.engine import Engine, Goal
from twin.experiments.branch import Branch, ForkPoint
from twin.scenario.parsing.scenario import parse_events
from twin.scheduler.explain import pending_gist


def test_a_refusal_names_the_present_taint_when_taints_are_checked_late():
    order = {"disabled": [{"name": "*"}], "enabled": [{"name": "NodeResourcesFit"}, {"name": "TaintToleration"}]}
    settings = {"kubernetes": "1.31", "scheduler": {"profiles": [{"plugins": {"filter": order}}]}}
    objects = [node("n", taints=[{"key": "a", "value": "1", "effect": "NoSchedule"}]), pod("p")]
    cluster = (
        simulate([], objects, [at(10, "taint", node="n", add=["a=2:NoSchedule"])], settings=settings).to(20).cluster
    )
    assert "untolerated taint {a: 2}" in pending_gist(cluster, cluster.pods["default/p"])


def test_a_daemon_pod_with_an_ephemeral_volume_waits_for_its_own_node():
    storage = resource("StorageClass", "disk", provisioner="disk.csi", volumeBindingMode="WaitForFirstConsumer")
    claim = {"spec": claim_template(storageClassName="disk")["spec"]}
    agent = daemonset("agent", cpu="1", volumes=[{"name": "scratch", "ephemeral": {"volumeClaimTemplate": claim}}])
    sim = simulate(2, [storage, pod("large", cpu="3900m", nodeName="worker-0"), agent]).to(30)
    places = [(each.pinned_node, each.node) for each in sim.pods("daemonset/agent")]
    assert places == [("worker-0", None), ("worker-1", "worker-1")]


def test_a_daemon_pod_goes_to_its_own_node_although_its_name_had_another_in_the_last_fork():
    sim = simulate(2, [daemonset("agent", topologySpreadConstraints=[spread("agent", HOST)])]).to(30)
    origin = ForkPoint(sim.history, 30_000)
    for name in ("worker-0", "worker-1"):
        deletion = at(40, "delete", kind="Pod", workload="daemonset/agent", node=name)
        with Branch(origin) as fork:
            Engine(fork.cluster, parse_events([deletion], now_ms=30_000, first_number=1)).advance(Goal())
            assert [decision.node for decision in fork.cluster.journal.decisions] == [name]
