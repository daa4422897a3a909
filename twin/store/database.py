"""Connections and transactions on SQLite and Postgres, with the drivers' errors turned into ours."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import URL, Connection

from twin.kube.faults import refusal
from twin.store.errors import Conflict, Unavailable

_URL_FORMS = "write sqlite:///path/to/file or postgresql://user:password@host/database"
_POSTGRES_OPTIONS = {"connect_timeout": "3", "tcp_user_timeout": "30000", "application_name": "cluster-twin"}
SQLITE_WAIT_S = 60


def default_url() -> str:
    return os.environ.get("TWIN_DATABASE_URL") or "sqlite:///twin.db"


class Database:
    def __init__(self, url: str | None) -> None:
        """With None, or SQLite's `:memory:`, a temporary file that goes when this object does."""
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
        """For another process to open the same database; it holds the password."""
        return self._url.render_as_string(hide_password=False)

    def __str__(self) -> str:
        return self._url.set(drivername=self._url.get_backend_name(), query={}).render_as_string()

    def close(self) -> None:
        self.engine.dispose()
        if self._remove_folder:
            self._remove_folder()

    def reading(self) -> AbstractContextManager[Connection]:
        """One snapshot, which blocks no writer."""
        return self._transaction("BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def writing(self, *, snapshot: bool = False) -> AbstractContextManager[Connection]:
        """With `snapshot`, it does not see what others commit meanwhile."""
        level = "REPEATABLE READ" if snapshot else "READ COMMITTED"
        return self._transaction("BEGIN IMMEDIATE" if self.is_sqlite else f"BEGIN ISOLATION LEVEL {level}")

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        """Outside any transaction: each statement stands alone."""
        driver: Any = self.engine.dialect.loaded_dbapi
        try:
            with self.engine.connect() as connection:
                yield connection
                connection.commit()
        except sa.exc.TimeoutError as error:
            raise Unavailable("Every connection to the database is in use.") from error
        except (sa.exc.DBAPIError, driver.Error) as error:
            cause = getattr(error, "orig", error)
            reason = str(cause).strip().partition("\n")[0]
            if isinstance(cause, driver.IntegrityError):
                raise Conflict("Another call got there first, and this one changed nothing.") from error
            if isinstance(cause, driver.DataError):
                raise refusal("", f"the database cannot hold a value: {reason}") from error
            raise Unavailable(f"The database is unavailable: {reason}") from error

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self.connection() as connection:
            connection.exec_driver_sql(begin)
            yield connection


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

    return engine


def _postgres(url: URL) -> sa.Engine:
    # A prepared statement's plan is made for an average scenario, and scenarios differ a million times in size.
    arguments = {"autocommit": True, "prepare_threshold": None}
    return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, max_overflow=25, pool_use_lifo=True)
