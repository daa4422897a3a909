"""Access, limits, logs, metrics and pruning."""

import gzip

import pytest

from tests.support.scenarios import hard_outage
from tests.support.server import Server
from tests.support.waiting import wait_for
from twin.cli import main

TOKEN = {"Authorization": "Bearer sesame"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    flags = "--allow-host", "twin.example", "--prune-after", "2s"
    variables = {"TWIN_API_TOKEN": "sesame", "TWIN_MAX_BODY_BYTES": "5000", "TWIN_MAX_BODY_VALUES": "500"}
    own = Server(tmp_path_factory.mktemp("guarded"), None, *flags, **variables)
    try:
        yield own.start()
    finally:
        own.close()


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("elsewhere.example", 403), ("127.0.0.1.example", 403), ("[", 403)],
)
def test_on_loopback_only_loopback_names_are_served(server, host, status):
    assert server.http.get("/v1/scenarios", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_page_from_another_site_cannot_write(server, headers):
    path = server.create(hard_outage())
    assert server.http.post(f"{path}/advance", json={"by": 1}, headers=headers).status_code == 403
    assert server.http.delete(path, headers=headers).status_code == 403
    assert server.http.post(f"{path}/advance", json={"by": 1}, headers={"Origin": server.url}).json()["now"] == 1


@pytest.mark.parametrize("route", ["/v1/scenarios", "/metrics", "/openapi.json"])
def test_a_token_guards_all_but_the_health_check(guarded, route):
    tried = (
        {},
        {"Authorization": "Bearer other"},
        {"Authorization": b"Bearer \xff"},
        TOKEN,
        {**TOKEN, "Host": "twin.example"},
    )
    assert [guarded.http.get(route, headers=headers).status_code for headers in tried] == [401, 401, 401, 200, 200]
    assert guarded.http.get("/healthz").status_code == 200
    assert "sesame" not in guarded.log


def test_another_address_needs_a_token_or_the_flag(monkeypatch, capsys, tmp_path):
    arguments = ["serve", "--host", "0.0.0.0", "--port", "0", "--db", f"sqlite:///{tmp_path}/twin.db"]
    monkeypatch.delenv("TWIN_API_TOKEN", raising=False)
    assert main(arguments) == 2
    assert "--allow-unauthenticated" in capsys.readouterr().err
    monkeypatch.setenv("TWIN_API_TOKEN", "")
    assert main(arguments) == 2
    assert "TWIN_API_TOKEN: is set but empty" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_port_that_is_taken_is_named(server, capsys, tmp_path):
    assert main(["serve", "--port", server.url.rpartition(":")[2], "--db", f"sqlite:///{tmp_path}/twin.db"]) == 2
    assert "cannot listen on 127.0.0.1" in capsys.readouterr().err


def test_the_limit_on_a_body_holds_however_it_is_sent(guarded):
    large = b" " * 5001
    ways = [(large, {}), (iter([large[:3000]] * 2), {}), (gzip.compress(large * 100), {"Content-Encoding": "gzip"})]
    for content, headers in ways:
        reply = guarded.http.post("/v1/scenarios", content=content, headers=TOKEN | headers)
        assert (reply.status_code, "TWIN_MAX_BODY_BYTES" in reply.text) == (413, True)


def test_a_body_of_too_many_values_is_refused_before_they_are_made(guarded):
    reply = guarded.http.post("/v1/scenarios", json=[[]] * 300, headers=TOKEN)
    assert (reply.status_code, "TWIN_MAX_BODY_VALUES" in reply.text) == (413, True)


def test_old_scenarios_are_pruned(guarded):
    created = guarded.http.post("/v1/scenarios", json=hard_outage(), headers=TOKEN).json()["id"]
    wait_for(lambda: guarded.http.get(f"/v1/scenarios/{created}", headers=TOKEN).status_code == 404, "pruning")


def test_a_request_is_logged_with_its_id_and_counted_by_its_route(server):
    reply = server.http.get("/v1/scenarios/none", headers={"X-Request-Id": "mine-1"})
    assert reply.headers["X-Request-Id"] == "mine-1" != server.http.get("/healthz").headers["X-Request-Id"]
    (line,) = wait_for(lambda: [line for line in server.log_lines() if line.get("request_id") == "mine-1"], "its line")
    assert (line["method"], line["path"], line["status"]) == ("GET", "/v1/scenarios/none", 404)
    metrics = server.http.get("/metrics").text
    assert 'twin_http_requests_total{method="GET",route="/v1/scenarios/{scenario_id}",status="404"}' in metrics
    assert "/none" not in metrics
