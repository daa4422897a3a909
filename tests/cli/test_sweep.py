import gzip
import io
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.manifests import deployment, pod
from tests.support.paths import ROOT
from tests.support.scenarios import web, zones
from tests.support.server import TWIN
from tests.support.waiting import wait_for
from twin.kube.manifests.yaml import dump_yaml
from twin.scenario.groups import group_node
from twin.scenario.model import NodeGroup

GATE = ROOT / "examples" / "chart-gate"


@pytest.fixture
def sweep(cli):
    return lambda arguments, status=0: cli(f"twin sweep {arguments.removeprefix('twin sweep ')} --workers 1", status)


def test_the_worst_comes_first_and_its_command_plays_it_again(sweep, write):
    # The seed decides which of zones b and c gets the one pod that can never move.
    expect = [{"workload": "pod/lone", "at": "20m", "serving": {"min": 1}}]
    bare = pod("lone", containers=[{"name": "main", "image": "app:1"}])
    write("my drill.json", {"seed": 5, "cluster": zones(bare, count=3), "expect": expect})
    printed = sweep("'my drill.json' --seeds 7 --for 30m", 1)
    shares = [int(row[1].partition("/")[0]) for row in printed.rows if row and row[0].startswith("zone=")]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == 7 > shares[0]
    command = next(line.strip() for line in printed.out.splitlines() if line.startswith("  twin sweep"))
    (again,) = sweep(f"{command} -o json", 1).json["runs"]
    assert again in sweep("'my drill.json' --seeds 7 --for 30m -o json", 1).json["runs"]
    assert f"Worst run: {again['failure']}, seed {again['seed']}" in printed.out


def test_it_takes_nodes_and_manifests_from_several_paths(sweep, write):
    group = NodeGroup(name="n", count=3, zones=["a", "b", "c"])
    write("nodes.json", {"apiVersion": "v1", "kind": "List", "items": [group_node(group, n) for n in range(3)]})
    write("app/web.yaml", dump_yaml(web("DoNotSchedule")))
    write("app/api.json", deployment("api", 2))
    result = sweep("nodes.json app --fail each-node -o json --junit sweep.xml --report sweep.html", 1).json
    assert [run["failure"] for run in result["runs"]] == ["node=n-0", "node=n-1", "node=n-2"]
    assert result["failures"][0]["leftShort"] == ["deployment/web"]
    assert ElementTree.parse("sweep.xml").getroot().get("failures") == "3"
    assert "node=n-2" in Path("sweep.html").read_text()


@pytest.mark.parametrize(
    "spell", [json.dumps, dump_yaml, lambda value: json.dumps(value).replace('"cluster"', "cluster")]
)
def test_a_scenario_is_told_from_manifests_by_its_content(sweep, monkeypatch, spell):
    text = spell({"name": "mine", "cluster": zones(web())})
    Path("input.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert sweep("input.gz --only zone=a").out.startswith("mine: ")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert sweep("- --only zone=a").out.startswith("mine: ")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(dump_yaml(web()).encode())))
    assert "The input has no nodes" in sweep("- --only zone=a").err


@pytest.mark.parametrize(("when", "status"), [("DoNotSchedule", 1), ("ScheduleAnyway", 0)])
def test_the_saved_worst_run_has_the_same_verdict_under_twin_run(cli, sweep, write, when, status):
    write("web.json", web(when))
    worst = sweep("web.json --seed 3 --save worst.yaml -o json", status).json["runs"][0]
    result = cli("twin run worst.yaml -o json", status).json
    assert result["workloads"][0]["pending"] == worst["workloads"][0]["pending"]
    assert result["verdict"]["items"]


@pytest.mark.skipif(
    not Path(f"/proc/self/task/{os.getpid()}/children").exists(), reason="it finds the workers in /proc"
)
def test_ctrl_c_while_the_workers_start_leaves_one_line(write):
    write("web.json", web())
    command = [*TWIN, "sweep", "web.json", "--seeds", "5000", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as run:
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children")
        wait_for(lambda: len(children.read_text().split()) == 3, "two workers and Python's resource tracker")
        os.killpg(run.pid, signal.SIGINT)
        assert (run.communicate()[1], run.returncode) == (b"error: interrupted\n", 130)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("drill.json --fail zones", "each-zone"),
        ("drill.json --for soon", "--for"),
        ("drill.json --only zone=d", "not one of the failures"),
        ("drill.json --dask tcp://127.0.0.1:8786", "not both"),
        ("drill.json web.json", "stands alone"),
        ("missing", "cannot be read"),
        ("web.json --save web.json", "is also an input"),
    ],
)
def test_a_mistake_gets_a_message_and_status_2(sweep, write, arguments, message):
    write("drill.json", {"cluster": zones(web())})
    write("web.json", web())
    assert message in sweep(arguments, 2).err


@pytest.mark.parametrize(
    ("cpu", "failed"), [("1000m", None), ("2000m", "had 2 of 3"), ("3500m", "not rolled out")], ids=str
)
def test_the_chart_gate_stops_a_change_that_would_not_roll_out_or_survive_a_zone(sweep, cpu, failed):
    shutil.copytree(GATE, "gate")
    Path("gate/rendered.yaml").write_text((GATE / "rendered.yaml").read_text().replace("1000m", cpu))
    printed = sweep("gate/gate.yaml --fail each-zone --at 10m --seeds 3", 1 if failed else 0)
    assert (failed or "9 of 9 runs passed") in printed.out
