"""What each kind of entry in a log comes to."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.importers.recordings.captures import (
    BEFORE,
    OUTAGE,
    T0_MS,
    before,
    causes,
    entries,
    entry,
    fork,
    from_log,
    imported,
    lines,
    unpacked,
)
from tests.support.manifests import deployment, job, pod
from tests.support.paths import CASES
from tests.support.sim import Sim
from twin.importers.recordings.difference import patch_between
from twin.importers.recordings.timing import Clue, estimate_times
from twin.kube.faults import InvalidInput
from twin.kube.manifests.patch import apply_patch
from twin.scenario.parsing.scenario import parse_scenario
from twin.scenario.times import format_timestamp

WEB_POD = before("Pod", "web-")
POD_PATH = f"shop/pods/{WEB_POD['metadata']['name']}"
CORDON = entry(1, "patch", "/nodes/node-a1", {"spec": {"unschedulable": True}})
EVICTION = {"kind": "Eviction", "metadata": {"name": WEB_POD["metadata"]["name"]}}
LOG_START = unpacked(OUTAGE, "audit.jsonl").splitlines()[:60]
KUBELET = f"system:node:{WEB_POD['spec']['nodeName']}"


def controller(name):
    return f"system:serviceaccount:kube-system:{name}"


def node_status(at, status, user):
    return entry(
        at,
        "patch",
        "/nodes/node-a1/status",
        {"status": {"conditions": [{"type": "Ready", "status": status}]}},
        user=user,
    )


@pytest.mark.parametrize(
    "futile",
    [
        entry(2, "delete", "/nodes/node-b1", code=403),
        entry(2, "delete", "/nodes/node-b1", query="dryRun=All"),
        entry(2, "delete", "/nodes/node-b1", {"dryRun": ["All"]}),
        entry(2, "delete", "/nodes/node-b1", stage="RequestReceived"),
        entry(2, "get", "/nodes/node-b1"),
        entry(2, "create", f"{POD_PATH}/eviction", EVICTION | {"deleteOptions": {"dryRun": ["All"]}}, code=201),
        entry(2, "create", f"{POD_PATH}/exec", code=200),
        entry(
            2, "delete", "/nodes/node-b1", objectRef={"resource": "nodes", "name": "node-b1", "apiGroup": "longhorn.io"}
        ),
        entry(2, "patch", "shop/deployments/web", {"metadata": {"annotations": {"owner": "team"}}}),
    ],
)
def test_a_request_that_changed_nothing_leaves_no_event(futile):
    assert from_log(CORDON, futile) == from_log(CORDON)


def test_an_eviction_that_a_budget_refused_is_a_warning_and_no_event():
    scenario = from_log(CORDON, entry(2, "create", f"{POD_PATH}/eviction", EVICTION, code=429))
    assert causes(scenario, "action") == [("cordon",)]
    assert "a budget refused" in scenario["warnings"][0]


@pytest.mark.parametrize(
    ("verb", "request_body"),
    [
        ("patch", {"spec": {"replicas": 2}}),
        ("patch", [{"op": "replace", "path": "/spec/replicas", "value": 2}]),
        ("update", {"kind": "Scale", "spec": {"replicas": 2}}),
    ],
)
def test_an_autoscaler_scaling_is_a_cause_although_it_is_part_of_kubernetes(verb, request_body):
    user = controller("horizontal-pod-autoscaler")
    log = entry(1, verb, "shop/deployments/web/scale", request_body, user=user, userAgent="kube-controller-manager/v1")
    assert causes(from_log(log), "action", "workload", "replicas", "actor") == [("scale", "deployment/web", 2, user)]


def test_scaling_to_zero_leaves_replicas_out_of_the_reply():
    log = entry(1, "update", "shop/deployments/web/scale", {"spec": {}}, {"kind": "Scale", "spec": {}})
    assert causes(from_log(log), "replicas") == [(0,)]


@pytest.mark.parametrize(
    ("who", "is_cause"),
    [
        ({"user": "bob"}, True),
        ({"user": controller("cluster-autoscaler")}, True),
        ({"user": controller("replicaset-controller")}, False),
        ({"user": "admin", "userAgent": "kube-controller-manager/v1.34.3"}, False),
    ],
)
def test_a_deletion_is_a_cause_unless_one_of_kubernetes_own_controllers_made_it(who, is_cause):
    scenario = from_log(CORDON, entry(2, "delete", POD_PATH, **who), entry(4, "delete", POD_PATH, user=KUBELET))
    assert len(causes(scenario)) == 1 + is_cause
    sim, key = Sim(scenario), f"shop/{WEB_POD['metadata']['name']}"
    assert sim.to(3).cluster.pods[key].terminating
    assert key not in sim.to(4).cluster.pods


def test_a_collection_deleted_without_a_reply_is_found_by_its_selectors():
    query = f"labelSelector=app%3Dweb&fieldSelector=spec.nodeName%21%3D{WEB_POD['spec']['nodeName']}"
    scenario = from_log(CORDON, entry(2, "deletecollection", "shop/pods", query=query))
    left = [found.node for found in Sim(scenario).to(2).pods("deployment/web", "shop") if not found.terminating]
    assert set(left) == {WEB_POD["spec"]["nodeName"]}
    assert len(causes(scenario)) == 1 + 6 - len(left)


def test_a_node_cannot_have_gone_silent_before_it_was_last_heard():
    log = node_status(70, "True", "system:node:node-a1"), node_status(90, "Unknown", controller("node-controller"))
    assert causes(from_log(log[1]), "action", "at") == [("fail", 40)]
    assert causes(from_log(*log), "action", "at") == [("fail", 70.001)]


def test_a_node_that_reports_itself_not_ready_fails_then_and_there():
    log = node_status(70, "False", "system:node:node-a1"), node_status(90, "True", "system:node:node-a1")
    assert causes(from_log(*log), "action", "at") == [("fail", 70), ("recover", 90)]


def test_without_a_from_the_recording_starts_before_the_silence():
    scenario = from_log(node_status(90, "Unknown", controller("node-controller")), from_=None)
    assert scenario["start"] == format_timestamp(T0_MS + 39_000)


def test_a_bare_pod_comes_and_finishes_in_a_simulation_too():
    log = (
        entry(1, "create", "shop/pods/once", pod("once"), code=201),
        entry(2, "create", "shop/pods/once/binding", {"target": {"name": "node-a1"}}, user="system:kube-scheduler"),
        entry(9, "patch", "shop/pods/once/status", {"status": {"phase": "Succeeded"}}, user="system:node:node-a1"),
    )
    for causes_only in (False, True):
        sim = Sim(from_log(*log, causes_only=causes_only))
        assert sim.to(8).cluster.pods["shop/once"].node
        assert "shop/once" not in sim.to(9).cluster.pods


def terminating(found):
    marks = {"deletionTimestamp": "2026-12-25T12:00:02Z", "finalizers": ["foregroundDeletion"]}
    return found | {"metadata": found["metadata"] | marks | {"resourceVersion": "900"}}


@pytest.mark.parametrize(
    "deletion",
    [
        entry(2, "delete", "shop/deployments/web"),
        entry(2, "delete", "shop/deployments/web", response=terminating(before("Deployment", "web"))),
        entry(2, "delete", "shop/namespaces/shop", response=terminating(before("Namespace", "shop"))),
    ],
)
def test_a_fork_finishes_a_deletion_that_was_under_way(deletion):
    parent = Sim(from_log(CORDON, deletion)).to(3)
    assert len(parent.pods("replicaset/web-756656bdcd", "shop")) == 6
    assert not [found for found in fork(parent, 3).to(10).cluster.pods.values() if found.name.startswith("web-")]


def test_a_node_that_was_only_ever_deleted_is_modelled_on_its_neighbour():
    items = [item for item in json.loads(unpacked(OUTAGE, "before.json"))["items"] if item != before("Node", "node-b2")]
    scenario = from_log(CORDON, entry(2, "delete", "/nodes/node-b2"), snapshot=lines(items))
    assert Sim(scenario).to(1).cluster.nodes["node-b2"].labels["topology.kubernetes.io/zone"] == "north-1b"
    assert (
        "guess: with the labels and size of node-b1, as nothing shows their own: Node node-b2" in scenario["warnings"]
    )


def test_secrets_reach_the_scenario_by_no_route():
    secret, containers = "hunter2", "/spec/template/spec/containers"
    env = [{"name": "PASSWORD", "value": secret}]
    new = deployment("new", 1)
    new["spec"]["template"]["spec"]["containers"][0]["env"] = env
    new["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(new)}
    strategic = {"spec": {"template": {"spec": {"containers": [{"name": "main", "env": env}]}}}}
    scenario = from_log(
        entry(1, "create", "shop/secrets/db", {"kind": "Secret", "stringData": {"password": secret}}),
        entry(2, "patch", "shop/configmaps/db", {"data": {"password": secret}}),
        entry(3, "create", "shop/deployments/new", new, code=201),
        entry(4, "patch", "shop/deployments/web", strategic),
        entry(5, "patch", "shop/statefulsets/db", [{"op": "add", "path": f"{containers}/0/env", "value": env}]),
        entry(6, "patch", "shop/deployments/checkout", [{"op": "add", "path": f"{containers}/9/env", "value": env}]),
        entry(7, "patch", "shop/deployments/checkout", [{"op": "add", "path": f"{containers}/0/env", "value": secret}]),
    )
    assert causes(scenario, "action") == [("apply",), ("patch",), ("patch",)]
    assert secret not in json.dumps(scenario)
    assert len(scenario["warnings"]) == 2


@pytest.mark.parametrize("kept", [(), ("requestObject",)])
def test_a_log_without_replies_names_the_level_that_is_needed(kept):
    log = [{k: v for k, v in raw.items() if not k.endswith("Object") or k in kept} for raw in entries(OUTAGE)]
    with pytest.raises(InvalidInput, match="level RequestResponse"):
        imported([BEFORE, lines(log)])


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ({"from_": "2026-12-26T00:00:00Z"}, "is after the recording, which runs from 2026-12-25T12:00:01Z"),
        ({"to": "2026-12-24T00:00:00Z"}, "is before the recording"),
        ({"from_": "2026-12-25 noon"}, "not an RFC 3339 timestamp"),
        ({"to": "soon"}, "or a timestamp such as 2026-12-25T12:00:01Z"),
    ],
)
def test_a_window_that_misses_the_log_is_refused(cut, message):
    with pytest.raises(InvalidInput, match=message):
        from_log(CORDON, **cut)


def test_a_log_needs_a_snapshot_and_a_window_needs_a_log():
    with pytest.raises(InvalidInput, match=r"needs a snapshot.*kubectl get"):
        imported([CASES / OUTAGE / "audit.jsonl.gz"])
    with pytest.raises(InvalidInput, match="no audit log or watch stream"):
        imported([BEFORE], causes_only=True)


def test_one_wrong_clock_moves_no_other_change():
    stamps = [1000, 2000, 9_000_000, 3000, None, 7000]
    clues = [
        Clue(100 * place, at_ms, stands_alone=at_ms is None, answered_within=5) for place, at_ms in enumerate(stamps)
    ]
    assert estimate_times(clues) == [1000, 2000, 2000, 3000, 5000, 7000]


def lists(item):
    return st.lists(item, max_size=3)


NAMES = st.sampled_from("abc")
CONTAINER = st.fixed_dictionaries(
    {"name": NAMES},
    optional={
        "image": NAMES,
        "args": lists(NAMES),
        "env": lists(st.fixed_dictionaries({"name": NAMES, "value": NAMES})),
    },
)
POD_SPEC = st.fixed_dictionaries(
    {}, optional={"containers": lists(CONTAINER), "nodeSelector": st.dictionaries(NAMES, NAMES)}
)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(POD_SPEC, POD_SPEC)
def test_the_patch_between_two_manifests_turns_one_into_the_other(old_spec, new_spec):
    old, new = ({"kind": "Pod", "spec": spec} for spec in (old_spec, new_spec))
    assert apply_patch(old, patch_between(old, new, "Pod")) == new


def _places(value):
    for key, item in list(
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from _places(item)


@settings(derandomize=True, deadline=None, database=None, max_examples=12)
@given(st.randoms(use_true_random=True), st.sampled_from(["before.json.gz", "after.json.gz"]))
def test_a_damaged_log_gives_a_valid_scenario_or_a_refusal(chance, snapshot):
    log = [json.loads(line) for line in LOG_START]
    for raw in chance.sample(log, 25):
        raw.pop(chance.choice(["responseObject", "level"]), None)
        holder, key = chance.choice(list(_places(raw)))
        holder[key] = chance.choice([None, 7, -1, "", "x y", [], [3], {}, {"a": {}}, True])
    try:
        scenario = imported([CASES / OUTAGE / snapshot, lines(log)])
    except InvalidInput:
        return
    assert parse_scenario(scenario).scenario.recording


def versioned(found, version, **spec):
    return found | {"metadata": found["metadata"] | {"resourceVersion": str(version)}, "spec": found["spec"] | spec}


@pytest.mark.parametrize("idle_at", [0, 30])
def test_a_write_that_changed_nothing_is_not_undone(idle_at):
    cordon = CORDON | {"responseObject": versioned(before("Node", "node-a1"), 900, unschedulable=True)}
    idle = entry(
        idle_at, "patch", "/nodes/node-b1", {"metadata": {"labels": {"pool": "general"}}}, before("Node", "node-b1")
    )
    assert from_log(cordon, idle) == from_log(cordon)


def owned_pod(at, name, kind):
    made = pod(name, {"app": "db"}, nodeName="node-a1")
    made["metadata"]["ownerReferences"] = [
        {"apiVersion": "db.example.com/v1", "kind": kind, "name": "db", "uid": "1", "controller": True}
    ]
    return entry(at, "create", f"shop/pods/{name}", made, user="db-operator", code=201)


def test_a_fork_keeps_the_pod_count_that_a_custom_controller_had_reached():
    log = [owned_pod(at, f"pg-{at}", "Cluster") for at in (1, 2, 3)]
    parent = Sim(from_log(*log, entry(20, "delete", "shop/pods/pg-2", user="bob"), from_="1s")).to(10)
    names = {found.name for found in fork(parent, 10).to(60).pods("cluster/db", "shop")}
    assert len(names) == 3
    assert names > {"pg-1", "pg-3"}


def test_a_job_that_a_cron_job_started_runs_as_long_in_a_simulation_as_it_did():
    backup = job("backup")
    ended = {"status": {"succeeded": 1, "conditions": [{"type": "Complete", "status": "True"}]}}
    log = (
        entry(1, "create", "shop/jobs/backup", backup, user=controller("cronjob-controller"), code=201),
        entry(30, "patch", "shop/jobs/backup/status", ended, user=controller("job-controller")),
        entry(90, "delete", "shop/jobs/backup", user=controller("cronjob-controller")),
    )
    scenario = from_log(*log, causes_only=True)
    assert causes(scenario, "action", "at") == [("apply", 1), ("delete", 30)]
    sim = Sim(scenario)
    assert (len(sim.to(29).pods("job/backup", "shop")), len(sim.to(35).pods("job/backup", "shop"))) == (1, 0)
