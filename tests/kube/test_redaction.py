"""What may be secret is hidden wherever it is written, and what bears on placement is not."""

import json

import pytest

from tests.support.manifests import deployment, resource, spread
from tests.support.scenarios import WEB, at, scenario_of
from tests.support.sim import Sim, restored, simulate
from twin.engine.engine import Engine
from twin.engine.forking import make_fork
from twin.kube.manifests.clean import check_manifest
from twin.kube.manifests.redaction import seconds_slept
from twin.scenario.model import Settings
from twin.scenario.parsing.scenario import parse_scenario
from twin.scenario.wire import to_wire

SECRET = "hunter2"
URL = f"postgres://app:{SECRET}@db/shop"


def with_container(**fields):
    return deployment(containers=[{"name": "main", "image": "app:1", **fields}])


def custom(**spec):
    return resource("Widget", apiVersion="example.com/v1", spec=spec)


def hook(*command):
    return with_container(lifecycle={"preStop": {"exec": {"command": list(command)}}})


DISK = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"]}
LEAKY = {
    "args": with_container(args=["--password", SECRET]),
    "command": with_container(command=["sh", "-c", f"login {SECRET}"]),
    "init": deployment(initContainers=[{"name": "init", "image": "a", "args": [SECRET]}]),
    "exec probe": with_container(livenessProbe={"exec": {"command": ["redis-cli", "-a", SECRET]}}),
    "probe path": with_container(readinessProbe={"httpGet": {"port": 80, "path": f"/ping?token={SECRET}"}}),
    "hook": hook("sh", "-c", f"sleep 5; logout {SECRET}"),
    "hook path": with_container(lifecycle={"postStart": {"httpGet": {"port": 80, "path": f"/{SECRET}"}}}),
    "git volume": deployment(volumes=[{"name": "a", "gitRepo": {"repository": f"https://a:{SECRET}@git/repo"}}]),
    "inline csi": deployment(volumes=[{"name": "a", "csi": {"driver": "a", "volumeAttributes": {"key": SECRET}}}]),
    "parameters": resource("StorageClass", provisioner="a", parameters={"restuserkey": SECRET, "type": URL}),
    "mount options": resource("PersistentVolume", spec=DISK | {"nfs": {}, "mountOptions": [f"password={SECRET}"]}),
    "flex options": resource("PersistentVolume", spec=DISK | {"flexVolume": {"driver": "a", "options": {"a": SECRET}}}),
    "url": resource("Namespace", annotations={"alerts": f"https://hooks.example.com/{SECRET}"}),
    "login": resource("Namespace", annotations={"dsn": f"app:{SECRET}@tcp(db)/shop"}),
    "named": resource("Namespace", annotations={"example.com/api-token": SECRET}),
    "change cause": resource("Namespace", annotations={"kubernetes.io/change-cause": f"run --pass {SECRET}"}),
    "config map": resource("ConfigMap", data={"a": SECRET}),
    "secret": resource("Secret", stringData={"a": SECRET}),
    "event": resource("Event", message=f"Probe failed: {SECRET}"),
    "revision": resource("ControllerRevision", data=with_container(args=[SECRET])),
    "custom text": custom(connection=SECRET, users=[{"key": SECRET}], deep={"value": SECRET, "0": SECRET}),
    "custom words": custom(image=URL, selector={"a": URL}, template=SECRET, passwordName=SECRET, schedule=SECRET),
    "custom roles": custom(roles=[{"name": "app", "password": SECRET}], reasons={"why": SECRET}),
    "login with a slash": deployment(volumes=[{"name": "a", "gitRepo": {"repository": f"https://a:{SECRET}/x@git"}}]),
    "custom template": custom(template=with_container(args=[SECRET])["spec"]["template"] | {"data": {"a": SECRET}}),
    "custom status": custom() | {"status": {"message": f"cannot log in with {SECRET}"}},
}


def operations(value, path=""):
    """A JSON patch for each part of a value."""
    yield {"op": "add", "path": path, "value": value}
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield from operations(child, f"{path}/{str(key).replace('/', '~1')}")


def stored_text(sim):
    return repr([version.record for version in sim.cluster.versions()])


@pytest.mark.parametrize("manifest", LEAKY.values(), ids=LEAKY)
def test_a_secret_is_hidden_in_a_load_an_apply_and_any_patch(manifest):
    target = {"kind": manifest["kind"], "name": manifest["metadata"]["name"], "optional": True}
    patches = [("strategic", manifest), ("merge", manifest), *(("json", [each]) for each in operations(manifest))]
    timeline = [at(1, "apply", objects=[manifest]), *(at(2, "patch", **target, type=t, patch=p) for t, p in patches)]
    written = scenario_of(1, [manifest], timeline)
    scenario, warnings = parse_scenario(written)
    assert len(scenario.cluster.objects) == 1
    assert SECRET not in json.dumps([to_wire(scenario), warnings]) + stored_text(Sim(written).to(3))
    assert parse_scenario(to_wire(scenario)).scenario == scenario


