"""`apply` and `patch`."""

from __future__ import annotations

from twin.apiserver.apply import apply_object, prune
from twin.apiserver.errors import Refused
from twin.apiserver.registry import get_object, loading_order
from twin.apiserver.updates import patch_object
from twin.cluster.cluster import Cluster
from twin.controllers.workloads.adoption import adopt_replica_sets
from twin.kube.selectors import EVERYTHING, parse_selector
from twin.kube.wording import shortened
from twin.scenario.events import Apply, Patch

_MAX_REASONS = 10


def apply(cluster: Cluster, event: Apply) -> None:
    """Applies each object of the event.

    Like kubectl, it goes on past an object that is refused, and then fails without pruning.
    """
    reasons = []
    for manifest in sorted(event.objects, key=loading_order):
        try:
            apply_object(cluster, manifest, keep_replicas=event.keep_replicas)
        except Refused as refusal:
            reasons.append(str(refusal))
    if any(manifest["kind"] in ("Deployment", "ReplicaSet") for manifest in event.objects):
        adopt_replica_sets(cluster)
    if reasons:
        raise Refused("; ".join(shortened(reasons, _MAX_REASONS)))
    if event.prune:
        selector = EVERYTHING if event.prune is True else parse_selector(event.prune)
        prune(cluster, event.objects, selector, f"the pruning of event {event.id}")


def patch(cluster: Cluster, event: Patch) -> None:
    patch_object(cluster, get_object(cluster, event.kind, event.namespace, event.name), event.patch, event.type)
