import json
from pathlib import Path

import pytest

from tests.support.manifests import deployment


@pytest.fixture(autouse=True)
def files(write):
    live = deployment("web", 2)
    live["metadata"] |= {"namespace": "shop", "uid": "1"}
    write("dump.json", live)
    write("chart.json", deployment("web", 5))


def namespaces(printed):
    return [each["metadata"].get("namespace") for each in printed.json["cluster"]["objects"]]


def test_the_namespace_is_for_objects_that_name_none(cli, write):
    write("class.json", {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "a"}})
    printed = cli("twin import dump.json chart.json class.json -n test -o -")
    assert namespaces(printed) == ["shop", "test", None]
    assert "live" not in printed.err
    assert "--namespace" in cli("twin import chart.json -n Shop_1 -o -", status=2).err


def test_a_manifest_that_lands_beside_its_live_copy_gets_a_warning(cli):
    printed = cli("twin import dump.json chart.json -o -")
    assert namespaces(printed) == ["shop", "default"]
    assert "beside their live copies, such as Deployment shop/web" in printed.json["warnings"][0]


def test_a_manifest_that_lands_on_its_live_copy_is_refused_with_an_event_that_works(cli):
    message = " ".join(cli("twin import dump.json chart.json -n shop -o -", status=2).err.split())
    event = message[message.index("{at:") : message.rindex("}") + 1]
    cli("twin import dump.json -o shop.yaml")
    with Path("shop.yaml").open("a") as file:
        file.write(f"timeline: [{event}]\n")
    rows = json.loads(cli("twin run shop.yaml -o json").out)["workloads"]
    assert [(row["namespace"], row["desired"]) for row in rows] == [("shop", 5)]
