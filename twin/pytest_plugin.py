"""The `twin` and `async_twin` fixtures. Pytest loads this in every run, so it imports the twin only on use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from twin.client import AsyncClient, Client


@pytest.fixture
def twin() -> Iterator[Client]:
    """A Cluster Twin client with a temporary database of its own. It needs no server."""
    from twin.client import Client

    with Client() as client:
        yield client


@pytest.fixture
def async_twin() -> Iterator[AsyncClient]:
    """The `twin` fixture for async tests."""
    from twin.client import AsyncClient

    client = AsyncClient()
    yield client
    # Closing in this process awaits nothing, so the fixture needs no event loop, and suits any async plugin.
    client._backend.close()
