"""The errors that a use case raises."""

from __future__ import annotations

from twin.kube.faults import InvalidInput
from twin.store.errors import Conflict, NotFound, ServiceError, Unavailable

__all__ = ["Conflict", "InvalidInput", "LimitExceeded", "NotFound", "ServiceError", "TooLarge", "Unavailable"]


class LimitExceeded(ServiceError):
    """A call that passed a limit. The message names the limit, and how to raise it."""

    status = 422


class TooLarge(LimitExceeded):
    status = 413
