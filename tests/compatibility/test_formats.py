"""Stored data does not depend on class names, sentences or recipes that may change."""

import pytest
from msgspec.structs import replace

from tests.compatibility.formats import FORMATS, current, pinned
from tests.support.manifests import deployment, job, pod, priority_class, statefulset
from tests.support.scenarios import WEB, at
from tests.support.sim import restored, simulate
from twin.apiserver import deletion
from twin.apiserver.records.jobs import JobProgress
from twin.cluster.controller import Controller
from twin.cluster.state import Config, Timer
from twin.controllers.nodes import kubelet
from twin.engine import engine as engine_module
from twin.engine.engine import Engine, Goal
from twin.kube.faults import InvalidInput
from twin.kube.manifests import revisions
from twin.kube.shared import Document
from twin.kube.template import PodTemplate
from twin.scheduler import scheduler
from twin.scheduler.cycle import pod_signature
from twin.scheduler.explain import explain_decision
from twin.scheduler.plan import Plan
from twin.store.tables import REVISION
from twin.version import ENGINE


def test_what_is_stored_is_what_this_revision_pins():
    """An older server must refuse what it cannot read, so a change here needs a revision that is not yet released."""
    assert current() == pinned(REVISION)


@pytest.mark.parametrize("revision", sorted(file.stem for file in FORMATS.iterdir()))
def test_every_stored_name_keeps_its_place(revision):
    old, new = pinned(revision), current()
    assert {path: new["fields"].get(path, [])[: len(fields)] for path, fields in old["fields"].items()} == old["fields"]
    assert [name for name in new["controllers"] if name in old["controllers"]] == old["controllers"]
    assert set(old["draws"]) <= set(new["draws"])


def test_digests_are_those_of_the_first_release():
    web = deployment("web", 1)
    (made,) = simulate(1, [web]).to(5).pods(WEB)
    assert Document.of({"a": 1}).digest == "e013016c3843e09b1c53"
    assert revisions.revision_of(web["spec"]["template"]) == "b7bdff6978"
    assert pod_signature(made) == "default/replicaset/web-b7bdff6978/d0b85dc75207e00c5a42/"


def test_a_digest_outlives_the_name_of_its_class():
    class Renamed(PodTemplate):
        pass

    encoded = b'{"labels":{"renamed":"yes"}}'
    digest = Renamed.decode(encoded).digest
    assert PodTemplate.decode(encoded).digest == digest


