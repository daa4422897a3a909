"""Seeded clusters in which pods are refused, preempt and wait."""

import random

from msgspec.structs import replace

from tests.support.manifests import HOST, ZONE, budget, daemonset, deployment, node, priority_class, spread
from tests.support.sim import simulate
from twin.scheduler.cycle import Placement

APPS = "abcde"


def crowded(seed):
    """More pods than fit, of several priorities and with rules about each other, under changing nodes and budgets."""
    chance = random.Random(seed)

    def rules(app):
        about = [{"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": chance.choice(APPS)}}}]
        required = {"requiredDuringSchedulingIgnoredDuringExecution": about}
        return chance.choice(
            [
                {},
                {"nodeSelector": {ZONE: "a"}},
                {"tolerations": [{"key": "x", "operator": "Exists"}]},
                {"topologySpreadConstraints": [spread(app, nodeTaintsPolicy=chance.choice(["Honor", "Ignore"]))]},
                {"affinity": {"podAntiAffinity": required}},
                {"affinity": {"podAffinity": required}},
            ]
        )

    def event(at):
        app, name = chance.choice(APPS), f"n{chance.randrange(5)}"
        return {"at": at, "optional": True} | chance.choice(
            [
                *[{"action": "scale", "workload": f"deployment/{app}", "replicas": chance.randrange(9)}] * 4,
                {"action": "taint", "node": name, "add": [f"{chance.choice('xyz')}={at}:NoSchedule"]},
                {"action": "cordon", "node": name},
                {"action": "delete", "kind": "Node", "name": name},
                {"action": "apply", "objects": [node(f"new-{at}", {ZONE: "b"})]},
                {"action": "apply", "objects": [budget(app, maxUnavailable=chance.randrange(2))]},
            ]
        )

    objects = [node(f"n{number}", {ZONE: "ab"[number % 2]}) for number in range(5)]
    objects += [priority_class(f"p{value}", value) for value in range(3)]
    objects += [daemonset("agent", cpu="600m", priorityClassName="p2")]
    for app in APPS:
        size = {"cpu": chance.choice(["900m", "1700m"]), "priorityClassName": f"p{chance.randrange(3)}"}
        objects.append(deployment(app, 3, **size, **rules(app)))
    settings = {"kubernetes": chance.choice(["1.31", "1.34"])}
    return simulate([], objects, [event(at) for at in range(10, 130, 10)], settings=settings)


def answer(cycle, pod):
    result = cycle.attempt(pod)
    if isinstance(result, Placement):
        return "placed", cycle.cache.columns.node(result.slot).name, result.totals_checksum
    victims = [victim.name for victim in result.candidate.victims] if result.candidate else []
    return "preempting" if victims else "refused", result.message, victims


def pods_to_try(cluster):
    """Those that wait, and one more of each owner's."""
    one_more = {pod.owner: replace(pod, name="next", node=None) for pod in cluster.pods.values() if pod.node}
    return [*cluster.pods_on(None), *one_more.values()]
