"""What all operators share, shown with the Prometheus operator and with `settings.kinds`."""

import copy

import pytest

from tests.support.autoscalers import hpa, load
from tests.support.manifests import budget, claim_template, pod, pod_spec, statefulset
from tests.support.operators import DISKS, change, claims_in, custom, dumped, node_pool, postgres, rollout
from tests.support.scenarios import THREE_NODES, at, scenario_of
from tests.support.sim import Sim, simulate
from twin.importers.content import Content
from twin.importers.snapshot import import_scenario
from twin.kube.faults import InvalidInput
from twin.kube.manifests.collection import Found
from twin.scenario.parsing.scenario import parse_scenario
from twin.scenario.wire import to_wire

MAIN = "statefulset/prometheus-main"
CACHE = {"apiVersion": "example.com/v1", "kind": "Cache", "as": "Deployment", "replicas": "spec.size"}
SIZED = CACHE | {"resources": "spec.resources"}
STORAGE = {"volumeClaimTemplate": {"spec": claim_template()["spec"]}}


def test_each_product_has_its_names_and_requests():
    kinds = ("Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler")
    run = simulate(THREE_NODES, [DISKS, *(custom(kind, "main", shards=2, storage=STORAGE) for kind in kinds)]).to(60)
    assert {found.name: found.template.requests["memory"] >> 20 for found in run.cluster.pods.values()} == {
        **{f"{stem}-main{shard}-0": 50 for stem in ("prometheus", "prom-agent") for shard in ("", "-shard-1")},
        "alertmanager-main-0": 250,
        "thanos-ruler-main-0": 250,
    }
    assert {"prometheus-main-db-prometheus-main-shard-1-0", "thanos-ruler-main-data-thanos-ruler-main-0"} < claims_in(
        run
    )


def test_the_users_containers_are_merged_into_the_operators():
    probe = {"httpGet": {"path": "/ready", "port": "web"}}
    reloader = {"name": "config-reloader", "resources": {"requests": {"cpu": "5m"}}}
    proxy = {"name": "proxy", "image": "proxy:1", "readinessProbe": probe, "resources": {"requests": {"cpu": "1"}}}
    run = simulate(THREE_NODES, [custom("Prometheus", "main", containers=[reloader, proxy])]).to(60)
    assert [found.template.requests["cpu"] for found in run.pods(MAIN)] == [1005]


def test_the_operator_undoes_what_is_done_to_its_statefulset_but_a_restart():
    timeline = [
        at(10, "scale", workload=MAIN, replicas=5),
        at(20, "restart", workload="prometheus/main"),
        at(60, "delete", kind="StatefulSet", name="prometheus-main"),
        at(90, "scale", workload="prometheus/main", replicas=2),
        at(120, "delete", kind="Prometheus", name="main"),
    ]
    run = simulate(THREE_NODES, [custom("Prometheus", "main", replicas=2)], timeline)
    assert len(run.to(19).pods(MAIN)) == 2
    assert "has its operator undo a change to StatefulSet default/prometheus-main" in run.warnings()
    assert len(run.to(59).deletions()) == 2
    assert len(run.to(89).pods(MAIN)) == 2
    assert len(run.to(119).cluster.pods) == 4
    assert not run.to(200).cluster.pods


