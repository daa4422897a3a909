"""Worker processes, started as they are needed. A scenario goes back to the worker that has its engine."""

from __future__ import annotations

import asyncio
import logging
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any

from twin.results.views import ScenarioView
from twin.service.cache import MAX_ENTRIES
from twin.service.core import Service
from twin.service.errors import Unavailable
from twin_api.workers.calls import HEADER, UseCaseCall, frame

# A call that lasts this long has another worker started, so that the next need not wait for one. Starting it
# takes a second of the core on which a shorter call would rather commit.
_SPARE_AFTER_S = 10

logger = logging.getLogger("twin.api")


class _Worker:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.scenarios: dict[str, None] = {}  # those that it served last

    @property
    def is_alive(self) -> bool:
        return self.process.returncode is None

    async def exchange(self, message: object) -> Any:
        """Send a message and read its reply. A failure ends the worker, whose next reply would be to this one."""
        calls, replies = self.process.stdin, self.process.stdout
        assert calls
        assert replies
        try:
            for part in frame(message):
                calls.write(part)
            await calls.drain()
            return pickle.loads(await replies.readexactly(*HEADER.unpack(await replies.readexactly(HEADER.size))))
        except (asyncio.IncompleteReadError, ConnectionError) as error:
            await self.end()
            logger.error(
                "a worker ended in mid-call",
                extra={"fields": {"pid": self.process.pid, "exit": self.process.returncode}},
            )
            raise Unavailable(
                "The worker was stopped, or ran out of memory. Nothing is lost; repeat the call."
            ) from error
        except BaseException:
            await self.end()
            raise

    def hang_up(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    async def end(self) -> None:
        self.hang_up()
        await self.process.wait()


class Pool:
    def __init__(self, service: Service, size: int) -> None:
        self._setup = service.database.url, service.limits
        self._seats = asyncio.Semaphore(size)
        self._size = size
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []  # the one that was used last is last
        self._spare: asyncio.Task[None] | None = None
        self._stopping = False

    @property
    def workers(self) -> int:
        return sum(worker.is_alive for worker in self._all)

    async def start(self) -> None:
        await self._add_worker()

    def interrupt(self, grace_s: float) -> None:
        """Have each advance save what it has, and give up. Whatever is still running after that long is cut off."""
        self._stopping = True
        for worker in self._all:
            if worker.is_alive:
                with suppress(ProcessLookupError):
                    worker.process.terminate()
                asyncio.get_running_loop().call_later(grace_s, worker.hang_up)

    async def close(self) -> None:
        self._stopping = True
        if self._spare:
            await asyncio.wait([self._spare])
        await asyncio.gather(*(worker.end() for worker in self._all))

    async def run(self, call: UseCaseCall, scenario_id: str | None) -> Any:
        async with self._seats:
            worker = await self._take(scenario_id)
            timer = asyncio.get_running_loop().call_later(_SPARE_AFTER_S, self._want_spare)
            try:
                outcome = await worker.exchange(call)
            finally:
                timer.cancel()
                self._idle.append(worker)
        if isinstance(outcome, Exception):
            raise outcome
        # A new fork belongs where its parent is, whose cluster it can take over.
        for served in filter(None, (scenario_id, outcome.id if isinstance(outcome, ScenarioView) else None)):
            self._remember(worker, served)
        return outcome

    async def _take(self, scenario_id: str | None) -> _Worker:
        while not self._stopping:
            self._all = {worker for worker in self._all if worker.is_alive}
            self._idle = [worker for worker in self._idle if worker.is_alive]
            if self._idle:
                worker = next((idle for idle in self._idle if scenario_id in idle.scenarios), self._idle[-1])
                self._idle.remove(worker)
                return worker
            self._want_spare()
            await asyncio.shield(self._spare or asyncio.sleep(0))
        raise Unavailable("The server is stopping.")

    def _want_spare(self) -> None:
        if not (self._idle or self._spare or self._stopping) and self.workers < self._size:
            self._spare = asyncio.create_task(self._add_worker())

    async def _add_worker(self) -> None:
        try:
            # -P keeps the working directory, where a user's own `twin.py` may lie, off the module path.
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", "twin_api.workers.worker", stdin=PIPE, stdout=PIPE, limit=1 << 20
            )
            await (worker := _Worker(process)).exchange(self._setup)
        except OSError as error:
            raise Unavailable(f"No worker could be started: {error.strerror}.") from error
        finally:
            self._spare = None
        self._all.add(worker)
        self._idle.insert(0, worker)

    def _remember(self, worker: _Worker, scenario_id: str) -> None:
        """Note which worker has a scenario. One that only stood in for a busy one does not take it over."""
        if not any(scenario_id in other.scenarios for other in self._all if other not in self._idle):
            for other in self._all:
                other.scenarios.pop(scenario_id, None)
            worker.scenarios[scenario_id] = None
            if len(worker.scenarios) > MAX_ENTRIES:
                del worker.scenarios[next(iter(worker.scenarios))]
