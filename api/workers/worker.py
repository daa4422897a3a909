"""A worker process: it has a service of its own, and carries out one call at a time for the server that started it.

Calls come pickled on standard input, and outcomes leave on standard output. The server holds the other ends, so when
it dies, however that happens, the input ends and the worker goes too.
"""

from __future__ import annotations

import gc
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO

import twin.service.queries  # noqa: F401  (so that the first call does not wait for it)
from twin.engine.engine import Engine, Goal
from twin.scenario.parsing.scenario import parse_scenario
from twin.service.core import Service
from twin.service.errors import InvalidInput, ServiceError
from twin.store.database import Database
from twin_api import samples
from twin_api.workers.calls import HEADER, UseCaseCall, frame

_IDLE_S = 1.0
_IDLE_TIMES_PER_FULL_COLLECTION = 50


def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the server decides
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, inbox), daemon=True).start()
    url, limits = pickle.loads(inbox.get())
    service = Service(Database(url), limits)

    def stop(*_: object) -> None:
        service.stopping.set()
        inbox.put(b"")

    signal.signal(signal.SIGTERM, stop)
    Engine.create(parse_scenario(samples.SCENARIO).scenario).advance(Goal(0))  # builds what all calls share
    # A large cluster is millions of objects with no garbage among them, so it is looked for mostly between calls.
    gc.freeze()
    gc.set_threshold(2_000_000, 1, 2)
    sys.setswitchinterval(0.0002)  # a commit's thread waits this long for the engine's, several times a statement
    # A server that has died takes no reply, and a traceback would be a line of its log that is not JSON.
    with suppress(BrokenPipeError):
        replies.writelines(frame(None))
        replies.flush()
        while call := _next_call(service, inbox):
            replies.writelines(_carry_out(service, pickle.loads(call)))
            replies.flush()
    os._exit(0)  # without the seconds that freeing a large cluster takes


def _next_call(service: Service, inbox: queue.SimpleQueue[bytes]) -> bytes:
    """Waits for a call, and tidies up if none comes soon."""
    with suppress(queue.Empty):
        return inbox.get(timeout=_IDLE_S)
    threading.Thread(target=_checkpoint, args=(service.database,), daemon=True).start()
    gc.collect(1 if gc.get_count()[2] < _IDLE_TIMES_PER_FULL_COLLECTION else 2)
    return inbox.get()


def _checkpoint(database: Database) -> None:
    with suppress(ServiceError):
        database.checkpoint()


def _listen(calls: BinaryIO, inbox: queue.SimpleQueue[bytes]) -> None:
    while len(header := calls.read(HEADER.size)) == HEADER.size:
        (size,) = HEADER.unpack(header)
        if len(message := calls.read(size)) == size:  # or else the server died as it wrote
            inbox.put(message)
    os._exit(0)


def _carry_out(service: Service, call: UseCaseCall) -> tuple[bytes, bytes]:
    try:
        return frame(call.run(service))
    except (ServiceError, InvalidInput) as error:
        return frame(error)
    except MemoryError:
        os._exit(1)  # the server answers as for a worker that the kernel ended, and starts a clean one
    except Exception:
        return frame(RuntimeError(f"in a worker:\n{traceback.format_exc()}"))


if __name__ == "__main__":
    main()
