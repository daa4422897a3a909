"""Freezes what a release promises: `python -m tests.compatibility.freeze` writes a folder named for its version.

Run it once for each release, and never change the folders of earlier ones.
"""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.scenarios import WEB, in_flight
from tests.support.server import Server

RELEASES = Path(__file__).parent / "releases"
CUT_S, END_S = 75, 900
PAST = ["events", "decisions", "decisions/3", f"distribution/history?workload={WEB}"]
PAST += [f"{route}?at={at}" for route in ("pods", "nodes", "workloads") for at in (30, CUT_S)]
# A later release may break ties or word things in another way, so the future is held to its outcome.
FUTURE = [f"workloads?at={at}" for at in (CUT_S + 1, 500, END_S)]


def answers(server, path, routes):
    return {route: server.http.get(f"{path}/{route}").raise_for_status().json() for route in routes}


def freeze(server):
    document = server.get("/openapi.json")
    folder = RELEASES / document["info"]["version"]
    folder.mkdir(parents=True, exist_ok=True)
    path = server.create(in_flight())
    server.post(f"{path}/advance", {"by": CUT_S}, key="first")
    with closing(sqlite3.connect(server.folder / "twin.db")) as database:
        database.execute("VACUUM INTO ?", [str(copy := server.folder / "copy.db")])
    past = answers(server, path, PAST)
    server.post(f"{path}/advance", {"to": END_S})
    replies = {"path": path, "past": past, "future": answers(server, path, FUTURE)}
    (folder / "twin.db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    (folder / "replies.json.gz").write_bytes(gzip.compress(json.dumps(replies).encode(), mtime=0))
    (folder / "openapi.json").write_text(json.dumps(document, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, closing(Server(Path(scratch)).start()) as running:
        freeze(running)
