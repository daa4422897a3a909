"""Brings a database to this release's schema. Alembic is imported only when there is something to migrate."""

from __future__ import annotations

from functools import cache

from sqlalchemy import Connection, inspect

from twin.store.database import Database
from twin.store.errors import Unavailable
from twin.store.locks import MIGRATION, lock
from twin.store.tables import REVISION

SCRIPTS = "twin.migrations:."
_MIGRATION_WAIT_S = 600


def migrate(database: Database) -> None:
    if database.is_temporary and database.path:
        database.path.write_bytes(_empty_sqlite_file())
    elif _revision(database) != REVISION:
        with lock(database, MIGRATION, _MIGRATION_WAIT_S) as held:
            if not held:
                raise Unavailable(f"Another process is still migrating {database}.")
            if _revision(database) != REVISION:
                _upgrade(database)


def check(database: Database) -> None:
    """Raises Unavailable unless the database answers, and has this release's schema."""
    if _revision(database) != REVISION:
        raise Unavailable("The database has lost its schema; restart the server to migrate it.")


def _revision(database: Database) -> str | None:
    with database.reading() as connection:
        revision = _read_revision(connection)
    # Revisions are numbered, so one that sorts after ours, or is no number, is not from an earlier release.
    if revision is not None and not (
        len(revision) == len(REVISION) and revision.isdigit() and "0001" <= revision <= REVISION
    ):
        raise Unavailable(
            f"{database} was written by a newer version of Cluster Twin, or by another program: its schema is "
            f"{revision} and this version knows up to {REVISION}. It was left untouched; upgrade to open it."
        )
    return revision


def _read_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT max(version_num) FROM alembic_version").scalar()


def _upgrade(database: Database) -> None:
    from alembic import command
    from alembic.config import Config

    if database.is_sqlite:
        with database.connection() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with database.writing() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", SCRIPTS)
        command.upgrade(config, "head")


@cache
def _empty_sqlite_file() -> bytes:
    """A test suite opens a temporary database for each test, and migrates only this one."""
    database = Database(None)
    assert database.path
    _upgrade(database)
    database.engine.dispose()
    content = database.path.read_bytes()
    database.close()
    return content
