"""Nodes, from and to their manifests."""

from __future__ import annotations

from collections import defaultdict

import msgspec

from twin.cluster.cluster import Cluster
from twin.cluster.objects import Node
from twin.cluster.stamps import condition_of, time_of
from twin.kube.quantity import amount, format_amount
from twin.kube.shared import Document, Json
from twin.kube.taints import Taint

_OWN_FIELDS = {
    "metadata": ("name", "labels", "annotations"),
    "spec": ("taints", "unschedulable"),
    "status": ("allocatable", "conditions", "images"),
}
_READY_STATUS = {"Ready": "True", "NotReady": "False", "Unknown": "Unknown"}


def node_from_manifest(cluster: Cluster, manifest: Json, epoch_ms: int | None = None) -> Node:
    """A node's record, to be stored at once. One whose readiness is Unknown counts as cut off until a `recover`."""
    metadata, spec, status = manifest["metadata"], manifest.get("spec", {}), manifest.get("status", {})
    old = cluster.nodes.get(metadata["name"])
    ready = condition_of(manifest, "Ready").get("status", "True")
    room = status.get("allocatable") or status.get("capacity", {})
    failed_ms = old.failed_ms if old and old.failed_ms is not None else cluster.now_ms
    return Node(
        name=metadata["name"],
        ordinal=old.ordinal if old else cluster.next_ordinal(),
        created_ms=old.created_ms if old else time_of(cluster, metadata.get("creationTimestamp"), epoch_ms),
        labels=dict(metadata.get("labels", {})),
        annotations=dict(metadata.get("annotations", {})),
        taints=msgspec.convert(spec["taints"], tuple[Taint, ...]) if "taints" in spec else (),
        unschedulable=spec.get("unschedulable", False),
        allocatable={name: amount(name, value) for name, value in room.items()},
        images={
            name: image.get("sizeBytes", 0) for image in status.get("images", ()) for name in image.get("names", ())
        },
        condition="Ready" if ready == "True" else "NotReady" if ready == "False" else "Unknown",
        failed_ms=None if ready in ("True", "False") else failed_ms,
        manifest=_remainder(manifest),
        copied_from=old.copied_from if old else "",
    )


def node_manifest(cluster: Cluster, node: Node) -> Json:
    names_by_size = defaultdict(list)
    for name, size in sorted(node.images.items()):
        names_by_size[size].append(name)
    rest = node.manifest.json() if node.manifest else {}
    status, ready = rest.get("status", {}), {"type": "Ready", "status": _READY_STATUS[node.condition]}
    metadata = {"name": node.name, "labels": dict(node.labels), "annotations": dict(node.annotations)}
    spec = {"taints": msgspec.to_builtins(list(node.taints)), "unschedulable": node.unschedulable}
    status |= {
        "allocatable": {name: format_amount(name, value) for name, value in node.allocatable.items()},
        "conditions": [*status.get("conditions", ()), ready],
        "images": [{"names": names, "sizeBytes": size} for size, names in names_by_size.items()],
    }
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": rest.get("metadata", {}) | metadata,
        "spec": rest.get("spec", {}) | spec,
        "status": status,
    }


def _remainder(manifest: Json) -> Document | None:
    """What the record's own fields do not hold."""
    rest = {}
    for section, own in _OWN_FIELDS.items():
        rest[section] = kept = dict(manifest.get(section, ()))
        for field in own:
            kept.pop(field, None)
    if others := [found for found in manifest.get("status", {}).get("conditions", ()) if found.get("type") != "Ready"]:
        rest["status"]["conditions"] = others
    return Document.of(rest) if any(rest.values()) else None
