"""A client in this process, and one that talks to a server."""

import pytest

from twin.client import Client


@pytest.fixture(params=["in-process", pytest.param("server", marks=pytest.mark.slow)])
def url(request):
    return request.getfixturevalue("server").url if request.param == "server" else None


@pytest.fixture
def client(url):
    with Client(url) as client:
        yield client
