"""Scenarios for the tests of the store, the service and the server."""

from tests.support.sim import deployment, spread

WEB = "deployment/web"


def outage(**fields):
    """Six pods under hard spread. Zone a fails at 60 s, and from 410 s its pods' replacements are Pending."""
    web = deployment("web", 6, topologySpreadConstraints=[spread("web")])
    cluster = {"nodeGroups": [{"name": "node", "count": 6, "zones": ["a", "b", "c"]}], "objects": [web]}
    timeline = [{"at": 60, "action": "fail", "zone": "a", "id": "outage", "actor": "cloud"}]
    return {"name": "outage", "cluster": cluster, "timeline": timeline, **fields}


def in_flight():
    """At 75 s a node's grace period, a drain that a budget holds back and a rollout are all under way."""
    scenario = outage(name="in-flight", expect=[{"workload": WEB, "at": 900, "serving": {"min": 6}}])
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "api"},
        "spec": {"minAvailable": "100%", "selector": {"matchLabels": {"app": "api"}}},
    }
    scenario["cluster"]["objects"] += [deployment("api", 6), budget]
    scenario["settings"] = {"podStartup": 10}
    scenario["timeline"] += [
        {"at": 62, "action": "drain", "node": "node-1"},
        {"at": 70, "action": "restart", "workload": WEB},
        {"at": 90, "action": "delete", "kind": "PodDisruptionBudget", "name": "api"},
        {"at": 600, "action": "recover", "zone": "a"},
    ]
    return scenario


def churn(steps, replicas=20):
    """Scales up or down every 10 s."""
    cluster = {"nodeGroups": [{"name": "node", "count": 10}], "objects": [deployment("web", replicas)]}
    timeline = [
        {"at": 10 * (step + 1), "action": "scale", "workload": WEB, "replicas": replicas * (2 - step % 2)}
        for step in range(steps)
    ]
    return {"name": "churn", "cluster": cluster, "timeline": timeline}


def endless():
    """One pod is evicted and put back every 10 s for ever, so an advance lasts for as long as a test needs."""
    tolerations = [{"key": "leaky", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 10}]
    group = {"name": "node", "count": 2, "taints": ["leaky:NoExecute"]}
    return {
        "name": "endless",
        "cluster": {"nodeGroups": [group], "objects": [deployment("web", 1, tolerations=tolerations)]},
    }
