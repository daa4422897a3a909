"""Disks: attaching and detaching, limits, zones, and what `why` says of a pod that waits for one."""

import pytest

from tests.support.manifests import claim, claim_template, deployment, node, pod, priority_class, resource, statefulset
from tests.support.scenarios import at
from tests.support.sim import simulate
from twin.analysis.why.explanation import explain_pod
from twin.cluster.state import Assumption
from twin.cluster.volumes import Attachment
from twin.experiments.fixes.candidates import Target
from twin.experiments.fixes.outage_ideas import cures
from twin.kube.faults import InvalidInput
from twin.kube.objects import PersistentVolume
from twin.kube.selectors import HOSTNAME
from twin.scenario.expectations import Expectation

EBS = "ebs.csi.aws.com"
USES_DATA = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]}
ONE, TWO = ([{"name": "node", "count": count}] for count in (1, 2))


def storage(kind, name, **fields):
    return {"apiVersion": "storage.k8s.io/v1", "kind": kind, "metadata": {"name": name}, **fields}


def storage_class(provisioner=EBS, **fields):
    return storage("StorageClass", "disk", provisioner=provisioner, volumeBindingMode="WaitForFirstConsumer", **fields)


def csi_node(name, count):
    return storage("CSINode", name, spec={"drivers": [{"name": EBS, "nodeID": name, "allocatable": {"count": count}}]})


def attachment(to):
    spec = {"attacher": EBS, "nodeName": to, "source": {"persistentVolumeName": "pv"}}
    return storage("VolumeAttachment", "csi-1", spec=spec, status={"attached": True})


def disk(**source):
    source = source or {"csi": {"driver": EBS, "volumeHandle": "vol-1"}}
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], **source}
    return [resource("PersistentVolume", "pv", spec=spec), claim(volumeName="pv")]


def on(name):
    return {"nodeSelector": {HOSTNAME: name}}


def move(seconds, to):
    return at(seconds, "patch", kind="Deployment", name="db", patch={"spec": {"template": {"spec": on(to)}}})


def members(replicas, name="db", **pod):
    spec = {"podManagementPolicy": "Parallel", "volumeClaimTemplates": [claim_template(storageClassName="disk")]}
    return statefulset(name, replicas, spec, **pod)


def newest(sim, workload="deployment/db"):
    return sim.pods(workload)[-1]


def why(sim, subject):
    found = explain_pod(sim.history, sim.engine.events, "default", subject.name, sim.cluster.now_ms)
    return " ".join(cause.what for cause in found.why.causes)


def assumptions(sim):
    return " ".join(sim.cluster.table(Assumption))


@pytest.mark.parametrize(
    ("source", "driver", "waits"),
    [
        ({"csi": {"driver": EBS, "volumeHandle": "a"}}, None, True),
        ({"csi": {"driver": "rook-ceph.rbd.csi.ceph.com", "volumeHandle": "a"}}, None, True),
        ({"awsElasticBlockStore": {"volumeID": "a"}}, None, True),
        ({"gcePersistentDisk": {"pdName": "a"}}, None, True),
        ({"nfs": {"server": "a", "path": "/"}}, None, False),
        ({"csi": {"driver": EBS, "volumeHandle": "a"}}, {"attachRequired": False}, False),
        ({"csi": {"driver": "own.example.com", "volumeHandle": "a"}}, {}, True),
    ],
)
def test_which_volumes_hold_up_a_rollout_to_another_node(source, driver, waits):
    drivers = [] if driver is None else [storage("CSIDriver", source["csi"]["driver"], spec=driver)]
    objects = [*disk(**source), *drivers, deployment("db", 1, **USES_DATA, **on("node-0"))]
    sim = simulate(TWO, objects, [move(10, "node-1")]).to(3600)
    assert (newest(sim).node, newest(sim).ready) == ("node-1", not waits)


def test_an_unknown_driver_is_assumed_not_to_attach():
    objects = [*disk(csi={"driver": "own", "volumeHandle": "a"}), deployment("db", 1, **USES_DATA, **on("node-0"))]
    sim = simulate(TWO, objects, [move(10, "node-1")])
    assert "attaching" not in assumptions(sim.to(5))
    assert newest(sim.to(20)).ready
    assert "Volumes of own need no attaching" in assumptions(sim)


