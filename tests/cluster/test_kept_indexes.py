"""What is kept for speed gives the same answers as a fresh look, also after a rewind."""

from collections import Counter

import pytest
from msgspec.structs import replace

from tests.support.manifests import claim, daemonset, deployment, pod, pod_spec, resource, statefulset
from tests.support.scenarios import at
from tests.support.sim import simulate
from twin.cluster.owner_counts import OwnerCounts
from twin.cluster.volumes import Attachment
from twin.controllers.workloads.daemon_index import DaemonIndex
from twin.kube.selectors import Selector
from twin.kube.template import PodTemplate
from twin.scheduler.cache.residents import importance
from twin.scheduler.cycle import Cycle


def test_preemption_hears_that_a_pod_was_bound_at_another_time():
    cluster = simulate(1, [pod("first"), pod("second")]).to(30).cluster
    residents = Cycle.of(cluster).cache.residents()
    assert [each.bound_ms for each in residents.below(1, 0)] == [0, 0]
    assert [each.name for each in sorted(residents.below(1, 0), key=importance)] == ["first", "second"]
    cluster.put(replace(cluster.pods["default/first"], bound_ms=20_000))
    assert {each.name: each.bound_ms for each in residents.below(1, 0)} == {"first": 20_000, "second": 0}
    assert [each.name for each in sorted(residents.below(1, 0), key=importance)] == ["second", "first"]


@pytest.mark.parametrize(
    "change", [{"ready": False}, {"revision": "b"}, {"owner": ""}, {"deleted_ms": 1, "ready": False}, {"name": "new"}]
)
def test_an_owners_counts_follow_a_write_and_its_rewind(change):
    def counts(cluster):
        found = OwnerCounts.of(cluster).items()
        return {key: (each.active, each.ready, +Counter(each.by_revision)) for key, each in found}

    origin = simulate(1, [deployment()]).to(30).cluster
    fork = origin.copy()
    before = counts(fork)
    written = fork.put(replace(next(iter(fork.pods.values())), **change))
    assert counts(fork) == counts(fork.copy()) != before
    fork.rewind(origin, [written])
    assert counts(fork) == before


def test_a_daemon_pod_that_stopped_is_back_on_its_node_after_a_rewind():
    sim = simulate(1, [daemonset("logs")]).to(30)
    leaving = sim.cluster.put(replace(sim.pods("daemonset/logs")[0], deleted_ms=30_000, ready=False))
    fork = sim.cluster.copy()
    index = fork.companion(DaemonIndex)
    fork.rewind(sim.cluster, [fork.put(replace(leaving, node=None, stopped_on=leaving.node))])
    assert list(index.pods[leaving.scope][leaving.node]) == [leaving.key]


@pytest.mark.parametrize("strategy", ["RollingUpdate", "OnDelete"])
def test_a_daemon_set_makes_its_pods_once_a_quota_allows_them(strategy):
    def quota(pods):
        return resource("ResourceQuota", spec={"hard": {"pods": pods}})

    logs = daemonset("logs", {"updateStrategy": {"type": strategy}})
    sim = simulate(3, [quota("1")], [at(1, "apply", objects=[logs]), at(10, "apply", objects=[quota("9")])])
    assert len(sim.to(9).pods("daemonset/logs")) == 1
    assert len(sim.to(120).pods("daemonset/logs")) == 3


def test_without_node_affinity_a_daemon_pod_may_go_to_any_node():
    profile = {"plugins": {"multiPoint": {"disabled": [{"name": "NodeAffinity"}]}}}
    sim = simulate(3, [daemonset("logs")], settings={"scheduler": {"profiles": [profile]}}).to(30)
    waiting = replace(sim.pods("daemonset/logs")[0], node=None)
    assert len(Cycle.of(sim.cluster).attempt(waiting).feasible) == 3


def test_a_plan_follows_the_selector_of_its_owner():
    sim = simulate(3, [statefulset("db", 1)]).to(30)
    cluster, member = sim.cluster, sim.pods("statefulset/db")[0]
    waiting, owner = replace(member, node=None), cluster.workloads[member.scope]
    before = Cycle.of(cluster).attempt(waiting).totals_checksum
    cluster.put(replace(owner, selector=Selector.of({"app": "other"})))
    assert (
        Cycle.of(cluster).attempt(waiting).totals_checksum == Cycle(cluster).attempt(waiting).totals_checksum != before
    )


def test_volumes_are_counted_again_when_a_pod_has_others_in_another_fork():
    driver = {"name": "disk.example.com", "nodeID": "n", "allocatable": {"count": 3}}
    objects = [
        resource("CSINode", "worker-0", spec={"drivers": [driver]}),
        resource("StorageClass", "disk", provisioner=driver["name"]),
        claim(storageClassName="disk"),
        pod("plain"),
        pod("user", volumes=[{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]),
    ]
    cluster = simulate(1, objects, settings={"kubernetes": "1.34"}).to(60).cluster
    user, plain = cluster.pods["default/user"], cluster.pods["default/plain"]
    cluster.remove(user)
    for attachment in list(cluster.table(Attachment).values()):
        cluster.remove(attachment)
    counts = Cycle.of(cluster).cache.volume_counts()
    assert counts.room(driver["name"])[0] == 3
    cluster.put(replace(plain, template=user.template))
    assert counts.room(driver["name"])[0] == 2


@pytest.mark.parametrize("own", [{}, {"b": "1", "z": "2"}])
@pytest.mark.parametrize("added", [{}, {"z": "3", "a": "4"}])
def test_a_relabelled_template_is_the_one_that_its_content_gives(own, added):
    metadata = {"labels": own, "annotations": {"cluster-twin/startup": "3s"}}
    template = PodTemplate.from_manifest({"metadata": metadata, "spec": pod_spec(cpu="7m")})
    relabelled = template.with_labels(added)
    assert relabelled is PodTemplate.of(own | added, template.annotations, template.spec)
    decoded = PodTemplate(relabelled.digest, relabelled.encoded)
    assert (list(relabelled.labels.items()), relabelled.spec) == (list(decoded.labels.items()), decoded.spec)
