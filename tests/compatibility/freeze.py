"""Freezes what a release promises: `python -m tests.compatibility.freeze` writes a folder named for its version.

Run it once for each release, with Postgres installed. It refuses to write over what is frozen. The folder holds:

    openapi.json          the API
    sqlite/, postgres/    a database with the stories at their cut, and the replies: the past, and how each ends
    imports/              scenario files from `twin import`, and what `twin run` made of each

With `sqlite`, `postgres`, `imports` or `openapi.json` as arguments, it writes only those.
"""

import gzip
import json
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from tests.compatibility import asking, databases
from tests.compatibility.stories import IMPORTS, tell
from tests.support.postgres import Postgres, find_binaries
from tests.support.server import Server

RELEASES = Path(__file__).parent / "releases"
REPLIES = "replies.json.gz"


def freeze(folder, parts):
    if frozen := [part for part in parts if (folder / part).exists()]:
        sys.exit(f"{folder} already has {', '.join(frozen)}. What a release has frozen never changes.")
    files = {}
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            files |= {folder / part / name: content for name, content in PARTS[part](Path(scratch)).items()}
    for file, content in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(content, mtime=0) if file.suffix == ".gz" else content)


def _openapi(scratch):
    with closing(Server(scratch).start()) as server:
        return {"": _encoded(server.get("/openapi.json"))}


def _sqlite(scratch):
    return _stories(Server(scratch), databases.SQLITE, lambda: databases.dump_sqlite(scratch / "twin.db"))


def _postgres(scratch):
    with closing(Postgres(find_binaries())) as postgres:
        postgres.start()
        url = postgres.new_database()
        return _stories(Server(scratch, url), databases.POSTGRES, lambda: databases.dump_postgres(postgres, url))


def _stories(server, name, dump):
    with closing(server.start()):
        stories, database = tell(server), dump()
        for story in stories.values():
            story["past"] = asking.past(server, story["path"])
            story["outcomes"] = asking.outcomes(server, story)
    return {name: database, REPLIES: _encoded({"stories": stories})}


def _imports(scratch):
    files, runs = {}, {}
    for name, ending in (("dump", "yaml"), ("recording", "json")):
        file = scratch / f"{name}.{ending}"
        asking.twin("import", *IMPORTS[name], "-o", file)
        files[f"{file.name}.gz"], runs[file.name] = file.read_bytes(), asking.run(file)
    return files | {"runs.json.gz": _encoded(runs)}


def _encoded(value):
    return (json.dumps(value, separators=(",", ":")) + "\n").encode()


PARTS = {"openapi.json": _openapi, "sqlite": _sqlite, "postgres": _postgres, "imports": _imports}

if __name__ == "__main__":
    freeze(RELEASES / version("cluster-twin"), sys.argv[1:] or list(PARTS))
