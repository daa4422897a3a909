import json

import pytest

from tests.support.manifests import deployment
from twin.kube.manifests.yaml import dump_yaml

CHART = json.dumps(deployment()).encode()


def upload(server, data=CHART, form=(), **query):
    fields = {name: (None, value) for name, value in dict(form).items()}
    return server.http.post(
        "/v1/imports",
        headers={"Prefer": "handling=strict"},
        params=query,
        files={"files": ("given.yaml", data), **fields},
    )


@pytest.mark.parametrize("options", [{"namespace": "shop"}, {"form": {"namespace": b"shop"}}])
def test_an_import_takes_a_namespace(server, options):
    path = f"/v1/scenarios/{upload(server, **options).json()['id']}"
    server.post(f"{path}/advance", {"to": 1})
    assert [row["namespace"] for row in server.items(f"{path}/workloads")] == ["shop"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"namespace": "Shop_1"}, "namespace: "),
        ({"namespace": "shop", "data": b"cluster: {}"}, "holds a scenario"),
        ({"form": {"name": b"\x81"}}, "name: is not text"),
        ({"data": b"metadata: {name: a}\nspec: {}\n"}, "has no kind"),
        ({"data": dump_yaml({"apiVersion": "v1", "items": [deployment()]}).encode()}, "cut off"),
    ],
)
def test_a_bad_import_is_refused_with_its_cause(server, options, named):
    reply = upload(server, **options)
    assert (reply.status_code, named in reply.json()["detail"]) == (422, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_bodies_and_form_fields_are_decoded_as_files_are(server, encoding):
    replies = [upload(server, form={"name": "café".encode(encoding)})]
    for kind in ("application/json", "application/yaml"):
        body = '{"name": "café"}'.encode(encoding)
        replies.append(server.http.post("/v1/scenarios", content=body, headers={"Content-Type": kind}))
    assert [reply.json()["name"] for reply in replies] == ["café"] * 3
