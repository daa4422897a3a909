"""The tables in which the reader looks formats up.

A new way to write values down is a row of `TEXT_FORMATS`. A new home of audit logs is a row of `LOG_STORES`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from twin.importers.formats import (
    azure,
    cloudwatch,
    csv_export,
    google_cloud,
    json_stream,
    kubectl_table,
    yaml_documents,
)
from twin.importers.formats.text_file import TextFile
from twin.kube.shared import Json


class TextFormat(NamedTuple):
    """A way to write values down. The first whose `matches` accepts a file reads it."""

    matches: Callable[[TextFile], bool]
    read: Callable[[TextFile], list[Any]]


class LogStore(NamedTuple):
    """A service that exports audit entries: under the keys in `wrappers`, or as rows that `audit_entry` converts."""

    wrappers: tuple[str, ...] = ()
    audit_entry: Callable[[Json], Json | None] = lambda _: None


TEXT_FORMATS = (
    TextFormat(kubectl_table.matches, kubectl_table.refuse),
    TextFormat(csv_export.matches, csv_export.read),
    TextFormat(json_stream.matches, json_stream.read),
    TextFormat(lambda _: True, yaml_documents.read),
)
LOG_STORES = (
    LogStore(cloudwatch.WRAPPERS),
    LogStore(azure.WRAPPERS, azure.audit_entry),
    LogStore(audit_entry=google_cloud.refuse),
)
