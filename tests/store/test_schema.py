import subprocess
import sys

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from tests.support.paths import ROOT
from tests.support.server import clean_environment
from twin.service.core import Service
from twin.service.errors import InvalidInput, Unavailable
from twin.store import tables
from twin.store.database import Database


# Alembic cannot read these back from SQLite, so there the test compares their names.
@pytest.mark.filterwarnings("ignore:.*expression-based index")
def test_the_migrations_make_exactly_the_tables_that_queries_use(database_url):
    with Service.open(database_url) as service, service.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        if service.database.is_sqlite:
            made = connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOT NULL")
            assert set(made.scalars()) == {index.name for t in tables.metadata.tables.values() for index in t.indexes}


def test_the_known_revision_is_the_newest_migration():
    assert ScriptDirectory(str(ROOT / "migrations")).get_heads() == [tables.REVISION]


def test_alembic_itself_migrates_up_and_down(tmp_path):
    url = f"sqlite:///{tmp_path}/twin.db"
    steps = "upgrade head", "downgrade base", "upgrade head"
    script = f"from alembic.config import main\nfor step in {steps}: main(step.split())"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=clean_environment(TWIN_DATABASE_URL=url), check=True)
    assert Service(Database(url)).scenarios().items == []


def test_a_database_from_a_newer_version_is_refused_untouched(database_url):
    with Service.open(database_url) as service, service.database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    path = service.database.path
    before = path and path.read_bytes()
    with pytest.raises(Unavailable, match=r"newer version.*9999"):
        Service.open(database_url)
    assert before == (path and path.read_bytes())
    with service, service.database.connection() as connection:
        assert connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() == "9999"


@pytest.mark.parametrize("url", ["twin.db", "mysql://me:hunter2@localhost/twin", "sqlite://twin.db"])
def test_other_urls_are_refused_with_the_forms_that_work(url):
    with pytest.raises(InvalidInput, match="sqlite:///path/to/file") as refused:
        Service.open(url)
    assert "hunter2" not in str(refused.value)


def test_a_temporary_database_is_its_own_and_goes_when_closed():
    with Service.open() as first, Service.open() as second:
        first.create({})
        assert second.scenarios().items == []
    assert not first.database.path.parent.exists()
