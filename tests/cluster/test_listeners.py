import pytest
from msgspec.structs import replace

from twin.cluster.cluster import Cluster
from twin.cluster.listeners import About
from twin.cluster.objects import Pod, Workload
from twin.cluster.owner_counts import OwnerCounts
from twin.kube.selectors import Selector
from twin.kube.shared import Document
from twin.kube.template import PodTemplate

TEMPLATE = PodTemplate.from_manifest({"spec": {"containers": [{"name": "main"}]}})
BOUND = Pod(
    namespace="a", name="p", ordinal=1, template=TEMPLATE, workload="deployment/w", owner="replicaset/w-1", node="n"
)
CHANGES = ("CREATION", "REMOVAL", "PLACE", "READINESS", "DELETION", "UNBOUND_POD", "DAEMON_POD", "OTHER_POD")
CHANGES += ("IDENTITY", "DEPLOYMENT", "REPLICA_SET", "OTHER_WORKLOAD", "ANYTHING")
REPLICA_SET = Workload(
    kind="ReplicaSet",
    namespace="a",
    name="w-1",
    ordinal=1,
    replicas=1,
    selector=Selector.of({"app": "w"}),
    template=TEMPLATE,
    revision="1",
    manifest=Document.of({}),
)


@pytest.mark.parametrize(
    ("old", "new", "heard"),
    [
        (None, replace(BOUND, node=None), {"CREATION", "UNBOUND_POD"}),
        (None, replace(BOUND, owner="daemonset/d"), {"CREATION", "PLACE", "DAEMON_POD"}),
        (replace(BOUND, node=None), BOUND, {"PLACE", "UNBOUND_POD"}),
        (BOUND, replace(BOUND, running=True), set()),
        (BOUND, replace(BOUND, ready=True, deleted_ms=1), {"READINESS", "DELETION"}),
        (BOUND, None, {"REMOVAL"}),
        (replace(BOUND, owner="job/j"), replace(BOUND, owner="job/j", running=True), {"OTHER_POD"}),
        (replace(BOUND, owner=""), BOUND, set(CHANGES)),
        (None, replace(REPLICA_SET, kind="Deployment"), {"CREATION", "DEPLOYMENT"}),
        (REPLICA_SET, replace(REPLICA_SET, replicas=2), {"REPLICA_SET"}),
        (REPLICA_SET, replace(REPLICA_SET, owner="deployment/w"), {"IDENTITY", "REPLICA_SET"}),
        (replace(REPLICA_SET, kind="Job"), None, {"REMOVAL", "OTHER_WORKLOAD"}),
    ],
)
def test_a_watcher_hears_of_the_writes_that_it_asked_for(old, new, heard):
    cluster, told = Cluster(), set()
    if old:
        cluster.put(old)
    for name in CHANGES:
        cluster.watch(type(old or new), lambda *_, name=name: told.add(name), getattr(About, name))
    cluster.put(new) if new else cluster.remove(old)
    assert told == {*heard, "ANYTHING"}


def test_a_watcher_hears_nothing_while_it_is_muted():
    cluster, heard = Cluster(), []

    def watcher(old, new):
        heard.append(new.restarts)

    cluster.watch(Pod, watcher)
    for restarts, is_muted in enumerate((False, False, True, False)):
        cluster.mute(Pod, watcher, is_muted)
        cluster.put(replace(BOUND, restarts=restarts))
    assert heard == [0, 1, 3]


def test_siblings_that_are_put_together_are_as_if_put_one_by_one():
    def look(cluster, heard):
        count = OwnerCounts.of(cluster)["a/replicaset/w-1"]
        found = cluster.pods_on(None), cluster.pods_of("a", BOUND.owner), cluster.select_pods("a", Selector.of())
        return heard, found, count.active, count.by_revision, cluster.versions(), cluster.journal.take()

    first, *others = (replace(BOUND, node=None, name=f"p{ordinal}", ordinal=ordinal) for ordinal in (1, 2, 3))
    seen = []
    for is_batched in (False, True):
        cluster, heard = Cluster(), []
        OwnerCounts.of(cluster)
        cluster.watch(Pod, lambda *write, heard=heard: heard.append(write), About.CREATION)
        cluster.put(first)
        cluster.put_siblings(others) if is_batched else list(map(cluster.put, others))
        seen.append(look(cluster, heard))
    assert seen[0] == seen[1]
    assert seen[1][1] == ([first, *others],) * 3


def test_a_copy_of_a_workload_works_out_its_own_key():
    assert (REPLICA_SET.key, replace(REPLICA_SET, name="w-2").key) == ("a/replicaset/w-1", "a/replicaset/w-2")
