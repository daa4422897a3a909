"""Spreads independent tasks over worker processes, or over a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from twin.kube.faults import refusal, shown

TaskFunction = Callable[[bytes, Any], bytes]

_CONNECT_S = 10
_FIRST_WORKER_S = 60

_shared = b""  # in a worker process


def execute(
    function: TaskFunction, shared: bytes, tasks: Sequence[object], workers: int, dask: str | None
) -> Iterator[bytes]:
    """Yields `function(shared, task)` for each task, in any order: on Dask at that address, or else on processes.

    `function` must be importable by name, and the tasks picklable. `shared` is sent to each worker once.
    """
    if dask is not None:
        return _on_dask(function, shared, tasks, dask)
    return _on_processes(function, shared, tasks, min(workers, len(tasks)))


def _on_processes(function: TaskFunction, shared: bytes, tasks: Sequence[object], workers: int) -> Iterator[bytes]:
    # Forking a process that has threads, such as a progress bar's, can deadlock.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (shared, lifeline))
    try:
        with _ctrl_c_put_off():
            futures = [pool.submit(_run_task, function, task) for task in tasks]
        for future in as_completed(futures):
            yield future.result()
        pool.shutdown()
    except BrokenExecutor:
        raise refusal("workers", "a worker process died, perhaps for want of memory; try fewer workers") from None
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Holds back Ctrl-C while workers start. They inherit the mask, and so print no traceback."""
    if threading.current_thread() is not threading.main_thread() or not hasattr(signal, "pthread_sigmask"):
        yield
        return
    caught: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if caught:
        signal.raise_signal(signal.SIGINT)


def _start_worker(shared: bytes, lifeline: Connection) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_task(function: TaskFunction, task: object) -> bytes:
    return function(_shared, task)


def _on_dask(function: TaskFunction, shared: bytes, tasks: Sequence[object], address: str) -> Iterator[bytes]:
    """Runs the tasks on a Dask cluster, which gives those of a worker that dies to another."""
    try:
        import distributed
    except ImportError:
        raise refusal("dask", "Dask is not installed: pip install 'cluster-twin[dask]'") from None
    dask: Any = distributed
    if not address.strip():
        raise refusal("dask", "needs the address of a Dask scheduler, such as tcp://127.0.0.1:8786")
    try:
        client = dask.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise refusal("dask", f"cannot reach a Dask scheduler at {shown(address)}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
            # As a task and not scattered data, so that it outlives the worker that holds it.
            held = client.submit(bytes, shared)
            futures = [client.submit(function, held, task, priority=-turn) for turn, task in enumerate(tasks)]
            for future in dask.as_completed(futures, loop=client.loop):
                yield future.result()
        except TimeoutError:
            raise refusal("dask", f"the scheduler at {shown(address)} has no workers") from None
        except dask.KilledWorker:
            raise refusal("dask", "one run killed every worker that tried it, perhaps for want of memory") from None
        except (CancelledError, OSError, RuntimeError, ImportError) as error:
            hint = "the scheduler and its workers must be up, with this release of cluster-twin installed"
            raise refusal("dask", f"the work was broken off ({error}): {hint}") from None
