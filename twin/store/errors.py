from __future__ import annotations

from typing import ClassVar


class ServiceError(Exception):
    """A call that could not be carried out. Its one argument is a message for the user."""

    status: ClassVar[int] = 500


class NotFound(ServiceError):
    status = 404


class Conflict(ServiceError):
    """The call lost a race, or asks to change the past."""

    status = 409


class Unavailable(ServiceError):
    """The database is away, full or of a newer version, or the server is stopping. The call can be repeated."""

    status = 503
