import json

import pytest

from tests.support.manifests import deployment
from twin.importers.files import read_scenario
from twin.importers.reader import Upload, read_inputs

BINARY = bytes(range(128, 256)) + b"\0\xff"


def named(name):
    manifest = deployment()
    manifest["metadata"]["annotations"] = {"team": name}
    return json.dumps(manifest, ensure_ascii=False)


def teams(content):
    return [found.manifest["metadata"]["annotations"]["team"] for found in content.objects]


def entry(user):
    fields = {"auditID": "1", "verb": "patch", "objectRef": {"resource": "pods"}, "user": {"username": user}}
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_the_first_accent_may_come_megabytes_in(encoding):
    text = f'{{"items": [{named("plain")},{" " * 5_000_000}{named("Zoë")}], "kind": "List"}}'
    assert teams(read_inputs([Upload("dump.json", text.encode(encoding))])) == ["plain", "Zoë"]


def test_a_scenario_and_its_files_may_be_in_windows_1252(tmp_path):
    (tmp_path / "web.json").write_text(named("Zoë"), "cp1252")
    (tmp_path / "drill.yaml").write_text("name: café\ncluster: {files: [web.json]}\n", "cp1252")
    scenario = read_scenario(tmp_path / "drill.yaml").scenario
    assert (scenario.name, scenario.cluster.objects[0]["metadata"]["annotations"]) == ("café", {"team": "Zoë"})


@pytest.mark.parametrize("junk", [BINARY, b"caf\xe9", BINARY * 20_000], ids=["binary", "Latin-1", "long"])
def test_the_bytes_in_pod_logs_do_not_touch_the_objects_around_them(junk):
    logs = b"\n==== START logs for container a ====\n" + junk + b"==== END logs for container a ====\n"
    data = named("Zoë").encode() + logs + named("日本").encode()
    assert teams(read_inputs([Upload("dump.txt", data)])) == ["Zoë", "日本"]


def test_a_damaged_line_of_a_log_spoils_no_other():
    content = read_inputs([Upload("audit.log", entry("José") + BINARY + b"\n" + entry("日本") + entry("あ")[:-6])])
    assert [each["user"]["username"] for each in content.audit] == ["José", "日本"]
    assert "is not text" in content.warnings[0]


def test_a_folder_may_hold_binary_files_but_no_manifest_that_is_not_text(tmp_path, faults_of):
    (tmp_path / "web.json").write_text(named("Zoë"), "utf-8")
    for name in ("logo.png", "pod.log", "other.json"):
        (tmp_path / name).write_bytes(BINARY)
    content = read_inputs([tmp_path])
    assert (teams(content), content.warnings) == (["Zoë"], [])
    (tmp_path / "api.json").write_text(named("、"), "shift_jis")
    assert "is not text in UTF-8" in faults_of(read_inputs, [tmp_path])[str(tmp_path / "api.json")]


def test_half_of_a_surrogate_pair_is_refused_and_not_replaced(faults_of):
    data = named("HALF").replace("HALF", "\\ud83d").encode()
    assert "escape" in faults_of(read_inputs, [Upload("web.json", data)])["web.json: line 1"]
