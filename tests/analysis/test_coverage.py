"""A verdict says how much it covered, and lists only the assumptions that bore on its run."""

from tests.support.autoscalers import hpa
from tests.support.manifests import deployment, pod, resource
from tests.support.operators import DISKS, custom, node_pool
from tests.support.scenarios import THREE_NODES, WEB, at, scenario_of
from tests.support.sim import play

EXPECT = [{"workload": WEB, "at": 60, "pending": {"max": 0}}]


def verdict_of(nodes, objects, timeline=(), until=None, **fields):
    return play(scenario_of(nodes, objects, timeline, expect=EXPECT, **fields), until).verdict


def test_what_is_not_modelled_is_counted_and_named():
    guest = pod("vm-0", nodeName="worker-0")
    owner = {"apiVersion": "example.com/v1", "kind": "Guest", "name": "vm", "uid": "1", "controller": True}
    guest["metadata"]["ownerReferences"] = [owner]
    objects = [
        deployment(),
        deployment("gated", readinessGates=[{"conditionType": "lb"}]),
        guest,
        resource("Search", "logs", apiVersion="example.com/v1", spec={"replicas": 3}),
        resource("MutatingWebhookConfiguration", "hook", apiVersion="admissionregistration.k8s.io/v1"),
        resource("ConfigMap"),
    ]
    coverage = verdict_of(2, objects).coverage
    assert coverage.summary == (
        "1 of 4 workloads; not modelled: deployment/gated, guest/vm, search/logs and mutatingwebhookconfiguration/hook"
    )
    assert "readinessGates" in coverage.not_modelled[0].reason


def test_a_patch_counts_too_and_an_operators_workload_is_covered():
    database = resource(
        "Cluster", "pg", apiVersion="postgresql.cnpg.io/v1", spec={"instances": 1, "storage": {"size": "1Gi"}}
    )
    elsewhere = at(
        90, "patch", kind="deploy", name="web", patch={"spec": {"template": {"spec": {"schedulerName": "x"}}}}
    )
    summaries = [verdict_of(2, [deployment(), database], [elsewhere], until).coverage.summary for until in (60, 100)]
    assert summaries == ["2 of 2 workloads", "1 of 2 workloads; not modelled: deployment/web"]


def test_an_operators_resource_that_gives_no_pods_is_not_covered():
    quota = resource("ResourceQuota", spec={"hard": {"count/statefulsets.apps": "0"}})
    objects = [deployment(), quota, custom("Prometheus", "main"), custom("Kafka", "bus", kafka={})]
    assert verdict_of(2, objects).coverage.summary == "1 of 3 workloads; not modelled: kafka/bus and prometheus/main"


def test_an_autoscaler_of_a_resource_that_is_no_workload_is_named_as_not_modelled():
    pool = node_pool("broker")
    autoscaler = hpa(
        4, name="h", scaleTargetRef={key: pool[key] for key in ("apiVersion", "kind")} | {"name": "broker"}
    )
    objects = [deployment(), DISKS, custom("Kafka", "bus", kafka={}), pool, autoscaler]
    verdict = verdict_of(2, objects)
    assert verdict.coverage.summary == "2 of 2 workloads; not modelled: horizontalpodautoscaler/h"
    assert "a real one scales KafkaNodePool broker" in " ".join(verdict.warnings)
    assert "FailedGetScale" not in " ".join(verdict.warnings)


def test_only_the_assumptions_that_bore_on_the_run_are_listed():
    def assumed(nodes, timeline=(), until=None):
        text = " ".join(verdict_of(nodes, [deployment(replicas=1)], timeline, until).assumptions)
        return {word for word in ("podStartup", "podShutdown", "Ties", "failed node", "descheduler") if word in text}

    later = [at(100, "fail", zone="a"), at(100, "deschedule"), at(100, "restart", workload=WEB)]
    assert assumed(1) == {"podStartup"}
    assert assumed(THREE_NODES, later, until=60) == {"podStartup", "Ties"}
    assert assumed(THREE_NODES, later) >= {"failed node", "descheduler"}
