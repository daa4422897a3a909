"""Audit logs of GKE, in Google Cloud's own format, which is recognised but not read."""

from __future__ import annotations

from twin.kube.faults import refusal
from twin.kube.shared import Json


def refuse(row: Json) -> None:
    if "protoPayload" in row:
        raise refusal("", "holds Google Cloud audit logs, whose format is not read; capture with `twin record`")
