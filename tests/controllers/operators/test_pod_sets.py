"""Strimzi and CloudNativePG, whose pods have fixed names and their own claims."""

from itertools import pairwise

import pytest

from tests.support.manifests import ZONE
from tests.support.operators import (
    DISKS,
    budgets_in,
    change,
    claims_in,
    custom,
    dumped,
    fewest_ready,
    member,
    node_pool,
    postgres,
)
from tests.support.scenarios import THREE_NODES, at, scenario_of
from tests.support.sim import play, simulate
from twin.analysis.why.explanation import explain_pod

PG, BROKERS, ROLE = "cluster/pg", "strimzipodset/bus-broker", "cnpg.io/instanceRole"
KAFKA = custom("Kafka", "bus", kafka={"listeners": []})
SIX_NODES = [{"name": "n", "count": 6, "zones": ["a", "b", "c"]}]


def primary(run):
    (found,) = (each for each in run.pods(PG) if each.labels[ROLE] == "primary")
    return found


def test_instances_join_in_turn_with_their_claims_and_budgets():
    run = simulate(THREE_NODES, [DISKS, postgres(walStorage={"size": "1Gi"})])
    assert run.to(1).names(PG) == {"pg-1"}
    assert run.to(60).placed(PG) == {"n-0": 1, "n-1": 1, "n-2": 1}
    assert claims_in(run) == {f"pg-{serial}{suffix}" for serial in (1, 2, 3) for suffix in ("", "-wal")}
    assert budgets_in(run) == {"pg-primary": 1, "pg": 1}
    assert primary(run).name == "pg-1"


@pytest.mark.parametrize(("instances", "leader", "drains"), [(3, "pg-2", True), (2, "pg-2", True), (1, "pg-1", False)])
def test_the_primary_blocks_a_drain_only_if_it_is_alone(instances, leader, drains):
    objects = [DISKS, postgres(instances)]
    node = primary(simulate(SIX_NODES, objects).to(60)).node
    run = simulate(SIX_NODES, objects, [at(60, "drain", node=node)]).to(600)
    assert primary(run).name == leader
    assert (node not in run.placed(PG)) == drains
    assert any("pg-primary holds pod default/pg-1" in reason for reason in run.event().blocked_by) != drains


def test_a_failed_primary_is_succeeded_and_keeps_its_name_until_it_is_gone():
    objects = [DISKS, postgres()]
    node = primary(simulate(SIX_NODES, objects).to(60)).node
    run = simulate(SIX_NODES, objects, [at(60, "fail", node=node)]).to(3600)
    assert primary(run).name == "pg-2"
    assert [(found.name, found.terminating) for found in run.pods(PG)] == [
        ("pg-1", True),
        ("pg-2", False),
        ("pg-3", False),
    ]


def test_scaling_and_deleting_a_cluster_take_its_claims_and_budgets():
    timeline = [at(60, "scale", workload=PG, replicas=2), at(120, "delete", kind="Cluster", name="pg")]
    run = simulate(THREE_NODES, [DISKS, postgres()], timeline).to(119)
    assert run.names(PG) == claims_in(run) == {"pg-1", "pg-2"}
    assert budgets_in(run) == {"pg-primary": 1}
    assert [*run.to(200).cluster.pods, *run.cluster.workloads, *claims_in(run), *budgets_in(run)] == []


@pytest.mark.parametrize("event", [change(60, "Cluster", "pg", imageName="pg:18"), at(60, "restart", workload=PG)])
def test_instances_roll_one_at_a_time_with_the_primary_last(event):
    run = simulate(THREE_NODES, [DISKS, postgres()], [event])
    assert fewest_ready(run, PG, 59, 120) == 2
    assert [version.record.name for version in run.deletions()] == ["pg-3", "pg-2", "pg-1"]


def test_node_pools_share_their_ids_and_one_budget():
    jbod = {"type": "jbod", "volumes": [{"id": 0, "type": "persistent-claim", "size": "1Gi", "deleteClaim": True}]}
    objects = [DISKS, KAFKA, node_pool("control", 1, roles=["controller"]), node_pool("broker", 2, storage=jbod)]
    timeline = [
        at(60, "scale", workload="kafkanodepool/broker", replicas=3),
        at(120, "delete", kind="Kafka", name="bus"),
    ]
    run = simulate(THREE_NODES, objects, timeline).to(119)
    assert run.names(BROKERS) == {"bus-broker-0", "bus-broker-1", "bus-broker-3"}
    assert claims_in(run) == {"data-bus-control-2", *(f"data-0-{name}" for name in run.names(BROKERS))}
    assert budgets_in(run) == {"bus-kafka": 3}
    assert not run.to(200).cluster.pods
    assert claims_in(run) == {"data-bus-control-2"}