@pytest.mark.parametrize("workload", [deployment("web", 2), statefulset("web", 2)], ids=lambda each: each["kind"])
def test_a_change_to_the_revision_recipe_rolls_nothing(workload, monkeypatch):
    kind, image = workload["kind"], {"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "b"}]}}}}
    label = at(20, "patch", kind=kind, name="web", patch={"metadata": {"labels": {"team": "a"}}})
    there_and_back = [
        at(30, "patch", kind=kind, name="web", patch=image),
        at(30, "apply", objects=[workload]),
    ]
    sim = simulate(2, [workload], [label, *there_and_back]).to(10)
    (revision,) = {each.revision for each in sim.pods(f"{kind.lower()}/web")}
    monkeypatch.setitem(revisions._DEFAULTS, "name", "main")
    assert sim.to(29).deletions() == []
    assert {each.revision for each in sim.to(90).pods(f"{kind.lower()}/web")} == {revision}


def stored_by(engine, sim):
    cluster = restored(sim.cluster)
    cluster.put(replace(cluster.config, engine=engine))
    return cluster


def test_a_newer_engine_shows_its_new_controller_the_old_objects_and_says_so(monkeypatch):
    seen = []

    class Newcomer(Controller):
        name = "newcomer"

        def resync(self):
            for key in self.cluster.nodes:
                self.enqueue(key)

        def reconcile(self, subject):
            seen.append(subject)

    sim = simulate(2, [deployment()]).to(10)
    monkeypatch.setattr(engine_module, "CONTROLLERS", (*engine_module.CONTROLLERS, Newcomer))
    sim.engine = Engine(stored_by(ENGINE - 1, sim), [])
    sim.cluster = sim.engine.cluster
    assert (sim.to(20).cluster.config.engine, seen) == (ENGINE, ["worker-0", "worker-1"])
    assert f"Up to 10s this scenario was run by engine {ENGINE - 1}" in sim.warnings()


def test_a_renamed_controller_takes_up_the_work_of_its_old_timers(monkeypatch):
    cluster = stored_by(ENGINE - 1, simulate(1, [deployment()]).to(1))
    assert {timer.controller for timer in cluster.table(Timer).values() if not timer.background} == {"kubelet"}
    monkeypatch.setattr(kubelet.Kubelet, "name", "node-agent")
    Engine(cluster, []).advance(Goal(to_ms=5000))
    assert [each.ready_ms for each in cluster.pods.values()] == [2000, 2000]


def test_an_older_engine_refuses_to_go_on():
    cluster = stored_by(ENGINE + 1, simulate(1).to(1))
    with pytest.raises(InvalidInput, match=f"run by engine {ENGINE + 1}"):
        Engine(cluster, []).advance(Goal(to_ms=2000))
    assert cluster.table(Config)[""].engine == ENGINE + 1


def reworded(monkeypatch, *modules):
    original = deletion.delete_pod
    for module in modules:
        monkeypatch.setattr(module, "delete_pod", lambda c, p, _, *rest, **how: original(c, p, "gone", *rest, **how))


def test_a_preemptor_waits_for_its_victim_however_that_is_worded(monkeypatch):
    reworded(monkeypatch, scheduler)
    low = [pod(f"low-{n}", cpu="3", nodeName=f"worker-{n}") for n in range(2)]
    high = at(1, "apply", objects=[priority_class("high", 10), pod("high", cpu="3", priorityClassName="high")])
    nudge = at(20, "apply", objects=[pod("small", nodeName="worker-0"), pod("tiny", nodeName="worker-1")])
    gone = at(21, "delete", kind="Pod", selector="app in (small,tiny)", force=True)
    sim = simulate(2, low, [high, nudge, gone], settings={"podShutdown": 30}).to(30)
    (preemption,) = [made for made in sim.history.decisions() if made.outcome == "preempting"]
    assert sim.cluster.pods["default/high"].nominated_node == preemption.nominated_node
    assert sim.cluster.pods[preemption.victims[0]].is_preempted


def test_a_job_tells_completion_from_deletion_however_they_are_worded(monkeypatch):
    reworded(monkeypatch, kubelet, deletion)
    ignoring = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}
    work = job("work", {"podFailurePolicy": ignoring})
    work["metadata"]["annotations"] = {"cluster-twin/run-time": "30s"}
    sim = simulate(1, [work], [at(10, "delete", kind="Pod", workload="job/work")]).to(300)
    (progress,) = sim.cluster.table(JobProgress).values()
    assert (progress.succeeded, progress.failed) == (1, 1)


def test_a_table_that_changed_below_its_two_best_nodes_does_not_match_the_log(monkeypatch):
    sizes = [{"name": f"n{cpu}", "count": 1, "cpu": cpu} for cpu in (1, 2, 8)]
    sim = simulate(sizes, [deployment("web", 1, cpu="900m")]).to(5)
    (made,) = sim.history.decisions()
    assert explain_decision(sim.cluster_before(made), made)[1:] == (True, ENGINE)
    scores = Plan.scores

    def worst_is_worse(plan, nodes):
        *others, (weight, points) = scores(plan, nodes)
        return [*others, (weight, points - (nodes == 0))]

    monkeypatch.setattr(Plan, "scores", worst_is_worse)
    assert not explain_decision(sim.cluster_before(made), made).matches_log
