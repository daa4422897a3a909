"""The ScaledObjects of a cluster, and what KEDA remembers of each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

import msgspec

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Resource
from twin.cluster.record import Record
from twin.controllers.autoscaling.scale_target import target_key
from twin.kube.keda import SCALED_OBJECT, ScaledObject
from twin.kube.shared import Document


class ScalerState(Record, frozen=True, kw_only=True):
    """What KEDA remembers of one ScaledObject."""

    stored_as: ClassVar[str] = "scaler-state"
    bookkeeping: ClassVar[bool] = True

    scaled_object: str  # the resource's key
    created_ms: int
    target: str  # the workload's key
    original_replicas: int
    autoscaler: str = ""  # its name
    restores: bool = False
    digest: str = ""  # of what it asked for at the last look
    polls_since_ms: int = 0
    was_active: bool = False  # at the last poll, and so at each skipped one
    last_active_ms: int | None = None
    failing_since_ms: int | None = None
    paused_autoscaler: Document | None = None  # the one that a pause deleted, for the names of its metrics

    @property
    def key(self) -> str:
        return self.scaled_object


def scaled_objects(cluster: Cluster, namespace: str | None = None) -> Iterator[tuple[str, ScaledObject]]:
    """Those that can be read, each after the key of its target."""
    for resource in cluster.resources(SCALED_OBJECT, namespace):
        if key := target_key_of(resource):
            yield key, resource.manifest.view(ScaledObject)


def target_key_of(resource: Resource) -> str:
    """Empty for a ScaledObject that cannot be read."""
    with suppress(msgspec.ValidationError):
        return target_key(resource.namespace, resource.manifest.view(ScaledObject).target)
    return ""
