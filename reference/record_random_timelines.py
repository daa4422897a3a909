"""Plays the timelines of random_timelines.py twice each on the real control plane, and writes them as cases.

    KUBE_BIN=... python reference/record_random_timelines.py --first-seed 100 --count 12 --out tests/cases/timelines

The cluster is looked at every second. A workload is probed at the ends of each stretch in which none of its pods
changed in either run, less a margin. A row keeps the values on which the runs agree, but no messages, which go stale.
"""

from __future__ import annotations

import argparse
import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import yaml
from kubelet import is_ready
from random_timelines import WITH_VOLUMES, Timeline, generate
from record_timeline import Stage, observe, pods_of, retried
from stand_in import Json

MARGIN, MARGIN_AFTER_FAILURE = 4, 15
DRIFT = 2  # seconds that polling for a volume's binding and attachment adds to each pod's start
RUNS = 2
FIELDS = ("ready", "pending", "terminating", "domains")

Sample = dict[str, tuple[list[str], Json]]  # by "namespace workload": the state of each pod, and the row


def _sample(at: int, nodes: list[Json], pods: list[Json], subjects: set[str]) -> Sample:
    def state(pod: Json) -> str:
        meta, place = pod["metadata"], f"{pod['spec'].get('nodeName')} {pod['status']['phase']}"
        return f"{meta['name']} {meta['uid']} {place} ready={is_ready(pod)} deleted={'deletionTimestamp' in meta}"

    sample = {}
    for subject in subjects:
        namespace, workload = subject.split()
        probe = {"at": at, "namespace": namespace, "workload": workload}
        sample[subject] = [state(pod) for pod in pods_of(probe, pods)], observe(probe, nodes, pods)
    return sample


def play(timeline: Timeline) -> list[Sample]:
    """One sample for each second."""
    objects = timeline.scenario["cluster"]["objects"]
    workloads = [item for item in objects if {"template", "jobTemplate"} & set(item.get("spec", ()))]
    subjects = {f"{w['metadata']['namespace']} {w['kind'].lower()}/{w['metadata']['name']}" for w in workloads}
    samples = []
    with ExitStack() as stack:
        stage = Stage(stack, timeline.scenario)
        nodes = stage.player.items("Node")
        for at in range(timeline.duration + 1):
            stage.sleep_until(at)
            for event in timeline.scenario["timeline"]:
                if event["at"] == at:
                    stage.play(event)
            samples.append(_sample(at, nodes, stage.player.items("Pod"), subjects))
            stage.check(at)
    return samples


def steady_rows(timeline: Timeline, runs: list[list[Sample]]) -> list[Json]:
    failures = [event["at"] for event in timeline.scenario["timeline"] if event["action"] == "fail"]

    def agreed(subject: str, at: int) -> Json:
        """The values at a time, if the workload is steady around it."""
        margin = MARGIN_AFTER_FAILURE if any(at > failure for failure in failures) else MARGIN
        if not margin <= at <= timeline.duration - margin:
            return {}
        # The delays add up along a chain of pods, and only ever make the real cluster later.
        started = {state.split()[1] for sample in runs[0][: at + 1] for state in sample[subject][0]}
        ahead = margin + (DRIFT * len(started) if subject.split()[0] in WITH_VOLUMES else 0)
        if any(
            run[near][subject][0] != run[at][subject][0]
            for run in runs
            for near in range(at - margin, min(at + ahead, timeline.duration) + 1)
        ):
            return {}
        first, *others = (run[at][subject][1] for run in runs)
        return {field: first[field] for field in FIELDS if all(row[field] == first[field] for row in others)}

    rows = []
    for subject in sorted(runs[0][0]):
        values = {at: agreed(subject, at) for at in range(timeline.duration)}
        for kept, stretch in itertools.groupby(values, values.get):
            times = list(stretch)
            for at in [] if not kept else [times[0], times[-1]] if len(times) > 8 else [times[len(times) // 2]]:
                row = runs[0][at][subject][1]
                rows.append({field: row[field] for field in ("at", "namespace", "workload", "key")} | kept)
    return sorted(rows, key=lambda row: row["at"])


def as_case(timeline: Timeline, rows: list[Json]) -> str:
    def flow(value: object) -> str:
        return yaml.safe_dump(json.loads(json.dumps(value)), default_flow_style=True, sort_keys=False, width=10_000)

    def listed(indent: int, items: list[Json]) -> str:
        return "".join(f"{' ' * indent}- {flow(item)}" for item in items)

    scenario = timeline.scenario
    return (
        f"about: A random timeline with the features {', '.join(timeline.features)}.\n"
        f"scenario:\n  name: {scenario['name']}\n  start: '{scenario['start']}'\n"
        f"  settings: {flow(scenario['settings'])}"
        f"  cluster:\n    nodeGroups: {flow(scenario['cluster']['nodeGroups'])}"
        f"    objects:\n{listed(6, scenario['cluster']['objects'])}"
        f"  timeline:\n{listed(4, scenario['timeline'])}"
        f"runs: {RUNS}\nobserved:\n{listed(2, rows)}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first-seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--out", type=Path, required=True, help="the folder for the cases")
    parser.add_argument("--samples", type=Path, help="a folder for every second of every run, to study a difference")
    parser.add_argument("--parallel", type=int, default=4, help="control planes at once (default: 4)")
    arguments = parser.parse_args()
    timelines = [generate(arguments.first_seed + index) for index in range(arguments.count)]
    failed = False
    with ThreadPoolExecutor(arguments.parallel) as pool:
        jobs = [[pool.submit(retried, play, each, each.scenario["name"]) for _ in range(RUNS)] for each in timelines]
        for timeline, own in zip(timelines, jobs, strict=True):
            name = timeline.scenario["name"]
            if errors := [error for job in own if (error := job.exception())]:
                print(f"{name}: FAILED: {errors[0]!r}", flush=True)
                failed = True
                continue
            runs = [job.result() for job in own]
            if arguments.samples:
                (arguments.samples / f"{name}.json").write_text(json.dumps(runs))
            (arguments.out / f"{name}.yaml").write_text(as_case(timeline, steady_rows(timeline, runs)))
            print(f"{name}: recorded", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
