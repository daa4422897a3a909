"""Audit logs of AKS as Azure Monitor exports them: diagnostic records, or rows of AKSAudit and AKSAuditAdmin."""

from __future__ import annotations

from contextlib import suppress

import msgspec

from twin.kube.shared import Json

WRAPPERS = ("records", "properties", "log")

_TEXT_COLUMNS = {
    "AuditId": "auditID",
    "Stage": "stage",
    "Verb": "verb",
    "RequestUri": "requestURI",
    "UserAgent": "userAgent",
    "RequestReceivedTime": "requestReceivedTimestamp",
}
_DOCUMENT_COLUMNS = ("User", "ObjectRef", "ResponseStatus", "RequestObject", "ResponseObject")


def audit_entry(row: Json) -> Json | None:
    """The entry in a table's row, if this is one. Its documents come whole, as text, or as a note on their size."""
    if "AuditId" not in row or "Verb" not in row:
        return None
    entry = {name: row[column] for column, name in _TEXT_COLUMNS.items() if row.get(column)}
    for column in _DOCUMENT_COLUMNS:
        if isinstance(document := row.get(column), str):
            with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
                document = msgspec.json.decode(document)
        if isinstance(document, dict | list):
            entry[column[0].lower() + column[1:]] = document
    return entry | {"auditID": row["AuditId"]}
