"""A scenario's lock, between threads and between processes."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from twin.service.core import Service
from twin.store.locks import lock

HOLD = """
import sys
from twin.store.database import Database
from twin.store.locks import lock
with lock(Database(sys.argv[1]), 1, 0) as held:
    print(held, flush=True)
    input()
"""


def test_threads_take_turns_and_leave_no_file(database_url, tmp_path):
    inside = []

    def visit(_):
        with lock(service.database, 1, 60) as held:
            inside.append(held)
            time.sleep(0.001)
            seen = list(inside)
            inside.pop()
            return seen

    with Service.open(database_url) as service, ThreadPoolExecutor(6) as threads:
        assert list(threads.map(visit, range(120))) == [[True]] * 120
    assert list(tmp_path.glob("*lock*")) == []


def test_a_lock_ends_with_its_holder_and_its_file_with_the_scenario(tmp_path):
    with Service.open(url := f"sqlite:///{tmp_path}/twin.db") as service:
        made = service.create({})
        with subprocess.Popen(
            [sys.executable, "-c", HOLD, url], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as holder:
            assert holder.stdout.readline().strip() == b"True"
            with lock(service.database, 1, 0) as same, lock(service.database, 2, 0) as other:
                assert (same, other) == (False, True)
            holder.kill()
        service.delete(made.id)
    assert [path.name for path in tmp_path.iterdir()] == ["twin.db"]
