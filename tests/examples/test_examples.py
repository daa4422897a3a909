import pytest

from tests.support.paths import ROOT
from twin.cli import play as playing
from twin.cluster.state import EventState
from twin.importers.files import read_scenario
from twin.kube.manifests.yaml import load_document
from twin.scenario.parsing.scenario import parse_scenario

FOLDER = ROOT / "examples"


def run(name, old="", new="", seed=0, until_ms=None):
    text = (FOLDER / name).read_text()
    assert old in text
    parsed = parse_scenario(load_document(text.replace(old, new).encode()) | {"seed": seed})
    with playing.play(parsed, until_ms, None) as played:
        return played


@pytest.mark.parametrize("name", sorted(path.name for path in FOLDER.glob("*.yaml")))
def test_an_example_meets_its_expectations_under_three_seeds(name):
    assert read_scenario(FOLDER / name).warnings == []
    for seed in range(3):
        verdict = run(name, seed=seed).verdict
        assert verdict.items
        assert verdict.passed, verdict.message


def test_the_zone_outage_fails_without_the_line_that_it_points_out():
    verdict = run("zone-outage.yaml", "nodeTaintsPolicy: Honor").verdict
    assert [item.title for item in verdict.items if item.status == "failed"] == ["web is whole again within 7 minutes"]


def test_the_blocked_drain_names_its_budget_when_stopped_early():
    (line,) = run("blocked-drain.yaml", until_ms=300_000).cluster.table(EventState)["e1"].blocked_by
    assert line.startswith("PodDisruptionBudget default/web holds pod default/web-")


def test_the_upgrade_sticks_under_the_budget_that_it_points_out():
    drill = run("node-pool-upgrade.yaml", "maxUnavailable: 1,", "maxUnavailable: 0,")
    assert "PodDisruptionBudget default/search holds" in drill.cluster.table(EventState)["e1"].reason
