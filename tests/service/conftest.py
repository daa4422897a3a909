import pytest

from twin.service.core import Service


@pytest.fixture
def service():
    with Service.open() as temporary:
        yield temporary


@pytest.fixture
def on_each_database(database_url):
    with Service.open(database_url) as opened:
        yield opened
