"""`twin add --dry-run`, `twin remove` and the filters of `twin get`."""

import pytest

from tests.support.manifests import deployment
from tests.support.scenarios import FAIL_A, zones


@pytest.fixture(autouse=True)
def drill(cli, write):
    write("drill.json", {"cluster": zones(deployment("web"), deployment("api")), "timeline": [FAIL_A]})
    cli("twin create drill.json")
    cli("twin advance --to 10")


def test_a_dry_run_tells_whether_an_event_would_work_and_stores_nothing(cli):
    assert "deployment/wbe" in cli("twin add drill scale workload=deploy/wbe replicas=1 --dry-run", 2).err
    assert "Nothing was stored" in cli("twin add drill cordon zone=a --dry-run").err
    tried = cli("twin add drill cordon zone=a --dry-run -o json").json
    assert ([(each["zone"], each["status"]) for each in tried["items"]], tried["warnings"]) == ([("a", "applied")], [])
    assert [event["id"] for event in cli("twin get events -o json").json["items"]] == ["e1"]


def test_only_a_waiting_event_is_removed(cli):
    cli("twin add drill cordon zone=a")
    cli("twin advance --by 1")
    assert cli("twin remove drill e1").out == "Removed event e1 from drill.\n"
    assert "no event" in cli("twin remove drill e1", 2).err
    assert "has begun" in cli("twin remove drill e2", 2).err


@pytest.mark.parametrize("flags", ["-l app=api", "--workload deploy/api"])
def test_workloads_are_filtered_as_pods_are(cli, flags):
    assert [row[0] for row in cli(f"twin get deploy {flags}").rows[1:]] == ["deployment/api"]