def test_a_run_in_which_an_autoscaler_fights_an_operator_is_stopped_early():
    prometheus = custom("Prometheus", "main", replicas=2, resources={"requests": {"cpu": "100m"}})
    autoscaler = hpa(scaleTargetRef={"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "prometheus-main"})
    run = simulate(THREE_NODES, [prometheus, autoscaler], [load(30, workload=MAIN, cpu=1)], settings={"horizon": "2h"})
    assert run.settle().why != "settled"
    assert run.engine.now_ms < 3_600_000


def dump_of(name, owner, container="main"):
    live = statefulset(name)
    live["spec"]["template"]["spec"]["containers"][0]["name"] = container
    pods = (pod(f"{name}-{index}", {"app": name}, nodeName="n-0") for index in range(2))
    pods = [dumped(each, f"StatefulSet/{name}", status={"phase": "Running"}) for each in pods]
    for each in pods:
        each["spec"]["containers"][0]["name"] = container
    return [dumped(live, owner), *pods]


def test_a_dump_stands_still_until_a_change_reaches_the_pods():
    chart = custom("Prometheus", "main", replicas=2, scrapeInterval="30s")
    timeline = [
        at(100, "apply", objects=[chart]),
        change(200, "Prometheus", "main", scrapeInterval="10s"),
        change(300, "Prometheus", "main", resources={"requests": {"cpu": "1"}}),
    ]
    run = simulate(THREE_NODES, [dumped(chart), *dump_of("prometheus-main", "Prometheus/main", "prometheus")], timeline)
    before = dict(run.cluster.pods)
    assert run.to(299).cluster.pods == before
    assert [found.template.requests["cpu"] for found in run.to(400).pods(MAIN)] == [1000, 1000]
    assert not run.warnings()


def test_what_an_unknown_resource_owns_goes_with_it():
    objects = [dumped(custom("Search", "logs")), *dump_of("logs-data", "Search/logs")]
    run = simulate(THREE_NODES, objects, [at(5, "delete", kind="Search", name="logs")]).to(60)
    assert not run.cluster.pods
    assert not run.cluster.workloads


def test_only_resources_that_are_not_modelled_are_warned_of():
    objects = [rollout(), postgres(), custom("Cache", "a", replicas=1), custom("Queue", "a", replicas=1)]
    timeline = [change(1, "Cache", "a", size=2), at(2, "delete", kind="rollouts.argoproj.io", name="pay")]
    (warning,) = parse_scenario(scenario_of(1, objects, timeline, settings={"kinds": [SIZED]})).warnings
    assert warning.startswith("the custom resource Queue is not modelled")


def test_a_declared_deployment_scales_rolls_and_goes():
    timeline = [
        at(10, "scale", workload="cache/a", replicas=3),
        change(20, "Cache", "a", resources={"requests": {"cpu": "2"}}),
        at(60, "restart", workload="cache/a"),
        at(100, "delete", kind="Cache", name="a"),
    ]
    cache = custom("Cache", "a", size=2, resources={"requests": {"cpu": "1"}})
    run = simulate(THREE_NODES, [cache], timeline, settings={"kinds": [SIZED]})
    assert [found.template.requests["cpu"] for found in run.to(9).pods("cache/a")] == [1000] * 2
    assert [found.template.requests["cpu"] for found in run.to(59).pods("cache/a")] == [2000] * 3
    assert [found.created_ms >= 60_000 for found in run.to(99).pods("cache/a")] == [True] * 3
    assert not run.to(200).cluster.pods


def test_paths_find_their_values_in_a_file_that_an_import_wrote():
    spec = pod_spec(hostname="cache", securityContext={"seccompProfile": {"type": "RuntimeDefault"}})
    spec["containers"][0] |= {
        "resources": {"requests": {"memory": "1073741824"}, "limits": {"example.com/gpu": "1"}},
        "env": [{"name": "PASSWORD", "value": "hunter2"}],
        "ports": [{"name": "web", "containerPort": 80}],
        "readinessProbe": {"tcpSocket": {"port": "web"}},
    }
    pool = {"secretReplicas": 2, "worker": {"spec": spec}, "volumeClaimTemplates": [claim_template()]}
    imported = import_scenario(
        Content(objects=[Found(each, "a") for each in (DISKS, custom("Cache", "a", pools=[pool], image="a"))])
    )
    assert "hunter2" not in str(imported)
    assert "Cache is not modelled" in str(imported["warnings"])
    kind = CACHE | {
        "as": "StatefulSet",
        "replicas": "spec.pools[0].secretReplicas",
        "template": ".spec.pools[0].worker",
    }
    imported["settings"] = {"kinds": [kind]}
    imported["cluster"]["nodeGroups"] = [{"name": "n", "count": 2, "resources": {"example.com/gpu": 1}}]
    parsed, run = parse_scenario(imported), Sim(imported)
    assert "Cache is not modelled" not in str(parsed.warnings)
    assert to_wire(parsed.scenario.settings) == {"kinds": [kind]}
    assert run.to(1).names("cache/a") == {"a-0"}
    assert run.to(60).placed("cache/a") == {"n-0": 1, "n-1": 1}
    assert claims_in(run) == {"data-a-0", "data-a-1"}
    assert run.pods("cache/a")[0].template.requests["memory"] == 1 << 30


@pytest.mark.parametrize("acts_as", ["Deployment", "StatefulSet"])
@pytest.mark.parametrize("names", [None, ("a-0", "a-1"), ("a-x7k2p", "a-b4n9q")])
def test_a_declared_kind_makes_nothing_twice_in_a_dump(acts_as, names):
    own = [dumped(pod(name, nodeName="n-0"), "Cache/a", status={"phase": "Running"}) for name in names or ()]
    objects = [dumped(custom("Cache", "a", size=2, resources={})), *(own or dump_of("a-server", "Cache/a", "server"))]
    settings = {"kinds": [SIZED | {"as": acts_as}]}
    run = simulate(THREE_NODES, objects, [change(100, "Cache", "a", size=3)], settings=settings)
    before = set(run.cluster.pods)
    assert set(run.to(99).cluster.pods) == before
    assert len(run.to(200).cluster.pods) == 3
    assert not run.deletions()


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        (CACHE, "needs exactly one of template, resources"),
        (SIZED | {"as": "DaemonSet"}, "kinds[0].as"),
        (SIZED | {"replicas": "/spec/size"}, "is not a path into the object"),
        (SIZED | {"apiVersion": "v1"}, "is not a group with a version"),
        (SIZED | {"apiVersion": "apps/v1", "kind": "Deployment"}, "one of Kubernetes' own kinds"),
    ],
)
def test_a_faulty_description_is_refused(kind, fault):
    with pytest.raises(InvalidInput) as refused:
        parse_scenario({"settings": {"kinds": [kind]}})
    assert fault in str(refused.value)