@pytest.mark.parametrize("manifest", LEAKY.values(), ids=LEAKY)
def test_store_secrets_keeps_it(manifest):
    ways = [([manifest], []), ([], [at(1, "apply", objects=[manifest])])]
    for objects, timeline in ways[: 1 if "status" in manifest else 2]:  # an apply sets no status
        sim = simulate(1, objects, timeline, settings={"storeSecrets": True}).to(2)
        assert SECRET in stored_text(sim)


def test_not_even_a_digest_of_a_secrets_value_is_kept():
    assert check_manifest(LEAKY["secret"])["stringData"] == {"a": ""}


def test_a_number_is_hidden_where_it_is_a_password():
    spec = check_manifest(custom(password=1234, replicas=3))["spec"]
    assert (spec["password"][:7], spec["replicas"]) == ("digest:", 3)


def test_what_bears_on_placement_stays_in_a_custom_resource():
    spec = {
        "instances": 3,
        "imageName": "ghcr.io/a/b:1",
        "storage": {"size": "10Gi", "storageClass": "fast"},
        "resources": {"requests": {"cpu": "2", "memory": "1Gi"}},
        "topologySpreadConstraints": [spread("web")],
        "disruption": {
            "consolidationPolicy": "WhenEmpty",
            "budgets": [{"nodes": "10%", "schedule": "0 9 * * mon-fri"}],
        },
        "template": with_container()["spec"]["template"],
    }
    assert check_manifest(custom(**spec))["spec"] == spec


@pytest.mark.parametrize(
    ("command", "seconds"),
    [
        (["sleep", "30"], 30),
        (["/bin/sleep", "1.5"], 1.5),
        (["/bin/sh", "-c", "sleep 4m"], 240),
        (["bash", "-ec", "/usr/bin/sleep 15s;\n"], 15),
        (["redis-cli", "-a", "1234"], None),
        (["sh", "-c", "sleep 5 && nginx -s quit"], None),
    ],
)
def test_a_hook_that_only_sleeps_keeps_its_seconds(command, seconds):
    (container,) = check_manifest(hook(*command))["spec"]["template"]["spec"]["containers"]
    kept = container["lifecycle"]["preStop"]["exec"]["command"]
    assert (seconds_slept(kept), bool(set(kept) & set(command))) == (seconds, seconds is not None)


def test_a_changed_argument_rolls_out_and_an_unchanged_one_does_not():
    applies = [at(t, "apply", objects=[with_container(args=[word])]) for t, word in ((10, "a"), (20, "b"))]
    sim = simulate(2, [with_container(args=["a"])], applies).to(60)
    assert len(sim.deletion_times()) == 2
    assert min(sim.deletion_times()) > 20


def test_what_was_stored_in_the_clear_is_not_rolled_out_by_its_hidden_manifest():
    manifest = LEAKY["command"]
    sim = simulate(2, [manifest], settings={"storeSecrets": True}).to(10)
    before, cluster = sim.names(WEB), restored(sim.cluster)
    make_fork(cluster, settings=Settings())
    sim.cluster, sim.engine = (
        cluster,
        Engine(cluster, parse_scenario({"timeline": [at(11, "apply", objects=[manifest])]})[0].timeline),
    )
    assert (sim.to(60).event().status, sim.names(WEB)) == ("applied", before)


@pytest.mark.parametrize("text", ["://" * 300_000, "sh -c" + " " * 900_000 + "x"], ids=["schemes", "spaces"])
def test_long_text_is_read_in_one_pass(text):
    """A search that starts over at each character would take hours."""
    manifest = with_container(workingDir=text, lifecycle={"preStop": {"exec": {"command": [text]}}})
    (container,) = check_manifest(manifest)["spec"]["template"]["spec"]["containers"]
    assert (container["workingDir"], container["lifecycle"]["preStop"]["exec"]["command"][0][:7]) == (text, "digest:")


def test_a_profile_is_kept_whatever_its_container_is_called():
    profile = {"container.apparmor.security.beta.kubernetes.io/secrets-store": "runtime/default"}
    assert check_manifest(resource("Namespace", annotations=profile))["metadata"]["annotations"] == profile


@pytest.mark.parametrize(("key", "status"), [(SECRET, "applied"), ("another", "failed")])
def test_a_fixed_field_that_an_import_hid_equals_its_clear_value(key, status):
    imported, applied = (resource("StorageClass", provisioner="a", parameters={"key": each}) for each in (SECRET, key))
    timeline = [at(1, "apply", objects=[applied])]
    sim = simulate(1, [check_manifest(imported)], timeline, settings={"storeSecrets": True}).to(2)
    assert sim.event().status == status
