import gzip
import json
import socket

import pytest

from tests.support.scenarios import WEB, hard_outage
from tests.support.waiting import wait_for
from twin.kube.manifests.yaml import dump_yaml

ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1}, ' * 8}]\n" for i in range(1, 12))


def send(server, content, kind="application/json", path="/v1/scenarios", **headers):
    return server.http.post(path, content=content, headers={"Content-Type": kind, **headers})


def test_a_body_may_be_yaml_or_gzipped(server):
    as_yaml = send(server, dump_yaml(hard_outage()), "application/yaml")
    packed = send(server, gzip.compress(json.dumps(hard_outage()).encode()), **{"Content-Encoding": "gzip"})
    assert [(reply.status_code, reply.json()["events"]) for reply in (as_yaml, packed)] == [(201, 1)] * 2


@pytest.mark.parametrize(
    ("content", "kind", "status", "named"),
    [
        pytest.param(ALIASES, "application/yaml", 422, "aliases", id="aliases"),
        pytest.param("name: " + "[" * 9000 + "]" * 9000, "application/yaml", 422, "nesting", id="deep YAML"),
        pytest.param(
            '{"name": ' + "[" * 90_000 + "]" * 90_000 + "}", "application/json", 422, "nesting", id="deep JSON"
        ),
        ('{"name": "cut', "application/json", 422, "not valid JSON"),
        ('{"name": "\\ud800"}', "application/json", 422, "not valid JSON"),
        (b'{"name": "\x81"}', "application/json", 422, "not text in UTF-8"),
        ('{"name": "a\\u0000"}', "application/json", 422, "NUL"),
        ('{"seed": 1e999}', "application/json", 422, "range"),
        ('{"cluster": {"files": ["manifests/"]}}', "application/json", 422, "files"),
        ("name=x", "application/x-www-form-urlencoded", 415, "application/json"),
    ],
)
def test_a_bad_body_gets_a_problem_that_names_the_cause(server, content, kind, status, named):
    reply = send(server, content, kind, **{"Idempotency-Key": "refused"})
    assert (reply.status_code, reply.headers["Content-Type"]) == (status, "application/problem+json")
    assert named in reply.text
    assert status == 415 or reply.json()["errors"]


def test_every_fault_of_a_body_is_listed(server):
    reply = server.http.post(f"{server.create(hard_outage())}/fork", json={"sed": 1, "simulate": "yes"})
    assert [fault["path"] for fault in reply.json()["errors"]] == ["sed", "simulate"]


@pytest.mark.parametrize(
    ("route", "status"),
    [
        ("%00", 404),
        ("/pods?limit=10001", 400),
        ("/pods?cursor=x", 422),
        ("/pods?at=1e400", 422),
        ("/pods?tme=5", 400),
        (f"/events?cursor={'9' * 18}.{'9' * 18}", 200),
        (f"/decisions/{'9' * 30}", 404),
        ("/decisions?pod=%00&node=%ff", 200),
        (f"/distribution?workload={WEB}&namespace=%00", 404),
        ("/nothing", 404),
    ],
)
def test_odd_parameters_are_answered_or_refused(server, route, status):
    reply = server.http.get(server.create(hard_outage()) + route)
    assert reply.status_code == status, reply.text
    assert status == 200 or reply.json()["status"] == status


def test_a_large_scenario_is_read_and_changed_like_a_small_one(server):
    scenario = hard_outage()
    scenario["cluster"]["nodeGroups"][0]["count"] = 5100
    path = server.create(scenario)
    server.post(f"{path}/events", {"events": [{"action": "scale", "workload": WEB, "replicas": 9}]})
    server.post(f"{path}/advance", {"to": 5})
    fork = f"/v1/scenarios/{server.post(f'{path}/fork', {})['id']}"
    assert server.http.delete(path).status_code == 204
    assert len(server.items(f"{fork}/pods")) == 9
    assert server.http.get(f"{fork}/decisions/99").status_code == 404


def test_a_caller_that_hangs_up_in_mid_body_is_no_fault_of_the_server(server):
    head = "POST /v1/scenarios HTTP/1.1\r\nHost: localhost\r\nX-Request-Id: hung-up\r\nContent-Length: 99\r\n\r\n"
    with socket.create_connection((server.http.base_url.host, server.http.base_url.port)) as caller:
        caller.sendall(head.encode() + b'{"name": ')
    lines = wait_for(lambda: [line for line in server.log_lines() if line.get("request_id") == "hung-up"], "its log")
    assert [line.get("status") for line in lines] == [400]