def test_a_kafka_rolls_one_pod_at_a_time_over_all_its_pools():
    objects = [DISKS, KAFKA, node_pool("a", 2), node_pool("b", 2)]
    run = simulate(THREE_NODES, objects, [change(60, "Kafka", "bus", kafka={"version": "4.1.0"})]).to(300)
    times = run.deletion_times()
    assert len(times) == 4
    assert min(later - earlier for earlier, later in pairwise(times)) >= 15


def test_a_kafka_with_its_own_counts_has_zookeeper_and_its_helpers():
    part = {"replicas": 3, "storage": {"type": "persistent-claim", "size": "1Gi", "class": "disk"}}
    kafka = part | {"rack": {"topologyKey": ZONE}, "template": {"podDisruptionBudget": {"maxUnavailable": 0}}}
    old = custom("Kafka", "bus", kafka=kafka, zookeeper=part, entityOperator={"topicOperator": {}})
    run = simulate([*THREE_NODES, {"name": "rackless", "count": 3}], [DISKS, old]).to(60)
    assert run.names("strimzipodset/bus-zookeeper") == {f"bus-zookeeper-{index}" for index in range(3)}
    assert set(run.placed("strimzipodset/bus-kafka")) <= {"n-0", "n-1", "n-2"}
    assert len(run.pods("deployment/bus-entity-operator")) == 1
    assert budgets_in(run) == {"bus-kafka": 3, "bus-zookeeper": 2}


def postgres_dump():
    for serial, node in ((2, "n-0"), (5, "n-1"), (6, "n-2")):
        labels = {"cnpg.io/cluster": "pg", ROLE: "primary" if serial == 5 else "replica"}
        labels["cnpg.io/instanceName"] = f"pg-{serial}"
        yield from member(f"pg-{serial}", "Cluster/pg", node, labels, "postgres", pgdata=f"pg-{serial}")


def kafka_dump():
    for index, node in ((3, "n-0"), (4, "n-1"), (7, "n-2")):
        name = f"bus-broker-{index}"
        labels = {"strimzi.io/cluster": "bus", "strimzi.io/name": "bus-kafka", "strimzi.io/pod-name": name}
        labels["statefulset.kubernetes.io/pod-name"] = name
        yield from member(name, "StrimziPodSet/bus-broker", node, labels, "kafka", data=f"data-{name}")


@pytest.mark.parametrize("resources", [[], [postgres(), KAFKA, node_pool("broker")]])
def test_a_dump_stands_still_and_a_lost_pod_comes_back_as_itself(resources):
    timeline = [at(3600, "delete", kind="Pod", name=name) for name in ("pg-2", "bus-broker-4")]
    run = simulate(THREE_NODES, [DISKS, *map(dumped, resources), *postgres_dump(), *kafka_dump()], timeline)
    before, claims = dict(run.cluster.pods), claims_in(run)
    assert run.to(3599).cluster.pods == before
    after = run.to(3700).cluster.pods
    assert after["default/pg-2"].created_ms > 0
    assert {key: found.template for key, found in after.items()} == {key: old.template for key, old in before.items()}
    assert claims_in(run) == claims
    assert "does not know" not in run.warnings()
    assert ("is missing" in run.warnings()) == (not resources)


def test_a_pod_set_has_no_scale():
    run = simulate(THREE_NODES, [DISKS, *kafka_dump()], [at(5, "scale", workload=BROKERS, replicas=5)]).to(9)
    assert "has no scale" in run.event().reason
    assert len(run.pods(BROKERS)) == 3


def test_a_change_to_a_dumped_resource_keeps_what_the_description_does_not_know():
    bigger = change(60, "Cluster", "pg", resources={"requests": {"cpu": "2"}})
    run = simulate(THREE_NODES, [DISKS, dumped(postgres()), *postgres_dump()], [bigger]).to(300)
    assert run.names(PG) == {"pg-2", "pg-5", "pg-6"}
    assert {(len(p.template.spec.containers), p.template.requests["cpu"]) for p in run.pods(PG)} == {(2, 2000)}


def test_why_says_that_a_terminating_member_blocks_its_successor():
    drill = play(scenario_of(THREE_NODES, [DISKS, *postgres_dump()], [at(60, "fail", node="n-0")]), 900)
    why = explain_pod(drill.history, drill.events, "default", "pg-2", 900_000)
    assert "Its operator makes no new pod until then." in str(why)


def test_a_database_cannot_be_scaled_to_nothing():
    run = simulate(3, [DISKS, postgres()], [at(30, "scale", workload="cluster/pg", replicas=0)]).to(60)
    assert (run.event().status, len(run.pods("cluster/pg"))) == ("failed", 3)
