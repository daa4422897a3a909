from __future__ import annotations

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from workloads import scenario

from benchmarks.measuring import Figures, timed
from tests.support.server import TWIN
from twin.client import Client

SMALL = scenario("zones", 12, 50) | {"timeline": [{"at": "1m", "action": "fail", "zone": "a"}]}
RUNS = 15


def _drill(twin: Client) -> None:
    drill = twin.create(SMALL)
    drill.advance(to="30m")
    drill.distribution("deployment/app-0")


def _quiet(twin: Client, gap_s: int) -> float:
    labels = [{"at": at, "action": "label", "node": "node-0", "labels": {"at": str(at)}} for at in (10, 10 + gap_s)]
    drill = twin.create(SMALL | {"timeline": labels})
    drill.advance(to=10)
    return timed(drill.advance, by=gap_s)


def measure() -> Figures:
    """12 nodes and 50 pods"""
    with Client() as twin:
        took = statistics.median(timed(_drill, twin) for _ in range(RUNS))
        yield "created, failed, advanced 30 min and queried, in-process", f"{1000 * took:.0f} ms"
        for name, gap_s in (("second", 1), ("week", 7 * 86_400)):
            took = statistics.median(_quiet(twin, gap_s) for _ in range(RUNS))
            yield f"a quiet {name} between two events", f"{1000 * took:.1f} ms"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scenario.json")
        file.write_text(json.dumps(SMALL))
        command = [*TWIN, "run", str(file), "--until", "30m"]
        took = statistics.median(timed(subprocess.run, command, check=True, capture_output=True) for _ in range(5))
    yield "twin run, as a whole process", f"{took:.2f} s"
