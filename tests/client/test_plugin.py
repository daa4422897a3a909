import os
import subprocess
import sys

from tests.support.paths import ROOT

HEAVY = {"alembic", "dask", "distributed", "httpx", "litestar", "rich", "sqlalchemy", "uvicorn"}

ASYNC_TEST = """
import asyncio

def test_async(async_twin):
    async def drill():
        await async_twin.create({"name": "mine"})
        return [view.name for view in await async_twin.scenarios()]

    assert asyncio.run(drill()) == ["mine"]
"""


def imported_by(code):
    printed = subprocess.check_output([sys.executable, "-c", f"import sys\n{code}\nprint(*sys.modules)"], text=True)
    return {name.partition(".")[0] for name in printed.splitlines()[-1].split()}


def test_importing_the_client_or_the_plugin_costs_no_heavy_library():
    assert not imported_by("import twin, twin.client, twin.pytest_plugin") & {*HEAVY, "numpy", "yaml", "asyncio"}


def test_twin_run_imports_no_store_and_no_web_stack():
    run = f"from twin.cli import main\nassert main(['run', {str(ROOT / 'examples' / 'zone-outage.yaml')!r}]) == 0"
    assert not imported_by(run) & HEAVY


def test_the_fixtures_come_with_the_package_and_a_failure_reads_well(tmp_path):
    example = (ROOT / "examples" / "test_zone_outage.py").read_text()
    (tmp_path / "test_good.py").write_text(example + ASYNC_TEST)
    (tmp_path / "test_bad.py").write_text(example.replace('"66%"', '"100%"'))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "cluster_twin", tmp_path]
    alone = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}  # it is still found by its entry point
    printed = subprocess.run(command, cwd=ROOT, env=alone, capture_output=True, text=True).stdout
    assert "1 failed, 2 passed" in printed
    assert ">       drill.assert_passed()" in printed
    assert "At 1m, deployment/web had 4" in printed
    assert "twin/client/" not in printed
