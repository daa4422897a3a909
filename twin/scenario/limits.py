"""The limits on an input and on a run, and how memory is estimated for them."""

from __future__ import annotations

from twin.kube.faults import ServiceError
from twin.kube.manifests.yaml_limits import YamlLimits

VARIABLE_PREFIX = "TWIN_MAX_"
# Decoding makes an object, and an entry in a list or dict, of each value.
_BYTES_PER_VALUE = 100
_UNITS = {"memory_bytes": "bytes of memory", "advance_changes": "changes"}


class Limits(YamlLimits, frozen=True, kw_only=True):
    """Bounds on an input and its run. The defaults lie above Kubernetes' ceiling of 5,000 nodes and 150,000 pods."""

    nodes: int = 20_000
    pods: int = 500_000
    """Replicas of one workload, and pods and replicas of a scenario in all."""
    events: int = 500_000
    expectations: int = 10_000
    unpacked_bytes: int = 4 << 30
    memory_bytes: int = 3 << 30
    """The estimated memory of a cluster, and of what one query works with."""
    advance_changes: int = 5_000_000
    """The work of one advance, or of a whole run in memory."""

    def check_memory(self, weight: int, what: str) -> None:
        """Raises LimitExceeded if `what`, the subject of a sentence, weighs too much."""
        if weight > self.memory_bytes:
            raise LimitExceeded(f"{what} would pass {self.named('memory_bytes')}.")

    def named(self, limit: str) -> str:
        """A limit as messages give it: "the limit of 20,000 nodes (TWIN_MAX_NODES)"."""
        return f"the limit of {getattr(self, limit):,} {_UNITS.get(limit, limit)} ({variable(limit)})"


DEFAULT_LIMITS = Limits()


class LimitExceeded(ServiceError):
    """A call or a run that is too large. The message names the limit and its variable."""

    status = 422


def variable(limit: str) -> str:
    """The environment variable that sets a limit."""
    return VARIABLE_PREFIX + limit.upper()


def weigh(encoded: bytes) -> int:
    """About how many bytes of memory this JSON takes once it is decoded."""
    return len(encoded) + _BYTES_PER_VALUE * (encoded.count(b",") + encoded.count(b"{"))
