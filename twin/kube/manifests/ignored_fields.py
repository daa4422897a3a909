"""The fields of modelled kinds that can bear on placement or availability, and that the twin does not act on.

tests/kube/test_fields.py sorts every other field of the schema into modelled or without effect.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from twin.kube.releases.schema import api_types, item_type
from twin.kube.shared import Json


class Ignored(NamedTuple):
    """The warning for a field, and when it is due."""

    message: str
    matters: Callable[[Any, Json], object] = lambda value, holder: value


_SAFE_SYSCTLS = ("kernel.shm_rmid_forced", "net.ipv4.ping_group_range", "net.ipv4.tcp_syncookies")
_SAFE_SYSCTL_PREFIXES = (
    "net.ipv4.ip_local_",
    "net.ipv4.ip_unprivileged_",
    "net.ipv4.tcp_keepalive_",
    "net.ipv4.tcp_fin_",
)
_DISKS = (
    *("awsElasticBlockStore", "azureDisk", "cinder", "fc", "flocker", "gcePersistentDisk", "iscsi"),
    *("photonPersistentDisk", "portworxVolume", "rbd", "scaleIO", "storageos", "vsphereVolume"),
)


def _has_unsafe_sysctl(sysctls: list[Json], _: Json) -> bool:
    names = (sysctl.get("name", "").replace("/", ".") for sysctl in sysctls)
    safe = (*_SAFE_SYSCTLS, "net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem")
    return any(name not in safe and not name.startswith(_SAFE_SYSCTL_PREFIXES) for name in names)


_INLINE_DISK = Ignored(
    "disks named directly in a pod's volumes are not modelled, so they neither pin a pod nor conflict"
)
_COPIED = Ignored(
    "a claim's data source is not modelled, so its volume is ready at once, in any zone",
    lambda source, spec: source and not spec.get("volumeName"),
)

IGNORED: dict[tuple[str, str], Ignored] = {
    ("PodSpec", "resourceClaims"): Ignored("resourceClaims are not modelled, so devices do not limit where pods go"),
    ("PodSpec", "readinessGates"): Ignored(
        "readinessGates are not modelled, so pods turn Ready without waiting for them"
    ),
    ("PodSecurityContext", "sysctls"): Ignored(
        "unsafe sysctls are taken to be allowed on every node; a kubelet that does not allow them refuses the pod",
        _has_unsafe_sysctl,
    ),
    **{("Volume", disk): _INLINE_DISK for disk in _DISKS},
    ("PersistentVolumeClaimSpec", "dataSource"): _COPIED,
    ("PersistentVolumeClaimSpec", "dataSourceRef"): _COPIED,
    ("CSIDriverSpec", "storageCapacity"): Ignored("a driver's storage capacity is not modelled, so it never runs out"),
}


def ignored_fields(value: Any, type_name: str) -> list[str]:
    """The warnings for the ignored fields in a clean manifest, or in a part of that type."""
    messages, fields = [], _fields_to_visit(type_name)
    for holder in value if isinstance(value, list) else (value,):
        if fields.keys().isdisjoint(holder):
            continue
        for field, inner_type in fields.items():
            if (inner := holder.get(field)) is None:
                continue
            if (ignored := IGNORED.get((type_name, field))) is None:
                messages += ignored_fields(inner, inner_type)
            elif ignored.matters(inner, holder):
                messages.append(ignored.message)
    return messages


@cache
def _fields_to_visit(type_name: str) -> dict[str, str]:
    """The fields of a type that are ignored or lead to one that is, with their types. So a dump is not walked whole."""
    fields = ((field, item_type(kind)) for field, kind in api_types().get(type_name, {}).items())
    return {field: kind for field, kind in fields if (type_name, field) in IGNORED or _fields_to_visit(kind)}