def test_a_move_takes_a_detach_and_an_attach():
    db = deployment("db", 1, {"strategy": {"type": "Recreate"}}, **USES_DATA, **on("node-0"))
    sim = simulate(TWO, [*disk(), db], [move(100, "node-1")], settings={"volumeAttach": "20s"})
    assert newest(sim.to(50)).ready_ms == 22_000
    assert "being detached from node-0 until 2m1s" in why(sim.to(110), newest(sim))
    assert "until its volumes are attached to node-1, at 2m21s" in why(sim.to(130), newest(sim))
    assert newest(sim.to(200)).ready_ms == 143_000
    assert "takes 20s (volumeAttach)" in assumptions(sim)


def test_a_disk_stays_attached_for_a_successor_on_its_node_and_the_verdict_says_so():
    db = deployment("db", 1, {"strategy": {"type": "Recreate"}}, **USES_DATA, **on("node-0"))
    sim = simulate(TWO, [*disk(), db], [at(100, "restart", workload="deployment/db")], settings={"volumeAttach": "20s"})
    assert "stays attached" not in assumptions(sim.to(99))
    assert newest(sim.to(200)).ready_ms == 103_000
    assert "stays attached" in assumptions(sim)


def test_a_pod_that_starts_at_once_still_waits_for_a_new_disk():
    sim = simulate(TWO, [storage_class(), members(1)], settings={"volumeAttach": "20s", "podStartup": 0}).to(60)
    assert newest(sim, "statefulset/db").ready_ms == 20_000


def test_why_names_the_pod_that_holds_the_disk():
    sim = simulate(TWO, [*disk(), deployment("db", 1, **USES_DATA, **on("node-0"))], [move(10, "node-1")]).to(60)
    old, new = sim.pods("deployment/db")
    told = why(sim, new)
    assert f'Multi-Attach error for volume "pv" Volume is already used by pod(s) {old.name}.' in told
    assert "the Recreate strategy" in told
    assert "still starting" not in told


def test_why_says_when_a_dead_node_gives_up_its_disk():
    timeline = [
        at(0, "cordon", node="node-1"),
        at(1, "scale", workload="deployment/db", replicas=1),
        at(5, "uncordon", node="node-1"),
        at(10, "fail", node="node-0"),
        at(100, "delete", kind="Pod", selector="app=db", force=True),
    ]
    sim = simulate(TWO, [*disk(), deployment("db", 0, **USES_DATA)], timeline)
    sim.to(200)
    (holder,) = sim.cluster.table(Attachment).values()
    assert holder.node == "node-0"
    told = why(sim, newest(sim))
    assert "Volume is already exclusively attached to one node" in told
    assert "detached by force at 7m40s" in told
    assert newest(sim.to(500)).ready_ms == 462_000
    assert "after it had waited 6m" in why(sim, newest(sim))


