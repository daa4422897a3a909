from __future__ import annotations

import os
import statistics
from contextlib import closing

from scheduler_speed import pods_per_second
from workloads import SHAPES, scenario

from benchmarks.measuring import Figures, place, serving
from tests.support.postgres import Postgres, find_binaries

NODES, PODS, RUNS = 5000, 10_000, 3


def _twin(shape: str, postgres: Postgres | None = None) -> float:
    """Each run has a new server and a new database."""
    times = []
    for _ in range(RUNS):
        with serving(postgres.new_database() if postgres else None) as server:
            times.append(place(server, scenario(shape, NODES, PODS), PODS)[1])
    return PODS / statistics.median(times)


def measure() -> Figures:
    """5,000 nodes and 10,000 pods through REST, beside the real kube-scheduler if KUBE_BIN is set"""
    for shape in SHAPES:
        ours = _twin(shape)
        yield f"{shape}, SQLite", f"{ours:,.0f} pods/s"
        if binaries := find_binaries():
            with closing(Postgres(binaries)) as postgres:
                postgres.start()
                on_postgres = _twin(shape, postgres)
            yield f"{shape}, Postgres", f"{on_postgres:,.0f} pods/s, {ours / on_postgres:.2f} times SQLite's time"
        if "KUBE_BIN" in os.environ:
            real = pods_per_second(shape, NODES, PODS)
            yield f"{shape}, kube-scheduler", f"{real:,.0f} pods/s; the twin does {ours / real:.1f} times as many"
