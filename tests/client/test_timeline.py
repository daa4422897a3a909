"""Trying and removing events, and filters. Each test runs in this process and against a server."""

import pytest

from tests.support.manifests import budget, deployment
from tests.support.scenarios import WEB, at, outage, scenario_of
from twin.client import AsyncClient, Conflict, InvalidInput, NotFound

TYPO = {"action": "scale", "workload": "deployment/wbe", "replicas": 1}


def test_a_dry_run_names_each_event_that_would_fail_and_stores_nothing(client):
    drill = client.create(outage())
    before = drill.info()
    with pytest.raises(InvalidInput, match="deployment/web") as refused:
        drill.try_events([{"action": "cordon", "node": "node-0"}, TYPO | {"at": "1h"}])
    assert [fault.path for fault in refused.value.faults] == ["events[1]"]
    assert (drill.info(), drill.pods(), drill.nodes()[0].unschedulable) == (before, [], False)
    assert drill.add_event("cordon", node="node-0").id == "e2"


def test_a_dry_run_goes_in_order_after_what_is_due_and_an_event_only_has_to_start(client):
    drill = client.create(scenario_of(1, [deployment("web", 1), budget("web", minAvailable=1)]))
    drill.advance(to=60)
    drill.add_event("apply", objects=[deployment("api", 1)])
    tried = drill.try_events(
        [
            at(900, "apply", objects=[deployment("db", 1)]),
            at(70, "scale", workload="deploy/db", replicas=0),
            {"action": "restart", "workload": "deploy/api"},
            {"action": "drain", "node": "worker-0"},
            TYPO | {"optional": True},
        ]
    )
    assert [event.status for event in tried.items] == ["applied", "applied", "applied", "running", "failed"]
    assert [warning.partition(" ")[0] for warning in tried.warnings] == ["events[3]", "events[4]"]
    drill.advance(by=1)
    assert [row.workload for row in drill.workloads()] == ["deployment/api", WEB]


@pytest.mark.parametrize("name", ["a/b", "/", "a//b/", " x ", "..", "a%2Fb", "why?#", "caf\xe9\n"])
def test_a_waiting_event_is_removed_whatever_its_id(client, name):
    drill = client.create(outage(timeline=[at(60, "fail", zone="a", id=name), at(60, "cordon", zone="b", id="x")]))
    drill.remove_event(name)
    assert ([event.id for event in drill.events()], drill.info().events) == (["x"], 1)
    with pytest.raises(NotFound):
        drill.remove_event(name)


def test_an_event_that_has_begun_or_never_was_is_not_removed(client):
    drill = client.create(outage())
    drill.advance(to=60)
    with pytest.raises(Conflict, match="has begun"):
        drill.remove_event("e1")
    for name in ("", "\0", "\ud800", "e2"):
        with pytest.raises(NotFound):
            drill.remove_event(name)
    assert ([event.id for event in drill.events()], drill.info().events) == (["e1"], 1)


async def test_the_async_client_tries_and_removes_events(url):
    async with AsyncClient(url) as client:
        drill = await client.create(outage())
        assert (await drill.try_events([{"action": "cordon", "zone": "a"}])).items[0].fields == {"zone": "a"}
        await drill.remove_event("e1")
        assert await drill.events() == []


def test_filters_work_and_one_that_cannot_be_read_is_an_error(client):
    drill = client.create(
        scenario_of(2, [deployment("web", 1), deployment("api", 2)], [at(9, "cordon", node="worker-1")])
    )
    drill.advance(to=10)
    lists = drill.pods, drill.workloads, drill.decisions, drill.summary
    assert [len(ask(selector="app=api")) for ask in lists] == [2, 1, 2, 1]
    assert [node.name for node in drill.nodes(state="cordoned")] == ["worker-1"]
    assert (drill.events(to=8), len(drill.workloads(WEB))) == ([], 1)
    for ask in (*lists, drill.nodes):
        with pytest.raises(InvalidInput, match="not a label selector"):
            ask(selector="app in")
