"""What the stand-ins for kubelets and storage drivers share: watches and timers on one thread."""

from __future__ import annotations

import heapq
import itertools
import json
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import httpx
from controlplane import path_of

Json = dict[str, Any]

STRATEGIC = "application/strategic-merge-patch+json"


class StandIn:
    """A component that follows the API server. One thread owns all its state."""

    def __init__(self, api: httpx.Client, watches: dict[str, Callable[[bool, Json], None]]) -> None:
        """Each of `watches` is told, for its kind, whether an object was deleted, and the object."""
        self.api = api
        self.error: Exception | None = None
        self.lag = 0.0  # the longest that any job has been overdue
        self._watches = watches
        self._jobs: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()
        self._wake = threading.Condition()
        self._stopped = False

    def __enter__(self) -> Self:
        for loop in (self._work, *(partial(self._watch, kind) for kind in self._watches)):
            threading.Thread(target=self._guarded, args=(loop,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._wake:
            self._stopped = True
            self._wake.notify()

    def after(self, delay: float, job: Callable[[], None]) -> None:
        with self._wake:
            heapq.heappush(self._jobs, (time.monotonic() + delay, next(self._order), job))
            self._wake.notify()

    def write(self, method: str, path: str, body: Json, content_type: str = STRATEGIC, **query: str) -> None:
        """One request about an object that may be gone or replaced by now."""
        headers = {"Content-Type": content_type}
        reply = self.api.request(method, path, content=json.dumps(body), params=query, headers=headers)
        if reply.status_code not in (404, 409):
            reply.raise_for_status()

    def _guarded(self, loop: Callable[[], None]) -> None:
        try:
            loop()
        except Exception as error:
            if not self._stopped:
                self.error = error

    def _work(self) -> None:
        while not self._stopped:
            with self._wake:
                wait = self._jobs[0][0] - time.monotonic() if self._jobs else 10
                if wait > 0:
                    self._wake.wait(wait)
                    continue
                job = heapq.heappop(self._jobs)[2]
            self.lag = max(self.lag, -wait)
            job()

    def _watch(self, kind: str) -> None:
        query = {"watch": "true", "resourceVersion": "0", "timeoutSeconds": "86400"}
        with self.api.stream("GET", path_of(kind), params=query, timeout=None) as reply:
            for event in map(json.loads, reply.iter_lines()):
                self.after(0, partial(self._watches[kind], event["type"] == "DELETED", event["object"]))
        raise RuntimeError(f"the {kind} watch ended")
