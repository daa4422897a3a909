"""Builders of scenarios and their parts, as a user would write them."""

from tests.support.manifests import budget, deployment, spread, tolerating
from tests.support.paths import CASES
from twin.kube.manifests.yaml import load_document

WEB = "deployment/web"
FAIL_A = {"at": 60, "action": "fail", "zone": "a"}
HEALED = {"workload": WEB, "at": "30m", "serving": {"min": 6}}
THREE_NODES = [{"name": "n", "count": 3, "zones": ["a", "b", "c"]}]


def at(seconds, action, **fields):
    """A timeline event."""
    return {"at": seconds, "action": action, **fields}


def scenario_of(nodes, objects=(), timeline=(), **fields):
    """A whole scenario. `nodes` is a list of node groups, or the size of one group named `worker`."""
    groups = [{"name": "worker", "count": nodes}] if isinstance(nodes, int) else nodes
    return {"cluster": {"nodeGroups": groups, "objects": list(objects)}, "timeline": list(timeline), **fields}


def zones(*objects, count=6, **group):
    """The `cluster` of a scenario, in three zones."""
    return {"nodeGroups": [{"name": "node", "count": count, "zones": ["a", "b", "c"], **group}], "objects": [*objects]}


def web(when="ScheduleAnyway", replicas=6, **fields):
    """The Deployment of `outage`, spread over zones."""
    return deployment("web", replicas, topologySpreadConstraints=[spread("web", when=when, **fields)])


def outage(when="ScheduleAnyway", *expect, timeline=(FAIL_A,)):
    """Six pods in three zones, of which zone a fails at 60 s."""
    return {"cluster": zones(web(when)), "timeline": list(timeline), "expect": list(expect)}


def hard_outage(**fields):
    """The outage under hard spread, with names. From 410 s the replacements of zone a's pods are Pending."""
    return {
        "name": "outage",
        **outage("DoNotSchedule", timeline=[FAIL_A | {"id": "outage", "actor": "cloud"}]),
        **fields,
    }


def in_flight():
    """At 75 s a node's grace period, a drain that a budget holds back and a rollout are all under way."""
    scenario = hard_outage(name="in-flight", expect=[{"workload": WEB, "at": 900, "serving": {"min": 6}}])
    scenario["cluster"]["objects"] += [deployment("api", 6), budget("api", minAvailable="100%")]
    scenario["settings"] = {"podStartup": 10}
    scenario["timeline"] += [
        at(62, "drain", node="node-1"),
        at(70, "restart", workload=WEB),
        at(90, "delete", kind="PodDisruptionBudget", name="api"),
        at(600, "recover", zone="a"),
    ]
    return scenario


def churn(steps, replicas=20):
    """Scales up or down every 10 s."""
    timeline = [at(10 * (step + 1), "scale", workload=WEB, replicas=replicas * (2 - step % 2)) for step in range(steps)]
    return scenario_of([{"name": "node", "count": 10}], [deployment("web", replicas)], timeline, name="churn")


def endless():
    """One pod is evicted and put back every 10 s for ever, so an advance lasts for as long as a test needs."""
    group = {"name": "node", "count": 2, "taints": ["leaky:NoExecute"]}
    return scenario_of([group], [deployment("web", 1, tolerations=[tolerating("leaky", 10)])], name="endless")


def recorded(name):
    """The scenario of a timeline that was recorded from a real control plane."""
    return load_document((CASES / "timelines" / f"{name}.yaml").read_bytes())["scenario"]
