"""Every query parameter either has its effect, or is named in a Warning header."""

import json
import re
from pathlib import Path

import pytest

from tests.support.manifests import deployment, pod
from tests.support.scenarios import FAIL_A, WEB, at, zones

OF_RELEASE = json.loads((Path(__file__).parents[1] / "compatibility/releases/0.1.0/openapi.json").read_text())
WARNING = re.compile(r'299 - "(?:[ !#-\[\]-~]|\\["\\])*"')


@pytest.fixture(scope="module")
def path(server):
    api = deployment("api", 2, nodeName="node-1")
    api["metadata"] |= {"namespace": "shop", "labels": {"team": "pay"}}
    timeline = [FAIL_A, at(100, "scale", workload=WEB, replicas=4), at(900, "recover", zone="a")]
    cluster = zones(deployment("web", 3), api, pod("solo"), count=3)
    path = server.create({"name": "filtered", "cluster": cluster, "timeline": timeline})
    server.post(f"{path}/advance", {"to": 101})
    return path


def query_names(operation):
    return {each["name"] for each in operation["parameters"] if each["in"] == "query"}


@pytest.mark.parametrize(
    ("query", "field", "wanted"),
    [
        ("pods?selector=app=api", "workload", ["deployment/api"] * 2),
        ("pods?selector=app notin (web,api)", "name", ["solo"]),
        ("pods?selector=app=api&namespace=default", "name", []),
        ("pods?selector=app=web&at=5", "workload", [WEB] * 3),
        ("pods?name=solo", "name", ["solo"]),
        ("pods?pod=solo", "name", ["solo"]),
        ("workloads?workload=deploy/web", "workload", [WEB]),
        ("workloads?name=api", "workload", ["deployment/api"]),
        ("workloads?selector=app=web", "workload", [WEB]),
        ("workloads?selector=team=pay", "workload", ["deployment/api"]),
        ("workloads?selector=app=solo", "workload", ["pod/solo"]),
        ("workloads?node=node-2&namespace=shop", "workload", []),
        ("workloads?node=node-1&namespace=shop", "workload", ["deployment/api"]),
        ("nodes?selector=topology.kubernetes.io/zone=b", "name", ["node-1"]),
        ("nodes?state=unreachable&at=101&node=node-1", "name", []),
        ("nodes?state=failed&at=61", "name", ["node-0"]),
        ("nodes?name=node-2", "name", ["node-2"]),
        ("decisions?at=99&workload=deploy/web", "at", [0] * 3),
        ("decisions?at=1h&from=1", "at", [100]),
        ("decisions?at=5&from=50", "at", []),
        ("decisions?selector=app=solo", "pod", ["solo"]),
        ("distribution/history?workload=deploy/web&step=20&at=45", "at", [0, 20, 40]),
        ("events?from=100", "action", ["scale", "recover"]),
        ("events?to=100", "action", ["fail", "scale"]),
        ("summary?namespace=shop", "workload", ["deployment/api"]),
        ("summary?workload=deploy/web", "workload", [WEB]),
        ("summary?selector=app=api", "workload", ["deployment/api"]),
    ],
)
def test_a_filter_keeps_what_it_names(server, path, query, field, wanted):
    reply = server.http.get(f"{path}/{query}")
    assert ([item[field] for item in reply.json()["items"]], reply.headers.get("warning")) == (wanted, None)


@pytest.mark.parametrize("route", ["pods", "decisions"])
def test_a_filtered_list_comes_in_pages(server, path, route):
    items = server.items(f"{path}/{route}", selector="app=web", limit=1)
    assert items == server.items(f"{path}/{route}", workload=WEB)
    assert len(items) == 4


def test_scenarios_are_found_by_name(server, path):
    server.create({})
    assert [f"/v1/scenarios/{view['id']}" for view in server.items("/v1/scenarios", name="filtered")] == [path]


def test_what_the_first_release_ignored_has_an_effect_or_a_warning_and_is_never_an_error(server, path):
    accepted = {
        name for methods in OF_RELEASE["paths"].values() for each in methods.values() for name in query_names(each)
    }
    scenario_id = path.rpartition("/")[2]
    names = {"scenario_id": scenario_id, "other": scenario_id, "namespace": "default", "name": "solo", "seq": 1}
    asked = 0
    for route, methods in OF_RELEASE["paths"].items():
        if "get" not in methods or "{index}" in route:
            continue
        url, needed = route.format(**names), {"workload": WEB} if "distribution" in route else {}
        plain = server.http.get(url, params=needed)
        for name in accepted - query_names(methods["get"]):
            reply, asked = server.http.get(url, params={**needed, name: "?!"}), asked + 1
            assert reply.status_code == 200, (route, name, reply.text)
            assert f'"{name} was ignored' in reply.headers.get("warning", "") or reply.text != plain.text, (route, name)
    assert asked > 250


@pytest.mark.parametrize("query", ["layout?namespace=shop", "pods?namespace=default&namespace=shop"])
def test_a_parameter_that_a_route_takes_but_cannot_use_gets_a_warning(server, path, query):
    reply = server.http.get(f"{path}/{query}")
    assert (reply.status_code, reply.headers["warning"].startswith('299 - "namespace ')) == (200, True)


def test_the_last_of_a_repeated_parameter_is_used(server, path):
    assert {item["namespace"] for item in server.items(f"{path}/pods", namespace=["default", "shop"])} == {"shop"}


def test_a_write_warns_of_what_it_ignored(server):
    reply = server.http.post(f"{server.create({})}/advance?to=99", json={"to": 5})
    assert (reply.json()["now"], "to was ignored" in reply.headers["warning"]) == (5, True)


def test_an_import_warns_of_a_namespace_that_it_cannot_use(server):
    upload = {"params": {"namespace": "Not one"}, "files": {"files": ("web.json", json.dumps(deployment()))}}
    reply = server.http.post("/v1/imports", **upload)
    assert (reply.status_code, "namespace was ignored" in reply.headers["warning"]) == (201, True)
    assert server.http.post("/v1/imports", headers={"Prefer": "handling=strict"}, **upload).status_code == 422


@pytest.mark.parametrize("text", ['a\r\nSet-Cookie: b="c', "caf\xe9 \u2603 \\", "\0\x7f", "=" * 5000])
def test_a_users_text_stays_text_in_the_header(server, path, text):
    for reply in (
        server.http.get(f"{path}/pods", params={"selector": text}),
        server.http.get("/healthz", params={text: 1}),
    ):
        assert (reply.status_code, "set-cookie" in reply.headers) == (200, False)
        assert WARNING.fullmatch(reply.headers["warning"])
        assert len(reply.headers["warning"]) < 1000
