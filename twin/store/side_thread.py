"""A thread that works beside its caller."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Self, TypeVar

Result = TypeVar("Result")


class SideThread:
    """Does what it is given in order, and leaving its `with` block waits for that.

    A ThreadPoolExecutor takes no work once the main thread has ended, though a program's other threads go on.
    """

    def __init__(self, name: str) -> None:
        self._inbox: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name=name, daemon=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._inbox.put(None)
        if self._thread.is_alive():
            self._thread.join()

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        if self._thread.ident is None:
            self._thread.start()
        self._inbox.put((work, outcome := Future[Result]()))
        return outcome

    def _serve(self) -> None:
        for work, outcome in iter(self._inbox.get, None):
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)
