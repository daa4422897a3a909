"""VolumeBinding: the node must reach the pod's bound volumes, and be able to get one for each claim that waits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from twin.apiserver.binding import bind_claim, select_node
from twin.cluster.objects import Resource
from twin.cluster.volumes import free_volumes, is_bound
from twin.kube.objects import NO_PROVISIONER, SELECTED_NODE, PersistentVolume, PersistentVolumeClaim, StorageClass
from twin.kube.selectors import NodeSelector, NodeSelectorTerm, Requirement
from twin.scheduler.cache.columns import Ints, Mask, NodeColumns
from twin.scheduler.plugin import ClusterEvent, Filter, FixedFilter, PluginRequest, PreFilterFailure

_NO_VOLUME = -1


class _UnboundClaim(NamedTuple):
    claim: Resource
    volumes: list[Resource]
    choice: Ints  # for each node, the place in `volumes` of the one it would take


class _Binding(FixedFilter):
    lists_every_reason = True

    def __init__(self, request: PluginRequest, bound: list[PersistentVolumeClaim], unbound: list[Resource]) -> None:
        self._cluster, self._columns = request.cache.cluster, request.cache.columns
        self._waiting: list[_UnboundClaim] = []
        reachable, suppliable, known = (np.ones(self._columns.size, dtype=np.bool_) for _ in range(3))
        for claim in bound:
            volume = self._cluster.view(PersistentVolume, "", claim.spec.volume_name)
            if volume is None:
                known[:] = False
            else:
                reachable &= _reach(self._columns, volume)
        for resource in sorted(unbound, key=lambda resource: resource.manifest.view(PersistentVolumeClaim).size):
            suppliable &= self._supply(resource)
        rules = [
            (reachable, request.release.volume_node_conflict),
            (suppliable, "node(s) didn't find available persistent volumes to bind"),
            (known, "node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)"),
        ]
        super().__init__(rules, ClusterEvent.STORAGE, ClusterEvent.NODE_LABELS)

    def _supply(self, resource: Resource) -> Mask:
        """The nodes on which this claim gets a volume: a free one that no earlier claim takes, or a new one."""
        claim, columns = resource.manifest.view(PersistentVolumeClaim), self._columns
        provisionable = _provisionable(columns, self._cluster.view(StorageClass, "", claim.storage_class))
        if SELECTED_NODE in claim.metadata.annotations:
            return provisionable & columns.named([claim.metadata.annotations[SELECTED_NODE]])
        volumes, choice = free_volumes(self._cluster, resource), np.full(columns.size, _NO_VOLUME)
        for place, volume in enumerate(volumes):
            takers = (choice == _NO_VOLUME) & _reach(columns, volume.manifest.view(PersistentVolume))
            for earlier in self._waiting:
                if volume in earlier.volumes:
                    takers &= earlier.choice != earlier.volumes.index(volume)
            choice[takers] = place
        self._waiting.append(_UnboundClaim(resource, volumes, choice))
        return provisionable | (choice > _NO_VOLUME)

    def reserve(self, slot: int) -> None:
        for claim, volumes, choice in self._waiting:
            if choice[slot] != _NO_VOLUME:
                bind_claim(self._cluster, claim, volumes[choice[slot]])
            else:
                select_node(self._cluster, claim, self._columns.node(slot).name)


def _reach(columns: NodeColumns, volume: PersistentVolume) -> Mask:
    required = volume.spec.node_affinity.required
    return columns.live if required is None else columns.matching(required)


def _provisionable(columns: NodeColumns, storage: StorageClass | None) -> Mask:
    if storage is None or storage.provisioner in ("", NO_PROVISIONER):
        return np.zeros(columns.size, dtype=np.bool_)
    terms = tuple(
        NodeSelectorTerm(
            match_expressions=tuple(
                Requirement(key=allowed.key, operator="In", values=allowed.values)
                for allowed in term.match_label_expressions
            )
        )
        for term in storage.allowed_topologies
    )
    return columns.matching(NodeSelector(node_selector_terms=terms)) if terms else columns.live


def prepare_filter(request: PluginRequest) -> Filter | PreFilterFailure | None:
    cluster, pod = request.cache.cluster, request.pod
    if not pod.template.spec.volumes:
        return None
    named = {v.persistent_volume_claim.claim_name for v in pod.template.spec.volumes if v.persistent_volume_claim}
    bound, unbound, immediate = [], [], False
    for name in dict.fromkeys(pod.template.claim_names(pod.name)):
        resource = cluster.resource("PersistentVolumeClaim", pod.namespace, name)
        if resource is None:
            missing = f'persistentvolumeclaim "{name}" not found'
            awaited = f'waiting for ephemeral volume controller to create the persistentvolumeclaim "{name}"'
            return PreFilterFailure(missing if name in named else awaited, (ClusterEvent.STORAGE,))
        claim = resource.manifest.view(PersistentVolumeClaim)
        if claim.metadata.deletion_timestamp is not None:
            return PreFilterFailure(f'persistentvolumeclaim "{name}" is being deleted', (ClusterEvent.STORAGE,))
        if is_bound(cluster, claim):
            bound.append(claim)
        elif claim.spec.volume_name:
            immediate = True
        else:
            unbound.append(resource)
            storage = cluster.view(StorageClass, "", claim.storage_class)
            immediate |= storage is None or storage.volume_binding_mode != "WaitForFirstConsumer"
    if immediate:
        return PreFilterFailure("pod has unbound immediate PersistentVolumeClaims", (ClusterEvent.STORAGE,))
    return _Binding(request, bound, unbound) if bound or unbound else None
