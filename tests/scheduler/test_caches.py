"""A scheduler that has followed a crowded cluster answers as one that has just been started on it."""

import random

import pytest
from msgspec.structs import replace

from tests.support.manifests import HOST, ZONE, budget, daemonset, deployment, node, priority_class, spread
from tests.support.sim import simulate
from twin.scheduler.cycle import Cycle, Placement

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


@pytest.mark.parametrize("first_seed", [0, 8])
def test_kept_plans_and_outlooks_answer_as_new_ones(first_seed):
    outcomes, nominees = set(), 0
    for seed in range(first_seed, first_seed + 8):
        sim = crowded(seed)
        for at in range(0, 140, 10):
            cluster = sim.to(at).cluster
            kept, new = Cycle.of(cluster), Cycle(cluster.copy())
            one_more = {pod.owner: replace(pod, name="next", node=None) for pod in cluster.pods.values() if pod.node}
            for pod in (*cluster.pods_on(None), *one_more.values()):
                found = answer(kept, pod)
                assert found == answer(new, pod), (seed, at, pod.name)
                outcomes.add(found[0])
            nominees += len(kept.cache.nominated)
    assert outcomes == {"placed", "preempting", "refused"}
    assert nominees
