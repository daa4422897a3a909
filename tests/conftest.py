"""Real databases and servers for every test. Each process of a parallel run starts its own."""

import os

import pytest

from tests.support.server import Server
from twin.kube.faults import InvalidInput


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


@pytest.fixture
def faults_of():
    """Calls a function that must refuse its input, and gives the messages by path."""

    def call(function, *arguments, **keywords):
        with pytest.raises(InvalidInput) as refused:
            function(*arguments, **keywords)
        return {fault.path: fault.message for fault in refused.value.faults}

    return call


@pytest.fixture
def web():
    """Makes a valid Deployment; keywords go into the pod's spec."""

    def make(name="web", replicas=2, **pod):
        template = {
            "metadata": {"labels": {"app": name}},
            "spec": {"containers": [{"name": "main", "image": "app:1"}], **pod},
        }
        spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
        return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}

    return make
