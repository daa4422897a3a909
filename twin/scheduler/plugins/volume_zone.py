"""VolumeZone: a volume that carries zone or region labels keeps its pod there."""

from __future__ import annotations

import numpy as np

from twin.kube.objects import PersistentVolume, PersistentVolumeClaim
from twin.kube.selectors import OLD_REGION, OLD_ZONE, REGION, ZONE
from twin.scheduler.plugin import ClusterEvent, Filter, FixedFilter, PluginRequest, PreFilterFailure

# A volume's label -> the label that stands in for it on a node that lacks it.
_KEYS = {OLD_ZONE: ZONE, OLD_REGION: REGION, ZONE: ZONE, REGION: REGION}


def prepare_filter(request: PluginRequest) -> Filter | PreFilterFailure | None:
    if not request.pod.template.spec.volumes:
        return None
    cluster, columns, pod = request.cache.cluster, request.cache.columns, request.pod
    limits = []
    for source in filter(None, (volume.persistent_volume_claim for volume in pod.template.spec.volumes)):
        claim = cluster.view(PersistentVolumeClaim, pod.namespace, source.claim_name)
        if claim is None or not claim.spec.volume_name:
            continue
        volume = cluster.view(PersistentVolume, "", claim.spec.volume_name)
        if volume is None:
            return PreFilterFailure(f'persistentvolume "{claim.spec.volume_name}" not found', (ClusterEvent.STORAGE,))
        places = {key: [zone.strip() for zone in value.split("__")] for key, value in volume.metadata.labels.items()}
        limits += [(key, places[key]) for key in _KEYS if key in places and all(places[key])]
    if not limits:
        return None
    inside = np.ones(columns.size, dtype=np.bool_)
    for key, values in limits:
        own, stand_in = columns.label(key), columns.label(_KEYS[key])
        inside &= np.where(own.ids != 0, own.among(values), stand_in.among(values))
    unzoned = np.logical_and.reduce([columns.label(key).ids == 0 for key in _KEYS])
    return FixedFilter(
        [(inside | unzoned, "node(s) had no available volume zone")], ClusterEvent.STORAGE, ClusterEvent.NODE_LABELS
    )
