"""Every release's database must still open and go on, and its OpenAPI document must still hold. Additions are free."""

import gzip
import json

import jsonschema
import pytest

from tests.compatibility.freeze import CUT_S, END_S, RELEASES, answers

each_release = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)

PROSE = ("description", "summary", "title", "example", "examples", "tags")


def lost(old, new, where=""):
    """The values of an old reply that a new one lacks."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key in old for loss in lost(old[key], new.get(key, ...), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [
            loss for index, pair in enumerate(zip(old, new, strict=True)) for loss in lost(*pair, f"{where}[{index}]")
        ]
    return [] if old == new else [f"{where}: {old!r} is now {new!r}"]


def broken(old, new, where=""):
    """What an old document said that a new one does not. A list may gain entries, and prose may change."""
    if isinstance(old, dict) and isinstance(new, dict):
        kept = [key for key in old if key not in PROSE or where.endswith(".properties")]
        return [breach for key in kept for breach in broken(old[key], new.get(key, ...), f"{where}.{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return [f"{where} lost {entry!r}" for entry in old if all(broken(entry, other) for other in new)]
    return [] if old == new else [f"{where}: {old!r} is now {new!r}"]


def test_the_comparisons_allow_additions_and_nothing_else():
    old = {"a": [{"name": "at"}], "description": "old"}
    assert not broken(old, {"a": [{"name": "to"}, {"name": "at", "in": "query"}], "b": 1})
    assert broken(old, {"a": [{"name": "to"}]})
    assert not lost(old, old | {"b": 1})
    assert lost(old, {**old, "a": []})


@each_release
def test_its_database_opens_reads_the_same_and_goes_on(release, start_server, tmp_path):
    (tmp_path / "old.db").write_bytes(gzip.decompress((release / "twin.db.gz").read_bytes()))
    frozen = json.loads(gzip.decompress((release / "replies.json.gz").read_bytes()))
    server, path = start_server(f"sqlite:///{tmp_path}/old.db"), frozen["path"]
    assert lost(frozen["past"], answers(server, path, frozen["past"])) == []
    assert server.post(f"{path}/advance", {"by": CUT_S}, key="first")["now"] == CUT_S
    for each in (f"/v1/scenarios/{server.post(f'{path}/fork', {})['id']}", path):
        server.post(f"{each}/advance", {"to": END_S})
        assert lost(frozen["future"], answers(server, each, frozen["future"])) == []
        assert {event["status"] for event in server.items(f"{each}/events")} == {"applied"}


@each_release
def test_its_openapi_document_is_honoured(release, server):
    old, new = json.loads((release / "openapi.json").read_text()), server.get("/openapi.json")
    assert broken({key: old[key] for key in ("paths", "components")}, new) == []
    for path, operations in old["paths"].items():
        for method, operation in operations.items():
            now = new["paths"][path][method]
            assert [each for each in now["parameters"] if each["required"]] == [
                each for each in operation["parameters"] if each["required"]
            ]
            if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                jsonschema.validate(body["example"], {**body["schema"], "components": new["components"]})
