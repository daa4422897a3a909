"""What is asked of a scenario, once by the release that freezes it and again by every later one."""

import json
import subprocess
from collections import Counter

from tests.compatibility.stories import CUT_S, fork
from tests.support.server import TWIN, clean_environment

END_S = 1500
_FUTURE_S = (CUT_S + 1, 150, 250, 500, END_S)


def answers(server, path, routes):
    return {route: server.http.get(f"{path}/{route}".rstrip("/")).raise_for_status().json() for route in routes}


def past(server, path):
    routes = ["", "events", "decisions", "summary", "verdict"]
    routes += [f"{route}?at={at}" for route in ("pods", "nodes", "workloads") for at in (30, CUT_S)]
    last_of_its_sort = {(each["workload"], each["outcome"]): each for each in server.items(f"{path}/decisions")}
    routes += [f"decisions/{each['seq']}" for each in last_of_its_sort.values()]
    pods = server.items(f"{path}/pods")
    routes += [f"pods/{pod['namespace']}/{pod['name']}/why?fixes=false" for pod in pods if not pod["node"]]
    routes += [f"distribution/history?namespace={pod['namespace']}&workload={pod['workload']}" for pod in pods]
    return answers(server, path, dict.fromkeys(routes))


def outcome(server, path):
    """Goes on to the end. A later release may break ties or word things in another way, so this has neither."""
    before = {_identity(pod) for pod in server.items(f"{path}/pods")}
    server.post(f"{path}/advance", {"to": END_S})
    kept = Counter(pod["workload"] for pod in server.items(f"{path}/pods") if _identity(pod) in before)
    return {
        **answers(server, path, [f"workloads?at={at}" for at in _FUTURE_S]),
        "pods kept": sorted(map(list, kept.items())),
        "nodes": len(server.items(f"{path}/nodes")),
        "events": [event["status"] for event in server.items(f"{path}/events")],
        "verdict": _judgement(server.get(f"{path}/verdict")),
    }


def outcomes(server, story):
    """In each of the story's forks, and then in the scenario itself."""
    forks = [outcome(server, fork(server, story["path"], body)) for body in story["forks"]]
    return {"forks": forks, "itself": outcome(server, story["path"])}


def twin(*arguments):
    done = subprocess.run([*TWIN, *arguments], env=clean_environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run(file):
    return json.loads(twin("run", file, "-o", "json"))


def _identity(pod):
    """A StatefulSet's new pod has the name of the old one."""
    return pod["namespace"], pod["name"], pod["createdAt"]


def _judgement(verdict):
    facts = ("status", "firstViolationAt", "observed")
    return {"passed": verdict["passed"], "items": [{key: item[key] for key in facts} for item in verdict["items"]]}
