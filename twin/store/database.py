"""Connections and transactions on SQLite and Postgres, with the drivers' errors turned into ours."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import URL, Connection

from twin.kube.faults import refusal
from twin.store.errors import Conflict, DatabaseFault, ReadOnly, Standby, Unavailable
from twin.store.tables import READABLE_REVISIONS, REVISION

_URL_FORMS = "write sqlite:///path/to/file or postgresql://user:password@host/database"
_POSTGRES_OPTIONS = {"connect_timeout": "3", "tcp_user_timeout": "30000", "application_name": "cluster-twin"}
SQLITE_WAIT_S = 60

# The failures that pass, so that a retry can cure them.
_SQLITE_PASSING = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_INTERRUPT,
)
# By SQLSTATE: the connection, a deadlock, resources, a shutdown or timeout, I/O, a busy lock, idling.
_POSTGRES_PASSING = ("08", "40", "53", "57", "58030", "55P03", "25P03")


def default_url() -> str:
    return os.environ.get("TWIN_DATABASE_URL") or "sqlite:///twin.db"


class Database:
    """A pool of connections to one database."""

    def __init__(self, url: str | None) -> None:
        """Connects only when asked to. None, or SQLite's `:memory:`, is a temporary file that goes at `close`."""
        parsed = _parse(url or "sqlite://")
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        self.is_temporary = self.is_sqlite and parsed.database in (None, "", ":memory:")
        self._remove_folder = None
        if self.is_temporary:
            folder = tempfile.mkdtemp(prefix="twin-")
            self._remove_folder = weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            parsed = parsed.set(database=os.path.join(folder, "twin.db"))
        self.path = Path(parsed.database or "").expanduser().resolve() if self.is_sqlite else None
        self._url = parsed.set(database=str(self.path)) if self.path else parsed
        self.engine = _sqlite(self._url, durable=not self.is_temporary) if self.is_sqlite else _postgres(self._url)

    @property
    def url(self) -> str:
        """The URL by which another process opens the same database. It holds the password."""
        return self._url.render_as_string(hide_password=False)

    def __str__(self) -> str:
        return self._url.set(drivername=self._url.get_backend_name(), query={}).render_as_string()

    def close(self) -> None:
        self.engine.dispose()
        if self._remove_folder:
            self._remove_folder()

    def checkpoint(self) -> None:
        """Copy SQLite's write-ahead log into its file now, so that no later commit has to. It blocks nobody."""
        if self.is_sqlite:
            with self.connection() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that reads one snapshot, and blocks no writer."""
        with self._transaction("BEGIN", "REPEATABLE READ READ ONLY") as connection:
            self._check_revision(connection, READABLE_REVISIONS)
            yield connection

    @contextmanager
    def writing(self, *, snapshot: bool = False) -> Iterator[Connection]:
        """A transaction that writes. With `snapshot`, it does not see what others commit meanwhile."""
        with self._transaction("BEGIN IMMEDIATE", "REPEATABLE READ" if snapshot else "READ COMMITTED") as connection:
            self._check_revision(connection, (REVISION,))
            yield connection

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """A transaction that may change the schema. It waits for the writers that have checked the old one."""
        with self._transaction("BEGIN IMMEDIATE", "READ COMMITTED") as connection:
            if not self.is_sqlite and sa.inspect(connection).has_table("alembic_version"):
                connection.exec_driver_sql("LOCK TABLE alembic_version")
            yield connection

    @contextmanager
    def peeking(self) -> Iterator[Connection]:
        """A transaction that reads what may be another program's database, and leaves no trace on disk."""
        engine = None if self.path is None else _sqlite_without_trace(self.path)
        with self._transaction("BEGIN", "REPEATABLE READ READ ONLY", engine) as connection:
            yield connection

    @contextmanager
    def connection(self, engine: sa.Engine | None = None) -> Iterator[Connection]:
        """A connection outside any transaction, on which each statement stands alone."""
        driver: Any = self.engine.dialect.loaded_dbapi
        try:
            with (engine or self.engine).connect() as connection:
                yield connection
                connection.commit()
        except sa.exc.TimeoutError as error:
            raise Unavailable("Every connection to the database is in use.") from error
        except (sa.exc.DBAPIError, driver.Error) as error:
            raise _translated(getattr(error, "orig", error), driver) from error

    @contextmanager
    def _transaction(self, on_sqlite: str, level: str, engine: sa.Engine | None = None) -> Iterator[Connection]:
        with self.connection(engine) as connection:
            connection.exec_driver_sql(on_sqlite if self.is_sqlite else f"BEGIN ISOLATION LEVEL {level}")
            yield connection

    def _check_revision(self, connection: Connection, wanted: tuple[str, ...]) -> None:
        # In every transaction, since a newer server may migrate the database at any time.
        connection.info["revision"] = revision = read_revision(connection)
        if revision not in wanted:
            check_known(self, revision)
            raise DatabaseFault(f"The database's schema is not {REVISION}. Open it again, with the right to write.")


