"""From parsed structs back to the form that users write."""

from __future__ import annotations

from typing import Any

import msgspec

from twin.kube.decoding import wire_fields
from twin.scenario.model import Settings
from twin.scenario.times import seconds

# Written even when they hold the default: their absence would read, or parse, differently.
_ALWAYS_WRITTEN = {
    ("version", "Scenario"),
    ("count", "NodeGroup"),
    ("namespace", "Expectation"),
    ("objects", "Apply"),
}


def to_wire(value: Any) -> Any:
    """A scenario, event, expectation or settings (or a list of them), with times in seconds and defaults left out.

    Parsing the result gives the value again. Manifests are shared with `value`, not copied.
    """
    if isinstance(value, list):
        return [to_wire(item) for item in value]
    if not isinstance(value, msgspec.Struct):
        return value
    wire: dict[str, Any] = {}
    config = value.__struct_config__
    for attribute, key, is_time, default, _ in wire_fields(type(value)).values():
        item = getattr(value, attribute)
        if isinstance(value, Settings) and key == "nodeMonitorGracePeriod" and item is not None:
            default = value.release.node_monitor_grace_period_ms
        if config.tag_field and key == "at":
            wire |= {key: seconds(item), config.tag_field: config.tag}
        elif item != default or (key, type(value).__name__) in _ALWAYS_WRITTEN:
            wire[key] = seconds(item) if is_time and item is not None else to_wire(item)
    return wire
