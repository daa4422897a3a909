"""Migration to this release's schema. Alembic is imported only when there is something to migrate."""

from __future__ import annotations

from functools import cache

from twin.store.database import Database, check_known, read_revision
from twin.store.errors import DatabaseFault, ReadOnly, Standby, Unavailable
from twin.store.locks import MIGRATION, lock
from twin.store.tables import READABLE_REVISIONS, REVISION, metadata

SCRIPTS = "twin.migrations:."
_MIGRATION_WAIT_S = 600

_OWN_NAMES = {*metadata.tables, *(str(index.name) for table in metadata.tables.values() for index in table.indexes)}
# Other programs number their Alembic revisions as we do. Every release has had these indexes.
_SIGNATURE = {"scenarios_by_id", "versions_by_scope"}
# Each name that a query can see, and whether a new table would collide with it.
_SQLITE_NAMES = "SELECT lower(name), true FROM sqlite_master"
_POSTGRES_NAMES = """
    SELECT relname, nspname = current_schema() FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE pg_table_is_visible(pg_class.oid)
"""


def migrate(database: Database) -> None:
    """Bring a database to this release's schema, or raise Unavailable and leave it as it was."""
    if database.is_temporary and database.path:
        database.path.write_bytes(_empty_sqlite_file())
        return
    if database.path and database.path.is_dir():
        raise Unavailable(f"{database} cannot be opened. It is a folder, not a database.")
    revision = None
    try:
        if (revision := _own_revision(database)) != REVISION:
            with lock(database, MIGRATION, _MIGRATION_WAIT_S) as held:
                if not held:
                    raise Unavailable(f"Another process is still migrating {database}.")
                if _own_revision(database) != REVISION:
                    _upgrade(database)
    except (DatabaseFault, Standby) as error:
        if not (isinstance(error, ReadOnly | Standby) and revision in READABLE_REVISIONS):
            raise Unavailable(f"{database} cannot be opened. {error}") from error


def check(database: Database) -> None:
    """Raise Unavailable unless the database answers, with a schema that this release reads."""
    try:
        with database.reading():
            pass
    except DatabaseFault as error:
        raise Unavailable(str(error)) from error


def _own_revision(database: Database) -> str | None:
    """The schema's revision, or None if there is room for a new schema. Any other database is refused."""
    with database.peeking() as connection:
        listing = connection.exec_driver_sql(_SQLITE_NAMES if database.is_sqlite else _POSTGRES_NAMES)
        names = {row[0]: row[1] for row in listing}
        revision = read_revision(connection) if "alembic_version" in names else None
    if revision is None:
        sign = ", ".join(name for name in sorted(_OWN_NAMES) if names.get(name))
    else:
        sign = "" if names.keys() >= _SIGNATURE else f"Alembic revision {revision}"
    if sign:
        raise Unavailable(
            f"{database} belongs to another program: it has its own {sign}. It was left untouched; "
            "give Cluster Twin another database."
        )
    check_known(database, revision)
    return revision


def _upgrade(database: Database) -> None:
    from alembic import command
    from alembic.config import Config

    if database.is_sqlite:
        with database.connection() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with database.migrating() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", SCRIPTS)
        command.upgrade(config, "head")


@cache
def _empty_sqlite_file() -> bytes:
    """The bytes of a new database. A test suite opens a temporary one for each test, and migrates only this."""
    database = Database(None)
    assert database.path
    _upgrade(database)
    database.engine.dispose()
    content = database.path.read_bytes()
    database.close()
    return content