def read_revision(connection: Connection) -> str | None:
    revision = connection.exec_driver_sql("SELECT max(version_num) FROM alembic_version").scalar()
    return None if revision is None else str(revision)


def has_revision(connection: Connection, revision: str) -> bool:
    """Whether the tables of that revision are there. A database that cannot be written stays at an earlier one."""
    return bool(connection.info["revision"] >= revision)


def check_known(database: Database, revision: str | None) -> None:
    """Raise Unavailable for a revision that is neither this release's nor an earlier one's."""
    if revision is not None and revision not in (f"{number:04}" for number in range(1, int(REVISION) + 1)):
        raise Unavailable(
            f"{database} was written by a newer version of Cluster Twin: its schema is {revision} and this version "
            f"knows up to {REVISION}. It was left untouched; upgrade to open it."
        )


def _translated(error: Any, driver: Any) -> Exception:
    reason = str(error).strip().partition("\n")[0]
    if isinstance(error, driver.IntegrityError):
        return Conflict("Another call got there first, and this one changed nothing.")
    if isinstance(error, driver.DataError):
        return refusal("", f"the database cannot hold a value: {reason}")
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # without the extended part
        passes, is_forbidden = code in _SQLITE_PASSING, code == sqlite3.SQLITE_READONLY
    elif error.sqlstate == "25006":
        return Standby(f"The database is unavailable: {reason}")
    elif error.sqlstate is None:  # the server never answered
        passes, is_forbidden = isinstance(error, driver.OperationalError), False
    else:
        passes, is_forbidden = error.sqlstate.startswith(_POSTGRES_PASSING), error.sqlstate == "42501"
    if passes:
        return Unavailable(f"The database is unavailable: {reason}")
    return (ReadOnly if is_forbidden else DatabaseFault)(f"The database failed, and a retry will not help: {reason}")


def _parse(url: str) -> URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise refusal("database", f"that is not a database URL: {_URL_FORMS}") from None
    backend = parsed.get_backend_name()
    if backend in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg", query={**_POSTGRES_OPTIONS, **parsed.query})
    if backend != "sqlite" or parsed.host:
        raise refusal("database", f"{parsed.render_as_string()} is not supported: {_URL_FORMS}")
    return parsed.set(drivername="sqlite")


def _sqlite(url: URL, *, durable: bool) -> sa.Engine:
    arguments = {"isolation_level": None, "timeout": SQLITE_WAIT_S, "check_same_thread": False}
    engine = sa.create_engine(url, connect_args=arguments, max_overflow=-1, pool_use_lifo=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
        connection.execute("PRAGMA cache_size = -32000")
        connection.execute("PRAGMA journal_size_limit = 67108864")
        if durable:
            connection.execute("PRAGMA page_size = 16384")  # of a new file
            # A checkpoint waits for the disk twice, and holds up the commit that meets it.
            connection.execute("PRAGMA wal_autocheckpoint = 10000")

    return engine


def _sqlite_without_trace(path: Path) -> sa.Engine:
    # Opened in the usual way, a file gets its journal played back; opened read-only, it gets side files. `immutable`
    # does neither, but cannot see what a write-ahead log holds.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "mode=ro&immutable=1"
    uri = f"{path.as_uri()}?{mode}" if os.path.exists(path) or not path.parent.is_dir() else ":memory:"
    connect = partial(sqlite3.connect, uri, timeout=SQLITE_WAIT_S, uri=True, isolation_level=None)
    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool)


def _postgres(url: URL) -> sa.Engine:
    # A prepared statement's plan is made for an average scenario, and scenarios differ a million times in size.
    arguments = {"autocommit": True, "prepare_threshold": None}
    return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, max_overflow=25, pool_use_lifo=True)
