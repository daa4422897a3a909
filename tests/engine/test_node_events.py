import pytest

from tests.support.manifests import HOST, ZONE, node
from tests.support.scenarios import at
from tests.support.sim import simulate

GROUPS = [
    {
        "name": "worker",
        "count": 6,
        "zones": ["east", "west"],
        "labels": {"pool": "general"},
        "taints": ["a=b:NoSchedule"],
    }
]


def failed(sim):
    return {name for name, each in sim.cluster.nodes.items() if each.failed_ms is not None}


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (at(1, "fail", node="wroker-1"), 'there is no node "wroker-1"; did you mean "worker-1"?'),
        (at(1, "fail", zone="north"), 'no node is in zone "north"; the zones are east and west'),
        (at(1, "drain", selector="pool=genral"), 'no node matches the selector "pool=genral"; did you mean "general"?'),
        (at(1, "cordon", selector="pol=general"), 'no node has the label "pol"; did you mean "pool"?'),
        (
            at(1, "taint", node="worker-0", remove=["spot"]),
            "worker-0 does not have the taint spot; the taints there are a",
        ),
        (at(1, "addNodes", like="worker"), 'there is no node "worker"; did you mean'),
    ],
)
def test_an_event_that_cannot_be_done_fails_and_says_why(request_, reason):
    state = simulate(GROUPS, timeline=[request_]).to(1).event()
    assert state.status == "failed"
    assert reason in state.reason


def test_count_picks_by_the_seed():
    def pick(seed):
        return frozenset(failed(simulate(GROUPS, timeline=[at(1, "fail", zone="east", count=2)], seed=seed).to(1)))

    picks = [pick(seed) for seed in range(8)]
    assert pick(0) == picks[0]
    assert len(set(picks)) > 1
    assert all(len(each) == 2 and each < {"worker-0", "worker-2", "worker-4"} for each in picks)


def test_count_prefers_nodes_that_the_event_would_change():
    timeline = [at(second, "fail", selector="pool", count=2) for second in (1, 2)]
    sim = simulate(GROUPS, timeline=[*timeline, at(3, "recover", selector="pool", count=3)])
    assert len(failed(sim.to(2))) == 4
    assert len(failed(sim.to(3))) == 1


def test_a_count_above_the_matches_takes_them_all_with_a_warning():
    sim = simulate(GROUPS, timeline=[at(1, "fail", zone="east", count=5)]).to(1)
    assert len(failed(sim)) == 3
    assert "asks for 5 nodes, but 3 match" in sim.warnings()


def test_labels_and_taints_change_as_with_kubectl():
    timeline = [
        at(1, "label", node="worker-0", labels={"pool": None, "disk": "ssd"}),
        at(1, "taint", node="worker-0", add=["a=c:NoSchedule", "a:NoExecute", "b:NoSchedule"]),
        at(2, "taint", node="worker-0", remove=["a:NoExecute", "b"]),
    ]
    changed = simulate(GROUPS, timeline=timeline).to(2).cluster.nodes["worker-0"]
    assert (changed.labels.get("pool"), changed.labels["disk"]) == (None, "ssd")
    assert [str(taint) for taint in changed.taints] == ["a=c:NoSchedule"]


def test_a_lifecycle_taint_added_by_hand_is_taken_off_with_a_warning():
    sim = simulate(1, timeline=[at(1, "taint", node="worker-0", add=["node.kubernetes.io/unreachable:NoExecute"])]).to(
        1
    )
    assert sim.cluster.nodes["worker-0"].taints == ()
    assert "use fail or cordon" in sim.warnings()


def test_a_group_is_numbered_on_and_keeps_its_turn_of_zones():
    timeline = [at(1, "addNodes", group="worker", count=3), at(2, "delete", kind="Node", name="worker-8")]
    timeline += [at(3, "addNodes", group="worker", zone="north", labels={"pool": "extra"})]
    added = list(simulate(GROUPS, timeline=timeline).to(3).cluster.nodes.values())[6:]
    assert [(each.name, each.labels[HOST], each.labels[ZONE], each.labels["pool"]) for each in added] == [
        ("worker-6", "worker-6", "east", "general"),
        ("worker-7", "worker-7", "west", "general"),
        ("worker-9", "worker-9", "north", "extra"),
    ]


def test_a_copy_of_a_failed_and_cordoned_node_is_healthy():
    labels = {ZONE: "a", "topology.ebs.csi.aws.com/zone": "a", "tier": "a"}
    original = node(
        "ip-1",
        labels,
        ready="Unknown",
        unschedulable=True,
        taints=[{"key": "node.kubernetes.io/gpu", "effect": "NoSchedule"}],
    )
    copy = simulate(1, [original], [at(60, "addNodes", like="ip-1", zone="b")]).to(60).cluster.nodes["ip-1-new-1"]
    assert copy.labels == {HOST: "ip-1-new-1", ZONE: "b", "topology.ebs.csi.aws.com/zone": "b", "tier": "a"}
    assert (copy.ready, copy.unschedulable, [str(taint) for taint in copy.taints]) == (
        True,
        False,
        ["node.kubernetes.io/gpu:NoSchedule"],
    )


def test_a_zone_can_recover_after_its_nodes_were_deleted():
    sim = simulate(GROUPS, timeline=[at(1, "fail", zone="east", deleteAfter=0), at(9, "recover", zone="east")]).to(9)
    assert (len(sim.cluster.nodes), sim.event("e2").status) == (3, "applied")


def test_nodes_added_to_a_failed_zone_join_with_a_warning():
    sim = simulate(GROUPS, timeline=[at(1, "fail", zone="east"), at(2, "addNodes", like="worker-0")]).to(2)
    assert "healthy machines in zone east, which has failed" in sim.warnings()
