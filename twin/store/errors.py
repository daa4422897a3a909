"""The errors of a call that was well formed. Each has the HTTP status that a server answers with."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import ValidationError

from twin.cluster.record import UnknownKind
from twin.kube.faults import ServiceError


class NotFound(ServiceError):
    status = 404


class Conflict(ServiceError):
    """A call that lost a race, or that the scenario's state does not allow."""

    status = 409


class Unavailable(ServiceError):
    """A database or server that is away, full, stopping or due for an upgrade. The call can be repeated."""

    status = 503


class Standby(Unavailable):
    """A write to a Postgres that only reads, as during a failover."""


class DatabaseFault(ServiceError):
    """A statement that would fail again, as on a corrupt file or a missing table."""


class ReadOnly(DatabaseFault):
    """A write that the database's permissions forbid."""


@contextmanager
def decoding() -> Iterator[None]:
    """Refuse a stored row that this release does not know, such as a newer kind of record or action."""
    try:
        yield
    except (UnknownKind, ValidationError) as error:
        raise Conflict(
            f"The scenario holds something that this version of Cluster Twin does not know: {error}. "
            "Nothing was changed; if a newer version stored it, upgrade to open it."
        ) from error
