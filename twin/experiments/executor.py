"""Spreads a sweep's runs over processes, or over a Dask cluster. Results come in any order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from twin.experiments.sweeps.failures import Failure
from twin.experiments.sweeps.run import run_failure
from twin.kube.faults import refusal, shown

Task = tuple[int, Failure]  # with its seed

_CONNECT_S = 10
_FIRST_WORKER_S = 60

_packed = b""  # in a worker process


def on_processes(packed: bytes, tasks: Sequence[Task], workers: int) -> Iterator[bytes]:
    # Forking a process that has threads, such as a progress bar's, can deadlock.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (packed, lifeline))
    try:
        with _ctrl_c_put_off():
            futures = [pool.submit(_run_task, *task) for task in tasks]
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
    """Workers inherit the mask. Without it, one that is interrupted while it starts prints a traceback."""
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


def _start_worker(packed: bytes, lifeline: Connection) -> None:
    global _packed
    _packed = packed
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_task(seed: int, failure: Failure) -> bytes:
    return run_failure(_packed, seed, failure)


def on_dask(packed: bytes, tasks: Sequence[Task], address: str) -> Iterator[bytes]:
    """Dask gives the tasks of a worker that dies to another."""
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
            shared = client.submit(bytes, packed)
            futures = [client.submit(run_failure, shared, *task, priority=-turn) for turn, task in enumerate(tasks)]
            for future in dask.as_completed(futures, loop=client.loop):
                yield future.result()
        except TimeoutError:
            raise refusal("dask", f"the scheduler at {shown(address)} has no workers") from None
        except dask.KilledWorker:
            raise refusal("dask", "one run killed every worker that tried it, perhaps for want of memory") from None
        except (CancelledError, OSError, RuntimeError, ImportError) as error:
            hint = "the scheduler and its workers must be up, with this release of cluster-twin installed"
            raise refusal("dask", f"the sweep was broken off ({error}): {hint}") from None
