"""Every test runs in this process and against a server, and must see the same."""

import inspect
import json

import pytest

from tests.support.manifests import ZONE, deployment
from tests.support.scenarios import WEB, outage, web, zones
from twin.client import AsyncClient, AsyncScenario, Client, Conflict, DrillFailed, InvalidInput, NotFound, calls


def questions(drill, pod):
    yield from (drill.events(), drill.workloads(at=90), drill.pods(WEB, at="7m"), drill.nodes(), drill.summary())
    yield from (drill.distribution(WEB, key=ZONE), drill.history(selector="app=web", from_="1m", step="5m"))
    yield from (drill.decisions(outcome="unschedulable"), drill.decision(1), drill.why(pod, fixes=False))
    yield from (drill.verdict(), drill.diff(drill))


async def test_all_four_clients_give_equal_answers(server):
    scenario, answers = outage("DoNotSchedule", {"workload": WEB, "at": 600, "pending": {"max": 0}}), []
    for url in (None, server.url):
        with Client(url) as client:
            drill = client.create(scenario)
            drill.advance(to="15m")
            pod = next(pod.name for pod in drill.pods() if pod.node is None)
            answers.append(list(questions(drill, pod)))
        async with AsyncClient(url) as client:
            drill = await (await client.create(scenario)).fork()
            assert isinstance(drill, AsyncScenario)
            await drill.advance(by=900)
            answers.append([await answer for answer in questions(drill, pod)])
    assert all(answer for answer in answers[0][:-2])
    assert answers[1:] == [answers[0]] * 3


def test_a_failed_drill_says_what_when_and_because_of_which_event(client):
    drill = client.create(outage("DoNotSchedule"))
    drill.expect(WEB, from_="30s", serving={"min": 5})
    drill.advance(by="5m")
    with pytest.raises(
        DrillFailed, match=r"(?s)1 of 1 expectation failed.*At 1m, deployment/web.*fail zone a"
    ) as caught:
        drill.assert_passed()
    assert caught.value.verdict.items[0].first_violation_at == 60
    assert not drill.verdict()


def test_a_drill_that_never_ran_does_not_pass(client):
    drill = client.create(outage("ScheduleAnyway", {"workload": WEB, "serving": {"min": 0}}))
    with pytest.raises(DrillFailed, match="Nothing has run yet"):
        drill.assert_passed()


def test_an_offered_fix_can_be_posted_back(client):
    drill = client.create(outage("DoNotSchedule"))
    assert drill.advance().stopped == "settled"
    fix = drill.why(next(pod.name for pod in drill.pods() if pod.node is None)).fixes[0]
    fork = drill.fork(events=fix.events)
    fork.advance()
    assert fork.distribution(WEB).pending == fix.pending < drill.distribution(WEB).pending


def test_lists_come_whole_however_many_pages_they_take(client, monkeypatch):
    drill = client.create({"cluster": zones(web(replicas=7))})
    drill.advance()
    monkeypatch.setattr(calls, "MAX_PAGE", 2)
    assert len({pod.name for pod in drill.pods()}) == 7
    assert [decision.seq for decision in drill.decisions()] == [1, 2, 3, 4, 5, 6, 7]


def test_files_are_read_on_the_callers_side(client, tmp_path, monkeypatch):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "web.json").write_text(json.dumps(web()))
    (tmp_path / "app" / "api.json").write_text(json.dumps(deployment("api", 2)))
    (tmp_path / "app" / "drill.json").write_text(json.dumps({"cluster": {**zones(), "files": ["web.json"]}}))
    monkeypatch.chdir(tmp_path)
    for source in ("app/drill.json", {"cluster": {**zones(), "files": [tmp_path / "app" / "web.json"]}}):
        drill = client.create(source)
        assert drill.add_event("apply", files=["app/api.json"], namespace="shop").status == "waiting"
        drill.advance()
        assert [(row.namespace, row.ready) for row in drill.workloads()] == [("default", 6), ("shop", 2)]


def test_a_fault_in_an_applied_file_names_the_file(client, tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(web("DoNotSchedulable")))
    with pytest.raises(InvalidInput, match=r'bad\.json.*did you mean "DoNotSchedule"'):
        client.create({"cluster": zones()}).add_event("apply", files=tmp_path / "bad.json")


def test_refusals_are_typed(client):
    drill = client.create(outage())
    drill.advance(to=100)
    with pytest.raises(Conflict):
        drill.advance(to=50)
    with pytest.raises(NotFound, match='did you mean "deployment/web"'):
        drill.distribution("deploy/wbe")
    with pytest.raises(InvalidInput, match="is in the future"):
        drill.pods(at="1h")
    drill.advance(to="1h")
    with pytest.raises(InvalidInput, match="TWIN_MAX_HISTORY_POINTS"):
        drill.history(WEB, step="1ms")
    with pytest.raises(InvalidInput) as caught:
        drill.add_events([{"action": "fial"}, {"action": "fail", "zones": "a"}])
    assert {fault.path.partition(".")[0] for fault in caught.value.faults} == {"events[0]", "events[1]"}
    for name in ("", "..", "a/b", "a?b#c", "\0"):
        with pytest.raises(NotFound):
            drill.why(name)


def test_a_scenario_is_found_by_id_or_by_a_name_that_only_it_has(client, request):
    name = f"../{request.node.name}?"
    first = client.create({"name": name})
    assert client.scenario(name).id == client.scenario(first.id).id == first.id
    second = first.fork()
    with pytest.raises(Conflict, match=f"{second.id}, {first.id}"):
        client.scenario(name)
    first.delete()
    assert client.scenario(name).id == second.id
    with pytest.raises(NotFound):
        first.info()


def test_a_database_keeps_scenarios_from_one_client_to_the_next(tmp_path):
    with Client(database=f"sqlite:///{tmp_path}/kept.db") as client:
        client.create(outage() | {"name": "kept"}).advance(to=70)
    with Client(database=f"sqlite:///{tmp_path}/kept.db") as client:
        assert client.scenario("kept").info().now == 70


def test_async_methods_are_coroutine_functions_with_the_same_signatures():
    assert inspect.iscoroutinefunction(AsyncScenario.advance)
    assert inspect.signature(AsyncClient.create) == inspect.signature(Client.create)
