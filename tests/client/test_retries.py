"""A proxy of our own, between the client and a real server, loses replies."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.support.scenarios import outage
from twin.client import AsyncClient, Client, InvalidInput, NotFound, ServiceError, Unauthorized, Unavailable


@contextmanager
def listening(answer):
    """`answer(request)` gives a status and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            if reply := answer(self):
                self.send_response(reply[0])
                self.end_headers()
                self.wfile.write(reply[1])

        do_GET = do_POST = do_DELETE = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def lossy(server):
    """Every change reaches the server, and its first reply never comes back."""
    writes = []

    def answer(request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        reply = upstream.request(request.command, request.path, content=body, headers=dict(request.headers))
        if request.command != "GET":
            writes.append(request.path)
            if len(writes) % 2:
                return None
        return reply.status_code, reply.content

    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as upstream, listening(answer) as url:
        yield url
    assert writes[::2] == writes[1::2] != []


def test_a_call_whose_reply_is_lost_takes_effect_once(lossy):
    with Client(lossy) as client:
        drill = client.create(outage() | {"name": "lossy"})
        drill.add_event("cordon", zone="b")
        assert drill.advance(by="10s").now == drill.info().now == 10
        assert [event.action for event in drill.events()] == ["cordon", "fail"]
        assert [view.name for view in client.scenarios()].count("lossy") == 1
        drill.delete()
        with pytest.raises(NotFound):
            drill.info()


async def test_an_async_call_whose_reply_is_lost_takes_effect_once(lossy):
    async with AsyncClient(lossy) as client:
        drill = await client.create(outage())
        await drill.advance(by="10s")
        assert (await drill.info()).now == 10


def test_it_gives_up_on_a_server_that_stays_away():
    asked = []
    with (
        listening(lambda request: asked.append(request.path) or (503, b"down")) as url,
        Client(url, retries=2) as client,
    ):
        with pytest.raises(Unavailable, match="503"):
            client.scenarios()
        assert len(asked) == 3


@pytest.mark.parametrize("reply", [(200, b"<html>"), (404, b"nothing here"), (200, b'{"hello": 1}')])
def test_another_kind_of_server_is_named_as_such(reply):
    with listening(lambda request: reply) as url, Client(url) as client:
        with pytest.raises(ServiceError, match="not as a twin server does") as caught:
            client.scenario("drill")
        assert not isinstance(caught.value, NotFound)


def test_the_token_is_sent_from_the_argument_or_the_environment(monkeypatch, start_server):
    url = start_server(TWIN_API_TOKEN="open-sesame-open-sesame").url
    monkeypatch.setenv("TWIN_API_TOKEN", "open-sesame-open-sesame")
    with Client(url) as admitted, Client(url, token="wrong") as refused:
        assert admitted.scenarios() == []
        with pytest.raises(Unauthorized):
            refused.scenarios()


@pytest.mark.parametrize("url", ["", "localhost:8000", "sqlite:///twin.db", "http://", "http://a:b", "http://a:99999"])
def test_what_is_no_url_is_refused_at_once(url):
    with pytest.raises(InvalidInput, match="must be a URL"):
        Client(url)
