"""Kills, races and a database that fails, on real processes."""

import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psycopg
import pytest

from tests.support.scenarios import churn, endless
from tests.support.sim import Sim
from tests.support.waiting import wait_for

pytestmark = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="finds workers through Linux's /proc")

FOR_EVER = {"by": "30000d"}
KEY = {"Idempotency-Key": "once"}


@pytest.fixture
def background():
    threads = ThreadPoolExecutor(8)
    yield threads
    threads.shutdown(wait=False)


def workers(server):
    """The live processes of its group, other than itself."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, group = stat.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        if int(group) == server.process.pid != int(stat.parent.name) and state != "Z":
            found.append(int(stat.parent.name))
    return found


def begin_endless_advance(server, background, path):
    """Returns once part of it is committed."""
    before = server.get(path)["now"]
    advance = background.submit(server.http.post, f"{path}/advance", json=FOR_EVER, headers=KEY)
    wait_for(lambda: server.get(path)["now"] > before, "the first commit")
    return advance


def assert_undisturbed(server, path, scenario):
    """Its log is that of an engine that ran to the same time in memory."""
    stored = [(row["at"], row["pod"], row["node"]) for row in server.items(f"{path}/decisions")]
    calm = Sim(scenario).to(server.get(path)["now"]).history.decisions()
    assert stored == [(decision.at_ms / 1000, decision.pod, decision.node) for decision in calm] != []


def test_an_advance_survives_a_dead_worker_a_dead_server_and_a_clean_stop(start_server, database_url, background):
    server = start_server(database_url)
    path = server.create(endless())

    advance = begin_endless_advance(server, background, path)
    for pid in workers(server):
        os.kill(pid, signal.SIGKILL)
    assert advance.result().status_code == 503
    assert server.get(path)["progress"] is None

    advance = begin_endless_advance(server, background, path)
    server.process.kill()
    assert isinstance(advance.exception(), httpx.TransportError)
    wait_for(lambda: not workers(server), "the workers to follow their server")

    advance = begin_endless_advance(server.start(), background, path)
    assert wait_for(lambda: server.get(path)["progress"], "progress")["to"] == 30_000 * 86_400
    server.process.terminate()
    assert (advance.result().status_code, "is saved" in advance.result().text) == (503, True)
    assert (server.process.wait(), workers(server), server.log_lines()[-1]["message"]) == (0, [], "stopped")

    server.start().post(f"{path}/advance", {"by": 60})
    assert_undisturbed(server, path, endless())


def test_two_servers_that_start_together_share_every_race_fairly(start_server, database_url, background):
    servers = [
        server.wait_until_ready()
        for server in [start_server(database_url, "--workers", "1", wait=False) for _ in range(2)]
    ]
    first = servers[0]

    def race(method, path, count, **request):
        replies = list(background.map(lambda i: servers[i % 2].http.request(method, path, **request), range(count)))
        return [reply for reply in replies if reply.status_code != 409]

    (created,) = {reply.json()["id"] for reply in race("POST", "/v1/scenarios", 6, json=churn(16), headers=KEY)}
    path = f"/v1/scenarios/{created}"
    won = race("POST", f"{path}/advance", 16, json={"by": 10})
    assert sorted(reply.json()["now"] for reply in won) == [10 * (turn + 1) for turn in range(len(won))] != []
    assert_undisturbed(first, path, churn(16))

    won = race("POST", f"{path}/events", 16, json={"events": [{"action": "cordon", "node": "node-0"}]})
    appended = [event["id"] for event in first.items(f"{path}/events") if event["action"] == "cordon"]
    assert sorted(appended) == sorted(reply.json()["items"][0]["id"] for reply in won) != []

    forks = [background.submit(servers[i % 2].http.post, f"{path}/fork", json={}) for i in range(4)]
    assert sorted(reply.status_code for reply in race("DELETE", path, 4))[:2] in ([204], [204, 404])
    for fork in (future.result() for future in forks if future.result().status_code != 404):
        assert_undisturbed(first, f"/v1/scenarios/{fork.json()['id']}", churn(16))

    large = first.create({"cluster": {"nodeGroups": [{"name": "node", "count": 5100}]}})
    advance = begin_endless_advance(first, background, path := first.create(endless()))
    rivals = [background.submit(server.http.post, f"{path}/advance", json={"by": 1}) for server in servers]
    assert [rival.result().status_code for rival in rivals] == [409, 409]
    assert first.items(f"{large}/decisions") == []  # its one seat for long work is taken, and this needs a worker
    assert servers[1].http.delete(path).status_code == 204
    assert advance.result().status_code == 409


def test_a_full_disk_under_sqlite_gives_503_and_loses_nothing(start_server):
    server = start_server()
    path = server.create(churn(40))
    server.post(f"{path}/advance", {"to": 10})
    (worker, *others) = workers(server)
    room = (server.folder / "twin.db-wal").stat().st_size + 20_000
    for pid in (worker, *others):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    reply = server.http.post(f"{path}/advance", json={"by": 400}, headers=KEY)
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
    assert_undisturbed(server, path, churn(40))
    for pid in (worker, *others):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert server.post(f"{path}/advance", {"by": 400}, key="once")["now"] == 410
    assert_undisturbed(server, path, churn(40))


def test_a_worker_that_is_asked_to_end_is_replaced(start_server):
    server = start_server()
    asked, path = workers(server), server.create(churn(1))
    for pid in asked:
        os.kill(pid, signal.SIGTERM)
    wait_for(lambda: not any(Path(f"/proc/{pid}").exists() for pid in asked), "idle workers to end when asked")
    assert server.post(f"{path}/advance", {"by": 10})["now"] == 10


def test_postgres_running_full_or_restarting_gives_503_and_loses_nothing(start_server, postgres, background):
    server = start_server(postgres.new_database())
    path = server.create(endless())
    with psycopg.connect(server.db, autocommit=True) as connection:
        connection.execute("""
            CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
            CREATE TRIGGER no_room BEFORE INSERT ON decisions EXECUTE FUNCTION no_room()
        """)
        assert server.http.post(f"{path}/advance", json={"by": 60}).status_code == 503
        connection.execute("DROP TRIGGER no_room ON decisions")
    assert (server.get(path)["now"], server.items(f"{path}/pods")) == (0, [])

    advance = begin_endless_advance(server, background, path)
    acknowledged = server.get(path)["now"]
    postgres.crash()
    try:
        assert advance.result().status_code == 503
        assert [server.http.get(route).status_code for route in ("/healthz", path)] == [503, 503]
    finally:
        postgres.start()
    assert server.get("/healthz")["status"] == "ok"
    assert server.post(f"{path}/advance", {"by": 60})["now"] >= acknowledged + 60
    assert_undisturbed(server, path, endless())