def test_a_node_that_never_heard_of_the_pod_does_not_hold_its_disk():
    timeline = [
        at(1, "fail", node="node-0"),
        at(2, "scale", workload="deployment/db", replicas=1),
        move(10, "node-1"),
        at(20, "delete", kind="Pod", selector="app=db", node="node-0"),
        at(20, "cordon", node="node-0"),
    ]
    db = deployment("db", 0, {"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}, **USES_DATA, **on("node-0"))
    sim = simulate(TWO, [*disk(), db], timeline).to(30)
    assert [each.node for each in sim.pods("deployment/db") if each.ready] == ["node-1"]


def test_a_replaced_node_gives_up_its_disks_at_once():
    sim = simulate(TWO, [storage_class(), members(2)], [at(10, "replace", selector=HOSTNAME)])
    sim.settle()
    assert sim.event().finished_ms is not None
    assert all(each.ready and each.ready_ms - each.bound_ms == 2000 for each in sim.pods("statefulset/db"))
    assert {each.node for each in sim.cluster.table(Attachment).values()} <= sim.cluster.nodes.keys()


def test_running_pods_count_as_attached():
    objects = [*disk(), pod("first", nodeName="node-0", **USES_DATA), pod("second", **USES_DATA, **on("node-1"))]
    sim = simulate(TWO, objects, settings={"volumeAttach": "20s"}).to(600)
    assert [(each.name, each.ready) for each in sim.cluster.pods.values()] == [("first", True), ("second", False)]
    assert "volumeAttach" not in assumptions(sim)


@pytest.mark.parametrize(
    ("ready", "timeline", "ready_s"),
    [
        ("True", [], 2),
        ("Unknown", [], 362),
        ("Unknown", [at(30, "delete", kind="VolumeAttachment", name="csi-1")], 32),
    ],
)
def test_a_volume_attachment_of_the_input_holds_a_disk_that_has_no_pod(ready, timeline, ready_s):
    objects = [*disk(), node("old", ready=ready), attachment("old"), deployment("db", 1, **USES_DATA, **on("node-1"))]
    sim = simulate(TWO, objects, timeline).to(600)
    assert newest(sim).ready_ms == ready_s * 1000
    assert not sim.cluster.resources("VolumeAttachment")


def test_a_new_node_has_the_limit_of_its_model():
    timeline = [at(10, "addNodes", like="node-0"), at(20, "addNodes", like="node-1"), at(30, "addNodes", group="node")]
    sim = simulate(ONE, [storage_class(), csi_node("node-0", 2), members(9)], timeline).to(60)
    assert sim.placed("statefulset/db") == {"node-0": 2, "node-1": 2, "node-2": 2, "node-3": 2, None: 1}
    told = why(sim, next(each for each in sim.pods("statefulset/db") if each.node is None))
    assert "4 node(s) exceed max volume count" in told
    assert f"allows 2 volumes of {EBS}" in told


def test_a_replacement_on_a_full_node_waits_until_its_own_disk_is_detached():
    objects, gone = [storage_class(), csi_node("node-0", 1), members(1)], at(20, "delete", kind="Pod", name="db-0")
    sim = simulate(ONE, objects, [gone], settings={"volumeAttach": 6})
    assert sim.to(25).placed("statefulset/db") == {None: 1}
    assert sim.to(30).placed("statefulset/db") == {"node-0": 1}


def test_a_detach_that_takes_no_time_wakes_the_replacement_too():
    objects, gone = [storage_class(), csi_node("node-0", 1), members(1)], at(20, "delete", kind="Pod", name="db-0")
    assert simulate(ONE, objects, [gone]).to(25).placed("statefulset/db") == {"node-0": 1}


def test_the_autoscaler_orders_nodes_for_disks():
    group = {"name": "node", "count": 1, "autoscale": {"max": 10}}
    sim = simulate([group], [storage_class("kubernetes.io/aws-ebs"), csi_node("node-0", 2), members(6)]).to(200)
    assert sim.placed("statefulset/db") == {"node-0": 2, "node-1": 2, "node-2": 2}
    assert len(sim.cluster.nodes) == 3


@pytest.mark.parametrize(("version", "placed"), [("1.31", {"node-0": 1}), ("1.32", {None: 1})])
def test_preemption_frees_an_attached_disk_only_while_attachments_are_not_counted(version, placed):
    objects = [storage_class(), csi_node("node-0", 1), priority_class("high", 9), members(1)]
    urgent = at(10, "apply", objects=[members(1, "urgent", priorityClassName="high")])
    sim = simulate(ONE, objects, [urgent], settings={"kubernetes": version}).to(60)
    assert sim.placed("statefulset/urgent") == placed


def test_a_disk_takes_its_place_until_it_is_detached():
    objects = [storage_class(), csi_node("node-0", 1), members(1), members(0, "next")]
    timeline = [
        at(50, "scale", workload="statefulset/db", replicas=0),
        at(55, "scale", workload="statefulset/next", replicas=1),
    ]
    sim = simulate(ONE, objects, timeline, settings={"volumeAttach": "20s"}).to(100)
    assert newest(sim, "statefulset/next").bound_ms == 71_000


def test_a_limit_below_zero_is_refused():
    with pytest.raises(InvalidInput, match=r"allocatable\.count: must be at least 0"):
        simulate(TWO, [csi_node("node-0", -1)])


@pytest.mark.parametrize(
    ("provisioner", "parameters", "zones"),
    [
        ("disk.csi.azure.com", {"skuName": "Premium_LRS"}, ("c",)),
        ("disk.csi.azure.com", {"skuname": "Premium_ZRS"}, None),
        ("kubernetes.io/azure-disk", {"storageaccounttype": "StandardSSD_ZRS"}, None),
        ("pd.csi.storage.gke.io", {"type": "pd-balanced"}, ("c",)),
        ("pd.csi.storage.gke.io", {"replication-type": "regional-pd"}, ("a", "c")),
        ("pd.csi.storage.gke.io", {"type": "hyperdisk-balanced-high-availability"}, ("a", "c")),
        ("kubernetes.io/gce-pd", {"replication-type": "regional-pd", "zones": "b, c"}, ("b", "c")),
    ],
)
def test_the_zones_of_a_new_disk(provisioner, parameters, zones):
    objects = [storage_class(provisioner, parameters=parameters), members(1, **on("node-2"))]
    sim = simulate([{"name": "node", "count": 3, "zones": ["a", "b", "c"]}], objects).to(10)
    (volume,) = sim.cluster.resources("PersistentVolume")
    required = volume.manifest.view(PersistentVolume).spec.node_affinity.required
    assert (required and required.node_selector_terms[0].match_expressions[0].values) == zones


@pytest.mark.parametrize("holder", [{"name": "data", "uid": "earlier"}, {"name": "data (deleted)"}])
def test_a_released_volume_is_not_for_a_claim_that_names_it(holder):
    """The second is how release 0.1.0 stored a Released volume."""
    objects = disk(csi={"driver": EBS, "volumeHandle": "a"}, claimRef={"namespace": "default", **holder})
    sim = simulate(TWO, [*objects, deployment("db", 1, **USES_DATA)]).to(10)
    assert "volume pv is Released or is another claim's" in why(sim, newest(sim))
    assert newest(sim).node is None


@pytest.mark.parametrize(("policy", "phases"), [("Retain", ["Released"]), ("Recycle", ["Available"]), ("Delete", [])])
def test_reclaim_policies(policy, phases):
    objects = disk(nfs={"server": "a", "path": "/"}, persistentVolumeReclaimPolicy=policy)
    sim = simulate(TWO, objects, [at(5, "delete", kind="pvc", name="data")]).to(10)
    volumes = [each.manifest.view(PersistentVolume) for each in sim.cluster.resources("PersistentVolume")]
    assert [volume.status.phase for volume in volumes] == phases


def test_a_pod_that_a_finalizer_keeps_lets_go_of_its_disk():
    first = pod("first", nodeName="node-0", **USES_DATA)
    first["metadata"]["finalizers"] = ["example.com/keep"]
    objects = [*disk(), first, pod("second", **USES_DATA, **on("node-1"))]
    sim = simulate(TWO, objects, [at(10, "delete", kind="Pod", name="first")]).to(60)
    assert sim.cluster.pods["default/first"].terminating
    assert sim.cluster.pods["default/second"].ready_ms == 13_000


def test_a_change_to_a_waiting_pod_does_not_start_it():
    objects = [*disk(), pod("first", nodeName="node-0", **USES_DATA), pod("second", **USES_DATA, **on("node-1"))]
    label = at(10, "patch", kind="Pod", name="second", patch={"metadata": {"labels": {"a": "b"}}})
    assert not simulate(TWO, objects, [label]).to(60).cluster.pods["default/second"].running


def test_a_rollout_that_waits_for_its_own_disk_is_offered_recreate():
    objects = [*disk(), deployment("db", 1, **USES_DATA, **on("node-0"))]
    sim = simulate(TWO, objects, [move(100, "node-1")]).to(200)
    (idea,) = cures(Target(sim.cluster, "default", "deployment/db"), Expectation())
    assert "Recreate" in idea.variants[0].what
    cured = simulate(TWO, objects, [move(100, "node-1"), {"at": 200, **idea.variants[0].events[0]}]).to(300)
    assert [(each.node, each.ready) for each in cured.pods("deployment/db")] == [("node-1", True)]
