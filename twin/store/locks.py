"""Locks across processes that end with their holder, so that a crash leaves nothing to wait out."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import exc, func, select

from twin.store.database import Database
from twin.store.errors import Unavailable

MIGRATION = 0  # any other number is a scenario's

_ADVISORY_CLASS = 0x7477696E
_POLL_S = 0.02


@contextmanager
def lock(database: Database, number: int, wait_s: float) -> Iterator[bool]:
    """Yields whether the lock was had in time."""
    if database.path is not None:
        path = f"{database.path}-locks"
        held = _keep_trying(lambda: _files.acquire(path, number), wait_s)
        try:
            yield held
        finally:
            if held:
                _files.release(path, number)
        return
    with database.connection() as connection:
        attempt = select(func.pg_try_advisory_lock(_ADVISORY_CLASS, number))
        held = _keep_trying(lambda: bool(connection.scalar(attempt)), wait_s)
        try:
            yield held
        finally:
            if held:
                try:
                    connection.execute(select(func.pg_advisory_unlock(_ADVISORY_CLASS, number)))
                except exc.DBAPIError:  # closing the session frees the lock too
                    connection.invalidate()
                    connection.rollback()


def _keep_trying(attempt: Callable[[], bool], wait_s: float) -> bool:
    deadline = time.monotonic() + wait_s
    while not attempt():
        if time.monotonic() >= deadline:
            return False
        time.sleep(_POLL_S)
    return True


class _FileLocks:
    """One byte of an empty file for each number.

    POSIX gives such locks to a whole process, and takes them all when it closes any descriptor of the file. So
    threads share one descriptor, and keep each other out here.
    """

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._open: dict[str, tuple[int, set[int]]] = {}

    def acquire(self, path: str, number: int) -> bool:
        with self._guard:
            if path not in self._open:
                try:
                    self._open[path] = os.open(path, os.O_RDWR | os.O_CREAT, 0o666), set()
                except OSError as error:
                    raise Unavailable(f"The database is unavailable: {path}: {error.strerror}") from error
            descriptor, held = self._open[path]
            if number not in held:
                with suppress(BlockingIOError, PermissionError):
                    _set_byte(descriptor, number, locked=True)
                    held.add(number)
                    return True
            self._close_if_unused(path)
            return False

    def release(self, path: str, number: int) -> None:
        with self._guard:
            descriptor, held = self._open[path]
            _set_byte(descriptor, number, locked=False)
            held.remove(number)
            self._close_if_unused(path)

    def _close_if_unused(self, path: str) -> None:
        if not self._open[path][1]:
            os.close(self._open.pop(path)[0])


def _set_byte(descriptor: int, offset: int, *, locked: bool) -> None:
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, offset, os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN, 1, offset)


_files = _FileLocks()
