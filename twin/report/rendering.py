"""Renders the HTML templates."""

from __future__ import annotations

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from twin.kube.wording import counted, listed
from twin.scenario.times import format_duration, wall_clock


def render(template: str, **values: object) -> str:
    # A lone surrogate in a user's text could not be written as UTF-8.
    return _environment().get_template(template).render(values).encode(errors="replace").decode()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("twin.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "ms": format_duration,
        "seconds": lambda seconds: format_duration(round(seconds * 1000)),
        "clock": wall_clock,
        "number": "{:,}".format,
        "counted": counted,
        "listed": listed,
    }
    return environment
