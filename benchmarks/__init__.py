"""Measures the figures of docs/performance.md. Run `python -m benchmarks` from the root, on a quiet machine."""

import sys
from pathlib import Path

# The scripts of reference/ import each other by bare name.
sys.path.append(str(Path(__file__).parent.parent / "reference"))
