"""Names for pod templates, as Kubernetes' `pod-template-hash` is.

Stored workloads and pods hold such names, so this recipe is frozen, its table of defaults too. Whether a write changes
a template is not told by comparing a stored name with a fresh one, but by `fingerprint_of` on both sides.
"""

from __future__ import annotations

from typing import Any

from twin.kube.manifests.redaction import hide_secrets
from twin.kube.quantity import thousandths
from twin.kube.releases.defaults import with_defaults
from twin.kube.shared import Json, canonical_json, digest_of

TEMPLATE_HASH = "pod-template-hash"
REVISION_HASH = "controller-revision-hash"
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"

_DEFAULTS: dict[str, object] = {
    "apiVersion": "v1",
    "defaultMode": 420,
    "divisor": "0",
    "dnsPolicy": "ClusterFirst",
    "expirationSeconds": 3600,
    "failureThreshold": 3,
    "hostPort": 0,
    "initialDelaySeconds": 0,
    "path": "/",
    "periodSeconds": 10,
    "protocol": "TCP",
    "schedulerName": "default-scheduler",
    "scheme": "HTTP",
    "successThreshold": 1,
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "timeoutSeconds": 1,
    "volumeMode": "Filesystem",
    **dict.fromkeys(("hostIPC", "hostNetwork", "hostPID", "readOnly", "stdin", "stdinOnce", "tty"), False),
}
_POD_DEFAULTS = {"restartPolicy": "Always", "terminationGracePeriodSeconds": 30}
_FREE_FORM = frozenset({"annotations", "labels", "matchLabels", "nodeSelector", "volumeAttributes"})
_AMOUNTS = frozenset({"limits", "overhead", "requests"})
_MEANT_WHEN_EMPTY = frozenset({"labelSelector", "namespaceSelector"})
_HASH_ALPHABET = str.maketrans("0123456789", "456789bcdf")


def revision_of(template: Json) -> str:
    """The name of a template. It looks like a `pod-template-hash`, but is not the value that Kubernetes works out."""
    return revisions_of(template.get("spec", {}), template.get("metadata", {}))[0]


def revisions_of(pod_spec: Json, *each_metadata: Json) -> list[str]:
    """The names of templates that have one spec."""
    spec = dict(pod_spec)
    if account := spec.pop("serviceAccount", None):
        spec["serviceAccountName"] = spec.get("serviceAccountName") or account
    for field in ("containers", "initContainers"):
        if field in spec:
            spec[field] = [_plain_container(container, spec) for container in spec[field]]
    for field, default in _POD_DEFAULTS.items():
        if spec.get(field) == default:
            del spec[field]
    shared = _without_defaults({"spec": spec})
    names = []
    for metadata in each_metadata:
        own = {
            "labels": {key: value for key, value in metadata.get("labels", {}).items() if key != TEMPLATE_HASH},
            "annotations": metadata.get("annotations"),
        }
        number = int(digest_of(canonical_json(_without_defaults(own) | shared)), 16)
        names.append(f"{number % 10**10:010}".translate(_HASH_ALPHABET))
    return names


def fingerprint_of(template: Json) -> str:
    """Equal for templates that make the same pods, whichever has its defaults filled in or its secrets hidden."""
    return revision_of(
        with_defaults(
            hide_secrets({"spec": {"template": template}}, "ReplicaSet")["spec"]["template"], "PodTemplateSpec"
        )
    )


def _without_defaults(fields: Json) -> Json:
    kept: Json = {}
    for key, value in fields.items():
        if isinstance(value, dict):
            if key in _AMOUNTS:
                value = {name: str(thousandths(amount)) for name, amount in value.items()}
            elif key not in _FREE_FORM:
                value = _without_defaults(value)
            if value or key in _MEANT_WHEN_EMPTY:
                kept[key] = value
        elif isinstance(value, list):
            if value:
                kept[key] = [_without_defaults(item) if isinstance(item, dict) else item for item in value]
        elif value is not None and value != "" and value != _DEFAULTS.get(key):
            kept[key] = _plain_amount(value) if key in ("divisor", "sizeLimit") else value
    return kept


def _plain_amount(value: Any) -> Any:
    try:
        return str(thousandths(value))
    except ValueError:
        return value


def _plain_container(container: Json, spec: Json) -> Json:
    plain = dict(container)
    if "imagePullPolicy" in plain:
        name, _, digest = container.get("image", "").partition("@")
        tag = name.rpartition("/")[2].partition(":")[2]
        floating = tag == "latest" or not (tag or digest)
        if plain["imagePullPolicy"] == ("Always" if floating else "IfNotPresent"):
            del plain["imagePullPolicy"]
    if spec.get("hostNetwork"):
        plain["ports"] = [{**port, "hostPort": 0} for port in container.get("ports", ())]
    return plain
