import io
import json
import zipfile

import pytest

from tests.support.manifests import deployment
from twin.client.inputs import with_files_read
from twin.importers.files import read_scenario
from twin.importers.reader import Upload, read_inputs
from twin.kube.manifests.yaml import dump_yaml
from twin.scenario.parsing.scenario import parse_scenario

WEB, API = deployment("web"), deployment("api")
DUMP = dump_yaml({"apiVersion": "v1", "items": [WEB, API], "kind": "List"})


def respelt(**keys):
    """API with keys renamed, or with None left out."""
    return {keys.get(key, key): value for key, value in API.items() if keys.get(key, key)}


def zipped(name, text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return packed.getvalue()


BROKEN = {
    "has no kind": respelt(kind=None, apiVersion=None),
    'has no kind: "Kind" must be written "kind"': respelt(kind="Kind", apiVersion=None),
    'has no apiVersion: "apiversion" must be written "apiVersion"': respelt(apiVersion="apiversion"),
    'has no metadata: "Metadata" must be written "metadata"': respelt(metadata="Metadata"),
}
SAVED_AS = {
    "given: document 1": lambda broken: dump_yaml(broken),
    "given: document 2": lambda broken: f"{dump_yaml(WEB)}---\n{dump_yaml(broken)}",
    "given: document 1, items[1]": lambda broken: json.dumps({"kind": "List", "items": [WEB, broken]}),
    "given: document 1[1]": lambda broken: json.dumps([WEB, broken]),
    "given/a/api.yaml: document 1": lambda broken: zipped("a/api.yaml", dump_yaml(broken)),
}


@pytest.mark.parametrize("place", SAVED_AS)
@pytest.mark.parametrize("problem", BROKEN)
def test_a_manifest_that_does_not_say_what_it_is_is_refused_by_place(problem, place, faults_of):
    data = SAVED_AS[place](BROKEN[problem])
    faults = faults_of(read_inputs, [Upload("given", data if isinstance(data, bytes) else data.encode())])
    assert [(path.removesuffix(' ("api")'), message) for path, message in faults.items()] == [(place, problem)]


def test_a_folder_warns_of_what_may_be_a_patch_and_passes_over_other_configuration(tmp_path, faults_of):
    files = {
        "web.yaml": dump_yaml(WEB),
        "patch.yaml": dump_yaml(BROKEN["has no kind"]),
        "values.yaml": "kind: DaemonSet\nreplicas: 3\n",
        "values-prod.yaml": "metadata: {name: shop}\nimage: {tag: '1'}\n",
        "subchart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        "other.json": '{"items": [{"id": 1}]}',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    place = f'{tmp_path / "patch.yaml"}: document 1 ("api")'
    assert read_inputs([tmp_path]).warnings == [f"{place}: has no kind, and was skipped"]
    assert faults_of(with_files_read, [{"action": "apply", "files": [tmp_path]}]) == {place: "has no kind"}


def test_the_half_of_a_manifest_after_a_stray_separator_gets_a_warning():
    text = dump_yaml(WEB) + "---\nspec: {replicas: 3}\n"
    assert read_inputs([Upload("web.yaml", text.encode())]).warnings == [
        "web.yaml: document 2: has no kind, and was skipped"
    ]


def test_a_yaml_dump_is_refused_wherever_it_is_cut(faults_of):
    for end in range(DUMP.index("items:") + len("items:"), len(DUMP) - 1):
        faults = faults_of(read_inputs, [Upload("dump.yaml", DUMP[:end].encode())])
        assert "cut off" in " ".join(faults.values()), DUMP[:end]


@pytest.mark.parametrize("holder", ["cluster: {files: [%s]}", "timeline: [{at: 0, action: apply, files: [%s]}]"])
def test_a_scenario_refuses_such_files_too(tmp_path, holder, faults_of):
    (tmp_path / "cut.yaml").write_text(DUMP.removesuffix("kind: List\n"))
    (tmp_path / "api.yaml").write_text(dump_yaml(BROKEN["has no kind"]))
    (tmp_path / "drill.yaml").write_text(holder % "cut.yaml, api.yaml")
    faults = faults_of(read_scenario, tmp_path / "drill.yaml")
    assert "cut off" in faults[f"{tmp_path / 'cut.yaml'}: document 1"]
    assert faults[f'{tmp_path / "api.yaml"}: document 1 ("api")'] == "has no kind"


def test_inline_objects_are_not_dropped_either(faults_of):
    for broken in BROKEN.values():
        assert all("objects[0]" in path for path in faults_of(parse_scenario, {"cluster": {"objects": [broken]}}))
    warnings = parse_scenario({"cluster": {"objects": [{"apiVersion": "v1", "items": [WEB]}]}}).warnings
    assert "cut off" in warnings[0]


def test_objects_of_every_kind_are_handed_over_whole():
    metadata = {"name": "a", "namespace": "shop", "labels": {"a": "b"}}
    items = [
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a": "b"}},
        {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": {"size": 3}},
    ]
    for text in (dump_yaml({"kind": "List", "items": items}), json.dumps(items)):
        assert [found.manifest for found in read_inputs([Upload("dump", text.encode())]).objects] == items
