"""Real databases and servers for every test. Each process of a parallel run starts its own."""

import os

import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Postgres, find_binaries

    binaries = find_binaries()
    if binaries is None:
        missing = "Postgres is not installed: initdb is neither on PATH nor under /usr/lib/postgresql"
        if os.environ.get("CI"):
            pytest.fail(missing)
        pytest.skip(missing)
    instance = Postgres(binaries)
    instance.start()
    yield instance
    instance.close()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """A new, empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/twin.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by many tests, on SQLite: add scenarios to it, but do not count them or stop it."""
    shared = Server(tmp_path_factory.mktemp("server")).launch()
    try:
        yield shared.wait_until_ready()
    finally:
        shared.close()


@pytest.fixture
def start_server(tmp_path):
    """`start_server(db, *flags, **variables)` gives the test a server of its own."""
    started = []

    def start(db=None, *flags, wait=True, **options):
        started.append(own := Server(tmp_path / f"server-{len(started)}", db, *flags, **options).launch())
        return own.wait_until_ready() if wait else own

    yield start
    for own in started:
        own.close()
