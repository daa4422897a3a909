"""CloudNativePG: a Cluster owns its instances' pods and claims, and has a budget for each role."""

from __future__ import annotations

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from twin.kube.objects import Metadata
from twin.kube.operators.description import (
    HOSTNAME,
    NO_PRIVILEGES,
    UNKNOWN_IMAGE,
    Child,
    Operator,
    PodSetStyle,
    Size,
    Source,
    budget,
    claim_template,
    picked,
    pod_template,
    read,
)
from twin.kube.shared import Api, Json

_CLUSTER, _ROLE = "cnpg.io/cluster", "cnpg.io/instanceRole"
_REQUIRED, _PREFERRED = (f"{word}DuringSchedulingIgnoredDuringExecution" for word in ("required", "preferred"))
_POD_FIELDS = ("priorityClassName", "schedulerName", "topologySpreadConstraints")
_SECURITY = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
_LEFT_OUT = {
    "plugins": "their sidecars take no room",
    "failoverDelay": "a replica is promoted at once",
    "ephemeralVolumeSource": "scratch space needs no claim",
}


def _claim_name(volume: str, pod: str) -> str:
    return pod if volume == "pgdata" else f"{pod}-{volume.removeprefix('pg-')}"


POD_SET = PodSetStyle(
    first_id=1,
    name_labels=("cnpg.io/instanceName",),
    claim_name=_claim_name,
    family_label=_CLUSTER,
    joins_in_turn=True,
    role_labels=(_ROLE, "role"),
)


class _Storage(Api, frozen=True):
    size: str | None = None
    storage_class: str | None = None
    pvc_template: Json = {}


class _Tablespace(Api, frozen=True):
    name: str
    storage: _Storage


class _Affinity(Api, frozen=True):
    enable_pod_anti_affinity: bool = True
    pod_anti_affinity_type: Literal["", "preferred", "required"] = ""
    topology_key: str = ""
    node_selector: Json = {}
    node_affinity: Json = {}
    tolerations: list[Json] = []
    additional_pod_affinity: Json = {}
    additional_pod_anti_affinity: dict[str, list[Json]] = {}


class _Maintenance(Api, frozen=True):
    in_progress: bool = False
    reuse_pvc: bool = msgspec.field(default=True, name="reusePVC")


class _Spec(Api, frozen=True):
    storage: _Storage
    instances: Annotated[int, Meta(ge=1, lt=2**31)] = 1
    image_name: str = UNKNOWN_IMAGE
    resources: Json = {}
    wal_storage: _Storage | None = None
    tablespaces: tuple[_Tablespace, ...] = ()
    affinity: _Affinity = _Affinity()
    inherited_metadata: Metadata = Metadata()
    stop_delay: Size = 1800
    enable_pdb: bool = msgspec.field(default=True, name="enablePDB")
    node_maintenance_window: _Maintenance = _Maintenance()
    primary_update_strategy: Literal["unsupervised", "supervised"] = "unsupervised"


def _children(source: Source) -> list[Child] | None:
    if source.annotations.get("cnpg.io/reconciliationLoop") == "disabled":
        return None
    given = source.manifest.get("spec", {})
    spec = read(given, _Spec, "spec")
    source.leave_out(given, _LEFT_OUT)
    source.leave_out(source.annotations, {"cnpg.io/fencedInstances": "they stay Ready"})
    disks = {"pgdata": spec.storage} | ({"pg-wal": spec.wal_storage} if spec.wal_storage else {})
    disks |= {f"tbs-{each.name.lower().replace('_', '-')}": each.storage for each in spec.tablespaces}
    workload = {
        "replicas": 0 if source.annotations.get("cnpg.io/hibernation") == "on" else spec.instances,
        "selector": {"matchLabels": {_CLUSTER: source.name}},
        "template": _template(source, spec, given),
        "volumeClaimTemplates": [
            claim_template(name, disk.pvc_template, disk.size, disk.storage_class) for name, disk in disks.items()
        ],
    }
    rules = {"ownedVolumes": list(disks), "sparesPrimary": spec.primary_update_strategy == "supervised"}
    custom = source.manifest["apiVersion"], "Cluster"
    return [Child("StatefulSet", source.name, workload, custom, "PodSet", rules), *_budgets(source, spec)]


def _template(source: Source, spec: _Spec, given: Json) -> Json:
    labels = {
        _CLUSTER: source.name,
        "cnpg.io/podRole": "instance",
        "app.kubernetes.io/name": "postgresql",
        "app.kubernetes.io/instance": source.name,
        "app.kubernetes.io/component": "database",
        "app.kubernetes.io/managed-by": "cloudnative-pg",
    }
    postgres = {"name": "postgres", "image": spec.image_name, "resources": spec.resources}
    pod = picked(given, _POD_FIELDS) | {
        "containers": [postgres | {"securityContext": NO_PRIVILEGES}],
        "volumes": [{"name": "scratch-data", "emptyDir": {}}],
        "securityContext": _SECURITY,
        "affinity": _affinity(source.name, spec.affinity),
        "nodeSelector": spec.affinity.node_selector,
        "tolerations": spec.affinity.tolerations,
        "terminationGracePeriodSeconds": spec.stop_delay,
    }
    inherited = spec.inherited_metadata
    restart_for = picked(given, ("env", "envFrom", "imageCatalogRef"))
    restart_for |= picked(source.annotations, ("kubectl.kubernetes.io/restartedAt",))
    return pod_template(inherited.labels | labels, inherited.annotations, pod, restart_for)


def _affinity(name: str, rules: _Affinity) -> Json:
    apart = dict(rules.additional_pod_anti_affinity)
    if rules.enable_pod_anti_affinity:
        selector = {"matchLabels": {_CLUSTER: name, "cnpg.io/podRole": "instance"}}
        term = {"labelSelector": selector, "topologyKey": rules.topology_key or HOSTNAME}
        if rules.pod_anti_affinity_type == "required":
            apart[_REQUIRED] = [term, *apart.get(_REQUIRED, ())]
        else:
            apart[_PREFERRED] = [{"weight": 100, "podAffinityTerm": term}, *apart.get(_PREFERRED, ())]
    return {"nodeAffinity": rules.node_affinity, "podAffinity": rules.additional_pod_affinity, "podAntiAffinity": apart}


def _budgets(source: Source, spec: _Spec) -> list[Child]:
    window, budgets = spec.node_maintenance_window, []
    is_open = window.in_progress and window.reuse_pvc
    if window.in_progress and not window.reuse_pvc:
        source.warn("has reusePVC: false, which is not modelled, so an evicted instance keeps its claim")
    if spec.enable_pdb and not (is_open and spec.instances == 1):
        budgets.append(budget(f"{source.name}-primary", {_CLUSTER: source.name, _ROLE: "primary"}, 1))
    if spec.enable_pdb and not is_open and spec.instances >= 3:
        budgets.append(budget(source.name, {_CLUSTER: source.name, _ROLE: "replica"}, spec.instances - 2))
    return budgets


CLUSTER = Operator(_children, ("spec.instances",), scale="spec.instances", fewest=1)