@pytest.mark.parametrize(
    "huge", [postgres(10**6), custom("Prometheus", "a", replicas=0, shards=10**9), custom("Cache", "a", size=10**6)]
)
def test_counts_obey_the_limit_on_pods(huge):
    with pytest.raises(InvalidInput, match="TWIN_MAX_PODS"):
        parse_scenario(scenario_of(1, [huge], settings={"kinds": [SIZED]}))


def test_a_patch_past_the_limit_is_refused():
    run = simulate(THREE_NODES, [DISKS, postgres()], [change(5, "Cluster", "pg", instances=10**6)]).to(9)
    assert "TWIN_MAX_PODS" in run.event().reason


def test_a_malformed_resource_is_named_with_its_fault():
    run = simulate(1, [postgres("three")]).to(1)
    assert "Cluster default/pg has no effect as it stands" in run.warnings()
    assert "spec.instances: expected int, got str" in run.warnings()


def test_a_misspelt_annotation_gets_a_warning_and_stops_no_pod():
    cluster = postgres()
    cluster["metadata"]["annotations"] = {"cluster-twin/startp": "9s"}
    run = simulate(THREE_NODES, [DISKS, cluster]).to(60)
    assert "the annotation cluster-twin/startp is ignored" in run.warnings()
    assert len(run.cluster.pods) == 3


def paths_in(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*path, key)
        yield from paths_in(item, (*path, key))


AFFINITY = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{}]}}}
RACKED = {"rack": {"topologyKey": "zone"}, "template": {"pod": {"affinity": AFFINITY, "metadata": {"labels": {}}}}}


@pytest.mark.parametrize(
    "objects",
    [
        [rollout(1, canary={"steps": [{"setWeight": 5}, {"pause": {"duration": 5}}], "maxSurge": 1}) | {"status": {}}],
        [
            postgres(
                1, affinity={"additionalPodAntiAffinity": {}}, tablespaces=[{"name": "a", "storage": {"size": "1Gi"}}]
            )
        ],
        [custom("Prometheus", "a", containers=[{"name": "a"}], storage=STORAGE, thanos={}, volumes=[{"name": "a"}])],
        [custom("Kafka", "bus", kafka=RACKED, entityOperator={"userOperator": {}}), node_pool("a", 1)],
        [node_pool("a", 1), custom("Kafka", "bus", kafka={})],
        [custom("Cache", "a", size=1, template={"metadata": {"labels": {"a": "b"}}, "spec": pod_spec()})],
    ],
    ids=lambda objects: objects[0]["kind"],
)
def test_no_value_of_any_field_is_a_crash(objects):
    settings = {"kinds": [CACHE | {"template": "spec.template"}]}
    assert simulate(1, objects, settings=settings).to(1).cluster.pods
    for *parents, last in (path for path in paths_in(objects[0]) if path[0] in ("spec", "status")):
        for value in (None, "free text", -1, [7], {"x": []}):
            holder = broken = copy.deepcopy(objects[0])
            for key in parents:
                holder = holder[key]
            holder[last] = value
            assert simulate(1, [broken, *objects[1:]], settings=settings).settle().why == "settled"


def test_a_budget_over_an_owner_of_unknown_scale_says_what_it_assumes():
    own = [
        dumped(pod(f"a-{n}", {"app": "a"}, nodeName=f"n-{n}"), "Cache/a", status={"phase": "Running"}) for n in (0, 1)
    ]
    objects, drain = [*own, budget("a", maxUnavailable=1)], [at(5, "drain", node="n-0")]
    (reason,) = simulate(THREE_NODES, objects, drain).to(60).event().blocked_by
    assert "as far as the input shows, Cache.example.com does not implement the scale subresource" in reason
    assert "n-0" not in simulate(THREE_NODES, objects, drain, settings={"kinds": [SIZED]}).to(60).placed("cache/a")
