"""The ways to install and run a server. No Docker engine is needed: the compose file's commands run as processes."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.support.paths import ROOT
from tests.support.postgres import free_port
from tests.support.scenarios import hard_outage
from tests.support.server import clean_environment
from tests.support.waiting import wait_for
from twin.scheduler.kernel import IS_COMPILED

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
SECRETS = {"TWIN_API_TOKEN": "sesame", "TWIN_POSTGRES_PASSWORD": "unused"}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(("origin", "compiler"), [("wheel", IS_COMPILED), ("git", False)])
def test_an_installed_copy_migrates_and_serves(origin, compiler, start_server, tmp_path, monkeypatch):
    source, home = tmp_path / "source", tmp_path / "environment"
    source.mkdir()
    # What an image is built from, so this also shows that .dockerignore lets enough through.
    for name in (line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", "*.so"))
        else:
            shutil.copy(ROOT / name, source / name)
    if not compiler:
        monkeypatch.setenv("CC", "no-such-compiler")
    venv.create(home)
    # Its libraries are this environment's. A bare path does not bring the editable install along.
    next(home.glob("lib/*/site-packages")).joinpath("libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip = home / "bin/python", "-m", "pip", "--disable-pip-version-check"
    offline = "--no-deps", "--no-index", "--no-build-isolation"
    if origin == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, source)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        author = "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"
        for step in (("init",), ("add", "."), (*author, "commit", "-m", "Release")):
            run("git", *step, cwd=source)
        requirement = f"git+{source.as_uri()}"
    run(*pip, "install", *offline, "--ignore-installed", "--no-compile", requirement)
    shutil.rmtree(source)

    assert {path.parent.name for path in home.glob("lib/*/site-packages/*/__init__.py")} == {"twin", "twin_api"}
    assert any(home.glob("lib/*/site-packages/twin/scheduler/kernel/_loops*")) == compiler
    server = start_server(command=[home / "bin/twin"])
    assert server.post(f"{server.create(hard_outage())}/advance", {"to": 900})["now"] == 900
    assert server.http.get("/").status_code == 200


def test_compose_accepts_the_file_and_insists_on_its_secrets():
    for compose in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(compose[0]) and subprocess.run([*compose, "version"], capture_output=True).returncode == 0:
            break
    else:
        pytest.skip("Docker Compose is not installed")
    config = *compose, "--profile", "dask", "config", "--format", "json"
    assert json.loads(run(*config, cwd=ROOT, env=clean_environment(**SECRETS)))["services"].keys() == SERVICES.keys()
    assert subprocess.run(config, cwd=ROOT, env=clean_environment(), capture_output=True).returncode != 0


def test_the_image_runs_the_compose_command_and_not_as_root():
    instructions = dict(
        line.split(" ", 1) for line in (ROOT / "Dockerfile").read_text().splitlines() if line[:1].isupper()
    )
    assert json.loads(instructions["CMD"]) == SERVICES["api"]["command"]
    assert int(instructions["USER"]) > 0


def test_the_compose_commands_work_as_plain_processes(postgres, tmp_path):
    here = {
        "postgresql://twin@postgres:5432/twin": postgres.new_database(),
        "0.0.0.0": "127.0.0.1",
        "dask-scheduler": "127.0.0.1",
        "5432": str(postgres.port),
        "8000": str(free_port()),
        "8786": str(free_port()),
    }

    def localised(text):
        return re.sub("|".join(map(re.escape, here)), lambda found: here[found[0]], text)

    path = os.pathsep.join([str(Path(sys.executable).parent), str(postgres.binaries), os.environ["PATH"]])
    database = localised(SERVICES["api"]["environment"]["TWIN_DATABASE_URL"])
    options = {"cwd": tmp_path, "env": clean_environment(PATH=path, TWIN_DATABASE_URL=database, **SECRETS)}

    def is_healthy(name):
        check = map(localised, SERVICES[name]["healthcheck"]["test"][1:])
        return subprocess.run(list(check), capture_output=True, **options).returncode == 0

    assert (is_healthy("postgres"), is_healthy("api")) == (True, False)
    with ExitStack() as stack:
        logs = {name: tmp_path / f"{name}.log" for name in ("api", "dask-scheduler", "dask-worker")}
        for name, log in logs.items():
            command, output = list(map(localised, SERVICES[name]["command"])), stack.enter_context(log.open("wb"))
            process = stack.enter_context(subprocess.Popen(command, stdout=output, stderr=output, **options))
            stack.callback(process.terminate)
        wait_for(lambda: "Serving on" in logs["api"].read_text(), "the API")
        wait_for(lambda: "Registered to" in logs["dask-worker"].read_text(), "the Dask worker to join")
        assert is_healthy("api")
