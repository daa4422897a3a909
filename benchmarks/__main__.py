from __future__ import annotations

import argparse

from benchmarks import ceiling, growth, harness, throughput

BENCHMARKS = {
    "throughput": throughput.measure,
    "ceiling": ceiling.measure,
    "harness": harness.measure,
    "distinct": growth.distinct_pods,
    "preemption": growth.preemptions,
    "import": growth.import_dump,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", formatter_class=argparse.RawTextHelpFormatter)
parser.epilog = "\n".join(f"  {name:12}{measure.__doc__}" for name, measure in BENCHMARKS.items())
parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
names = parser.parse_args().names or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark is named {min(unknown)}")
for name in names:
    print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
    for what, figure in BENCHMARKS[name]():
        print(f"  {what:58}{figure}", flush=True)
