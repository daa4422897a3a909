import os
import pty
import select
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.manifests import deployment, resource
from tests.support.scenarios import FAIL_A, HEALED, WEB, outage, web, zones
from tests.support.server import TWIN
from twin.cli import COMMANDS

# A run that does not end until its standard input does.
SLOW_RUN = """
import sys
from twin.cli import main, play

judge = play.judge
play.judge = lambda *args, **kwargs: sys.stdin.read() and judge(*args, **kwargs)
main(["run", "drill.json"])
"""


def test_it_tells_the_story_the_distribution_and_the_verdict(cli, write):
    write("drill.json", outage("DoNotSchedule", HEALED))
    printed = cli("twin run drill.json", 1)
    for text in ("> fail zone a", "2 nodes marked NotReady", "2 pods went Pending", "didn't match pod topology spread"):
        assert text in printed.out
    assert ["deployment/web", "4/6", "2", "4", "still", "short", "2", "a=0", "b=2", "c=2"] in printed.rows
    assert printed.rows[-1][:6] == ["FAILED", "1", "of", "1", "expectation", "failed."]
    assert (printed.err, os.listdir()) == ("", ["drill.json"])


def test_json_has_the_promised_fields_and_is_the_same_with_a_database(cli, write):
    write("drill.json", outage("ScheduleAnyway", HEALED))
    printed = cli("twin run drill.json -o json")
    assert (printed.json["now"], printed.json["passed"], printed.json["decisions"]) == (1800, True, 8)
    (row,) = printed.json["workloads"]
    assert (row["namespace"], row["workload"], row["ready"], row["pending"]) == ("default", WEB, 6, 0)
    assert sum(row["nodes"].values()) == 6
    assert cli("twin run drill.json -o json --db sqlite:///twin.db").out == printed.out
    assert cli("twin verdict drill").rows[-1][0] == "PASSED"
    assert cli("twin run drill.json --db sqlite:///twin.db").out == cli("twin run drill.json").out


def test_the_seed_decides_ties(cli, write):
    write("drill.json", {"cluster": zones(web(replicas=2), count=30)})
    outputs = [cli(f"twin run drill.json -o json --seed {seed}").out for seed in (1, 1, 2)]
    assert outputs[0] == outputs[1] != outputs[2]


def test_stopping_before_an_expectation_does_not_pass(cli, write):
    write("drill.json", outage("ScheduleAnyway", HEALED) | {"start": "2026-03-01T09:00:00Z"})
    printed = cli("twin run drill.json --until 2026-03-01T09:05:00Z", 1)
    assert ["1m", "09:01:00", ">", "fail", "zone", "a"] in printed.rows
    assert "cannot be judged yet" in printed.out


def test_it_writes_junit_and_a_report(cli, write):
    write("drill.json", outage("DoNotSchedule", HEALED))
    cli("twin run drill.json --junit out/drill.xml --report out/drill.html", 1)
    assert ElementTree.parse("out/drill.xml").getroot().get("failures") == "1"
    assert "deployment/web" in Path("out/drill.html").read_text()


def test_a_fix_can_be_pasted_into_the_timeline(cli, write):
    write("drill.json", outage("DoNotSchedule", HEALED))
    fix = cli("twin run drill.json --fixes -o json", 1).json["fixes"][0]["fixes"][0]
    assert fix["what"] in cli("twin run drill.json --fixes", 1).out
    write("fixed.json", outage("DoNotSchedule", HEALED, timeline=[FAIL_A, *fix["events"]]))
    cli("twin run fixed.json")


def test_a_large_run_fits_a_few_screens_with_the_worst_first(cli, write):
    many = [deployment(f"app-{number}", 1) for number in range(200)]
    flapping = [{"at": 1000 + n, "action": ("cordon", "uncordon")[n % 2], "node": "node-1"} for n in range(100)]
    write("big.json", {"cluster": zones(*many, web("DoNotSchedule"), count=60), "timeline": [FAIL_A, *flapping]})
    printed = cli("twin run big.json --key kubernetes.io/hostname")
    assert len(printed.rows) < 110
    assert next(row[0] for row in printed.rows if row and row[0].startswith("deployment/")) == WEB
    assert len(cli("twin run big.json --all").rows) > 300


def test_warnings_go_to_stderr(cli, write):
    write("drill.json", {"cluster": zones(web(), resource("Secret", "web"))})
    printed = cli("twin run drill.json -o json")
    assert printed.json["passed"]
    assert printed.err.startswith("warning: ")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("twin run missing.yaml", "missing.yaml: cannot be read"),
        ("twin run .", "is a folder"),
        ("twin run typo.json", 'did you mean "DoNotSchedule"'),
        ("twin run drill.json --until soon", '--until: "soon" is not a time'),
        ("twin run drill.json --seed 99999999999999999999", "64 bits"),
        ("twin run drill.json --db mysql://x", "is not supported"),
        ("twin run drill.json --db sqlite:///no/such/folder.db", "database"),
        ("twin run drill.json --junit drill.json/out.xml", "drill.json"),
        ("twin run drill.json --report drill.json", "is also an input"),
        ("twin run drill.json --key topology.kubernetes.io/zome", "did you mean"),
        ("twin rnu drill.json", 'did you mean "run"'),
    ],
)
def test_a_mistake_gets_a_message_and_status_2(cli, write, line, message):
    write("drill.json", outage())
    write("typo.json", outage("DoNotSchedulable"))
    printed = cli(line, 2)
    assert printed.err.startswith("error: ")
    assert message in printed.err
    assert printed.out == ""


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 70)])
def test_neither_ctrl_c_nor_a_bug_reads_as_a_verdict(cli, write, monkeypatch, error, status):
    def fail(*_):
        raise error

    write("drill.json", outage())
    monkeypatch.delenv("TWIN_DEBUG", raising=False)
    monkeypatch.setattr("twin.cli.play.play", fail)
    assert "Traceback" not in cli("twin run drill.json", status).err


def test_a_closed_pipe_ends_it_quietly(write):
    write("drill.json", outage())
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*TWIN, "run", "drill.json"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_users_text_cannot_act_on_the_terminal(cli, write, monkeypatch):
    text = "[bold red]x[/]\x1b]0;owned\x07\x9b2J\u202e\nPASSED"
    write("drill.json", outage("DoNotSchedule", HEALED | {"name": text}, timeline=[FAIL_A | {"note": text}]))
    for flags in ("", "-o json"):
        printed = cli(f"twin run drill.json {flags}", 1)
        assert "[bold red]x[/]" in printed.out
        assert all(line.isprintable() and not line.startswith("PASSED") for line in printed.out.split("\n"))
    assert printed.json["verdict"]["items"][0]["title"] == text
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in cli("twin run drill.json", 1).out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli("twin run drill.json", 1).out


def test_progress_is_drawn_on_a_terminal_and_leaves_stdout_alone(cli, write):
    write("drill.json", outage() | {"name": "[/slow]"})
    screen, terminal = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": terminal}
    with subprocess.Popen([sys.executable, "-c", SLOW_RUN], env=os.environ | {"TERM": "xterm"}, **pipes) as run:
        os.close(terminal)
        drawn = b""
        while b"8 decisions" not in drawn:
            assert select.select([screen], [], [], 120)[0], drawn
            drawn += os.read(screen, 4096)
        assert run.communicate(b"go on")[0].decode() == cli("twin run drill.json").out
    os.close(screen)
    assert b"[/slow]" in drawn


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(cli, name):
    assert f"twin {name}" in cli(f"twin {name} --help").out.partition("Examples:")[2]
    assert f"  {name} " in cli("twin --help").out
