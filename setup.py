"""Builds the scheduler's loops in C. pyproject.toml has all the rest, but cannot name NumPy's headers."""

import numpy
from setuptools import Extension, setup

KERNEL = "twin/scheduler/kernel"

loops = Extension(
    "twin.scheduler.kernel._loops",
    sources=[f"{KERNEL}/{name}.c" for name in ("columns", "module", "scores", "selection")],
    depends=[f"{KERNEL}/loops.h"],
    include_dirs=[numpy.get_include()],
    # A fused multiply and add rounds otherwise than NumPy and Go's two steps do.
    extra_compile_args=["-O3", "-ffp-contract=off", "-fvisibility=hidden"],
    optional=True,  # with no compiler, NumPy does the same work
)
setup(ext_modules=[loops])
