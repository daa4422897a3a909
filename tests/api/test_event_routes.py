"""Dry runs and removal, as far as HTTP has a part in them."""

import pytest

from tests.support.scenarios import at, outage

CORDON = {"events": [{"action": "cordon", "node": "node-0"}]}


@pytest.mark.parametrize(
    "query", ["dryRun=maybe", "dryRun=", "dryRun", "dryrun=true", "dry_run=1", "dryRun=All", "dryRun=true&dryRun=false"]
)
def test_a_dry_run_that_is_asked_for_badly_stores_nothing(server, query):
    path = server.create(outage())
    assert server.http.post(f"{path}/events?{query}", json=CORDON).status_code == 400
    assert server.get(path)["events"] == 1


def test_a_route_that_has_no_dry_run_refuses_one(server):
    path = server.create(outage())
    for method, route in (("POST", "/advance"), ("DELETE", "/events/e1"), ("DELETE", "")):
        assert server.http.request(method, f"{path}{route}?dryRun=true", json={"to": 5}).status_code == 400
    assert (server.get(path)["now"], server.get(path)["events"]) == (0, 1)


def test_a_dry_run_uses_up_no_idempotency_key(server):
    path = server.create(outage())
    replies = [
        server.http.post(f"{path}/events", params={"dryRun": dry}, json=CORDON, headers={"Idempotency-Key": "k"})
        for dry in (True, False, True)
    ]
    assert [(reply.status_code, reply.json()["items"][0]["id"]) for reply in replies] == [
        (200, "e2"),
        (201, "e2"),
        (200, "e3"),
    ]
    assert (replies[0].json()["warnings"], server.get(path)["events"]) == ([], 2)


def test_an_id_may_keep_its_slashes_unescaped(server):
    path = server.create(outage(timeline=[at(5, "fail", zone="a", id="team/a")]))
    assert [server.http.delete(f"{path}/events/team/a").status_code for _ in range(2)] == [204, 404]
