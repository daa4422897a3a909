"""The assumptions that a verdict rests on, as sentences."""

from __future__ import annotations

from collections.abc import Sequence

from twin.cluster.state import Config
from twin.controllers.nodes.pod_timing import default_assumptions
from twin.kube.wording import listed
from twin.scenario.events import Deschedule, Event, Fail
from twin.scenario.wire import to_wire


def assumptions_of(config: Config, events: Sequence[Event]) -> list[str]:
    if config.recording:
        return ["This is a recording: pods appear, land and go as they were seen to, and nothing is simulated."]
    settings, kinds = config.settings, {type(event) for event in events}
    # Engine 1 noted no assumptions as it ran.
    found = default_assumptions(settings) if config.engine == 1 else []
    found.append("Ties are broken by the seed; a real cluster may break them another way.")
    changed = [name for name in to_wire(settings) if name not in ("podStartup", "podShutdown", "horizon")]
    exceptions = f", but for {listed(changed, len(changed))}" if changed else ""
    found.append(f"The scheduler and the controllers are set as Kubernetes 1.34 is by default{exceptions}.")
    if Fail in kinds:
        found.append("A failed node stops serving at once, while the control plane stays up.")
    if Deschedule in kinds or settings.descheduler:
        found.append("The descheduler follows its documentation; it was not compared with a real one.")
    if any(group.autoscale for group in config.node_groups):
        found.append(
            "Node autoscaling follows Cluster Autoscaler's documentation; it was not compared with a real one."
        )
    elif Fail in kinds:
        found.append("No node is added unless the timeline adds it: no node group has `autoscale`.")
    return found
