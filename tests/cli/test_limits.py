import pytest

from tests.support.manifests import HOST, daemonset, deployment
from tests.support.scenarios import WEB, at, endless, scenario_of, zones


@pytest.mark.parametrize("command", ["run", "run --db sqlite:///twin.db", "sweep --workers 1"])
def test_a_cluster_cannot_outgrow_a_limit_wherever_it_runs(cli, write, monkeypatch, command):
    agents = [daemonset(name, nodeSelector={"kubernetes.io/os": "linux"}) for name in "abc"]
    write("drill.json", {"cluster": zones(deployment(), *agents)})
    monkeypatch.setenv("TWIN_MAX_PODS", "19")
    assert "19 pods (TWIN_MAX_PODS)" in cli(f"twin {command} drill.json", 2).err
    monkeypatch.setenv("TWIN_MAX_PODS", "30")
    cli(f"twin {command} drill.json")


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_forks_of_a_sweep_have_the_limits_too(cli, write, monkeypatch, workers):
    late = at(900, "label", selector=HOST, labels={f"k{index}": "v" for index in range(3000)})
    write("drill.json", {"cluster": zones(deployment()), "timeline": [late]})
    monkeypatch.setenv("TWIN_MAX_MEMORY_BYTES", "1000000")
    assert "TWIN_MAX_MEMORY_BYTES" in cli(f"twin sweep drill.json --at 60 --workers {workers}", 2).err


def test_a_run_in_memory_keeps_only_so_much_history(cli, write, monkeypatch):
    write("drill.json", endless())
    monkeypatch.setenv("TWIN_MAX_ADVANCE_CHANGES", "500")
    assert "500 changes (TWIN_MAX_ADVANCE_CHANGES)" in cli("twin run drill.json --until 1000d", 2).err


def test_a_higher_limit_on_pods_lifts_the_ceiling_on_scale(cli, write, monkeypatch):
    paused = deployment(spec={"paused": True})  # it has no ReplicaSet yet, so it makes no pods
    write("drill.json", scenario_of(1, [paused], [at(10, "scale", workload=WEB, replicas=600_000)]))
    assert "TWIN_MAX_PODS" in cli("twin run drill.json", 2).err
    monkeypatch.setenv("TWIN_MAX_PODS", "600000")
    assert cli("twin run drill.json -o json").json["verdict"]["events"] == []
