"""A worker shares its server's log, so it must end without a word when the server dies."""

import subprocess
import sys

from twin.service.limits import DEFAULT_SERVICE_LIMITS
from twin_api.workers.calls import frame


def test_a_worker_whose_server_died_while_it_started_ends_quietly(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "twin_api.workers.worker"], **pipes) as worker:
        # Its input stays open, so that it meets the closed output first.
        worker.stdout.close()
        worker.stdin.writelines(frame((f"sqlite:///{tmp_path}/twin.db", DEFAULT_SERVICE_LIMITS)))
        worker.stdin.flush()
        assert (worker.stderr.read(), worker.wait()) == (b"", 0)
