"""The pods of one workload in a dump differ in little more than names and times, so the rest is worked on once."""

from __future__ import annotations

import re
from typing import Any

import msgspec

from twin.kube.shared import Json
from twin.kube.validation.report import Report
from twin.kube.validation.walk import cleaner

# No check refuses such a name in an object from a server, and it cannot hold a secret.
_PLAIN_NAMES = re.compile(" ".join(4 * ["[a-z0-9][-a-z0-9.]{0,252}"])).fullmatch
_OWN_METADATA = ("name", "uid", "resourceVersion", "creationTimestamp")
_BLANK: Json = {"metadata": dict.fromkeys(_OWN_METADATA, ""), "spec": {"nodeName": ""}, "status": ""}
_encode = msgspec.json.Encoder().encode


def common_part(pod: Json) -> bytes | None:
    """A pod without its names, node, time of creation and status, as JSON.

    The pod need not be clean. None for one that no server held, or that has an odd shape or name.
    """
    try:
        metadata, spec = pod["metadata"], pod["spec"]
        names = metadata["name"], metadata["uid"], metadata.get("resourceVersion", "0"), spec.get("nodeName", "0")
        if isinstance(pod["status"], dict) and _PLAIN_NAMES(" ".join(names)):
            return _encode(with_own_fields(pod, _BLANK))
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        pass
    return None


def with_own_fields(sibling: Json, pod: Json) -> Json:
    """A copy of `sibling` with the pod's names, node, time of creation and status, wherever it has those."""
    metadata, spec, own = {**sibling["metadata"]}, sibling["spec"], pod["metadata"]
    metadata["name"], metadata["uid"] = own["name"], own["uid"]
    if "resourceVersion" in metadata:
        metadata["resourceVersion"] = own["resourceVersion"]
    if "creationTimestamp" in metadata:
        metadata["creationTimestamp"] = own["creationTimestamp"]
    if "nodeName" in spec:
        spec = {**spec, "nodeName": pod["spec"]["nodeName"]}
    copy = {**sibling}
    copy["metadata"], copy["spec"], copy["status"] = metadata, spec, pod["status"]
    return copy


def cleaned_like(sibling: Json, pod: Json, memo: dict[Any, Any]) -> Json | None:
    """A pod's clean manifest, from that of one with the same `common_part`. None if it needs a check of its own."""
    report, clean = Report("Pod", True, memo), with_own_fields(sibling, pod)
    if "creationTimestamp" in (given := pod["metadata"]):
        created = cleaner("time")(given["creationTimestamp"], ((), "creationTimestamp"), report)
        if created is None or "creationTimestamp" not in clean["metadata"]:
            return None
        clean["metadata"]["creationTimestamp"] = created
    clean["status"] = cleaner("PodStatus", "Pod")(pod["status"], ((), "status"), report)
    return None if report.findings else clean


def are_siblings(first: Json, pod: Json) -> bool:
    """Whether two clean pods from a server differ only in their own fields. It is quick, as they share their parts."""
    try:
        is_named = pod["metadata"]["uid"] and "" not in (first["spec"].get("nodeName"), pod["spec"].get("nodeName"))
        return bool(is_named) and with_own_fields(first, pod) == pod
    except KeyError:
        return False
