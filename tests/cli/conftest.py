import json
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

from twin.cli import main


class Printed(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return [line.split() for line in self.out.splitlines()]


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Types a command line in an empty folder. It must exit with `status`."""
    monkeypatch.chdir(tmp_path)
    for name in ("TWIN_SERVER", "TWIN_DATABASE_URL", "TWIN_API_TOKEN", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(line, status=0):
        printed = Printed(main(shlex.split(line.removeprefix("twin "))), *capsys.readouterr())
        assert printed.status == status, printed.out + printed.err
        return printed

    return run


@pytest.fixture
def write(cli):
    def write(name, value):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(value if isinstance(value, str) else json.dumps(value))

    return write
